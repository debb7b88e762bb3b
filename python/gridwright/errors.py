"""What a call raises, or warns of."""

from typing import Any, NamedTuple


class InputError(ValueError):
    """Bad input, or an illegal decision of a policy. The program prints the same message, and exits with 2."""


class StudyError(RuntimeError):
    """Some runs of a sweep failed, or tuning met no requirement. `result` holds all that was found."""

    result: Any


class Notice(UserWarning):
    """What the program prints as a note: something that was assumed, or left out."""


class Wait(NamedTuple):
    """Where an actor is stuck."""

    actor: str
    host: str
    call: str
    awaited: str | None
    """None if any actor will do, or in `compute`."""


class Deadlock(RuntimeError):
    """Some actors wait, and nothing is left that could wake them."""

    waits: list[Wait]


class SendFailed(ConnectionError):
    """A message found no route, or its way was cut."""


class ActorStopped(BaseException):
    """Unwinds every actor that is left when a run fails. It must be let through."""
