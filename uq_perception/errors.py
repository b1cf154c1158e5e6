"""The errors that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class UQError(Exception):
    """Bad input or a bad set-up. The message names the cause and the fix."""


class FrameError(UQError):
    """One image cannot be used. The next may be fine."""


class BackendUnavailableError(UQError):
    """A backend cannot run on this machine."""


def suggest(given: str, known: Iterable[str]) -> str:
    """The nearest of `known` as a question, or all of them when none is near."""
    by_lower = {name.lower(): name for name in known}
    nearest = get_close_matches(given.lower(), by_lower, n=1)
    if nearest:
        return f"did you mean '{by_lower[nearest[0]]}'?"
    return f"choose from {', '.join(by_lower.values())}"


def listed(things: Iterable[object], most: int = 10) -> str:
    """For a message of one line."""
    names = list(map(str, things))
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def cause_of(error: Exception) -> str:
    """Ours and the system's are written for people. Any other needs its type."""
    return str(error) if isinstance(error, UQError | OSError) else repr(error)
