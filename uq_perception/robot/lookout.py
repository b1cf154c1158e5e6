"""The robot's looks at the table during one goal, and all that they have shown."""

from collections import deque
from collections.abc import Collection, Sequence

from uq_perception.arrays import Array
from uq_perception.geometry.transforms import TooEarlyError, TransformError
from uq_perception.robot.arm import Arm, Steps
from uq_perception.robot.gate import DecidedFrame
from uq_perception.robot.locator import Locator, check_table
from uq_perception.robot.observations import Observation
from uq_perception.robot.places import SAME_PLACE, Place
from uq_perception.robot.reasons import ACCEPTED, FLAGGED_BEFORE, NO_POSE, NOT_REQUESTED, STALE
from uq_perception.robot.settings import BehaviourSettings
from uq_perception.robot.table import TableMap
from uq_perception.robot.votes import FRAME_VOTES

_FRAMES_PER_LOOK = 2
_SETTLE = 0.1  # seconds after a move, before an image counts
_TRANSFORM_PATIENCE = 1.0  # seconds after an image's stamp
_SILENT = "no fresh result came on `objects`; is perception up?"


class NoPerceptionError(Exception):
    pass


class Lookout:
    def __init__(
        self, arm: Arm, locator: Locator, settings: BehaviourSettings, labels: Collection[str]
    ) -> None:
        self.table = TableMap()
        self.places: list[Place] = []
        self.pose, self.stamp = settings.looks[0], 0.0  # of the last look, and of its last frame
        self._arm, self._locator, self._settings, self._labels = arm, locator, settings, labels
        self._frames: deque[DecidedFrame] = deque(maxlen=32)
        self._model_of_looks = self._newest_model = ""
        self._without_pose: Sequence[Observation] = ()
        self._problem = _SILENT  # why the last frame was of no use

    @property
    def has_new_model(self) -> bool:
        return self._newest_model != self._model_of_looks

    def see(self, decided: DecidedFrame) -> None:
        self._newest_model = decided.frame.model_id
        self._frames.append(decided)

    def skipped(self, has_picked: bool) -> list[tuple[Observation, str]]:
        if self.places or has_picked:  # then those without a pose were only cut by the frame's edge
            return [skipped for place in self.places if (skipped := place.skipped)]
        return [(found, NO_POSE) for found in self._without_pose]

    def await_camera(self) -> Steps[None]:
        """The arm does not move before it is known where the camera is."""
        yield from self._await_frame(self._arm.now - _TRANSFORM_PATIENCE, needs_table=False)

    def look(self, pose: Array) -> Steps[list[Place]]:
        """For an arm that has come to `pose`: the places that this look showed."""
        self.pose, after = pose, self._arm.now + _SETTLE
        frames: list[list[Place]] = []
        while len(frames) < _FRAMES_PER_LOOK or (
            # Frames from before the look get their chance to be outvoted.
            len(frames) < FRAME_VOTES and any(p.verdict == FLAGGED_BEFORE for p in frames[-1])
        ):
            decided = yield from self._await_frame(after)
            if decided.frame.model_id != self._model_of_looks:
                self._model_of_looks, self.places, frames = decided.frame.model_id, [], []
            frames.append(self.note(decided))
            after = decided.frame.stamp
        shown = list(dict.fromkeys(place for frame in reversed(frames) for place in frame))
        for place in shown:
            place.is_fleeting = not all(place in frame for frame in frames)
        return shown

    def note(self, decided: DecidedFrame, only: Place | None = None) -> list[Place]:
        """A placed frame from the last look's pose. Two sightings in one place both count.

        With `only`, the others count as obstacles, and get no vote.
        """
        self.table.add(decided.frame)
        self.stamp = decided.frame.stamp
        seen = []
        for found, verdict in zip(decided.frame.objects, decided.verdicts, strict=True):
            if found.pose is not None and only in (None, self._nearest(found)):
                is_wanted = not self._labels or found.label in self._labels
                why = NOT_REQUESTED if verdict == ACCEPTED and not is_wanted else verdict
                place = self._nearest(found) or self._new_place(found)
                if place not in seen and place.verdict == why == ACCEPTED:
                    self.table.supersede(place.latest)
                place.note(found, why, self.pose)
                seen.append(place)
        return list(dict.fromkeys(seen))

    def note_picked(self, place: Place) -> None:
        self.places.remove(place)
        self.table.remove(place.latest)

    def next_frame(self, after: float, needs_table: bool = True) -> DecidedFrame | None:
        """The oldest that is waiting and can be placed, in the arm's frame. It may be stale."""
        while self._frames:
            decided = self._frames.popleft()
            frame = decided.frame
            if self._locator.is_frozen(frame):
                self._problem = "the camera is frozen: the arm has moved, and not one pixel changed"
            elif frame.stamp > after and (decided.problem in (None, STALE) or not needs_table):
                self._without_pose = [
                    o for o in frame.objects if o.pose is None
                ] or self._without_pose
                try:
                    placed = self._locator.in_arm_frame(frame, self._settings)
                    if needs_table:
                        check_table(placed)
                    return decided._replace(frame=placed)
                except TransformError as error:
                    self._without_pose, self._problem = frame.objects, str(error)
                    is_overdue = self._arm.now > frame.stamp + _TRANSFORM_PATIENCE
                    if isinstance(error, TooEarlyError) and not is_overdue:
                        self._frames.appendleft(decided)
                        break
        return None

    def _await_frame(self, after: float, needs_table: bool = True) -> Steps[DecidedFrame]:
        deadline, self._problem = self._arm.now + self._settings.perception_timeout, _SILENT
        while self._arm.now <= deadline:
            while decided := self.next_frame(after, needs_table):
                if not (decided.problem and needs_table):
                    return decided
            yield from self._arm.tick()
        raise NoPerceptionError(self._problem)

    def _nearest(self, found: Observation) -> Place | None:
        near = (place for place in self.places if place.latest.distance_to(found) <= SAME_PLACE)
        return min(near, key=lambda place: place.latest.distance_to(found), default=None)

    def _new_place(self, found: Observation) -> Place:
        self.places.append(Place(found, max_looks=1 + len(self._settings.second_looks)))
        return self.places[-1]
