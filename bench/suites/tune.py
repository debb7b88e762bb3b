import statistics
import time

from bench.harness import PROGRAM, duration, result, table, trace

TITLE = "Tuning"
OPTIONS = [
    "--policy",
    "easy",
    "--minimize",
    "mean_bounded_slowdown",
    "--require",
    "max_wait<=1.25x",
    "--evaluations",
    600,
]


def measure() -> str:
    rows = []
    changes = []
    for name in ["KTH-SP2", "CTC-SP2", "SDSC-BLUE"]:
        command = [PROGRAM, "tune", trace(name), *OPTIONS]
        start = time.perf_counter()
        found = result(command)
        took = time.perf_counter() - start
        before, after = found["baseline"]["test"], found["tuned"]["test"]
        slowdowns = [side["mean_bounded_slowdown"] for side in (before, after)]
        changes.append(slowdowns[1] / slowdowns[0] - 1)
        longest = after["max_wait"] / before["max_wait"]
        rows.append(
            [name, *(f"{each:.1f}" for each in slowdowns), f"{changes[-1]:+.0%}", f"{longest:.2f}", duration(took)]
        )
    rows.append(["Mean", "", "", f"{statistics.mean(changes):+.0%}", "", ""])
    heading = ["Later half of", "Slowdown, baseline", "Tuned", "Change", "Longest wait against the baseline's", "Time"]
    return f"""
`gridwright tune TRACE --policy easy --minimize mean_bounded_slowdown --require 'max_wait<=1.25x' --evaluations 600`,
with the default seed and on all cores, timed once. The figures are those of the half that the search never saw.

{table(heading, rows)}
"""
