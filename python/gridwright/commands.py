"""The commands. Each keyword is the option of that name, which `gridwright COMMAND --help` describes."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from gridwright import _core
from gridwright.arguments import Arguments
from gridwright.errors import InputError, Notice, StudyError
from gridwright.jobs import Jobs
from gridwright.results import Placement, Result, Simulation, Sweep, Tuning, Usage

if TYPE_CHECKING:
    import datetime
    import os
    from collections.abc import Callable, Iterable, Mapping

    import pandas
    from numpy.typing import NDArray

    from gridwright.policies import Scheduler

    Path = str | os.PathLike[str]
    Input: TypeAlias = Path | Iterable[Path] | Jobs | pandas.DataFrame | NDArray[Any] | Mapping[str, Any]
    Names = str | Iterable[str]
    Moment = str | float | datetime.date
    Duration = str | float | datetime.timedelta

SomeResult = TypeVar("SomeResult", bound=Result)


def run(command: Callable[[Arguments], _core.Outcome], keywords: dict[str, Any]) -> _core.Outcome:
    options = dict(keywords)
    arguments = Arguments(options.pop("inputs"), options)
    if not arguments.inputs and not ("config" in options and {"config", "set"} & arguments.options.keys()):
        raise InputError(f"{command.__name__} needs an input, and was given none")
    outcome = command(arguments)
    for notice in outcome.notices():
        warnings.warn(notice, Notice, stacklevel=3)
    return outcome


def unless_failed(result: SomeResult) -> SomeResult:
    if failure := result._outcome.failure():
        error = StudyError(failure)
        error.result = result
        raise error
    return result


def read(
    *inputs: Input,
    tz: str | None = None,
    columns: Names | None = None,
    skip_bad: bool = False,
    set: Mapping[str, Any] | None = None,
) -> Jobs:
    """Reads logs of any known format into one job table; or a data frame, structured array or dict of columns."""
    return Jobs(run(_core.read, locals()).log())


def usage(
    *inputs: Input,
    from_: Moment | None = None,
    to: Moment | None = None,
    by: Names | None = None,
    charge: str | None = None,
    rates: Path | None = None,
    sort: str | None = None,
    top: int | None = None,
    user: Names | None = None,
    group: Names | None = None,
    account: Names | None = None,
    queue: Names | None = None,
    qos: Names | None = None,
    cluster: Names | None = None,
    filter: str | None = None,
    tz: str | None = None,
    columns: Names | None = None,
    skip_bad: bool = False,
    set: Mapping[str, Any] | None = None,
) -> Usage:
    """Reports who used what between `from_` and `to`, and bills it by `rates`. The jobs may be a simulation's."""
    return Usage(run(_core.usage, locals()))


def simulate(
    *inputs: Input,
    policy: str | type[Scheduler] | None = None,
    cores: int | None = None,
    config: Path | Iterable[Path] | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    from_: Moment | None = None,
    to: Moment | None = None,
    filter: str | None = None,
    tz: str | None = None,
    columns: Names | None = None,
    skip_bad: bool = False,
    by: Names | None = None,
    seeds: int | None = None,
    audit: bool = False,
    out: Path | None = None,
) -> Simulation:
    """Runs a scenario (.toml), or replays logs or a table of jobs.

    `set` changes any setting, as in `{"scheduler.order": "xfactor"}`; a value may be a policy of your own. `by` adds
    breakdowns to the summary, and `seeds` a comparison of what `set` changes with the baseline.
    """
    return Simulation(run(_core.simulate, locals()))


def sweep(
    *inputs: Input,
    vary: Mapping[str, Any] | None = None,
    seeds: int | None = None,
    minimize: str | None = None,
    maximize: str | None = None,
    policy: str | type[Scheduler] | None = None,
    cores: int | None = None,
    config: Path | Iterable[Path] | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    from_: Moment | None = None,
    to: Moment | None = None,
    filter: str | None = None,
    tz: str | None = None,
    columns: Names | None = None,
    skip_bad: bool = False,
    audit: bool = False,
    threads: int | None = None,
    out: Path | None = None,
) -> Sweep:
    """Simulates every combination of some settings, and ranks them.

    `vary` gives each key a list of values, or a range such as `"0..1000:100"`. With `out`, a sweep that was stopped
    goes on from there. Raises StudyError, which holds the result, if any run failed.
    """
    return unless_failed(Sweep(run(_core.sweep, locals())))


def tune(
    *inputs: Input,
    vary: Mapping[str, Any] | None = None,
    minimize: str | None = None,
    maximize: str | None = None,
    require: Names | None = None,
    evaluations: int | None = None,
    time: Duration | None = None,
    train: float | None = None,
    slices: int | None = None,
    seeds: int | None = None,
    policy: str | type[Scheduler] | None = None,
    cores: int | None = None,
    config: Path | Iterable[Path] | None = None,
    set: Mapping[str, Any] | None = None,
    seed: int | None = None,
    from_: Moment | None = None,
    to: Moment | None = None,
    filter: str | None = None,
    tz: str | None = None,
    columns: Names | None = None,
    skip_bad: bool = False,
    audit: bool = False,
    threads: int | None = None,
    out: Path | None = None,
) -> Tuning:
    """Searches for better settings, and tests them on jobs that the search never saw.

    `vary` gives each key a list of values, or a range such as `"1..1000:log"`; by default the priority weights.
    Raises StudyError, which holds the result, if nothing meets bounds such as `require="max_wait<=1.5x"`.
    """
    return unless_failed(Tuning(run(_core.tune, locals())))


def place(
    file: Path,
    *,
    as_: str | None = None,
    method: str | None = None,
    time: Duration | None = None,
    evaluations: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: Path | None = None,
    **options: Any,
) -> Placement:
    """Places modules, tasks or a workflow on processors, or volumes on pools.

    Any other option of the command is a keyword too, such as `processors="mesh:8x8"` or `volume_types="types.json"`.
    """
    keywords = {"as": as_, "method": method, "time": time, "evaluations": evaluations, "seed": seed, "threads": threads}
    return Placement(run(_core.place, {**keywords, **options, "out": out, "inputs": [file]}))
