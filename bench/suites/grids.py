"""Shared sites beside SimGrid, brokers, and a very large grid."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

from bench.harness import PROGRAM, ROOT, duration, measured_once, seconds, table, written
from bench.simgrid import HEADING, compared, platform, run_peer, simgrid

TITLE = "Grids"

SITES = tomllib.loads((ROOT / "examples/grid/world-wide-grid.toml").read_text())["site"]


def jobs(count: int, gap: float, sites: int) -> Path:
    lines = (f"{i * gap},{1000 + 7919 * i % 19001},R{i % sites}" for i in range(count))
    return written("grid-jobs.csv", ["submit,work,site", *lines])


def site_entries(count: int, sharing: str | None) -> Iterator[str]:
    for i in range(count):
        site = SITES[i % len(SITES)]
        nodes = site["nodes"][0]
        yield f'[[site]]\nname = "R{i}"\nsharing = "{sharing or site["sharing"]}"\nprice = {site["price"]}'
        yield f"nodes = [{{ cores = {nodes['cores']}, speed = {nodes['speed']} }}]"


def scenario(workload: Path, sites: int, sharing: str | None, broker: str = "") -> Path:
    return written("grid.toml", [f'[workload]\nfile = "{workload.name}"', *site_entries(sites, sharing), broker])


def beside_simgrid() -> Iterator[list[str]]:
    host = '<host id="R{}" speed="{speed}f" core="{cores}"/>'
    hosts = [host.format(i, **site["nodes"][0]) for i, site in enumerate(SITES)]
    xml = platform("grid.xml", ['<zone id="grid" routing="None">', *hosts, "</zone>"])
    for label, count, gap in [("100,000 jobs, one every 1.5 s", 100_000, 1.5), ("20,000 jobs at once", 20_000, 0)]:
        workload = jobs(count, gap, len(SITES))
        peer = run_peer(simgrid("jobs", xml, workload))
        for sharing in ("fair", "time"):
            ours = scenario(workload, len(SITES), sharing)
            yield compared(f"{label}, `{sharing}`", ours, peer, "mean_response", sharing == "fair")


def timed(label: str, path: Path) -> list[str]:
    command = [PROGRAM, "simulate", path]
    summary, wall, memory = measured_once(command)
    wall = wall if wall > 1 else seconds(command, 9)
    return [label, f"{summary['completed']:,}", duration(wall), f"{memory / 1e6:.0f} MB"]


def alone() -> Iterator[list[str]]:
    lines = (f"0,{10000 + 7919 * i % 1001},u{i // 200}" for i in range(20_000))
    workload = written("grid-users.csv", ["submit,work,user", *lines])
    for strategy in ("cost", "time"):
        broker = f'[broker]\nstrategy = "{strategy}"\ndeadline = 10000\nbudget = 22000'
        yield timed(f"100 users with 200 jobs each, `{strategy}`", scenario(workload, len(SITES), None, broker))
    workload = jobs(1_000_000, 0, len(SITES))
    for sharing in ("fair", "time"):
        yield timed(f"A million jobs at once on 11 sites, `{sharing}`", scenario(workload, len(SITES), sharing))
    yield timed("A million jobs on 10,000 sites", scenario(jobs(1_000_000, 0.001, 10_000), 10_000, None))
    workload = written("grid-users.csv", ["submit,work", *(f"0,{1000 + 7919 * i % 19001}" for i in range(1_000_000))])
    broker = '[broker]\nstrategy = "cost-time"\ndeadline = 600'
    yield timed("The same at once, through a `cost-time` broker", scenario(workload, 10_000, None, broker))


def measure() -> str:
    return f"""
Whole commands on the World Wide Grid's eleven sites. SimGrid 3.32 always shares fairly; the answers compared are the
makespan and the mean response. A command that takes over a second is timed once.

{table(HEADING, beside_simgrid())}

{table(["Workload", "Jobs completed", "Time", "Memory"], alone())}
"""
