"""The rules of a cluster, each on a case that is worked by hand, and `explain`."""

import pytest

POLICIES = ["fcfs", "easy", "conservative"]
TWO_NODES = '[[nodes]]\nname = "n[1-2]"\ncores = 4\nmemory = 1000\n'


def scenario(gridwright, text, jobs):
    gridwright.write("in.csv", jobs)
    return gridwright.write("s.toml", 'workload.file = "in.csv"\n' + text)


def column(gridwright, text, jobs, name, *options):
    return [job.get(name) for job in gridwright.simulate(scenario(gridwright, text, jobs), *options)[1]]


@pytest.mark.parametrize("policy", POLICIES)
@pytest.mark.parametrize(
    ("rules", "jobs", "starts"),
    [
        ("", "memory\n0,10,1,600\n0,10,1,600\n0,10,1,600", [0, 0, 10]),
        ("", "memory_per_core\n0,10,4,500\n0,10,1,1", [0, 10]),
        ("", "exclusive\n0,10,1,yes\n0,10,1,no\n0,10,1,yes", [0, 0, 10]),
        ("", "nodes\n0,10,3,1\n0,10,4,2", [0, 10]),
        ("", "host\n0,10,4,n2\n0,10,1,n2", [0, 10]),
        ('access = "one_user"', "user\n0,10,1,a\n0,10,1,b\n0,10,1,a\n0,10,1,c", [0, 0, 0, 10]),
        ("gpus = 2", "gpus\n0,10,1,2\n0,10,1,1\n0,10,1,2", [0, 0, 10]),
        ("disk = 100", "disk\n0,10,1,60\n0,10,1,60\n0,10,1,60", [0, 0, 10]),
        ('[[license]]\nname = "x"\ncount = 3', "licenses\n0,10,1,x:2\n0,10,1,x\n0,10,1,x", [0, 0, 10]),
        ('[[partition]]\nname = "p"\nhosts = "n1"', "queue\n0,10,4,p\n0,10,1,\n0,10,1,p", [0, 0, 10]),
        ('[[limit]]\nper = ["user"]\nmax = 1', "user\n0,10,1,a\n0,10,1,a\n0,10,1,b", [0, 10, 0]),
        (
            '[[limit]]\nper = ["user"]\nsoft = 1',
            "user\n0,10,4,a\n0,10,4,a\n0,10,4,b\n30,10,4,a\n30,10,4,a",
            [0, 10, 0, 30, 30],
        ),
        (
            '[[limit]]\nper = ["user"]\nmax = 1\n[[limit]]\nuser = "a"\nmax = 2',
            "user\n0,10,1,a\n0,10,1,a\n0,10,1,a",
            [0, 0, 10],
        ),
        ('[[reservation]]\nstart = 5\nend = 50\nusers = ["a"]', "user\n0,10,1,a\n0,5,1,b\n0,10,1,b", [0, 0, 50]),
        ('[[reservation]]\ndays = ["mon-fri"]', "user\n0,10,1,a", [5 * 86400]),
        ('[[reservation]]\nname = "r"\nstart = 20\nend = 50', "reservation\n0,10,1,\n0,10,1,r", [0, 20]),
        ("[[outage]]\nstart = 5\nend = 50\ndrain = true", "user\n0,10,1,a\n6,10,1,a", [0, 50]),
        ("[[outage]]\nstart = 5\nend = 50", "user\n0,10,1,a", [0, 50]),
        ('[[qos]]\nname = "high"\npriority = 9', "qos\n0,10,8,\n1,10,8,\n1,10,8,high", [0, 20, 10]),
        ("[scheduler.priority]\nfair_share = 9", "user\n0,600,8,a\n600,10,8,a\n600,10,8,b", [0, 610, 600]),
    ],
)
def test_a_rule_holds_under_every_policy(gridwright, policy, rules, jobs, starts):
    found = column(gridwright, TWO_NODES + rules, "submit,runtime,cores," + jobs, "start", "--policy", policy)
    assert list(map(float, found)) == starts


@pytest.mark.parametrize(
    ("how", "runs"),
    [
        ("requeue", [("0", "30", "requeued"), ("40", "140", "completed")]),
        ("checkpoint", [("0", "30", "requeued"), ("40", "110", "completed")]),
        ("suspend", [("0", "110", "completed")]),
        ("cancel", [("0", "30", "preempted")]),
    ],
)
def test_preemption(gridwright, how, runs):
    rules = f'[[qos]]\nname = "high"\npreempts = ["low"]\n[scheduler]\npreemption = "{how}"'
    jobs = "id,submit,runtime,cores,qos\nspared,0,100,4,low\nvictim,0,100,4,low\nurgent,30,10,4,high\n"
    summary, rows = gridwright.simulate(scenario(gridwright, TWO_NODES + rules, jobs))
    assert [(row["start"], row["end"], row["state"]) for row in rows if row["id"] == "victim"] == runs
    assert (rows[0]["end"], rows[-1]["start"], summary["preemptions"], summary["jobs"]) == ("100", "30", 1, 3)


def test_a_master_and_its_workers_start_together(gridwright):
    nodes = '[[nodes]]\nname = "big"\nmemory = 512\n'
    nodes += '[[nodes]]\nname = "w"\ncount = 24\nmemory = 128\n[[nodes]]\nname = "tiny"\nmemory = 64'
    jobs = (
        "submit,runtime,groups,host\n0,10,,big\n0,10,nodes=24 per_node=1 node_memory=128 + tasks=1 node_memory=512,\n"
    )
    row = gridwright.simulate(scenario(gridwright, nodes, jobs))[1][1]
    assert (row["start"], row["cores"], row["hosts"]) == ("10", "25", "w[1-24] + big")


@pytest.mark.parametrize(
    ("choice", "hosts"),
    [
        ("first", "a a a"),
        ("last", "c c c"),
        ("resume", "a b c"),
        ("fastest", "b b b"),
        ("smallest", "c c c"),
        ("emptiest", "a b c"),
    ],
)
def test_node_choice(gridwright, choice, hosts):
    nodes = 'nodes = [{name = "a", cores = 4}, {name = "b", cores = 4, speed = 2}, {name = "c", cores = 4, memory = 9}]'
    found = column(
        gridwright, nodes, "submit,work\n0,10\n0,10\n0,10\n", "hosts", "--set", f"scheduler.node_choice={choice}"
    )
    assert found == hosts.split()


def test_staging_takes_time_away_from_the_data(gridwright):
    nodes, jobs = TWO_NODES + "bandwidth = 100", "submit,runtime,input,data_location\n0,10,500,n2\n"
    assert column(gridwright, nodes, jobs, "end") == ["15"]
    assert column(gridwright, nodes, jobs, "end", "--set", "scheduler.node_choice=data") == ["10"]


def test_a_job_that_can_never_start_ends_with_its_reason(gridwright):
    rules = """[[partition]]\nname = "p"\nmax_time = 60\nusers = ["a"]
        [[limit]]\nuser = "c"\nmeasure = "cores"\nmax = 2
        [[reservation]]\nhosts = "n1"\nfrom = "00:00"\nto = "23:00"
        [[outage]]\nhosts = "n2"\nstart = 1"""
    jobs = """submit,runtime,limit,cores,memory,user,queue,host
        0,9,,9,,,,\n0,9,,1,2000,,,\n0,9,61,1,,a,p,\n0,9,9,1,,b,p,\n0,9,,3,,c,,\n0,2h,,1,,,,n1\n5,9,,1,,,,n2"""
    expected = "too_wide no_suitable_nodes over_time_limit not_allowed_in_queue over_limit closed_by_reservation stuck"
    assert column(gridwright, TWO_NODES + rules, jobs, "reason") == expected.split()


@pytest.mark.parametrize(
    ("rules", "jobs", "words"),
    [
        ('[[outage]]\nhosts = "n3"', "user\n0,1,a", "s.toml:7: outage.0.hosts: unknown node 'n3'"),
        ('[[nodes]]\nname = "m[1-1000000000]"', "user\n0,1,a", "more than the 2,000,000 hosts"),
        ('[[nodes]]\nname = "n1"', "user\n0,1,a", "adds a node named 'n1', and there is one already"),
        ('[[qos]]\nname = "a"\npreempts = ["b"]\n[[qos]]\nname = "b"\npreempts = ["a"]', "user\n0,1,a", "leads back"),
        ("", "groups\n0,1,task=2", "did you mean 'tasks'"),
    ],
)
def test_bad_rules_are_named(gridwright, rules, jobs, words):
    assert words in gridwright.error("simulate", scenario(gridwright, TWO_NODES + rules, "submit,runtime," + jobs))


@pytest.mark.parametrize("machine", ["cores = 8\n", TWO_NODES])
@pytest.mark.parametrize(
    ("policy", "cause"), [("fcfs", "queue_order"), ("easy", "reservation"), ("conservative", "reservation")]
)
def test_explain_tells_what_held_a_job_back(gridwright, machine, policy, cause):
    path = scenario(gridwright, machine, "id,submit,runtime,cores\nfirst,0,100,4\nwide,1,50,8\nlate,40,200,1\n")
    found = gridwright.json("explain", path, "--policy", policy, "--job", "late")
    periods = [(period["from"], period["until"], period["cause"], period["jobs"]) for period in found["periods"]]
    assert periods == [(40, 100, cause, ["wide"]), (100, 150, "resources", ["wide"])]
    assert (found["wait"], found["priority"]["terms"]) == (
        110,
        [{"name": "queue_minutes", "value": 1, "weight": 1, "points": 1}],
    )


def test_explain_names_limits_dependencies_and_rejections(gridwright):
    jobs = "id,submit,runtime,cores,user,after\n1,0,10,1,a,\n2,0,30,1,b,\n3,0,10,1,b,1\n4,0,10,99,a,\n"
    path = scenario(gridwright, TWO_NODES + '[[limit]]\nper = ["user"]\nmax = 1', jobs)
    found = gridwright.json("explain", path, "--job", 3)
    assert (found["causes"], found["periods"][1]["jobs"]) == ({"dependency": 10, "limit": 20}, ["2"])
    assert "the limit on running jobs of user b is 1" in gridwright.run("explain", path, "--job", 3).stdout
    assert "rejected, for the reason 'too wide'" in gridwright.run("explain", path, "--job", 4).stdout
    assert "no job '9'" in gridwright.error("explain", path, "--job", 9)


def compared(gridwright, example, *changes):
    options = [f"--set=config.{change}" for change in changes]
    comparison = gridwright.json(
        "simulate", gridwright.root / "examples/maui" / example, *options, "--seeds", 5, "--audit"
    )["comparison"]
    return {
        key: value / (comparison["baseline"][key] or 1)
        for key, value in comparison["changed"].items()
        if value is not None
    }


def test_a_search_that_resumes_examines_fewer_nodes_and_spreads_the_load(gridwright):
    ratio = compared(gridwright, "node-search.toml", "NODESEARCH=RESUME")
    assert ratio["nodes_examined"] < 0.75
    assert ratio["node_load_spread"] < 0.25 < 1 < ratio["mean_wait"] < 1.1


def test_counting_data_cuts_staging_and_waits(gridwright):
    ratio = compared(gridwright, "data-aware.toml", "NODEALLOCATIONPOLICY=DATA", "STAGETIMEWEIGHT=-10")
    assert ratio["mean_staging"] < 0.6
    assert ratio["mean_wait"] < 0.85 < 1 < ratio["max_wait"]
