"""Your own functions as actors on a virtual grid. One runs at a time, in an order that virtual time decides."""

import math
import os
import pickle
import warnings
from collections.abc import Callable, Mapping
from typing import Any, Generic, Literal, NamedTuple, TypeVar, overload

from gridwright import _core
from gridwright.arguments import Arguments
from gridwright.errors import Notice

Value = TypeVar("Value")


class Message(NamedTuple):
    """What an actor receives."""

    sender: str
    payload: Any
    bytes: float


def check_is_plain(function: Callable[..., object]) -> None:
    """Calling a generator or a coroutine runs none of its code, so the run would seem to take no time."""
    import inspect  # It takes longer to import than a small run takes.

    yields = inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)
    if yields or inspect.iscoroutinefunction(function):
        raise TypeError("an actor is a plain function, without `yield` or `async`; its calls wait by themselves")


class Actor:
    """A function's hold on the virtual grid, which only that function may use. Actors know each other by name."""

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle
        self.name = handle.name()
        self.host = handle.host()

    def now(self) -> float:
        """Virtual seconds since the run began."""
        return self._handle.now()

    def spawn(self, name: str, host: str, function: Callable[..., object], *arguments: object) -> str:
        """Starts `function(actor, *arguments)` at this instant, once this actor waits. Returns `name`."""
        check_is_plain(function)
        self._handle.spawn(name, host, lambda handle: function(Actor(handle), *arguments))
        return name

    def send(self, to: str, payload: object, bytes: float | None = None) -> None:
        """Returns when a copy of the payload is in the receiver's mailbox. Raises SendFailed if there is no way there.

        `bytes` alone decides how long that takes. By default it is the size of the payload's pickle.
        """
        self._send(to, payload, bytes, True)

    def post(self, to: str, payload: object, bytes: float | None = None) -> None:
        """Sends without waiting. Messages from one actor to another arrive in order. If it fails, so does the run."""
        self._send(to, payload, bytes, False)

    def _send(self, to: str, payload: object, size: float | None, waits: bool) -> None:
        packed = pickle.dumps(payload, protocol=5)
        self._handle.send(to, packed, len(packed) if size is None else size, waits)

    @overload
    def receive(self, sender: str | None = None) -> Message: ...

    @overload
    def receive(self, sender: str | None = None, *, timeout: float) -> Message | None: ...

    def receive(self, sender: str | None = None, *, timeout: float = math.inf) -> Message | None:
        """The oldest message from that actor, or from any. None if none has come after `timeout`."""
        found = self._handle.receive(sender, timeout)
        return None if found is None else Message(found[0], pickle.loads(found[1]), found[2])

    def compute(self, operations: float) -> None:
        """Takes one core of the host, which its actors share equally, for so much work."""
        self._handle.compute(operations)

    def sleep(self, seconds: float) -> None:
        """Lets virtual time pass."""
        self._handle.sleep(seconds)

    def join(self, other: str) -> None:
        """Waits until that actor's function has returned."""
        self._handle.join(other)


class ProgramRun(Generic[Value]):
    """What the first actor returned, and figures such as `makespan` and `messages`."""

    def __init__(self, value: Value, summary: dict[str, Any]) -> None:
        self.value = value
        self.summary = summary


class VirtualGrid:
    """Hosts and a network: a scenario's `platform` and `network`, or a SimGrid platform, with what `set` changes."""

    def __init__(self, *inputs: str | os.PathLike[str], set: Mapping[str, Any] | None = None) -> None:
        self._grid = _core.Grid(Arguments(inputs, {"set": set}))
        self.hosts = self._grid.hosts()
        for notice in self._grid.notices():
            warnings.warn(notice, Notice, stacklevel=2)

    def run(
        self,
        function: Callable[..., Value],
        *arguments: object,
        name: str = "main",
        host: str | None = None,
        cpu_time: Literal["declared", "measured", "replayed"] = "declared",
        reference_speed: float = 0,
        recording: str | os.PathLike[str] = "",
    ) -> ProgramRun[Value]:
        """Runs `function(actor, *arguments)`, by default on the first host, until every actor has returned.

        An actor's own code takes no time unless `cpu_time` says so. A measured second counts as `reference_speed`
        operations, by default what this core is found to do. A measured run writes the file `recording`, if one is
        named, and a replayed run reads it. Raises Deadlock, or whatever an actor lets escape.
        """
        check_is_plain(function)
        values: list[Value] = []
        summary = self._grid.run(
            name,
            host or self.hosts[0],
            lambda handle: values.append(function(Actor(handle), *arguments)),
            cpu_time,
            reference_speed,
            os.fspath(recording),
        )
        return ProgramRun(values[0], summary)
