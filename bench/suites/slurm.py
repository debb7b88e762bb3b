"""Slurm on a production week and on a large generated cluster, in multiples of the yardstick's time."""

import math
import random
from pathlib import Path

from bench import queues
from bench.harness import (
    PROGRAM,
    Command,
    duration,
    measured_once,
    peak_bytes,
    reference,
    result,
    scratch,
    seconds,
    table,
    yardstick,
)

TITLE = "Slurm"
JOBS = 600_000
NODES = 5_860
CORES = 128
LOAD = 0.9
ACCOUNTS = 60
USERS = 900

RULES = """AccountingStorageType=accounting_storage/slurmdbd
PriorityType=priority/multifactor
PriorityWeightAge=1000
PriorityWeightFairshare=1000
PriorityWeightJobSize=1000
SelectType=select/cons_tres
PartitionName=standard Nodes=ALL Default=YES MaxTime=1-0
"""
CONF = f"""{RULES}SelectTypeParameters=CR_Core
NodeName=n[0001-{NODES}] CPUs={CORES}
"""


def write_jobs(path: Path) -> None:
    """Sizes halve in frequency as they double; a fifth of the one-node jobs take a part of it; users come in bursts."""
    draw = random.Random(1)
    jobs: list[tuple[float, int, int, int, int, int]] = []
    clock = 0.0
    while len(jobs) < JOBS:
        nodes = 2 ** min(int(draw.expovariate(0.45)), 11)
        cores = draw.choice([1, 16, 64]) if nodes == 1 and draw.random() < 0.2 else nodes * CORES
        limit = draw.choice([1200, 3600, 3 * 3600, 6 * 3600, 12 * 3600, 24 * 3600])
        user = int(USERS * draw.random() ** 2)
        clock += draw.expovariate(1)
        for _ in range(1 if nodes > 16 else math.ceil(draw.expovariate(0.4))):
            jobs.append((clock, max(int(limit * draw.random() ** 2), 1), limit, cores, nodes, user))
    del jobs[JOBS:]
    stretch = sum(runtime * cores for _, runtime, _, cores, _, _ in jobs) / (LOAD * NODES * CORES) / clock
    with path.open("w") as file:
        file.write("submit,runtime,limit,cores,nodes,user,account\n")
        for time, runtime, limit, cores, nodes, user in jobs:
            file.write(f"{int(time * stretch)},{runtime},{limit},{cores},{nodes},u{user},a{user % ACCOUNTS}\n")


def row(name: str, summary: dict[str, float], time: float, memory: int, unit: float) -> list[str]:
    figures = [f"{summary['jobs']:,}", f"{summary['nodes']:,}", f"{summary['utilization']:.0%}"]
    figures.append(f"{summary['mean_wait'] / 3600:.1f} h")
    return [name, *figures, duration(time), f"{time / unit:.1f}", f"{memory / 1e6:.0f} MB"]


def small_site(nodes: int = queues.NODES, parameters: str = "bf_interval=30") -> Command:
    conf = scratch(f"slurm-{nodes}-{parameters}.conf")
    machine = f"NodeName=n[1-{nodes}] CPUs={queues.CORES} RealMemory={queues.MEMORY}"
    conf.write_text(f"{RULES}SelectTypeParameters=CR_Core_Memory\nSchedulerParameters={parameters}\n{machine}\n")
    return ["--config", conf]


def awkward_cases() -> list[queues.Case]:
    def tuned(name: str, parameters: str, jobs: int) -> queues.Case:
        return queues.case(name, queues.Queue(), small_site(parameters=parameters), jobs)

    return [
        *(queues.case(name, queue, small_site(), 5000) for name, queue in queues.SHAPES.items()),
        queues.many_nodes(small_site),
        tuned("All at once: 20 jobs a user in backfill", "bf_max_job_user=20", 10_000),
        tuned("2,000 jobs and a week in backfill", "bf_max_job_test=2000,bf_window=10080", 5000),
    ]


def measure() -> str:
    site = reference("slurm/ub-hpc")
    files = [word for name in ("slurm.conf", "associations.cfg", "qos.txt") for word in ("--config", site / name)]
    week: Command = [PROGRAM, "simulate", site / "jobs.csv", *files]
    jobs, conf = scratch("slurm-jobs.csv"), scratch("slurm.conf")
    write_jobs(jobs)
    conf.write_text(CONF)
    unit = seconds(yardstick("RICC"), 9)
    rows = [
        row("A week of UB-HPC, under its own files", result(week), seconds(week, 5), peak_bytes(week), unit),
        row(f"Generated, at {LOAD:.0%} load", *measured_once([PROGRAM, "simulate", jobs, "--config", conf]), unit),
    ]
    return f"""
One run with multifactor priority, Fair Tree and backfill. The yardstick is a bare EASY loop, which replays the RICC
trace in {duration(unit)}. The generated case has jobs of up to 2,048 nodes, has Slurm's default
`SchedulerParameters`, and is timed once. Backfill takes most of its time, so a greater `bf_max_job_test` or `bf_window`
costs more. Its size is that of the ARCHER2 log for which FastSim's authors report 7 h 20 min; FastSim was not run here.

{table(["Workload", "Jobs", "Nodes", "Utilization", "Mean wait", "Time", "Yardsticks", "Peak memory"], rows)}

Awkward queues of ten users and nine widths, on {queues.NODES} nodes of {queues.CORES} cores:

{queues.growth("Slurm", awkward_cases())}
"""
