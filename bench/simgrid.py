"""Gridwright and SimGrid on the same input, side by side."""

import math
import subprocess
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from bench.harness import PROGRAM, Command, Unavailable, compiled, duration, output, result, seconds, written

HEADING = ["Workload", "Gridwright", "SimGrid", "Times as fast", "Answers differ by"]


class PeerRun(NamedTuple):
    answers: list[float]  # The last end, and the mean time from start to end.
    wall: float


def platform(name: str, body: Iterable[str]) -> Path:
    head = ["<?xml version='1.0'?>", '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">']
    return written(name, [*head, '<platform version="4.1">', *body, "</platform>"])


def simgrid(*arguments: object) -> Command:
    try:
        return [compiled("simgrid_replay.cpp", "-lsimgrid"), *arguments, "--log=root.thres:error"]
    except subprocess.CalledProcessError as failure:
        raise Unavailable("install libsimgrid-dev") from failure


def run_peer(peer: Command) -> PeerRun:
    """Once if it takes over a second."""
    began = time.perf_counter()
    answers = [float(word) for word in output(peer).split()]
    wall = time.perf_counter() - began
    return PeerRun(answers, wall if wall > 1 else seconds(peer, 5))


def compared(label: str, scenario: Path, peer: PeerRun, mean_key: str, is_same_model: bool = True) -> list[str]:
    """A row under HEADING."""
    ours = [PROGRAM, "simulate", scenario]
    summary = result(ours)
    answers, theirs = peer
    gap = max(abs(summary[key] / answer - 1) for key, answer in zip(("makespan", mean_key), answers, strict=True))
    if is_same_model and not math.isclose(gap, 0, abs_tol=1e-5):
        raise RuntimeError(f"{label}: SimGrid's answers are {answers}, and ours differ by {gap}")
    own = seconds(ours, 9)
    agreement = f"{gap:.0e}" if is_same_model else "another rule"
    return [label, duration(own), duration(theirs), f"{theirs / own:.1f}", agreement]
