"""What every suite needs: inputs, timing and tables."""

import gzip
import json
import os
import re
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build/release/bin/gridwright"
SCRATCH = ROOT / "build/bench"

Command = Sequence[object]


class Unavailable(Exception):
    """A suite lacks an input or a peer."""


def scratch(name: str) -> Path:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    return SCRATCH / name


def reference(name: str) -> Path:
    path = Path(os.environ.get("GRIDWRIGHT_REFERENCE", ROOT / "../shared/reference")).resolve() / name
    if not path.exists():
        raise Unavailable(f"set GRIDWRIGHT_REFERENCE to a folder that holds {name}")
    return path


def trace(name: str) -> Path:
    """A cleaned trace of the Parallel Workloads Archive, uncompressed."""
    path = scratch(f"{name}.swf")
    if not path.exists():
        path.write_bytes(gzip.decompress(reference(f"batch/{name}.clean.swf.gz").read_bytes()))
    return path


def compiled(source: str, *flags: str) -> Path:
    """A one-file program of bench/peers."""
    program = scratch(Path(source).stem)
    path = ROOT / "bench/peers" / source
    if not program.exists() or program.stat().st_mtime < path.stat().st_mtime:
        output([os.environ.get("CXX", "g++"), "-O2", "-std=c++20", path, "-o", program, *flags])
    return program


def yardstick(name: str) -> Command:
    return [compiled("easy_limit.cpp"), trace(name)]


def output(command: Command) -> str:
    return subprocess.run([str(word) for word in command], check=True, stdout=subprocess.PIPE, text=True).stdout


def result(command: Command) -> Any:
    """What a command of Gridwright prints as JSON."""
    return json.loads(output([*command, "--format", "json"]))


def seconds(command: Command, runs: int = 15) -> float:
    """The median wall time of the whole process, after one run to warm the file cache."""
    report = scratch("hyperfine.json")
    options = ["--shell=none", "--style=none", f"--warmup={min(runs - 1, 1)}", f"--runs={runs}"]
    words = ["hyperfine", *options, f"--export-json={report}", shlex.join(map(str, command))]
    subprocess.run(words, check=True, capture_output=True)
    return float(json.loads(report.read_text())["results"][0]["median"])


def peak_bytes(command: Command) -> int:
    report = scratch("memory.txt")
    output(["/usr/bin/time", "--format=%M", f"--output={report}", *command])
    return 1024 * int(report.read_text())


def measured_once(command: Command) -> tuple[Any, float, int]:
    """What a long command of Gridwright prints as JSON, its wall time and its peak memory."""
    report = scratch("once.txt")
    summary = result(["/usr/bin/time", "--format=%e %M", f"--output={report}", *command])
    wall, kibibytes = report.read_text().split()
    return summary, float(wall), 1024 * int(kibibytes)


def duration(time: float) -> str:
    return f"{time:.2f} s" if time >= 1 else f"{1000 * time:.0f} ms" if time >= 0.01 else f"{1000 * time:.1f} ms"


def table(heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heading, ["---", *["--:"] * (len(heading) - 1)], *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{os.cpu_count()} cores of {model[1] if model else 'an unknown processor'}"
