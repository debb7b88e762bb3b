"""Workflows on a platform."""

import csv
import json
import random

import pytest

SCHEDULERS = ["critical-path", "fifo", "heft", "cpop", "ga"]
STAR = 'network.model = "cm02"\nplatform.cluster = [{ name = "n", hosts = 3, bandwidth = "10B/s" }]\n'
FORK = {"split": 1, "split_1": 50, "split_2": 50}, {("split", "split_1"): 100, ("split", "split_2"): 100}
FORK_PLAN = "task,processor,start,end\nsplit,n-0,0,1\nsplit_1,n-1,11,61\nsplit_2,2,11,61\n"


def wfformat(runtimes, edges):
    tasks = [
        {
            "id": task,
            "parents": [a for a, b in edges if b == task],
            "inputFiles": [f"{a}>{b}" for a, b in edges if b == task],
            "outputFiles": [f"{a}>{b}" for a, b in edges if a == task],
        }
        for task in runtimes
    ]
    files = [{"id": f"{a}>{b}", "sizeInBytes": size} for (a, b), size in edges.items()]
    runs = [{"id": task, "runtimeInSeconds": runtime} for task, runtime in runtimes.items()]
    return json.dumps({"workflow": {"specification": {"tasks": tasks, "files": files}, "execution": {"tasks": runs}}})


def inputs(gridwright, workflow, platform=STAR):
    return gridwright.write("platform.toml", platform), gridwright.write("workflow.json", wfformat(*workflow))


def random_workflow(draw):
    names = [f"t{i}" for i in range(draw.randint(1, 30))]
    edges = {(a, b): draw.choice([0, 10, 300]) for i, b in enumerate(names) for a in names[:i] if draw.random() < 0.15}
    draw.shuffle(names)
    return {name: draw.choice([0, 1, 5, 40]) for name in names}, edges


def test_contention_makes_the_example_longer_than_its_plan(gridwright):
    example = gridwright.root / "examples/workflow/pipeline.toml"
    assert gridwright.simulate(example)[0]["makespan_ratio"] > 1.1
    unshared, _ = gridwright.simulate(example, "--set", "platform.cluster.node.sharing=fat-pipe")
    assert unshared["makespan"] == pytest.approx(unshared["planned_makespan"])


def test_two_transfers_on_one_link_each_take_twice_as_long_as_planned(gridwright):
    gridwright.write("plan.csv", FORK_PLAN)
    summary, rows = gridwright.simulate(*inputs(gridwright, FORK), "--set", "workflow.plan=plan.csv")
    assert (summary["planned_makespan"], summary["makespan"]) == pytest.approx((61, 71))
    assert [(row["site"], float(row["eligible"]), round(float(row["start"]))) for row in rows] == [
        ("n-0", 0, 0),
        ("n-1", 1, 21),
        ("n-2", 1, 21),
    ]
    assert len(gridwright.rows("out/task_transfers.csv")) == 2


def test_the_list_scheduler_keeps_a_task_with_its_data_and_starts_the_longest_path_first(gridwright):
    summary, rows = gridwright.simulate(*inputs(gridwright, FORK))
    assert [row["site"] for row in rows] == ["n-0", "n-0", "n-1"]
    assert (summary["planned_makespan"], summary["makespan"]) == pytest.approx((61, 61))
    _, workflow = inputs(gridwright, ({"a": 5, "b": 5, "c": 1, "d": 10}, {("c", "d"): 0}))
    assert gridwright.simulate(workflow, "--cores", 2)[0]["makespan"] == 11
    assert gridwright.simulate(workflow, "--cores", 2, "--set", "workflow.scheduler=fifo")[0]["makespan"] == 16


@pytest.mark.parametrize("seed", range(12))
def test_without_contention_a_plan_of_place_is_kept_to_the_second(gridwright, seed):
    platform = STAR.replace("hosts = 3", 'hosts = 3, sharing = "fat-pipe", latency = 1')
    files = inputs(gridwright, random_workflow(random.Random(seed)), platform)
    placing = ["place", files[1], "--processors", "1,1,1", "--bandwidth", "10B/s", "--latency", "2", "--method", "heft"]
    plan = gridwright.json(*placing)
    gridwright.write("plan", gridwright.run(*placing, "--format", ["csv", "json"][seed % 2]).stdout)
    for choice in ("workflow.plan=plan", "workflow.scheduler=heft"):
        summary, rows = gridwright.simulate(*files, "--set", choice)
        assert (summary["makespan"], summary["planned_makespan"]) == pytest.approx((plan["objective"],) * 2)
        assert [row["site"] for row in rows] == [f"n-{processor}" for processor in plan["assignment"]]


def test_a_plan_for_the_same_platform_names_its_cores_and_shares_its_speeds(gridwright):
    platform = STAR + 'platform.host = [{ name = "big", cores = 2, speed = 4e9 }]\n'
    platform = platform.replace("hosts = 3", "hosts = 3, speed = 1e9")
    platform += 'platform.link = [{ from = "big", to = "n", bandwidth = "10B/s" }]\n'
    files = inputs(gridwright, FORK, platform)
    plan = gridwright.run("place", files[1], "--processors", files[0], "--method", "heft", "--format", "csv").stdout
    assert "big:1" in plan
    summary, _ = gridwright.simulate(*files, "--set", f"workflow.plan={gridwright.write('plan.csv', plan)}")
    assert (summary["makespan"], summary["planned_makespan"]) == pytest.approx((51 / 4, 51 / 4))
    assert gridwright.simulate(*files, "--set", "workflow.recorded_speed=4e9")[0]["makespan"] == pytest.approx(51)


@pytest.mark.parametrize("seed", range(40))
def test_no_task_is_lost_or_doubled_under_failures(gridwright, seed):
    draw = random.Random(seed)
    runtimes, edges = random_workflow(draw)
    retries = draw.choice([0, 1000])
    platform = STAR.replace("cm02", draw.choice(["cm02", "lv08", "optorsim"])).replace(
        "3,", f"3, cores = {1 + seed % 2},"
    )
    platform += f"failure = {{ uptime = 'exponential(100)', downtime = 10, retries = {retries} }}\n"
    scheduler = f'workflow = {{ scheduler = "{SCHEDULERS[seed % 5]}", evaluations = 30 }}\n'
    summary, rows = gridwright.simulate(*inputs(gridwright, (runtimes, edges), platform + scheduler))
    last = [(row["id"], row["state"]) for row in rows if row["state"] != "requeued"]
    assert [task for task, _ in last] == list(runtimes)
    assert "stuck" not in summary
    states = dict(last)
    for task, state in last:
        assert (state == "held") == any(states[a] != "completed" for a, b in edges if b == task)
        assert state == "completed" or retries == 0


def test_real_workflows_take_their_critical_path_on_enough_cores_and_their_work_on_one(gridwright, reference):
    folder = reference / "placement/workflows"
    with open(folder / "facts.csv") as file:
        facts = list(csv.DictReader(file))
    assert len(facts) >= 10
    for row in facts:
        path = next(folder.glob(f"{row['instance']}.json*"))
        for cores, key in [(1, "total_runtime_s"), (row["tasks"], "critical_path_s_no_transfers")]:
            summary, _ = gridwright.simulate(path, "--cores", cores)
            assert (summary["completed"], summary["makespan"]) == pytest.approx(
                (int(row["tasks"]), float(row[key])), abs=2e-3
            )


@pytest.mark.parametrize(
    ("workflow", "platform", "message"),
    [
        (({"a": 1, "b": 1}, {("a", "b"): 1, ("b", "a"): 1}), STAR, "workflow.json: these tasks form a cycle"),
        (FORK, 'platform.host = [{ name = "a" }, { name = "b" }]', "no route from 'a' to 'b'"),
        (FORK, "", "somewhere to run"),
        (FORK, STAR + 'broker.strategy = "time"', "does not go with a [workflow]"),
    ],
)
def test_bad_scenarios_are_named_before_the_run(gridwright, workflow, platform, message):
    assert message in gridwright.error("simulate", *inputs(gridwright, workflow, platform))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("split_2,2,11,61\n", "", "the task 'split_2' is missing"),
        ("split_2,2", "split_1,2", "plan.csv:4: the task 'split_1' stands twice"),
        ("split_2,2", "other,2", "plan.csv:4: the workflow has no task 'other'"),
        ("split_2,2", "split_2,3", "only 3 cores"),
        ("n-1", "m-1", "no site is named 'm-1'"),
        ("n-0,0", "n-0,20", "starts before its parent 'split'"),
        ("n-0,0", "n-0,soon", "plan.csv:2: start: 'soon' is not a duration"),
        ("processor", "host", "needs a 'processor' column"),
    ],
)
def test_bad_plans_are_named(gridwright, old, new, message):
    gridwright.write("plan.csv", FORK_PLAN.replace(old, new))
    assert message in gridwright.error("simulate", *inputs(gridwright, FORK), "--set", "workflow.plan=plan.csv")


def test_inspect_reads_a_workflow_alone_and_in_a_scenario(gridwright):
    facts = gridwright.json("inspect", gridwright.write("fork.json", wfformat(*FORK)))
    assert [facts[key] for key in ("format", "tasks", "edges", "core_seconds")] == ["WfFormat", 3, 2, 101]
    assert facts["edge_bytes"] == 200
    facts = gridwright.json("inspect", gridwright.root / "examples/workflow/pipeline.toml")
    assert (facts["jobs"], facts["hosts"], facts["adjusted"]) == (11, 6, None)
    gridwright.write("fork.json", wfformat({"a": 1, "b": 1}, {("a", "b"): 1, ("b", "a"): 1}))
    for path in ("fork.json", gridwright.write("cycle.toml", STAR + 'workflow.file = "fork.json"')):
        assert "cycle" in gridwright.error("inspect", path)


def test_schedulers_are_compared_by_their_makespans(gridwright):
    path = gridwright.root / "examples/workflow/pipeline.toml"
    change = ["simulate", path, "--set", "workflow.scheduler=fifo"]
    comparison = gridwright.json(*change, "--seeds", 2)["comparison"]
    assert comparison["baseline"]["makespan"] == gridwright.json("simulate", path)["makespan"]
    assert comparison["changed"]["makespan"] == gridwright.json(*change)["makespan"]
    assert "Makespan" in gridwright.run(*change, "--seeds", 2).stdout
    assert "the lowest makespan" in gridwright.run("sweep", path, "--vary", "workflow.scheduler=fifo,heft").stdout
