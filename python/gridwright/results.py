"""What the commands return."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gridwright import _core
from gridwright.jobs import Jobs

if TYPE_CHECKING:
    import pandas


class Report:
    """One HTML page that needs no network. A notebook shows it inline."""

    def __init__(self, html: str) -> None:
        self.html = html

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the page. It replaces an earlier report, and no other file."""
        _core.save_report(os.fspath(path), self.html)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and scripts apart from the notebook's.
        page = self.html.replace("&", "&amp;").replace('"', "&quot;")
        look = "width: 100%; height: 800px; border: 0"
        rights = "allow-scripts allow-downloads allow-modals"  # Printing counts as a modal.
        return f'<iframe title="Report" sandbox="{rights}" style="{look}" srcdoc="{page}"></iframe>'


class Result:
    """What any command gave."""

    def __init__(self, outcome: _core.Outcome) -> None:
        self._outcome = outcome
        self.summary: dict[str, Any] = outcome.summary()
        """What the command prints under `--format json`."""
        self.notices: list[str] = outcome.notices()
        """What it prints as notes."""

    def __repr__(self) -> str:
        figures = [f"{key}={value:.6g}" for key, value in self.summary.items() if type(value) in (int, float)]
        return f"<{type(self).__name__} {' '.join(figures[:8] or self.summary)}>"

    def report(self, *, anonymize: bool = False) -> Report:
        """The page of `--report`."""
        return report(self, anonymize=anonymize)


class Simulation(Result):
    """One run of a model."""

    @property
    def jobs(self) -> Jobs:
        """What became of each job."""
        return Jobs(self._outcome.log())


class Rows(Result):
    """A result that is a table."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """What the command prints under `--format csv`."""
        rows: list[dict[str, Any]] = self.summary["rows"]
        return rows

    def to_pandas(self) -> pandas.DataFrame:
        """The rows."""
        import pandas

        return pandas.DataFrame(self.rows)


class Usage(Rows):
    """A row for each user, month or whatever else was asked for. Their sum is `summary["total"]`."""


class Sweep(Rows):
    """A row for each combination and seed. `summary["combinations"]` has their means and ranks."""


class Tuning(Result):
    """The best settings that were found, and how they did on the test."""

    @property
    def best(self) -> dict[str, Any]:
        """For `simulate(..., set=best)`."""
        return dict(self.summary["best"])


class Placement(Result):
    """Where each module, task or volume goes."""

    @property
    def assignment(self) -> list[int | str | None]:
        """For each in input order, its processor or bin from 0, or its pool's name; None if it is unplaced."""
        return list(self.summary["assignment"])


Reportable = Result | str | os.PathLike[str]


def report(*results: Reportable | Mapping[str, Result], anonymize: bool = False) -> Report:
    """A page of one result, or of simulations side by side, the first being the baseline.

    Each is a result, a folder that `out` wrote, or a dict from labels to results.
    """
    parts: list[tuple[str, _core.Outcome | None]] = []
    for result in results:
        if isinstance(result, Mapping):
            if not all(isinstance(each, Result) for each in result.values()):
                raise TypeError("only results take labels; a folder goes by its name")
            parts += [(str(label), each._outcome) for label, each in result.items()]
        else:
            parts.append(("", result._outcome) if isinstance(result, Result) else (os.fspath(result), None))
    return Report(_core.report(parts, anonymize))
