"""Mean responses under load balancing, beside their formulas."""

import math
import statistics
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from bench.harness import PROGRAM, result, table
from bench.suites.balancing import scenario

TITLE = "Load balancing against theory"

LOADS = (0.5, 0.7, 0.8, 0.9, 0.99)
WANTED_ERROR = 0.006
FEWEST_RUNS = 4
MOST_RUNS = 8


def fixed_point(function: Callable[[float], float]) -> float:
    """The least one in [0, 1] of a rising function."""
    value = 0.0
    for _ in range(20_000):
        value = function(value)
    return value


def one_queue(servers: int, load: float) -> float:
    blocked = 1.0
    for k in range(1, servers + 1):
        blocked = servers * load * blocked / (k + servers * load * blocked)
    return 1 + blocked / (1 - load * (1 - blocked)) / (servers * (1 - load))


def round_robin(nodes: int, load: float) -> float:
    return 1 / (1 - fixed_point(lambda s: (nodes * load / (nodes * load + 1 - s)) ** nodes))


def best_of(choices: int, load: float) -> float:
    return sum(math.pow(load, (choices**i - choices) / (choices - 1)) for i in range(1, 20))


def sender(threshold: int, load: float) -> float:
    """With three probes. A node is a birth-death chain, given the share `full` of nodes at the threshold or above."""

    def chain(full: float) -> tuple[float, float]:
        below, above = load * (1 + full + full**2 + full**3), load * full**3
        tail = below**threshold / (1 - above)
        total = sum(below**k for k in range(threshold)) + tail
        tasks = sum(k * below**k for k in range(threshold)) + tail * (threshold + above / (1 - above))
        return tail / total, tasks / total

    return chain(fixed_point(lambda full: chain(full)[0]))[1] / load


def receiver(load: float) -> float:
    waiting = (1 + load - math.sqrt(1 + 2 * load - 3 * load**2)) / 2
    return 1 + waiting / (load * (1 - load / (1 + load - waiting)))


SYSTEMS: list[tuple[str, int, str, Callable[[float], float]]] = [
    ("No sharing, M/M/1", 1, 'policy = "none"', lambda load: one_queue(1, load)),
    ("M/M/4", 4, 'policy = "symmetric"', lambda load: one_queue(4, load)),
    ("M/M/16", 16, 'policy = "symmetric"\nprobes = 15', lambda load: one_queue(16, load)),
    ("Round robin on 4", 4, 'policy = "rr"', lambda load: round_robin(4, load)),
    ("Best of 2", 2000, "choices = 2", lambda load: best_of(2, load)),
    ("Best of 3", 2000, "choices = 3", lambda load: best_of(3, load)),
    ("Sender, threshold 1", 1000, 'policy = "sender"', lambda load: sender(1, load)),
    ("Sender, threshold 2", 2000, 'policy = "sender"\nthreshold = 2', lambda load: sender(2, load)),
    ("Receiver, one probe", 2000, 'policy = "receiver"\nprobes = 1', receiver),
]


def cell(nodes: int, balancing: str, load: float, theory: float) -> str:
    if load > 0.9 and ("sender" in balancing or "receiver" in balancing):
        nodes //= 4
    tasks = min(round(30_000 / (1 - load) ** 2 + 200_000), 5_000_000)
    warm_up = (0.3 if nodes > 16 else 0.02) * tasks / (nodes * load)
    command = [PROGRAM, "simulate", scenario(nodes, tasks, load, balancing, f"warmup = {warm_up}")]
    means: list[float] = []
    error = math.inf
    while len(means) < FEWEST_RUNS or (error > WANTED_ERROR and len(means) < MOST_RUNS):
        means.append(result([*command, "--seed", len(means) + 1])["mean_response"] / theory)
        error = statistics.stdev(means) / math.sqrt(len(means)) if len(means) > 1 else math.inf
    return f"{theory:.4f}, {statistics.mean(means) - 1:+.1%} ± {error:.1%}"


def row(label: str, nodes: int, balancing: str, formula: Callable[[float], float]) -> list[object]:
    return [label, nodes, *(cell(nodes, balancing, load, formula(load)) for load in LOADS)]


def measure() -> str:
    with ThreadPoolExecutor(2) as pool:
        rows = list(pool.map(lambda system: row(*system), SYSTEMS))
    return f"""
Poisson arrivals, exponential tasks of mean 1, and free moves. Each cell has the formula's mean response, how far the
simulated one is from it, and the standard error over {FEWEST_RUNS} to {MOST_RUNS} seeds of up to 5 million tasks. M/M/c
is `symmetric` probing every node. The last five formulas hold for infinitely many nodes. At load 0.99 senders and
receivers settle slowly, so they run on a quarter of the nodes for four times as long.

{table(["System", "Nodes", *(f"Load {load}" for load in LOADS)], rows)}
"""
