"""Seeded accounting logs of any size, with their true totals."""

import random
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

NEW_YEAR = 1735689600
SACCT_HEADER = (
    "JobID|User|Account|Partition|State|Submit|Start|End|Elapsed|Timelimit|NNodes|AllocCPUS|TotalCPU|AllocTRES|"
    "NodeList|JobName\n"
)


@dataclass
class Job:
    id: int
    user: int
    queue: str
    cores: int
    host: int
    submit: int
    start: int
    wall: int  # 0 if it never started
    cpu: int


def jobs() -> Iterator[Job]:
    draw = random.Random(1)
    for number in count(1):
        user = int(500 * draw.random() ** 2)
        queue = draw.choice(["short", "normal", "long", "gpu"])
        cores = draw.choice([1, 1, 1, 1, 2, 4, 8, 16, 32, 64])
        host = draw.randrange(1, 900)
        submit = NEW_YEAR + 95 * number
        start = submit + int(draw.expovariate(1 / 900))
        wall = min(int(draw.lognormvariate(7, 2)) + 1, 604800)
        cpu = int(wall * cores * draw.random())
        if draw.random() <= 0.02:
            wall = cpu = 0
        yield Job(100000 + number, user, queue, cores, host, submit, start, wall, cpu)


def stamp(seconds: int) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def clock(seconds: int) -> str:
    days, rest = divmod(seconds, 86400)
    return (f"{days}-" if days else "") + f"{rest // 3600:02}:{rest // 60 % 60:02}:{rest % 60:02}"


def cpu_clock(seconds: int) -> str:
    return f"{seconds // 60:02}:{seconds % 60:02}.000" if 0 < seconds < 3600 else clock(seconds)


def sacct_rows(job: Job) -> list[str]:
    """The allocation, its batch and extern steps, and for one job in four a further step."""
    nodes = (job.cores + 31) // 32
    account, start, end = f"p{job.user % 60:02}", stamp(job.start), stamp(job.start + job.wall)
    owner = f"{job.id}|u{job.user:03}|{account}|{job.queue}"
    size = f"{nodes}|{job.cores}"
    if not job.wall:
        times = f"{stamp(job.submit)}|None|{end}|00:00:00|7-00:00:00"
        return [f"{owner}|CANCELLED by {1000 + job.user}|{times}|{size}|00:00:00||None assigned|job_{job.id}\n"]
    hosts = f"n{job.host:03}" if nodes == 1 else f"n[{job.host:03}-{job.host + 1:03}]"
    held = f"cpu={job.cores},mem={2 * job.cores}G,node={nodes}|{hosts}"
    times = f"{start}|{end}|{clock(job.wall)}"
    steps = {"batch": job.cpu, "extern": 0} if job.id % 4 else {"batch": 0, "extern": 0, "0": job.cpu}
    return [
        f"{owner}|COMPLETED|{stamp(job.submit)}|{times}|7-00:00:00|{size}|{cpu_clock(job.cpu)}|"
        f"billing={job.cores},{held}|job_{job.id}\n",
        *(
            f"{job.id}.{step}||{account}||COMPLETED|{start}|{times}||{size}|{cpu_clock(cpu)}|{held}|{step}\n"
            for step, cpu in steps.items()
        ),
    ]


def lsf_records(job: Job) -> list[str]:
    """A JOB_FINISH record of LSF 10.1."""
    slots = job.cores if job.wall else 0
    hosts = f"{slots}" + "".join(f' "n{job.host + slot // 32:03}"' for slot in range(slots))
    start, user = job.start if job.wall else 0, f"u{job.user:03}"
    usage = f"{job.cpu:.6f} 0.000000 5316 0 -1 0 0 2322 0 0 8 0 -1 0 0 0 128 5 -1"
    if not job.wall:
        usage = "-1.000000 -1.000000" + " -1" * 17
    return [
        f'"JOB_FINISH" "10.1" {job.start + job.wall} {job.id} {1000 + job.user} 33554450 {job.cores} {job.submit} 0 0 '
        f'{start} "{user}" "{job.queue}" "span[ptile=32] rusage[mem=2000]" "" "" "login1" "/home/{user}/run" "" '
        f'"%J.out" "" "{job.submit}.{job.id}" 0 {hosts} {64 if job.wall else 32} 60.0 "job_{job.id}" '
        f'"#!/bin/bash;#BSUB -n {job.cores};#BSUB -R ""span[ptile=32]"";mpirun ./app -i case{job.id}.in" {usage} "" '
        f'"p{job.user % 60:02}" 0 {job.cores} "" "" 0 2048 0 "" "" "" "" 0 "" 0 "" -1 "/{user}" "" "" "" -1 "" "" '
        f'1040 "" {start} "" "" 2 1032 "0" 1033 "0" 0 -1 0 2048 "select[type == local] order[r15s:pg] " "" -1 "" -1 '
        f'0 "" 0 0 "" {job.wall} "/home/{user}/run" 0 "" 0.000000 0.00 0.00 0.00 0.00 {hosts} -1 0 0 0\n'
    ]


def write_log(path: Path, header: str, lines_of: Callable[[Job], list[str]], lines: int) -> tuple[int, int]:
    """Writes so many lines after the header, and returns the count of jobs and their core-seconds."""
    written = core_seconds = 0
    with path.open("w") as file:
        file.write(header)
        for job in jobs():
            if lines <= 0:
                break
            own = lines_of(job)
            file.writelines(own[:lines])
            lines -= len(own)
            written += 1
            core_seconds += job.wall * job.cores
    return written, core_seconds
