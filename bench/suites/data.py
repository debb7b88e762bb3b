"""OptorSim's CMS testbed, large data grids, and workflows beside SimGrid."""

import contextlib
import csv
import json
import random
from collections.abc import Iterator
from pathlib import Path

from bench.harness import (
    PROGRAM,
    ROOT,
    Command,
    compiled,
    duration,
    peak_bytes,
    reference,
    result,
    seconds,
    table,
    written,
)
from bench.simgrid import HEADING, platform, run_peer

TITLE = "Data grids and workflows"

HOSTS = 64
OPTIMISERS = {
    "none": "none",
    "lru": "lru",
    "lfu": "lfu",
    "eco_binomial": "economic-binomial",
    "eco_zipf": "economic-zipf",
}


def cms_testbed() -> Iterator[list[str]]:
    with open(reference("optorsim/summary.csv")) as file:
        recorded = {tuple(row.values())[:5]: row for row in csv.DictReader(file)}
    cases = [*((name, "false") for name in OPTIMISERS), ("eco_binomial", "true"), ("eco_zipf", "true")]
    for name, auction in cases:
        command: Command = [
            PROGRAM,
            "simulate",
            "parameters/cms.conf",
            "--set",
            f"data.optimiser={OPTIMISERS[name]}",
            "--set",
            f"data.auction={auction}",
        ]
        with contextlib.chdir(reference("optorsim")):
            ours = duration(seconds(command))
        theirs = (
            "over 50 s"
            if auction == "true"
            else f"{recorded['cms', 'queue_access_cost', name, 'zipf', 'no']['cpu_s']} s"
        )
        yield [f"`{OPTIMISERS[name]}`" + (", with auctions" if auction == "true" else ""), ours, theirs]


def layered(tasks: int) -> tuple[Path, list[float], list[tuple[int, int, int]]]:
    """Layers of 200 tasks, each of which reads the outputs of two in the layer before."""
    draw, width = random.Random(tasks), 200
    runtimes = [round(draw.uniform(1, 20), 3) for _ in range(tasks)]
    sizes = [draw.randint(1_000_000, 200_000_000) for _ in range(tasks)]
    parents = [draw.sample(range(i - i % width - width, i - i % width), 2) if i >= width else [] for i in range(tasks)]
    specification = {
        "tasks": [
            {
                "id": f"t{i}",
                "parents": [f"t{p}" for p in own],
                "inputFiles": [f"f{p}" for p in own],
                "outputFiles": [f"f{i}"],
            }
            for i, own in enumerate(parents)
        ],
        "files": [{"id": f"f{i}", "sizeInBytes": size} for i, size in enumerate(sizes)],
    }
    execution = {"tasks": [{"id": f"t{i}", "runtimeInSeconds": runtime} for i, runtime in enumerate(runtimes)]}
    path = written(
        f"layered-{tasks}.json", [json.dumps({"workflow": {"specification": specification, "execution": execution}})]
    )
    return path, runtimes, [(parent, child, sizes[parent]) for child, own in enumerate(parents) for parent in own]


def cluster() -> Path:
    attributes = f'prefix="n" suffix="" radical="0-{HOSTS - 1}" speed="1f" bw="125MBps" lat="50us"'
    return platform("workflow.xml", [f'<cluster id="c" {attributes}/>'])


def beside_simgrid(tasks: int) -> list[str]:
    workflow, runtimes, edges = layered(tasks)
    placing = [
        PROGRAM,
        "place",
        workflow,
        "--processors",
        ",".join("1" * HOSTS),
        "--bandwidth",
        "1Gbps",
        "--method",
        "heft",
    ]
    plan = result([*placing, "--evaluations", "1"])
    order = sorted(range(tasks), key=plan["start"].__getitem__)
    position = {task: i for i, task in enumerate(order)}
    lines = [f"n{plan['assignment'][task]} {runtimes[task]}" for task in order]
    theirs = written("plan.txt", [str(tasks), *lines, *(f"{position[a]} {position[b]} {size}" for a, b, size in edges)])
    peer = run_peer([compiled("simgrid_workflow.cpp", "-lsimgrid"), cluster(), theirs, "--log=root.thres:error"])
    ours: Command = [
        PROGRAM,
        "simulate",
        cluster(),
        workflow,
        "--set",
        f"workflow.plan={written('plan.json', [json.dumps(plan)])}",
    ]
    own, gap = seconds(ours, 3), abs(result(ours)["makespan"] / peer.answers[0] - 1)
    if gap > 1e-2:
        raise RuntimeError(f"SimGrid's makespan is {peer.answers[0]}, and ours differs by {gap}")
    return [f"{tasks:,} tasks", duration(own), duration(peer.wall), f"{peer.wall / own:.1f}", f"{gap:.0e}"]


def timed(label: str, *arguments: object) -> list[str]:
    command = [PROGRAM, "simulate", *arguments]
    return [label, duration(seconds(command, 1)), f"{peak_bytes(command) / 1e6:.0f} MB"]


def alone() -> Iterator[list[str]]:
    for jobs in (6_000, 60_000):
        yield timed(
            f"The ChicSim example with {jobs:,} jobs",
            ROOT / "examples/data/chicsim.toml",
            "--set",
            f"workload.generator.0.jobs={jobs}",
        )
    for tasks in (10_000, 100_000):
        workflow = layered(tasks)[0]
        for scheduler in ("critical-path", "heft"):
            yield timed(
                f"{tasks:,} tasks under `{scheduler}`", cluster(), workflow, "--set", f"workflow.scheduler={scheduler}"
            )


def measure() -> str:
    return f"""
Whole commands. OptorSim's CMS testbed has 1,000 jobs and the broker `queue-access-cost`. OptorSim 2.1's times are the
CPU seconds of the reference runs, and were not taken again here; with auctions those runs were stopped.

{table(["Optimiser", "Gridwright", "OptorSim"], cms_testbed())}

The workflows have layers of 200 tasks with two parents each, and run on {HOSTS} hosts under `lv08`. Here both programs
follow the same HEFT plan. Gridwright reads WfFormat, and SimGrid 3.32 a bare list.

{table(HEADING, map(beside_simgrid, (1_000, 10_000)))}

Reading and planning are included:

{table(["Workload", "Time", "Memory"], alone())}
"""
