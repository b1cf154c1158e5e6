"""Tells a grasp from a touch. Objects are known by a number."""


class Touches:
    def __init__(self) -> None:
        self.grasped: set[int] = set()  # between both fingers as they closed, at any time
        self._touched: set[int] = set()
        self._while_closing: set[int] = set()

    @property
    def count(self) -> int:
        return len(self._touched | (self._while_closing - self.grasped))

    def note(self, contacts: set[int], pinched: set[int], is_closing: bool) -> None:
        """`contacts` are those of the hand, and of whatever the hand is pushing or holding.

        Only the closing fingers may meet an object, and only the one that they then grasp.
        """
        if is_closing:
            self.grasped |= pinched
            self._while_closing |= contacts
        else:
            self._touched |= (contacts | self._while_closing) - self.grasped
            self._while_closing = set()
