"""Gives policies of your own their names in the settings."""

import functools
import os
from collections.abc import Callable
from typing import Any, TypeVar

from gridwright import _core
from gridwright.policies import Balancer, Job, Predictor, ReplicaOptimiser, ReplicationCost, Scheduler, Strategy

KINDS = (Scheduler, Strategy, Predictor, ReplicaOptimiser, ReplicationCost, Balancer)

Policy = Callable[..., Any]
SomePolicy = TypeVar("SomePolicy", bound=Policy)


class Entry:
    """A class of one of the kinds, or a priority function, as the library needs it."""

    def __init__(self, name: str, policy: Policy) -> None:
        import inspect  # It takes longer to import than a small simulation takes to run.

        self.name = name
        self.policy = policy
        self.base = next((kind for kind in KINDS if isinstance(policy, type) and issubclass(policy, kind)), None)
        if self.base is None and (isinstance(policy, type) or not callable(policy)):
            kinds = ", ".join(kind.__name__ for kind in KINDS)
            raise TypeError(f"a policy is a priority function, or a subclass (not an instance) of one of {kinds}")
        if isinstance(policy, functools.partial) and isinstance(policy.func, type):
            raise TypeError("give the class itself; its arguments are settings, as in `broker.NAME.ARGUMENT`")
        self.kind = self.base.__name__ if self.base else "priority"
        arguments = list(inspect.signature(policy).parameters.values())[0 if self.base else 2 :]
        self.parameters = {
            argument.name: float(argument.default) if argument.annotation in (float, "float") else argument.default
            for argument in arguments
            if type(argument.default) in (int, float)
        }
        # Nothing tells whether a function does what it did in another process.
        self.edition = os.urandom(8).hex()

    def make(self, parameters: dict[str, float]) -> object:
        if self.base:
            return self.policy(**parameters)
        function: Callable[[Job, float], float] = self.policy
        return functools.partial(function, **parameters) if parameters else function

    def overrides(self, method: str) -> bool:
        inherited = getattr(self.base, method)
        return getattr(self.policy, method) is not inherited


registered: dict[str, Entry] = {}


def register(name: str, *, version: str | None = None) -> Callable[[SomePolicy], SomePolicy]:
    """Decorates a policy, so that settings and scenario files can choose it by name. It replaces one of that name.

    Arguments with a number as their default become settings, in a table of that name beside the key that chooses it.
    A sweep resumes from the `out` folder of another process only if the policy has the same `version` as it had there.
    """
    if not isinstance(name, str):
        raise TypeError('write @gridwright.register("name")')

    def add(policy: SomePolicy) -> SomePolicy:
        entry = Entry(name, policy)
        entry.edition = version or entry.edition
        _core.check_policy(entry)
        registered[name] = entry
        return policy

    return add


def unregister(name: str) -> None:
    """Forgets a policy."""
    del registered[name]
