"""Writes the made-up logs of this folder. Their "real" start times come from Gridwright, with a seed of their own.

Run it after `make`, from anywhere: python3 examples/generate.py
"""

import csv
import math
import random
import re
import subprocess
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROGRAM = HERE.parent / "build/release/bin/gridwright"
MARCH_2025 = 1740787200
HOUR = 3600
DAY = 24 * HOUR
GIB = 1024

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


def stamp(time: int) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%S}"


def slurm_job(draw: random.Random) -> Job:
    """Physics runs wide jobs, biology small ones with much memory, and chemistry also has nodes of its own."""
    account = draw.choice(["physics"] * 3 + ["biology"] * 3 + ["chemistry"] * 2 + ["vision"] * 2)
    job: Job = {"user": f"{account[:3]}{draw.randint(1, 3)}", "account": account, "queue": "batch", "gpus": 0}
    limits = [0.5, 2, 8, 24, 48, 96, 168]
    if account == "vision" or (account == "biology" and draw.random() < 0.3):
        gpus = draw.choice([1, 2, 4]) if account == "vision" else 1
        cores = gpus * (2 if account == "vision" else 8)
        job.update(queue="gpu", gpus=gpus, nodes=1, cores=cores, memory=30 * GIB * gpus)
        return job | timing(draw, 7500, limits[:5])
    if account == "biology":
        cores = draw.choice([1, 2, 4, 8])
        return job | {"nodes": 1, "cores": cores, "memory": 8 * GIB * cores} | timing(draw, 12_000, limits)
    if account == "chemistry" and draw.random() < 0.35:
        job.update(queue="chem", nodes=1, cores=32, memory=64 * GIB)
        return job | timing(draw, 9000, limits)
    nodes = draw.choice([1, 1, 2, 2, 4, 4, 4, 8, 16] if account == "physics" else [1, 1, 2])
    return job | {"nodes": nodes, "cores": 32 * nodes, "memory": 64 * GIB} | timing(draw, 4600, limits)


def sacct_line(job: dict[str, str]) -> str:
    gpus = f",gres/gpu={job['gpus']}" if job["gpus"] != "0" else ""
    tres = f"cpu={job['cores']},mem={int(job['memory']) * int(job['nodes']) // GIB}G,node={job['nodes']}{gpus}"
    state = "NODE_FAIL" if job["state"] == "requeued" else "COMPLETED"
    names = [job[key] for key in ("id", "user", "account", "queue")]
    times = [job[key] for key in ("submit", "eligible", "start", "end")]
    return "|".join(
        [*names, "normal", state, *times, str(int(job["limit"]) // 60), tres, re.sub(r"\*\d+", "", job["hosts"])]
    )


def slurm_site() -> None:
    """What sacct shows of March: with the jobs of February that had not ended by then."""
    draw = random.Random(3)
    jobs: list[Job] = []
    for time in arrivals(draw, 38, 82):
        submit = MARCH_2025 - 7 * DAY + time
        held = draw.randrange(6 * HOUR) if draw.random() < 0.05 else 0
        times: Job = {"id": 1001 + len(jobs), "submit": stamp(submit), "eligible": submit + held}
        jobs.append(times | slurm_job(draw))
    files = ["slurm.conf", "associations.cfg", "qos.txt", "events.txt", "reservations.txt"]
    options = [word for name in files for word in ("--config", str(HERE / "slurm" / name))]
    runs = [job for job in replayed(jobs, *options, "--seed", "1000") if int(job["end"]) > MARCH_2025]
    header = "JobID|User|Account|Partition|QOS|State|Submit|Eligible|Start|End|TimelimitRaw|AllocTRES|NodeList"
    (HERE / "slurm/jobs.sacct").write_text("\n".join([header, *map(sacct_line, runs)]) + "\n")


if __name__ == "__main__":
    cluster_swf()
    maui_site()
    slurm_site()
