"""Load balancing: the examples' findings, small cases worked by hand, random scenarios and bad input."""

import random
from collections import Counter

import pytest

PLACING = ["none", "random", "best-of-d", "shortest", "sender", "symmetric", "adaptive"]
MOVING = ["receiver", "diffusion", "dimension-exchange", "gradient"]
CENTRAL = ["genetic", "rr", "wrr", "lc", "wlc", "sed", "nq"]


def options(settings):
    return [word for key, value in settings.items() for word in ("--set", f"balancing.{key}={value}")]


def example(gridwright, name, *more, **settings):
    path = gridwright.root / f"examples/balancing/{name}.toml"
    return gridwright.json("simulate", path, *options(settings), *more, "--audit")


def response(gridwright, name, *more, **settings):
    return example(gridwright, name, *more, **settings)["mean_response"]


def files(gridwright, tasks, balancing, top="nodes = [{ count = 2 }]"):
    return gridwright.write("s.toml", f"{top}\n[balancing]\n{balancing}\n"), gridwright.write("t.csv", tasks + "\n")


def ends(jobs):
    return [(job["hosts"], pytest.approx(float(job["end"]))) for job in jobs]


def test_two_choices_get_most_of_the_gain_for_few_messages(gridwright):
    two, best = example(gridwright, "best-of-two"), example(gridwright, "best-of-two", policy="shortest")
    none = response(gridwright, "best-of-two", policy="none")
    assert none - two["mean_response"] > 0.75 * (none - best["mean_response"]) > 0
    assert best["messages"] > 75 * two["messages"]


def test_senders_win_at_light_load_and_receivers_at_heavy_load(gridwright):
    name, heavy = "sender-receiver", ("--set", "workload.load=1.9")
    assert response(gridwright, name) < response(gridwright, name, policy="receiver")
    assert response(gridwright, name, *heavy) > response(gridwright, name, *heavy, policy="receiver")


def test_stale_reports_herd_tasks(gridwright):
    fresh, two = response(gridwright, "stale", report_interval=0), response(gridwright, "stale", policy="best-of-d")
    assert fresh < two < response(gridwright, "stale", policy="none") < response(gridwright, "stale")


def test_better_connected_nodes_even_out_sooner(gridwright):
    cases = [{"topology": "hypercube"}, {}, {"topology": "ring"}, {"policy": "gradient"}, {"policy": "none"}]
    makespans = [example(gridwright, "diffusion", **case)["makespan"] for case in cases]
    assert makespans == sorted(makespans)


@pytest.mark.parametrize(("move_cost", "share_of_best"), [(0, 1.01), (6, 0.98), (30, 1)])
def test_adapting_is_no_worse_than_any_fixed_policy_with_as_many_probes(gridwright, move_cost, share_of_best):
    names = ("sender", "receiver", "symmetric")
    fixed = [{"policy": name, "threshold": level} for name in names for level in (1, 2, 3)]
    fixed.append({"policy": "best-of-d", "choices": 3})
    best = min(response(gridwright, "adaptive", move_cost=move_cost, period="", **case) for case in fixed)
    assert response(gridwright, "adaptive", move_cost=move_cost) < share_of_best * best


def test_the_genetic_policy_keeps_teams_together(gridwright):
    genetic, shortest = example(gridwright, "genetic"), example(gridwright, "genetic", policy="shortest")
    assert genetic["traffic_bytes"] < shortest["traffic_bytes"] / 2
    assert genetic["mean_response"] < 0.9 * shortest["mean_response"]
    assert genetic["mean_response"] < response(gridwright, "genetic", evaluations=2)
    assert example(gridwright, "genetic", move_cost="1d")["moves"] == 0


def test_preemptive_moves_pay_unless_the_state_is_large(gridwright):
    unstarted = response(gridwright, "preemptive", moves="unstarted")
    assert response(gridwright, "preemptive") < unstarted < response(gridwright, "preemptive", state_size="10GB")


def test_a_standby_shortens_outages_and_groups_ride_them_out(gridwright):
    summary = example(gridwright, "standby", "--out", "out")
    outages = gridwright.rows("out/outages.csv")
    assert summary["takeovers"] == summary["balancer_failures"] == len(outages) > 3
    assert all(2 + 2 <= float(row["end"]) - float(row["start"]) <= 3 + 2 for row in outages)
    alone = {"failure.standby": "false"}
    unaided = response(gridwright, "standby", **alone)
    assert unaided > 5 * max(summary["mean_response"], response(gridwright, "standby", control="two-level", **alone))


def test_a_move_pays_for_its_probe_its_fixed_cost_and_its_input(gridwright):
    balancing = 'policy = "sender"\nlatency = 1\nmove_cost = 10\nbandwidth = 2\nsample_interval = 50'
    summary, jobs = gridwright.simulate(
        *files(gridwright, "submit,runtime,host,input\n0,100,n1,0\n0,5,n1,200", balancing)
    )
    assert ends(jobs) == [("n1", 100), ("n2", 2 + 1 + 10 + 100 + 5)]
    assert (summary["moves"], summary["messages"], summary["moved_bytes"]) == (1, 3, 200)
    assert summary["mean_imbalance"] == pytest.approx(0.5 * 105 / 118)
    assert [(row["time"], row["imbalance"]) for row in gridwright.rows("out/imbalance.csv")] == [
        ("0", "0.5"),
        ("50", "0.5"),
        ("100", "0"),
        ("118", "0"),
    ]
    assert list(gridwright.rows("out/moves.csv")[0].values()) == ["2", "unstarted", "n1", "n2", "0", "113"]


def test_a_preemptive_move_keeps_its_progress_and_ships_its_memory(gridwright):
    tasks = "submit,work,host,memory\n0,20,n1,3\n0,20,n1,3\n0,20,n2,3"
    balancing = 'policy = "receiver"\nsharing = "fair"\nmoves = "preemptive"\nbandwidth = "1MiB/s"'
    summary, jobs = gridwright.simulate(*files(gridwright, tasks, balancing, "nodes = [{ count = 1 }, { speed = 2 }]"))
    assert ends(jobs) == [("n2", 10 + 3 + 15 / 2), ("n1", 25), ("n2", 10)]
    assert summary["preemptive_moves"] == 1


@pytest.mark.parametrize(
    ("index", "threshold", "hosts"),
    [("queue", 1, "n1 n2 n1"), ("average", 1, "n1 n1 n2"), ("utilization", 0.5, "n1 n1 n2")],
)
def test_averages_lag_behind_the_queue(gridwright, index, threshold, hosts):
    tasks = "submit,runtime,host\n0,50,n1\n1,1,n1\n52,1,n1"
    balancing = f'policy = "sender"\nload_index = "{index}"\nthreshold = {threshold}'
    assert [job["hosts"] for job in gridwright.simulate(*files(gridwright, tasks, balancing))[1]] == hosts.split()


@pytest.mark.parametrize(("control", "messages"), [("distributed", 10 * 4 * 3), ("central", 10 * 4 + 3)])
def test_reports_cost_messages_only_while_there_are_tasks(gridwright, control, messages):
    balancing = f'policy = "sender"\nreport_interval = 1\ncontrol = "{control}"'
    tasks = "submit,runtime\n0,5.5\n1000000.25,5"
    summary, _ = gridwright.simulate(*files(gridwright, tasks, balancing, "nodes = [{ count = 4 }]"))
    assert summary["messages"] == messages + (3 if control == "central" else 0)


@pytest.mark.parametrize(("forwarding", "hops"), [("nat", 4), ("direct", 3), ("redirect", 4)])
def test_a_response_takes_the_latency_of_each_hop(gridwright, forwarding, hops):
    balancing = f'policy = "rr"\nlatency = 1\nservice.forwarding = "{forwarding}"'
    summary, _ = gridwright.simulate(*files(gridwright, "submit,runtime\n0,10", balancing))
    assert (summary["mean_response"], summary["messages"], summary["core_seconds"]) == (10 + hops, hops, 10)


def test_least_connections_counts_those_closed_lately(gridwright):
    tasks = "submit,runtime\n0,1\n2,1\n100,1"
    for linger, hosts in [(0, "n1 n1 n1"), (10, "n1 n2 n1")]:
        _, jobs = gridwright.simulate(*files(gridwright, tasks, f'policy = "lc"\nservice.linger = {linger}'))
        assert [job["hosts"] for job in jobs] == hosts.split()


def test_a_failed_node_loses_what_was_not_checkpointed(gridwright):
    top = "nodes = [{ count = 1 }]\nfailure = { uptime = 25, downtime = 5, checkpoint = 10 }"
    summary, jobs = gridwright.simulate(*files(gridwright, "submit,runtime\n0,40", 'policy = "none"', top))
    assert [(job["state"], job["start"], job["end"]) for job in jobs] == [
        ("requeued", "0", "25"),
        ("completed", "30", "50"),
    ]
    assert (summary["node_failures"], summary["failed_runs"]) == (1, 1)


def test_moves_share_the_links_of_a_platform(gridwright):
    top = '[network]\nmodel = "cm02"\n[[platform.cluster]]\nname = "n"\nhosts = 3\nbandwidth = 100\nlatency = 0'
    tasks = "submit,runtime,input\n0,1,1000\n0,1,1000\n0,1,1000"
    _, jobs = gridwright.simulate(*files(gridwright, tasks, 'policy = "rr"\nentry_nodes = 1', top))
    assert [float(job["start"]) for job in jobs] == pytest.approx([0, 20, 20])


def test_stages_change_the_policy(gridwright):
    stages = 'stage = [{ from = 0, policy = "none" }, { from = 0.4, policy = "sender" }]'
    tasks = "submit,runtime,host\n0,100,n1\n1,1,n1\n50,1,n1"
    summary, jobs = gridwright.simulate(*files(gridwright, tasks, f'policy = "adaptive"\n{stages}'))
    assert [job["hosts"] for job in jobs] == ["n1", "n1", "n2"]
    assert gridwright.json("simulate", "out/scenario.toml", "--audit") == summary


def random_scenario(draw, policy):
    control = draw.choice(["central", "two-level"] + ["distributed"] * (policy not in CENTRAL))
    lines = [f'policy = "{policy}"\ncontrol = "{control}"\ngroup_size = 4\nentry_nodes = {draw.choice([1, 8])}']
    extras = [
        "latency = 0.25",
        "move_cost = 0.5",
        "bandwidth = 1000\nstate_size = 300\ntraffic = { team_size = 3, bytes = 100 }",
        "report_interval = 2",
        "decision_time = 0.125",
        'load_index = "average"',
        "period = 0.5\nevaluations = 10",
        "weights = [1, 0, 2, 3, 0, 1, 1, 5]",
        'moves = "preemptive"' + draw.choice(["", '\nsharing = "fair"'] * (policy != "genetic") or [""]),
    ]
    if control != "distributed":
        extras.append(
            f'failure = {{ uptime = "exponential(9)", downtime = 4, standby = {draw.choice(["true", "false"])} }}'
        )
        extras.append(f'service.forwarding = "{draw.choice(["nat", "direct", "redirect"])}"')
    lines += [extra for extra in extras if draw.random() < 0.5]
    top = f"seed = {draw.randrange(1000)}\nnodes = [{{ count = 5 }}, {{ count = 3, cores = 2, speed = 1.5 }}]\n"
    if draw.random() < 0.7:
        uptime, downtime = draw.choice([('"exponential(15)"', 3), (6, 2), ('"exponential(4)"', '"exponential(20)"')])
        checkpoint = draw.choice(["", ", checkpoint = 1"])
        top += f"failure = {{ uptime = {uptime}, downtime = {downtime}, retries = 3{checkpoint} }}"
    rows = [f"{i},{draw.randrange(30)},{draw.choice([0, 1, 2, 3, 9])},{draw.choice([0, 500])},200," for i in range(120)]
    rows[100] += "7"
    return "\n".join(["id,submit,work,input,output,after", *rows]), "\n".join(lines), top


@pytest.mark.parametrize("policy", PLACING + MOVING + CENTRAL)
def test_no_task_is_lost_or_doubled_under_moves_and_failures(gridwright, policy):
    draw = random.Random(policy)
    for _ in range(10):
        summary, jobs = gridwright.simulate(*files(gridwright, *random_scenario(draw, policy)))
        last_runs = [job for job in jobs if job["state"] != "requeued"]
        assert Counter(job["id"] for job in last_runs) == Counter(map(str, range(120)))
        for job in last_runs:
            gave_up = job["state"] == "node_failure" and job["attempt"] == "4"
            assert job["state"] == "completed" or gave_up or (job["id"], job["state"]) == ("100", "held")
        if summary["moves"] > 0:
            assert sum(row["kind"] != "diverted" for row in gridwright.rows("out/moves.csv")) == summary["moves"]


@pytest.mark.parametrize(
    ("balancing", "message"),
    [
        ('policy = "difusion"', "s.toml:3: balancing.policy: unknown value 'difusion'; did you mean 'diffusion'?"),
        (
            'link = [{ from = "n1", to = "n2" }]',
            "s.toml:3: balancing.link: the topology is disconnected: no path joins 'n3'",
        ),
        ('link = [{ from = "n1", to = "n4" }]', "unknown node 'n4'"),
        ('topology = "hypercube"', "a hypercube has 2, 4, 8, ... nodes, and not 3"),
        (
            'policy = "diffusion"\nalpha = 0.6',
            "s.toml:4: balancing.alpha: a node with 2 neighbours would give more than it has",
        ),
        ('policy = "wlc"\ncontrol = "distributed"', "wlc needs a central balancer"),
        ('policy = "wrr"\nweights = [1, 2]', "there are 2 for 3 nodes"),
        ('policy = "wrr"\nweights = [0, 0, 0]', "at least one above 0"),
        ('policy = "receiver"\nsharing = "fair"', "nothing to move"),
        ('policy = "sender"\nload_index = "utilization"\nthreshold = 2', "a utilization stays below 1"),
        ('policy = "gradient"\nlow = 3\nhigh = 2', "below the mark"),
        ('policy = "gradient"\nperiod = 1e-9', "rounds; give at least"),
        ("report_interval = 1e-9", "rounds; give at least"),
        ("sample_interval = 1e-9", "over a million rows"),
        ("entry_nodes = 4", "only 3 nodes"),
        ("traffic = { bytes = 1, team_size = 2 }", "give balancing.bandwidth"),
        ('policy = "adaptive"\nstage = [{ from = 0.5, policy = "none" }]', "the first stage is from 0"),
        ("failure.uptime = 5", "balancing.failure.downtime is missing"),
    ],
)
def test_bad_settings_are_named_before_the_run(gridwright, balancing, message):
    inputs = files(gridwright, "submit,runtime\n0,100", balancing, "nodes = [{ count = 3 }]")
    assert message in gridwright.error("simulate", *inputs)


def test_bad_tasks_and_machines_are_named(gridwright):
    def refusal(tasks, *more, **top):
        return gridwright.error("simulate", *files(gridwright, tasks, 'policy = "rr"', **top), *more)

    one = "submit,runtime\n0,1"
    assert "job '1' asks for 2 cores" in refusal("submit,runtime,cores\n0,1,2")
    assert "job '1' arrives at the unknown node 'n3'" in refusal("submit,runtime,host\n0,1,n3")
    assert "there are no nodes" in refusal(one, top="")
    assert "no route" in refusal(one, top='platform.host = [{ name = "a" }, { name = "b" }]')
    assert "balancing.probes has no effect" in refusal(one, "--set", "balancing.probes=2")


def test_tasks_that_wait_for_each_other_do_not_keep_failures_coming(gridwright):
    top = "nodes = [{ count = 2 }]\nfailure = { uptime = 5, downtime = 1 }"
    summary, _ = gridwright.simulate(*files(gridwright, "id,submit,runtime,after\n1,0,1,2\n2,0,1,1\n3,0,1,", "", top))
    assert (summary["completed"], summary["skipped"]) == (1, {"dependency_never_met": 2})


def test_no_other_command_takes_the_scenario_for_a_batch_queue(gridwright):
    path = gridwright.root / "examples/balancing/stale.toml"
    assert gridwright.json("inspect", path)["policy"] == "shortest"
    assert "for jobs at sites" in gridwright.error("explain", path, "--job", 1)
    assert "'gridwright sweep'" in gridwright.error("simulate", path, "--set", "balancing.policy=none", "--seeds", 2)
