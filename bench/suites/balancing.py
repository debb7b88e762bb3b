"""Load balancing at scale."""

from collections.abc import Iterator
from pathlib import Path
from zlib import crc32

from bench.harness import PROGRAM, duration, peak_bytes, seconds, table, written

TITLE = "Load balancing"

CASES = [
    ("Best of two", 10_000, 300_000, ""),
    ("Best of two", 10_000, 3_000_000, ""),
    ("Best of two", 100, 1_000_000, ""),
    ("Best of two", 100_000, 1_000_000, ""),
    ("The same on shared cores", 10_000, 1_000_000, 'sharing = "fair"'),
    ("Symmetric, with latency", 10_000, 1_000_000, 'policy = "symmetric"\nlatency = "1ms"'),
    ("Shortest queue", 10_000, 1_000_000, 'policy = "shortest"'),
    ("Diffusion", 10_000, 1_000_000, 'policy = "diffusion"'),
    ("`wlc` behind a director", 10_000, 1_000_000, 'policy = "wlc"\nservice.forwarding = "nat"'),
    ("Genetic", 100, 20_000, 'policy = "genetic"'),
]


def scenario(nodes: int, tasks: int, load: float, balancing: str, workload: str = "") -> Path:
    generator = f'{{ jobs = {tasks}, interval = {1 / (load * nodes)}, runtime = "exponential(1)" }}'
    lines = [f"nodes = [{{ count = {nodes} }}]", "[workload]", f"generator = [{generator}]", workload]
    return written(
        f"balancing-{crc32(balancing.encode())}-{nodes}.toml",
        [*lines, "[balancing]", balancing or 'policy = "best-of-d"'],
    )


def rows() -> Iterator[list[str]]:
    for label, nodes, tasks, balancing in CASES:
        command = [PROGRAM, "simulate", scenario(nodes, tasks, 0.9, balancing)]
        time = seconds(command, 3)
        memory = f"{peak_bytes(command) / 1e6:.0f} MB"
        yield [label, f"{nodes:,}", f"{tasks:,}", duration(time), f"{tasks / time / 1e6:.2f} million", memory]


def measure() -> str:
    return f"""
Whole commands at 90% load, which generate the tasks, simulate them and compute the summary. No peer has these
policies; the baseline is the target of 2 million tasks a second under best of two on 10,000 nodes.

{table(["Policy", "Nodes", "Tasks", "Time", "Tasks a second", "Memory"], rows())}
"""
