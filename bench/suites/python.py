import importlib
import runpy
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

from bench.harness import PROGRAM, ROOT, Command, duration, seconds, table, trace

TITLE = "Python"
PACKAGES = PROGRAM.parents[1] / "python"
POLICIES = ROOT / "examples/policies"
PYSS_SECONDS = {"KTH-SP2": 1.3, "SDSC-BLUE": 7.0}


def script(code: str) -> Command:
    return [sys.executable, "-c", f"import sys; sys.path[:0] = {[str(PACKAGES), str(POLICIES)]}; {code}"]


def call_seconds(call: Callable[[], object], runs: int = 9) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def overhead(gridwright: Any) -> str:
    rows = []
    for name in ["KTH-SP2", "SDSC-BLUE", "CEA-Curie", "RICC"]:
        program = seconds([PROGRAM, "simulate", trace(name)], 9)
        call = call_seconds(partial(gridwright.simulate, trace(name)))
        whole = seconds(script(f"import gridwright; gridwright.simulate({str(trace(name))!r})"), 9)
        rows.append([name, duration(program), duration(call), f"{call / program:.2f}", duration(whole)])
    return table(["EASY", "The program", "The call", "Ratio", "A whole Python process"], rows)


def own_policy(gridwright: Any) -> str:
    runpy.run_path(str(POLICIES / "scheduler.py"))
    rows = []
    for name, pyss in PYSS_SECONDS.items():
        log = str(trace(name))
        if (
            gridwright.simulate(log, policy="my-easy").summary["mean_wait"]
            != gridwright.simulate(log).summary["mean_wait"]
        ):
            raise AssertionError(f"EASY in Python disagrees on {name}")
        start = "import gridwright, scheduler, priority; gridwright.simulate"
        easy = seconds(script(f"{start}({log!r}, policy='my-easy')"), 3)
        priority = seconds(script(f"{start}({log!r}, set={{'scheduler.order': 'wfp'}})"), 3)
        rows.append([name, duration(easy), f"{pyss} s", f"{pyss / easy:.1f}", duration(priority)])
    return table(
        ["Whole process", "EASY in Python", "pyss on PyPy", "Times as fast", "A priority function in Python"], rows
    )


def measure() -> str:
    sys.path.insert(0, str(PACKAGES))
    gridwright = importlib.import_module("gridwright")
    warnings.simplefilter("ignore", gridwright.Notice)
    return f"""
`gridwright.simulate` beside `gridwright simulate`, both reading the trace. A whole process adds the start of Python
{sys.version.split()[0]}, which takes {duration(seconds(script("pass")))}, and the import.

{overhead(gridwright)}

The policies are `scheduler.py` and `priority.py` of `examples/policies`, on CPython. The times of pyss, a scheduler
simulator in Python, were taken once on the same kind of machine, and are not measured by this suite.

{own_policy(gridwright)}
"""
