"""Flows beside SimGrid, and a very large cluster."""

from collections.abc import Iterator
from pathlib import Path

from bench.harness import PROGRAM, duration, measured_once, table, written
from bench.simgrid import HEADING, compared, platform, run_peer, simgrid

TITLE = "Networks"

SIMGRID_OPTIONS: dict[str, list[str]] = {
    "cm02": ["--cfg=network/model:CM02", "--cfg=network/crosstraffic:0", "--cfg=network/TCP-gamma:0"],
    "lv08": [],
}


def cluster(hosts: int, backbone: float, latency: str, backbone_latency: str) -> Path:
    links = f'bw="125MBps" lat="{latency}" bb_bw="{backbone}Bps" bb_lat="{backbone_latency}"'
    return platform(
        "cluster.xml", [f'<cluster id="c" prefix="n" radical="0-{hosts - 1}" suffix="" speed="1Gf" {links}/>']
    )


def random_transfers(count: int, gap: float, hosts: int) -> Path:
    """Of 1 to 19 MB, drawn by the minimal standard generator."""
    state = 1

    def draw(bound: int) -> int:
        nonlocal state
        state = state * 48271 % 2147483647
        return state % bound

    lines = ["src,dst,bytes,start"]
    for i in range(count):
        source = draw(hosts)
        lines.append(f"n{source},n{(source + 1 + draw(hosts - 1)) % hosts},{1000000 + draw(18000001)},{i * gap:.7f}")
    return written("transfers.csv", lines)


def scenario(xml: Path, transfers: Path, model: str) -> Path:
    text = f'workload.transfers = "{transfers.name}"\nplatform.file = "{xml.name}"\nnetwork.model = "{model}"'
    return written("network.toml", [text])


def row(label: str, xml: Path, transfers: Path, model: str) -> list[str]:
    peer = run_peer(simgrid("transfers", xml, transfers, *SIMGRID_OPTIONS[model]))
    return compared(f"{label}, `{model}`", scenario(xml, transfers, model), peer, "mean_transfer_time")


def beside_simgrid() -> Iterator[list[str]]:
    flows = (f"n{i % 100},n{100 + (i // 100 + i) % 100},{10000 * (1000 + 7919 * i % 19001)},0" for i in range(10_000))
    transfers = written("transfers.csv", ["src,dst,bytes,start", *flows])
    yield row("10,000 flows at once between 200 hosts", cluster(200, 1e10, "0s", "0s"), transfers, "cm02")
    xml = cluster(1000, 1e10, "50us", "500us")
    for label, count, gap in [("100,000 transfers at 80% load", 100_000, 1.25e-3), ("A burst of 4,000", 4000, 1e-4)]:
        for model in SIMGRID_OPTIONS:
            yield row(label, xml, random_transfers(count, gap, 1000), model)
    tree = 'bw="125MBps" lat="50us" topology="FAT_TREE" topo_parameters="2;32,32;1,16;1,1"'
    xml = platform("cluster.xml", [f'<cluster id="c" prefix="n" radical="0-1023" suffix="" speed="1Gf" {tree}/>'])
    yield row("A burst of 2,000 on a fat tree of 1,024 hosts", xml, random_transfers(2000, 1e-5, 1024), "lv08")


def alone() -> Iterator[list[str]]:
    for label, backbone in [("a 1 TB/s backbone at 80% load", 1e12), ("a 100 GB/s backbone at 800% load", 1e11)]:
        path = scenario(cluster(100_000, backbone, "50us", "500us"), random_transfers(10**6, 1.25e-5, 100_000), "lv08")
        _, wall, memory = measured_once([PROGRAM, "simulate", path])
        yield [label, duration(wall), f"{memory / 1e6:.0f} MB"]


def measure() -> str:
    return f"""
Whole commands beside SimGrid 3.32, on a cluster of 1,000 hosts with 125 MB/s links and a 10 GB/s backbone unless
said. The answers compared are the last end and the mean time of a transfer. A command that takes over a second is timed
once.

{table(HEADING, beside_simgrid())}

{table(["A million transfers on 100,000 hosts, `lv08`", "Time", "Memory"], alone())}
"""
