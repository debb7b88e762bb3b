"""Seeded inputs of any size, in usual and in awkward shapes."""

import json
import random
from collections.abc import Iterable
from functools import cache
from itertools import islice
from pathlib import Path

from bench import accounting_logs
from bench.accounting_logs import NEW_YEAR, SACCT_HEADER, sacct_rows, stamp
from bench.harness import output, scratch, written


@cache
def job_table(jobs: int, users: int, gap: float = 40) -> Path:
    """Logged jobs that keep about 160 cores busy. Three users share an account, and ten a queue."""
    draw = random.Random(1)

    def row(job: int) -> str:
        submit, user = NEW_YEAR + int(job * gap), job % users
        start, runtime = submit + draw.randrange(900), draw.randrange(1, 2000)
        times = f"{stamp(submit)},{stamp(start)},{stamp(start + runtime)},{2 * runtime}"
        return f"{job},{times},{2 ** draw.randrange(5)},u{user},a{user // 3},q{user // 10}"

    header = "id,submit,start,end,limit,cores,user,account,queue"
    return written(f"jobs-{jobs}-{users}-{gap}.csv", [header, *map(row, range(jobs))])


def compressed_log(lines: int) -> Path:
    log = scratch("scaling.sacct")
    accounting_logs.write_log(log, SACCT_HEADER, sacct_rows, lines)
    output(["gzip", "-1", "--force", log])
    return log.with_suffix(".sacct.gz")


def tiny_logs(count: int) -> Path:
    folder = scratch(f"tiny-{count}")
    folder.mkdir(exist_ok=True)
    for job in islice(accounting_logs.jobs(), count):
        (folder / f"{job.id}.sacct").write_text(SACCT_HEADER + "".join(sacct_rows(job)))
    return folder


def rates_with_allocations(accounts: int) -> Path:
    allocations = (f'[[allocation]]\naccount = "a{account}"\namount = 20' for account in range(accounts))
    return written("rates.toml", ["[[rate]]\ncore_hour = 0.01", *allocations])


def chain(jobs: int) -> Path:
    return written("chain.csv", ["id,submit,runtime,after", "0,0,5,", *(f"{i},0,5,{i - 1}" for i in range(1, jobs))])


def array_after_array(tasks: int) -> Path:
    first, second = (f"1_{i},0,5," for i in range(tasks)), (f"2_{i},0,5,afterok:1" for i in range(tasks))
    return written("arrays.csv", ["id,submit,runtime,after", *first, *second])


def wide_job(nodes: int) -> Path:
    """It ran on every other node, so its host list has no ranges."""
    hosts = ",".join(f"n{2 * node}" for node in range(nodes))
    job = f"1|u|COMPLETED|{NEW_YEAR}|{NEW_YEAR}|{NEW_YEAR + 100}|{4 * nodes}|{nodes}|{hosts}"
    log = written("wide.sacct", ["JobID|User|State|Submit|Start|End|AllocCPUS|NNodes|NodeList", job])
    return scenario(f'workload.file = "{log.name}"', f'nodes = [{{ name = "n[0-{2 * nodes}]", cores = 4 }}]')


def scenario(*parts: str) -> Path:
    return written("scaling.toml", parts)


def grid(jobs: int, gap: float, sites: int, broker: str, users: int = 1) -> Path:
    """Unlike sites, which a job every 40 / `sites` seconds keeps about half busy."""
    draw = random.Random(1)
    nodes = (f"cores = {2 << draw.randrange(3)}, speed = {draw.randrange(300, 600)}" for _ in range(sites))
    entries = (f"[[site]]\nprice = {draw.randrange(1, 9)}\nnodes = [{{ {each} }}]" for each in nodes)
    generator = f'jobs = {jobs}, users = {users}, interval = {gap}, work = "uniform(10000, 90000)"'
    return scenario(f"workload.generator = [{{ {generator} }}]", *entries, "[broker]", broker)


def data_grid(jobs: int, sites: int, files: int, rules: str) -> Path:
    """Each job reads three files, and the stores have room for two copies of every one."""
    return scenario(
        f'workload.generator = [{{ jobs = {jobs}, interval = {300 / sites}, runtime = "uniform(100, 500)" }}]',
        f'platform.cluster = [{{ name = "n", hosts = {sites}, bandwidth = "1Gbps" }}]',
        *(f'[[site]]\nname = "s{site}"\nnode = "n-{site}"\nnodes = [{{ cores = 4 }}]' for site in range(sites)),
        f'[data]\n{rules}\npattern = "random"\nstorage = "{200 * files // sites}MB"',
        f'file = [{{ name = "f", count = {files}, size = "100MB", spread = "in-turn" }}]',
        'dataset = [{ name = "d", accesses = 3 }]',
    )


def volumes_over_time(requests: int) -> Path:
    return scenario(
        '[volumes]\nmethod = "ffd"\nwindow = "10s"\npool = [{ name = "p", count = 100, capacity_gb = 9000 }]',
        f'[volumes.requests]\ncount = {requests}\nrate = 1\nsize_gb = "uniform(10, 500)"\nlifetime = "30m"',
    )


def random_rows(rows: int, columns: int, low: int, high: int) -> Iterable[list[int]]:
    draw = random.Random(1)
    return ([draw.randrange(low, high) for _ in range(columns)] for _ in range(rows))


def task_times(tasks: int) -> Path:
    return written("tasks.csv", (",".join(map(str, row)) for row in random_rows(tasks, 16, 1, 1000)))


def modules(count: int) -> Path:
    draw = random.Random(1)
    traffic = [[i, draw.randrange(i), draw.randrange(1, 20)] for i in range(1, count) for _ in range(3)]
    costs = list(random_rows(count, 8, 1, 50))
    problem = {"exec_cost": costs, "traffic": traffic, "memory": [1] * count, "memory_limit": count // 7}
    return written("modules.json", [json.dumps(problem)])


def mesh_graph(width: int, height: int) -> Path:
    def neighbours(x: int, y: int) -> str:
        beside = [(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)]
        return " ".join(str(b * width + a + 1) for a, b in beside if 0 <= a < width and 0 <= b < height)

    counts = f"{width * height} {2 * width * height - width - height}"
    return written("mesh.graph", [counts, *(neighbours(x, y) for y in range(height) for x in range(width))])
