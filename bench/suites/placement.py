"""How good `place` is in a fixed time, against the best known answers and against its own local search."""

import csv
import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bench.harness import PROGRAM, Command, on_ranks, reference, result, table

TITLE = "Placement"

TOPOLOGIES = {"cmplt64": "complete:64", "mesh8x8": "mesh:8x8", "tree4x4x4": "tree:4x4x4"}
SPEEDS = "1,1,1.5,1.5,2,2,3,4"

Row = dict[str, str]


@dataclass
class Run:
    name: str
    known: float
    seconds: float
    answer: Any

    @property
    def ratio(self) -> float:
        return float(self.answer["objective"]) / self.known


def rows(name: str) -> list[Row]:
    with reference(f"placement/{name}").open() as file:
        return list(csv.DictReader(file))


def arguments(folder: str, row: Row) -> Command:
    file = min(reference(f"placement/{folder}").glob(row["instance"] + "*"))
    if folder == "graphs":
        return [file, "--as", "metis", "--processors", TOPOLOGIES[row["target"]]]
    if folder == "workflows":
        return [file, "--processors", SPEEDS, "--bandwidth", "1Gbps"]
    return [file, "--as", {"qap": "qaplib", "allocation": "auto"}.get(folder, folder)]


def run_set(folder: str, seconds: float, method: str) -> list[Run]:
    runs = []
    for row in rows("workflows/facts.csv" if folder == "workflows" else f"{folder}/best-known.csv"):
        if row["instance"].startswith(("B.", "stone")):
            continue
        command = [PROGRAM, "place", *arguments(folder, row), "--threads", 2]
        known = float(row["value"]) if "value" in row else result([*command, "--method", "heft"])["objective"]
        answer = result([*command, "--time", seconds, "--method", method])
        runs.append(Run(f"{row['instance']} {row.get('target', '')}".strip(), known, seconds, answer))
    return runs


def mean_gap(runs: list[Run]) -> str:
    return f"{100 * (statistics.mean(run.ratio for run in runs) - 1):.3f}%"


def at_best_known(runs: list[Run]) -> str:
    return f"{sum(run.ratio <= 1 for run in runs)} of {len(runs)}"


def costs(runs: list[Run]) -> str:
    return "; ".join(f"{run.answer['objective']:,}" for run in runs)


def geometric_mean(runs: list[Run]) -> str:
    return f"{statistics.geometric_mean(run.ratio for run in runs):.3f}"


def gain(runs: list[Run]) -> str:
    gains = [100 * (1 - run.ratio) for run in runs]
    return f"{statistics.mean(gains):.2f}% ({min(gains):.2f}% to {max(gains):.2f}%)"


SETS: list[tuple[str, str, float, Callable[[list[Run]], str]]] = [
    ("12 Braun matrices: mean above the best known", "etc", 1, mean_gap),
    ("19 of QAPLIB: mean above the best known", "qap", 1, mean_gap),
    ("82 CTAP: at the best known", "ctap", 0.2, at_best_known),
    ("Allocations of 30, 100 and 400 modules: cost", "allocation", 1, costs),
    ("3 graphs on 3 machines: cost over Scotch 7.0.3's, geometric mean", "graphs", 5, geometric_mean),
    (f"11 workflows on speeds {SPEEDS}: gain over HEFT", "workflows", 1, gain),
]


def speedups() -> str:
    """Evaluations in two seconds."""
    problem = ["place", reference("placement/qap/tai100a.dat"), "--as", "qaplib", "--time", 2]
    lines = []
    for form in ("master-worker", "islands", "two-level"):
        line: list[object] = [form]
        launches: list[Callable[[int], Command]] = [
            lambda count: [PROGRAM, *problem, "--threads", count],
            lambda count: [*on_ranks(count), *problem],
        ]
        for launch in launches:
            one, two = (result([*launch(count), "--parallel", form])["evaluations"] for count in (1, 2))
            line += [f"{one:,}", f"{two / one:.2f}x"]
        lines.append(line)
    return table(["Form", "1 thread", "2 threads", "1 rank", "2 ranks"], lines)


def measure() -> str:
    lines = []
    every_run: dict[str, list[Run]] = {}
    for title, folder, seconds, summarise in SETS:
        every_run[folder] = run_set(folder, seconds, "auto")
        lines.append(
            [title, f"{seconds} s", summarise(every_run[folder]), summarise(run_set(folder, seconds, "local"))]
        )
    overrun = max(run.answer["seconds"] / run.seconds - 1 for runs in every_run.values() for run in runs)
    workflows = [
        [run.name, f"{run.known:,.1f}", f"{run.answer['objective']:,.1f}", f"{run.answer['bound']:,.1f}"]
        for run in every_run["workflows"]
    ]
    return f"""
One run of each instance on two threads, with the default seed. `--method local` is the same local search with restarts
in place of a population. No run overran its time by more than {math.ceil(100 * overrun)}%, not counting reading.

{table(["Set", "Time", "Default method", "`--method local`"], lines)}

Makespans in seconds, with links of 1 Gbit/s:

{table(["Workflow", "HEFT", "Default method", "Lower bound"], workflows)}

Evaluations in 2 s on QAPLIB's tai100a, and how many times that two workers do:

{speedups()}
"""
