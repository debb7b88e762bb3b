"""Job tables, to and from NumPy and pandas. Neither is imported until it is needed."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from gridwright import _core
from gridwright.errors import InputError

if TYPE_CHECKING:
    import pandas
    from numpy.typing import NDArray


class Jobs:
    """A job table: a row for each run of a job. docs/job-table.md lists the columns.

    Times are seconds on the table's own clock. An unknown number is NaN and an unknown text None, so a column of counts
    is of integers only if all of them are known.
    """

    def __init__(self, log: _core.Log) -> None:
        self._log = log
        facts = log.facts()
        self.format: str = facts["format"]
        self.origin: float | None = facts["origin"]
        """The Unix time at which the clock reads 0, if it is tied to the calendar."""
        self.cores: int | None = facts["cores"]
        """The size of the machine, if the log states it."""
        self.skipped: dict[str, int] = facts["skipped"]
        """How many records did not become rows, by reason."""
        self.ignored: list[str] = facts["ignored"]
        """The fields that were not used, each with the reason."""

    def __len__(self) -> int:
        return len(self._log)

    def __repr__(self) -> str:
        return f"<Jobs: {len(self):,} rows of {', '.join(self.columns)}>"

    @property
    def columns(self) -> list[str]:
        """Those that are in use."""
        return self._log.columns()

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> NDArray[Any]:
        """A copy of a column, by any of its names."""
        import numpy

        if not isinstance(column, str):
            raise TypeError("Jobs are indexed by the name of a column; for rows, use to_pandas()")
        cells = self._log.cells(column)
        if isinstance(cells, list):
            return numpy.array(cells, dtype=object)
        numbers = numpy.frombuffer(cells[0])
        return numbers.astype(numpy.int64) if cells[1] and not numpy.isnan(numbers).any() else numbers

    def to_numpy(self) -> NDArray[Any]:
        """A structured array, with a field for each column."""
        import numpy

        columns = {name: self[name] for name in self.columns}
        table = numpy.zeros(len(self), [(name, cells.dtype) for name, cells in columns.items()])
        for name, cells in columns.items():
            table[name] = cells
        return table

    def to_pandas(self) -> pandas.DataFrame:
        """A data frame, whose `attrs` carry `origin` and `cores` back into any function that takes jobs."""
        import pandas

        frame = pandas.DataFrame({name: self[name] for name in self.columns}, copy=False)
        frame.attrs.update(origin=self.origin, cores=self.cores)
        return frame

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the table as plain CSV, over any file of that name."""
        if os.fspath(path).lower().endswith((".swf", ".json", ".gz", ".bz2", ".xz", ".zst")):
            raise InputError(
                f"{os.fspath(path)}: jobs are saved as plain CSV; `gridwright export` writes other formats"
            )
        self._log.save(os.fspath(path))


def is_table(source: object) -> bool:
    has_fields = getattr(getattr(source, "dtype", None), "names", None)
    return isinstance(source, Jobs | Mapping) or hasattr(source, "columns") or bool(has_fields)


class Arrays:
    """A data frame, a structured array or a dict of columns, as the library reads it."""

    def __init__(self, table: Any) -> None:
        named = table.items() if hasattr(table, "items") else [(name, table[name]) for name in table.dtype.names]
        self.columns = [(str(name), cells_of(str(name), column)) for name, column in named]
        lengths = {name: len(cells) for name, cells in self.columns}
        if len(set(lengths.values())) > 1:
            raise InputError(f"the columns of the jobs differ in length: {lengths}")
        self.rows = max(lengths.values(), default=0)
        facts = getattr(table, "attrs", {})
        self.origin = facts.get("origin")
        self.cores = facts.get("cores")


def cells_of(name: str, column: Any) -> NDArray[Any] | list[Any]:
    """An array of doubles, or a list of whatever is to be read as text."""
    if isinstance(column, list | tuple | range):
        return list(column)

    import numpy

    if getattr(getattr(column, "dtype", None), "tz", None) is not None:
        return dates_as_text(column.to_numpy("datetime64[us]"), "UTC")
    has_own_type = hasattr(column, "isna") and not isinstance(column.dtype, numpy.dtype)
    if has_own_type or hasattr(column, "isna") and column.dtype.kind == "O":
        column = column.astype(object).where(column.notna(), None)
    cells = numpy.asarray(column)
    if cells.ndim != 1:
        raise InputError(f"the column {name!r} is not a sequence of cells")
    if isinstance(column, numpy.ma.MaskedArray):
        return list(numpy.where(column.mask, numpy.array(None), cells))
    if cells.dtype.kind == "M":
        return dates_as_text(cells, "naive")
    if cells.dtype.kind == "m":
        return numpy.ascontiguousarray(cells / numpy.timedelta64(1, "s"))
    is_exact = cells.dtype.kind in "bf" or cells.dtype.kind in "iu" and numpy.abs(cells).max(initial=0) < 2**53
    return (
        numpy.ascontiguousarray(cells, float)
        if is_exact
        else list(cells.astype(str if cells.dtype.kind == "S" else object))
    )


def dates_as_text(dates: NDArray[Any], zone: Any) -> list[Any]:
    """The library then reads those without a zone by `tz`, as it does in a file."""
    import numpy

    return list(numpy.where(numpy.isnat(dates), "", numpy.datetime_as_string(dates, "us", zone)).tolist())
