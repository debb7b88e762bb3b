"""Python values, as the words of a command line."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from gridwright import _core
from gridwright.errors import InputError
from gridwright.jobs import Arrays, Jobs, is_table
from gridwright.policies import Scheduler
from gridwright.registry import KINDS, Entry, registered

FLAGS = ("audit", "skip_bad", "directed", "consolidate")


def is_many(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


class Arguments:
    """What one call was given."""

    def __init__(self, inputs: Iterable[object], options: Mapping[str, Any]) -> None:
        self.policies = dict(registered)
        self.jobs: _core.Log | Arrays | None = None
        self.inputs: list[str] = []
        self.options: dict[str, list[str]] = {}
        for source in inputs:
            self._add_input(source)
        if self.jobs is not None and sum(not path.lower().endswith((".toml", ".xml")) for path in self.inputs) > 1:
            raise TypeError("a table of jobs cannot be mixed with other jobs; join them with pandas.concat")
        for keyword, value in options.items():
            # A flag is on whatever word it is given, so 0 and NumPy's False must leave it out.
            if value is not None and value is not False and (keyword not in FLAGS or value):
                self._add_option(keyword.rstrip("_").replace("_", "-"), value)

    def _add_input(self, source: Any) -> None:
        if isinstance(source, str | bytes | os.PathLike):
            self.inputs.append(os.fsdecode(source))
        elif is_table(source):
            self.jobs = source._log if isinstance(source, Jobs) else Arrays(source)
            self.inputs.append("-")
        elif is_many(source) and not hasattr(source, "read"):
            for each in source:
                self._add_input(each)
        else:
            raise TypeError(f"expected a path or a table of jobs, not {type(source).__name__}")

    def _add_option(self, name: str, value: Any) -> None:
        if name == "policy" and callable(value) and not (isinstance(value, type) and issubclass(value, Scheduler)):
            raise TypeError("`policy` is a name or a subclass of Scheduler; other kinds of policy go in `set`")
        if isinstance(value, Mapping):
            if name == "vary" and any(isinstance(each, tuple) and len(each) == 2 for each in value.values()):
                raise TypeError('a pair in `vary` could mean a range or two values; write "LOW..HIGH" or [A, B]')
            spell = self._choices if name == "vary" else self._word
            words = [f"{key}={spell(each)}" for key, each in value.items()]
        elif is_many(value) and name in ("config", "require", "set", "vary"):
            words = [self._word(each) for each in value]
        else:
            words = [self._word(value)]
        if words:
            self.options[name] = words

    def _choices(self, values: Any) -> str:
        """Each item of a list is one value, even if it is None, a list itself or has commas."""
        if not is_many(values) or isinstance(values, Mapping):
            return self._word(values)
        words = map(self._word, values)
        return ",".join(f'"{word}"' if not word or "," in word and '"' not in word else word for word in words)

    def _word(self, value: Any) -> str:
        if value is None:
            return ""
        if isinstance(value, bool):
            return "true" if value else "false"
        if isinstance(value, float) and value.is_integer():
            return str(int(value))
        if isinstance(value, str | bytes | os.PathLike):
            return os.fsdecode(value)
        if hasattr(value, "total_seconds"):
            return self._word(value.total_seconds())
        if hasattr(value, "isoformat"):
            return str(value.isoformat())
        if callable(value) or isinstance(value, KINDS):
            return self._name_of(value)
        if isinstance(value, Mapping):
            raise TypeError('a setting\'s value cannot be a dict; join the keys with dots, as in "broker.strategy"')
        return self._list(value) if is_many(value) else str(value)

    def _list(self, values: Iterable[Any]) -> str:
        words = [self._word(each) for each in values]
        for word in words:
            if "," in word and "(" not in word:
                raise InputError(f"{word!r} has a comma, so in a list it would count as several values")
        return ",".join(words)

    def _name_of(self, policy: Any, prefix: str = "") -> str:
        """A policy that is not registered goes by its own name for this call, after `my-` if a built-in one has it."""
        for entry in self.policies.values():
            if entry.policy is policy:
                return entry.name
        name = stem = prefix + getattr(policy, "__name__", type(policy).__name__).strip("<>_")
        number = 1
        while name.lower() in map(str.lower, self.policies):
            name = f"{stem}-{(number := number + 1)}"
        entry = Entry(name, policy)
        try:
            _core.check_policy(entry)
        except InputError:
            if prefix:
                raise
            return self._name_of(policy, "my-")
        self.policies[name] = entry
        return name
