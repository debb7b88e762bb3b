"""Queues of awkward shapes for the batch schedulers, and how a run's time grows with them."""

import random
from collections.abc import Callable, Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

from bench.harness import PROGRAM, Command, duration, scratch, seconds, table

NODES = 144
CORES = 8
MEMORY = 4096


@dataclass(frozen=True)
class Queue:
    """Jobs of nine widths, which the machine ends at about one a minute. By default their limits all differ."""

    users: int = 10
    apart: float = 0
    limit_step: int = 1
    asks_memory: bool = False
    has_qos: bool = False
    has_wide_job: bool = False

    def file(self, jobs: int) -> Path:
        draw = random.Random(jobs)
        lines = ["submit,runtime,limit,cores,user,memory_per_core,qos"]
        for job in range(jobs):
            runtime = draw.randint(60, 7200)
            limit = -(-runtime * draw.randint(1, 3) // self.limit_step) * self.limit_step
            cores = NODES * CORES if self.has_wide_job and job == 50 else draw.choice([1, 2, 3, 4, 8, 12, 16, 32, 64])
            memory = draw.choice([1000, 1500, 2000, 4000]) if self.asks_memory else 100
            qos = draw.choice(["high", "low", "low", "low"]) if self.has_qos else ""
            lines.append(
                f"{int(job * self.apart)},{runtime},{limit},{cores},u{draw.randrange(self.users)},{memory},{qos}"
            )
        path = scratch("-".join(map(str, ["queue", jobs, *astuple(self)])) + ".csv")
        path.write_text("\n".join(lines))
        return path


# A name, the smaller number of jobs, and the command for a number of jobs.
Case = tuple[str, int, Callable[[int], Command]]

SHAPES = {
    "All at once": Queue(),
    "All at once, of one user": Queue(users=1),
    "All at once, with a job as wide as the machine": Queue(has_wide_job=True),
    "All at once, and memory binds": Queue(asks_memory=True),
    "Three times as many come as can run": Queue(apart=20),
}


def case(name: str, queue: Queue, options: Command, jobs: int = 10_000) -> Case:
    return name, jobs, lambda count: [PROGRAM, "simulate", queue.file(count), *options]


def many_nodes(options: Callable[[int], Command], jobs: int = 10_000) -> Case:
    """`options` gives a machine of so many nodes. The load stays at about 90%."""

    def command(count: int) -> Command:
        nodes = count // 10
        return [PROGRAM, "simulate", Queue(apart=8000 / nodes).file(count), *options(nodes)]

    return "A node for every ten jobs, at 90% load", jobs, command


def growth(title: str, cases: Iterable[Case]) -> str:
    rows = []
    for name, jobs, command in cases:
        small, large = seconds(command(jobs), 3), seconds(command(10 * jobs), 1)
        rows.append([name, f"{jobs:,}", duration(small), duration(large), f"{large / small:.1f}"])
    return table([title, "Jobs", "Time", "With ten times the jobs", "Ratio"], rows)
