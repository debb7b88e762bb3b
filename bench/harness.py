"""What every suite needs: inputs, timing and tables."""

import gzip
import json
import os
import re
import resource
import shlex
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build/release/bin/gridwright"
SCRATCH = ROOT / "build/bench"

Command = Sequence[object]


class Unavailable(Exception):
    """A suite lacks an input or a peer."""


def scratch(name: str) -> Path:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    return SCRATCH / name


def written(name: str, lines: Iterable[str]) -> Path:
    path = scratch(name)
    path.write_text("\n".join(lines) + "\n")
    return path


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


def on_ranks(count: int) -> Command:
    """The MPI program on this machine alone."""
    as_root = ["--allow-run-as-root"] if os.geteuid() == 0 else []
    local = ["--mca", "btl", "self,vader", "--mca", "pml", "ob1", "--mca", "oob_tcp_if_include", "lo"]
    return ["mpirun", *as_root, *local, "--oversubscribe", "-n", count, PROGRAM.with_name("gridwright-mpi")]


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


class Cost(NamedTuple):
    seconds: float  # Of the processor, on all threads.
    peak_bytes: int
    output: str


def processor_cost(command: Command) -> Cost:
    report = scratch("memory.txt")
    words = ["/usr/bin/time", "--format=%M", f"--output={report}", *map(str, command)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(words, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != 0:
        raise RuntimeError(f"{shlex.join(words)}: {done.stderr}")
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Cost(used, 1024 * int(report.read_text()), done.stdout)


def peak_bytes(command: Command) -> int:
    return processor_cost(command).peak_bytes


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
