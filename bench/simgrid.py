"""Gridwright and SimGrid on the same input, side by side."""

import math
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path

from bench.harness import PROGRAM, Command, Unavailable, compiled, duration, output, result, scratch, seconds

HEADING = ["Workload", "Gridwright", "SimGrid", "Times as fast", "Answers differ by"]


def written(name: str, lines: Iterable[str]) -> Path:
    path = scratch(name)
    path.write_text("\n".join(lines) + "\n")
    return path


def platform(name: str, body: Iterable[str]) -> Path:
    head = ["<?xml version='1.0'?>", '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">']
    return written(name, [*head, '<platform version="4.1">', *body, "</platform>"])


def simgrid(*arguments: object) -> Command:
    try:
        return [compiled("simgrid_replay.cpp", "-lsimgrid"), *arguments, "--log=root.thres:error"]
    except subprocess.CalledProcessError as failure:
        raise Unavailable("install libsimgrid-dev") from failure


def compared(label: str, scenario: Path, peer: Command, mean_key: str, is_same_model: bool = True) -> list[str]:
    """A row under HEADING. The answers are the last end and the mean time from start to end."""
    ours = [PROGRAM, "simulate", scenario]
    summary = result(ours)
    began = time.perf_counter()
    answers = [float(word) for word in output(peer).split()]
    theirs = time.perf_counter() - began
    if theirs < 1:
        theirs = seconds(peer, 5)
    gap = max(abs(summary[key] / answer - 1) for key, answer in zip(("makespan", mean_key), answers, strict=True))
    if is_same_model and not math.isclose(gap, 0, abs_tol=1e-5):
        raise RuntimeError(f"{label}: SimGrid's answers are {answers}, and ours differ by {gap}")
    own = seconds(ours, 5)
    agreement = f"{gap:.0e}" if is_same_model else "another rule"
    return [label, duration(own), duration(theirs), f"{theirs / own:.1f}", agreement]
