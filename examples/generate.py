"""Writes the made-up logs of this folder. Their "real" start times come from Gridwright, with a seed of their own.

Run it after `make`, from anywhere: python3 examples/generate.py
"""

import csv
import math
import random
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = HERE.parent / "build/release/bin/gridwright"
MARCH_2025 = 1740787200
HOUR = 3600
DAY = 24 * HOUR

Job = dict[str, int | str]


def arrivals(draw: random.Random, days: int, per_day: float) -> Iterator[int]:
    """Busier by day than by night, and on weekdays than at weekends. Day 0 is a Saturday."""
    time = 0.0
    while (time := time + draw.expovariate(2.2 * per_day / DAY)) < days * DAY:
        by_day = 0.55 - 0.45 * math.cos(2 * math.pi * (time / DAY - 0.1))
        if draw.random() < by_day * (0.4 if time // DAY % 7 < 2 else 1):
            yield int(time)


def timing(draw: random.Random, median: float, limits: list[float]) -> Job:
    """A run time, and the usual limit next above a generous guess at it."""
    runtime = min(int(draw.lognormvariate(math.log(median), 1.4)) + 5, int(limits[-1] * HOUR * draw.uniform(0.6, 1)))
    guess = runtime * draw.uniform(1.1, 4)
    return {"runtime": runtime, "limit": int(HOUR * next((h for h in limits if h * HOUR >= guess), limits[-1]))}


def write_table(path: Path, jobs: list[Job]) -> None:
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(jobs[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(jobs)


def replayed(jobs: list[Job], *options: str | Path) -> list[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        write_table(Path(folder, "in.csv"), jobs)
        command: list[str | Path] = [
            PROGRAM,
            "simulate",
            Path(folder, "in.csv"),
            *options,
            "--out",
            Path(folder, "out"),
        ]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return list(csv.DictReader(Path(folder, "out/jobs.csv").read_text().splitlines()))


def cluster_swf() -> None:
    draw = random.Random(1)
    jobs: list[Job] = [
        {"submit": submit, "cores": draw.choice([1, 1, 1, 2, 4, 4, 8, 8, 16, 32, 64]), "user": draw.randint(1, 12)}
        | timing(draw, 3000, [0.5, 1, 4, 12, 24])
        for submit in arrivals(draw, 28, 90)
    ]
    lines = ["; A made-up log, written by generate.py.", "; MaxProcs: 128", f"; UnixStartTime: {MARCH_2025}"]
    for job in replayed(jobs, "--cores", "128", "--policy", "conservative"):
        job["wait"] = str(int(job["start"]) - int(job["submit"]))
        lines.append(
            "{id} {submit} {wait} {runtime} {cores} -1 -1 {cores} {limit} -1 1 {user}".format(**job) + " -1" * 6
        )
    (HERE / "cluster.swf").write_text("\n".join(lines) + "\n")


def maui_site() -> None:
    draw = random.Random(2)
    racks = [f"n[{first:02}-{first + 7:02}]" for first in range(1, 32, 8)]
    jobs: list[Job] = [
        {
            "id": number,
            "submit": submit,
            "cores": draw.choice([1, 1, 2, 4, 8, 8, 16, 32]),
            "user": f"u{draw.randint(1, 6)}",
            **timing(draw, 2400, [0.5, 1, 4, 12]),
            "queue": "batch",
            "input": f"{draw.choice([1, 5, 20, 80, 200])}GB",
            "data_location": draw.choice(racks),
        }
        for number, submit in enumerate(arrivals(draw, 7, 260), 1)
    ]
    write_table(HERE / "maui/jobs.csv", jobs)
    node = "COMPUTENODE AVAILABLE 0 n{:02} PBS 0 32768 0 8 -1 -1 1 LINUX x86 [NONE] [batch:8] [NONE] 1" + " [NONE]" * 3
    (HERE / "maui/resource.trace").write_text("".join(node.format(number) + "\n" for number in range(1, 33)))


if __name__ == "__main__":
    cluster_swf()
    maui_site()
