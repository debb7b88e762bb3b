"""Actors that pass messages, beside SimGrid's."""

import math
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import PROGRAM, ROOT, Unavailable, compiled, duration, output, peak_bytes, seconds, table
from bench.simgrid import platform, run_peer

TITLE = "Actors"

# Hosts, pairs of actors, round trips of each pair, bytes of a message.
CASES = {
    "2 actors, 200,000 messages": (2, 1, 100_000, 1000),
    "1,000 actors on 1,000 hosts, 100,000 messages": (1000, 500, 100, 100_000),
    "10,000 actors on 10,000 hosts, 20,000 messages": (10_000, 5000, 2, 1000),
}

SIMGRID_OPTIONS = ["--log=root.thres:error", "--cfg=contexts/guard-size:0", "--cfg=contexts/stack-size:64"]


def cluster(hosts: int) -> Path:
    links = 'bw="125MBps" lat="50us"'
    return platform(
        "actors.xml", [f'<cluster id="c" prefix="n" radical="0-{hosts - 1}" suffix="" speed="1Gf" {links}/>']
    )


def built() -> Path:
    output(["cmake", "--build", ROOT / "build/release", "--target", "bench_actors"])
    return PROGRAM.with_name("bench_actors")


def rows() -> Iterator[list[str]]:
    try:
        peer = compiled("simgrid_actors.cpp", "-lsimgrid")
    except subprocess.CalledProcessError as failure:
        raise Unavailable("install libsimgrid-dev") from failure
    program = built()
    for label, (hosts, *load) in CASES.items():
        xml = cluster(hosts)
        ours = [program, xml, *load]
        (end,), other = run_peer([peer, xml, *load, *SIMGRID_OPTIONS])
        if not math.isclose(float(output(ours)), end, rel_tol=1e-5):
            raise RuntimeError(f"{label}: SimGrid ends at another time")
        own = seconds(ours, 9)
        yield [label, duration(own), duration(other), f"{other / own:.1f}", f"{peak_bytes(ours) / 1e6:.0f} MB"]
    ours = [program, cluster(100_000), 50_000, 2, 1000]
    label = "100,000 actors on 100,000 hosts, 200,000 messages"
    yield [label, duration(seconds(ours, 3)), "not run", "", f"{peak_bytes(ours) / 1e6:.0f} MB"]


def measure() -> str:
    return f"""
Pairs of C++ actors pass a message to and fro under `lv08`, beside the same program on SimGrid 3.32 with stacks of
64 KiB and no guard pages. Times are of the whole process, once if it takes over a second. Both end at the same virtual
time, to five digits.

{table(["Ping-pong", "Gridwright", "SimGrid", "Times as fast", "Gridwright's memory"], rows())}
"""
