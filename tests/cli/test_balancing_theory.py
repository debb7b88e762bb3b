"""Load balancing against queueing theory and published sequences."""

import heapq
import random

import pytest

# Mean responses at loads 0.5 and 0.8, with exponential tasks of mean 1. The bench has the other loads.
TABLE = {
    "no sharing": (1, 'policy = "none"', 2, 5),
    "M/M/4": (4, 'policy = "symmetric"', 1.0870, 1.7455),
    "M/M/16": (16, 'policy = "symmetric"\nprobes = 15', 1.0011, 1.0953),
    "round robin on 4": (4, 'policy = "rr"', 1.4325, 3.2674),
    "best of 2": (500, "choices = 2", 1.2657, 1.9474),
    "best of 3": (500, "choices = 3", 1.1252, 1.5809),
    "sender T=1": (500, 'policy = "sender"', 1.0667, 1.6938),
    "sender T=2": (500, 'policy = "sender"\nthreshold = 2', 1.3839, 1.6944),
    "receiver": (500, 'policy = "receiver"\nprobes = 1', 1.6180, 2.5616),
}


def generated(gridwright, nodes, balancing, **generator):
    tasks = "\n".join(f"{key} = {value!r}" for key, value in generator.items())
    text = f"nodes = [{{ count = {nodes} }}]\n[[workload.generator]]\n{tasks}\n[balancing]\n{balancing}\n"
    return gridwright.write("s.toml", text)


def mean_response(gridwright, nodes, balancing, load, jobs, runtime="exponential(1)"):
    scenario = generated(gridwright, nodes, balancing, jobs=jobs, interval=1 / (load * nodes), runtime=runtime)
    return gridwright.json("simulate", scenario, "--audit")["mean_response"]


@pytest.mark.parametrize("column", TABLE)
def test_mean_responses_match_theory(gridwright, column):
    nodes, balancing, light, heavy = TABLE[column]
    assert mean_response(gridwright, nodes, balancing, 0.5, 200_000) == pytest.approx(light, rel=0.02)
    assert mean_response(gridwright, nodes, balancing, 0.8, 800_000) == pytest.approx(heavy, rel=0.02)


def test_equal_tasks_take_3_in_a_queue_and_5_on_a_shared_core(gridwright):
    assert mean_response(gridwright, 1, 'policy = "none"', 0.8, 500_000, 1) == pytest.approx(3, rel=0.03)
    assert mean_response(gridwright, 1, 'policy = "none"\nsharing = "fair"', 0.8, 500_000, 1) == pytest.approx(
        5, rel=0.03
    )


def test_free_preemptive_moves_to_any_idle_node_give_one_queue_for_all(gridwright):
    balancing = 'policy = "symmetric"\nsharing = "fair"\nmoves = "preemptive"'
    assert mean_response(gridwright, 4, balancing, 0.5, 200_000) == pytest.approx(1.0870, rel=0.02)


@pytest.mark.parametrize(("policy", "nodes", "cores"), [("none", 1, 1), ("none", 1, 4), ("none", 1, 16), ("rr", 4, 1)])
def test_queues_at_99_percent_load_equal_the_textbook_recursion_task_for_task(gridwright, policy, nodes, cores):
    draw = random.Random(nodes + cores)
    free = [[0.0] * cores for _ in range(nodes)]
    lines, ends, now = ["submit,runtime"], [], 0
    for task in range(5000):
        now += draw.expovariate(0.99 * nodes * cores)
        length = draw.expovariate(1)
        ends.append(max(now, free[task % nodes][0]) + length)
        heapq.heapreplace(free[task % nodes], ends[-1])
        lines.append(f"{now!r},{length!r}")
    scenario = f'nodes = [{{ count = {nodes}, cores = {cores} }}]\n[balancing]\npolicy = "{policy}"'
    _, jobs = gridwright.simulate(
        gridwright.write("s.toml", scenario), gridwright.write("t.csv", "\n".join(lines) + "\n")
    )
    assert [float(job["end"]) for job in jobs] == ends


@pytest.mark.parametrize(
    ("policy", "sequence"),
    [
        ("rr", "ABCABCABC"),
        ("wrr", "AABABCABC"),
        ("lc", "ABCABCABC"),
        ("wlc", "ABCABACBA"),
        ("sed", "ABACBAABC"),
        ("nq", "ABCABAABC"),
    ],
)
def test_dispatch_sequences_are_those_of_linux_virtual_server(gridwright, policy, sequence):
    scenario = f"""
        nodes = [{{ name = "A" }}, {{ name = "drained" }}, {{ name = "B" }}, {{ name = "C" }}]
        workload.generator = [{{ jobs = 9, model = "regular", interval = 1, runtime = 100 }}]
        balancing = {{ policy = "{policy}", weights = [4, 0, 3, 2], service.forwarding = "direct" }}"""
    _, jobs = gridwright.simulate(gridwright.write("s.toml", scenario))
    assert "".join(job["hosts"] for job in jobs) == sequence


@pytest.mark.parametrize(
    ("forwarding", "director", "ceiling"),
    [
        ("nat", "100Mbps", 12.5e6 / 10_500),
        ("nat", "400Mbps", 50e6 / 10_500),
        ("nat", "10Gbps", 10_000),
        ("direct", "100Mbps", 10_000),
        ("direct", "10Mbps", 1.25e6 / 500),
        ("redirect", "10Mbps", 10_000),
        ("redirect", "1Mbps", 1.25e5 / 100),
    ],
)
def test_a_service_reaches_the_ceiling_of_its_narrowest_port(gridwright, forwarding, director, ceiling):
    options = [
        "--set",
        f"balancing.service.forwarding={forwarding}",
        "--set",
        f"balancing.service.bandwidth={director}",
    ]
    summary = gridwright.json("simulate", gridwright.root / "examples/balancing/web-service.toml", *options, "--audit")
    assert summary["throughput"] == pytest.approx(ceiling, rel=0.01)


def test_a_central_balancer_saturates_at_one_task_for_each_decision_time(gridwright):
    balancing = 'control = "central"\ndecision_time = "10ms"'
    scenario = generated(gridwright, 50, balancing, jobs=5000, interval=0.001, runtime=0.01)
    assert gridwright.json("simulate", scenario, "--audit")["throughput"] == pytest.approx(100, rel=0.001)
