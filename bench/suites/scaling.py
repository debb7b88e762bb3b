"""Every command and model at a usual size and at ten times that."""

import shlex
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bench import scaling_inputs as make
from bench.harness import PROGRAM, ROOT, Command, duration, output, processor_cost, scratch, table
from bench.suites import actors, balancing, data, network, volumes
from bench.suites.python import PACKAGES

TITLE = "Ten times the input"

Case = Callable[[int], Command]  # At a scale of 1 or 10.


def run(command: str, source: object, options: str = "", *more: object) -> Command:
    return [PROGRAM, command, source, *shlex.split(options), *more]


def fresh(name: str) -> Path:
    shutil.rmtree(scratch("scaling"), ignore_errors=True)
    scratch("scaling").mkdir()
    return scratch("scaling") / name


def crowd(scale: int) -> Path:
    return make.job_table(5000 * scale, 5000 * scale)


def log(scale: int) -> Path:
    return make.job_table(20_000 * scale, 300)


def burst(scale: int) -> Path:
    return make.job_table(10_000 * scale, 1, 0)


def two_results(scale: int) -> list[Path]:
    folders = [scratch(f"scaling-{cores}") for cores in (200, 190)]
    for folder, cores in zip(folders, (200, 190), strict=True):
        output(run("simulate", crowd(scale), f"--cores {cores} --out", folder))
    return folders


def piped(scale: int) -> Command:
    source = shlex.quote(str(make.compressed_log(20_000 * scale)))
    return ["sh", "-c", f"cat {source} | {shlex.quote(str(PROGRAM))} usage -"]


LOGS: dict[str, Case] = {
    "`usage --by user,day`, 20,000 jobs": lambda k: run("usage", log(k), "--by user,day"),
    "`usage`, 5,000 users of a job each, 2,000 allocations": lambda k: run(
        "usage", crowd(k), "--rates", make.rates_with_allocations(2000 * k)
    ),
    "`usage`, 20,000 lines of gzip on standard input": piped,
    "`usage`, 500 files of one job": lambda k: run("usage", make.tiny_logs(500 * k)),
    "`inspect`, 20,000 jobs": lambda k: run("inspect", log(k)),
    "`export`, 10,000 jobs at once": lambda k: run("export", burst(k), "--as batsim --out", fresh("jobs.csv")),
    "`simulate --out`, 20,000 jobs": lambda k: run("simulate", log(k), "--cores 200 --out", fresh("result")),
    "`simulate --by user`, 5,000 users": lambda k: run("simulate", crowd(k), "--cores 200 --by user --format csv"),
    "`simulate --report`, 5,000 users": lambda k: run("simulate", crowd(k), "--cores 200 --report", fresh("a.html")),
    "`simulate`, a change compared for 5,000 users": lambda k: run(
        "simulate", crowd(k), "--cores 200 --set scheduler.order=shortest --seeds 2"
    ),
    "`simulate`, 10,000 array tasks after as many": lambda k: run(
        "simulate", make.array_after_array(10_000 * k), "--cores 8"
    ),
    "`simulate`, a job on 10,000 nodes": lambda k: run("simulate", make.wide_job(10_000 * k), "--out", fresh("result")),
    "`explain`, the last of 10,000 at once": lambda k: run("explain", burst(k), f"--cores 160 --job {10_000 * k - 1}"),
    "`explain`, the end of a chain of 10,000": lambda k: run(
        "explain", make.chain(10_000 * k), f"--cores 4 --job {10_000 * k - 1}"
    ),
    "`report`, two runs of 5,000 users": lambda k: [PROGRAM, "report", *two_results(k), "--out", fresh("a.html")],
    "`sweep`, 500 runs": lambda k: run(
        "sweep", make.job_table(20, 5), f"--cores 64 --vary scheduler.overrun=1..{500 * k} --format json"
    ),
    "`tune`, 5,000 jobs": lambda k: run("tune", crowd(k), "--cores 200 --minimize mean_wait --evaluations 5 --seeds 2"),
}


def streamed(strategy: str, scale: int) -> Command:
    return run("simulate", make.grid(10_000 * scale, 0.2 / scale, 200 * scale, f'strategy = "{strategy}"'))


def balanced(policy: str, scale: int) -> Command:
    return run("simulate", balancing.scenario(100 * scale, 50_000 * scale, 0.85, f'policy = "{policy}"'))


def flows(scale: int) -> Command:
    hosts = 200 * scale
    transfers = network.random_transfers(10_000 * scale, 0.001 / scale, hosts)
    return run("simulate", network.scenario(network.cluster(hosts, 1e12, "50us", "0s"), transfers, "lv08"))


MODELS: dict[str, Case] = {
    **{
        f"`{strategy}`, 10,000 jobs one by one on 200 sites": partial(streamed, strategy)
        for strategy in ("time", "least-load", "least-time")
    },
    "`cost-time`, 10,000 jobs at once on 200 sites": lambda k: run(
        "simulate", make.grid(10_000 * k, 0, 200 * k, 'strategy = "cost-time"\ndeadline = 2000')
    ),
    "`cost`, 2,000 users' brokers": lambda k: run("simulate", make.grid(2000 * k, 4, 10, "", users=2000 * k)),
    "A network, 10,000 transfers on 200 hosts": flows,
    "A data grid under `lru`, 2,000 jobs and 1,000 files": lambda k: run(
        "simulate", make.data_grid(2000 * k, 10, 1000 * k, 'optimiser = "lru"')
    ),
    "A workflow under `heft`, 2,000 tasks": lambda k: [
        *run("simulate", data.layered(2000 * k)[0], "--set workflow.scheduler=heft"),
        data.cluster(),
    ],
    **{
        f"Balancing by `{policy}`, 50,000 tasks on 100 nodes": partial(balanced, policy)
        for policy in ("shortest", "diffusion")
    },
    "Volumes over time, 5,000 requests": lambda k: run("simulate", make.volumes_over_time(5000 * k)),
    "`place`, 500 modules": lambda k: run("place", make.modules(500 * k), "--evaluations 4"),
    "`place`, a graph of 3,000 vertices": lambda k: run(
        "place", make.mesh_graph(60, 50 * k), "--as metis --processors mesh:4x4 --evaluations 4"
    ),
    "`place --method min-min`, 2,000 tasks": lambda k: run("place", make.task_times(2000 * k), "--method min-min"),
    "`place --method ffd`, 10,000 volumes on 500 pools": lambda k: [*volumes.site(10_000 * k, 500 * k), "--method=ffd"],
}

PRODUCTS: dict[str, Case] = {
    "`cinder`, 4,000 volumes on 200 pools": lambda k: [*volumes.site(4000 * k, 200 * k), "--method=cinder"],
    "`sufferage`, 1,000 tasks": lambda k: run("place", make.task_times(1000 * k), "--method sufferage"),
    "`access-cost`, 1,000 jobs on 20 sites": lambda k: run(
        "simulate", make.data_grid(1000 * k, 20 * k, 400 * k, 'broker = "access-cost"')
    ),
    "`lfu`, 2,000 jobs and 1,000 files": lambda k: run(
        "simulate", make.data_grid(2000 * k, 10, 1000 * k, 'optimiser = "lfu"')
    ),
}

PYTHON_CALLS = {
    "`simulate`, from a data frame of 20,000 jobs to another": "gridwright.simulate(frame, cores=200).jobs.to_pandas()",
    "`usage` by job of those, to a data frame": "gridwright.usage(frame, by='job').to_pandas()",
}

HEADING = ["Case", "Interface", "Usual", "Ten times", "Ratio", "Peak memory"]


def row(label: str, interface: str, times: list[float], memories: list[int] | None = None) -> list[str]:
    memory = f"{memories[0] / 1e6:.0f}, {memories[1] / 1e6:.0f} MB" if memories else ""
    return [label, interface, *map(duration, times), f"{times[1] / times[0]:.1f}", memory]


def measured(label: str, case: Case, interface: str = "command") -> list[str]:
    costs = []
    for scale, runs in ((1, 3), (10, 2)):
        command = case(scale)
        costs.append(min(processor_cost(command) for _ in range(runs)))
    return row(label, interface, [cost.seconds for cost in costs], [cost.peak_bytes for cost in costs])


def in_python(label: str, call: str) -> list[str]:
    """Debian's pandas is for Debian's Python."""

    def script(scale: int) -> Command:
        start = f"import sys, time, warnings; sys.path.insert(0, {str(PACKAGES)!r}); import gridwright"
        setup = f"warnings.simplefilter('ignore'); frame = gridwright.read({str(log(scale))!r}).to_pandas()"
        timed = f"began = time.process_time(); {call}; print(time.process_time() - began)"
        return ["/usr/bin/python3", "-c", f"{start}; {setup}; {timed}"]

    costs = [processor_cost(script(scale)) for scale in (1, 10)]
    return row(label, "Python", [float(cost.output) for cost in costs], [cost.peak_bytes for cost in costs])


def in_browser() -> Iterator[list[str]]:
    output([ROOT / "scripts/install-web-tools"])
    script = ROOT / "web/bench/modeller.js"
    times = [output(["node", script, make.grid(2000 * k, 0, 200 * k, "")]).split() for k in (1, 10)]
    steps = ["The modeller loads 200 sites", "It checks an edit", "It runs 2,000 jobs and draws the report"]
    for step, usual, large in zip(steps, *times, strict=True):
        yield row(step, "browser", [float(usual), float(large)])


def rows() -> Iterator[list[str]]:
    for label, case in (LOGS | MODELS).items():
        yield measured(label, case)
    for label, case in PRODUCTS.items():
        yield measured(f"{label} †", case)
    ours = actors.built()
    yield measured(
        "1,000 actors, 20,000 messages", lambda k: [ours, actors.cluster(1000 * k), 500 * k, 20, 1000], "C++"
    )
    for label, call in PYTHON_CALLS.items():
        yield in_python(label, call)
    yield from in_browser()


def measure() -> str:
    return f"""
The counts in a case grow tenfold together. A time is the least processor time, user and system, of a few whole
processes; in Python it is that of one call, and in the browser the wall time of one try. An edit is checked after a
pause of 250 ms.

{table(HEADING, rows())}

† These rules weigh every candidate anew for each decision, so their cost is the product of two counts.
[Limits](limits.md#what-is-missing) lists all the cases that are known to grow faster.
"""
