"""Policies of one's own: that they run like built-in ones, and that nothing illegal is simulated."""

import gc
import math
import random
import traceback
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest

import gridwright

LOG = "examples/cluster.swf"
BRICKS = "examples/grid/bricks.toml"
SENDER = "examples/balancing/sender-receiver.toml"

# For each example: a scenario, the key that chooses the policy, its name, and further settings.
KINDS = {
    "scheduler": (LOG, "scheduler.policy", "my-easy", {}),
    "priority": (LOG, "scheduler.order", "wfp", {}),
    "broker": (BRICKS, "broker.strategy", "earliest", {}),
    "predictor": (
        BRICKS,
        "information.predictor",
        "median",
        {"workload.generator.jobs.interval": 5, "broker.strategy": "least-time"},
    ),
    "replica_optimiser": ("examples/data/edgsim.toml", "data.optimiser", "density", {"data.broker": "random"}),
    "replication_cost": ("examples/data/gridnet.toml", "data.cost", "rent", {}),
    "balancer": (SENDER, "balancing.policy", "neighbourly", {"workload.generator.0.jobs": 5000}),
}


def run(kind, policy, **keywords):
    scenario, key, _, settings = KINDS[kind]
    return gridwright.simulate(scenario, set=settings | {key: policy}, audit=True, **keywords)


def starts(source, **keywords):
    return list(numpy.nan_to_num(gridwright.simulate(source, audit=True, **keywords).jobs["start"], nan=-1))


def random_jobs(seed):
    """Small whole numbers, so that much happens at the same instant."""
    draw = random.Random(seed)
    ranges = {"submit": (0, 150), "runtime": (1, 12), "limit": (1, 12), "cores": (1, 8), "user": (1, 3)}
    return {name: [draw.randint(*bounds) for _ in range(120)] for name, bounds in ranges.items()}


@pytest.mark.parametrize("kind", KINDS)
def test_an_example_does_the_same_in_python_and_in_cpp(kind, example, program):
    scenario, key, name, settings = KINDS[kind]
    example(kind)
    result = run(kind, name, out="out")
    changes = [f"--set={each}={value}" for each, value in (settings | {key: name}).items()]
    assert result.summary == program(f"simulate {scenario} --audit", *changes, name="own-" + kind.replace("_", "-"))
    assert gridwright.simulate("out/scenario.toml", audit=True).summary == result.summary
    assert name in gridwright.report("out").html

    rows = gridwright.sweep(scenario, set=settings, vary={key: [name]}, threads=2).rows
    assert rows[0]["mean_response"] == result.summary["mean_response"]
    if kind != "scheduler":
        assert gridwright.simulate(scenario, set=settings).summary["mean_response"] != rows[0]["mean_response"]


@pytest.mark.parametrize("name", ["KTH-SP2", "CTC-SP2"])
def test_easy_in_python_matches_pyss_and_the_built_in_job_for_job(name, example, reference):
    example("scheduler")
    log = reference / f"batch/{name}.clean.swf.gz"
    expected = numpy.loadtxt(reference / f"batch/{name}.easy.csv.gz", delimiter=",", skiprows=1)[:, 1]
    assert starts(log, policy="my-easy") == starts(log, policy="easy") == list(expected)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"scheduler.pass": "instant"},
        {"scheduler.overrun": "unlimited"},
        {"workload.estimates": "predicted"},
        {"scheduler.node_choice": "first"},
    ],
    ids=str,
)
def test_easy_in_python_matches_the_built_in_on_random_jobs(settings, example):
    example("scheduler")
    for seed in range(20):
        jobs = random_jobs(seed)
        assert starts(jobs, cores=16, policy="my-easy", set=settings) == starts(jobs, cores=16, set=settings)


@pytest.mark.parametrize("policy", ["fcfs", "easy", "conservative"])
@pytest.mark.parametrize("machine", [{}, {"scheduler.node_choice": "first"}], ids=["pool", "nodes"])
def test_a_priority_function_matches_the_same_weights(policy, machine):
    def own(job, now):
        return (now - job.queued) + 7 * job.cores - 2 * job.estimate

    weights = {"queue_minutes": 60, "cores": 7, "limit_hours": -7200}
    built_in = {f"scheduler.priority.{name}": weight for name, weight in weights.items()}
    for seed in range(10):
        common = {"source": random_jobs(seed), "cores": 16, "policy": policy}
        assert starts(**common, set=machine | {"scheduler.order": own}) == starts(**common, set=machine | built_in)


def test_a_scheduler_keeps_the_rules_of_real_nodes_and_outlives_failures(example):
    example("scheduler")
    own, built_in = (
        gridwright.simulate("examples/slurm/site.toml", policy=name, audit=True).summary for name in ("my-easy", "easy")
    )
    assert (own["completed"], own["skipped"]) == (built_in["completed"], built_in["skipped"])
    assert gridwright.simulate("examples/nodes.toml", policy="my-easy", audit=True).summary["completed"] > 0
    failing = {"source": "examples/grid/failing-site.toml"}
    assert starts(**failing, policy="my-easy") == starts(**failing, policy="easy")


def test_a_scheduler_can_wait_for_a_time_and_learns_of_ends():
    ends = []

    class Hourly(gridwright.Scheduler):
        def schedule(self, site):
            for job in site.waiting:
                if site.now % 3600 == 0 and site.fits(job):
                    site.start(job)
            site.wake_at(3600 * (site.now // 3600 + 1))

        def finished(self, job, now):
            ends.append((job.id, job.user, now - job.start))

    jobs = {"id": ["a", "b"], "submit": [10, 20], "runtime": [5, 6], "limit": [50, 60], "user": ["x", None]}
    assert starts(jobs, cores=1, policy=Hourly) == [3600, 7200]
    assert ends == [("a", "x", 5), ("b", None, 6)]


def test_jobs_that_are_never_started_are_counted_as_lost():
    summary = gridwright.simulate(
        random_jobs(1), cores=8, policy=policy(gridwright.Scheduler, schedule=lambda site: None)
    ).summary
    assert summary["skipped"] == {"stuck": 120}
    assert "did not start it" in summary["stuck"][0]


def test_parameters_are_settings(example, program):
    example("priority")
    own = {"scheduler.order": "wfp"}
    rows = gridwright.sweep(LOG, set=own, vary={"scheduler.wfp.power": [0.5, 3]}).rows
    assert (
        rows
        == program(f"sweep {LOG} --set scheduler.order=wfp --vary scheduler.wfp.power=0.5,3", name="own-priority")[
            "rows"
        ]
    )
    assert rows[0]["mean_wait"] != rows[1]["mean_wait"]
    tuning = gridwright.tune(
        LOG, set=own, vary={"scheduler.wfp.power": "0..4"}, minimize="mean_wait", evaluations=4, seeds=2
    )
    assert list(tuning.best) == ["scheduler.wfp.power"]
    with pytest.raises(gridwright.InputError, match="has no effect"):
        gridwright.simulate(LOG, set={"scheduler.wfp.power": 2})


def test_a_sweep_does_not_resume_from_the_runs_of_another_version():
    def sweep(version):
        gridwright.register("mine", version=version)(lambda job, now: job.cores)
        return gridwright.sweep(LOG, vary={"scheduler.order": ["fcfs", "mine"]}, out="out")

    sweep("1")
    assert "resuming" in sweep("1").notices[0]
    with pytest.raises(gridwright.InputError):
        sweep(None)


def policy(base, **methods):
    fields = {name: staticmethod(value) if callable(value) else value for name, value in methods.items()}
    return type("Bad", (base,), fields)


def scheduler(schedule):
    return "scheduler", policy(gridwright.Scheduler, schedule=schedule)


def strategy(place):
    return "broker", policy(gridwright.Strategy, place=place)


def predictor(predict):
    return "predictor", policy(gridwright.Predictor, observe=lambda value: None, predict=predict)


def optimiser(decide):
    return "replica_optimiser", policy(gridwright.ReplicaOptimiser, decide=decide)


def cost(gain):
    return "replication_cost", policy(gridwright.ReplicationCost, gain=gain, cost=lambda traffic: 0)


def balancer(**methods):
    return "balancer", policy(gridwright.Balancer, **methods)


def each(items, action):
    for item in items:
        action(item)


ILLEGAL = [
    (
        scheduler(lambda site: each(site.waiting, site.start)),
        r"the scheduler 'Bad' started job '\d+', but it needs \d+ cores",
    ),
    (scheduler(lambda site: each(site.waiting[:1] * 2, site.start)), "already running"),
    (scheduler(lambda site: site.start(site.waiting[0]._replace(row=10**6))), "not waiting"),
    (scheduler(lambda site: each(site.waiting, lambda job: site.start(job._replace(cores=0)))), "but it needs"),
    (scheduler(lambda site: site.wake_at(site.now)), "give a later time"),
    (scheduler(lambda site: site.wake_at(math.nan)), "give a later time"),
    (scheduler(lambda site: site.wake_at(site.now + 60)), "a million times"),
    (scheduler(lambda site: [site.waiting[0]]), r"call site.start\(job\)"),
    (("priority", lambda job, now: math.nan), "a priority of NaN"),
    (("priority", lambda job, now: None), "returned None"),
    (strategy(lambda plan: each(plan.sites, lambda site: plan.assign(plan.jobs[0], site))), "has a site already"),
    (strategy(lambda plan: plan.assign(plan.jobs[0], plan.sites[0]._replace(position=9))), "sites are 0 to 1"),
    (strategy(lambda plan: plan.assign(plan.jobs[0]._replace(row=10**6), plan.sites[0])), "not one of this plan's"),
    (predictor(lambda: math.nan), "predicted nan"),
    (predictor(lambda: -1), "predicted -1"),
    (predictor(lambda: "high"), "returned 'high' from predict, which is not a number"),
    (optimiser(lambda request: []), "bytes too few"),
    (optimiser(lambda request: [request.file]), "does not hold"),
    (optimiser(lambda request: request.deletable[:1] * 2), "twice"),
    (optimiser(lambda request: [request.file._replace(position=0)]), "master copy|does not hold"),
    (optimiser(lambda request: [request.file._replace(position=10**6)]), "no such file"),
    (optimiser(lambda request: True), "not None or a list of files"),
    (cost(lambda traffic: math.nan), "a gain of NaN"),
    (balancer(place=lambda nodes, task, origin: len(nodes)), "named node 50, but its nodes are 0 to 49"),
    (balancer(place=lambda nodes, task, origin: -1), "returned -1 from place"),
    (balancer(place=lambda nodes, task, origin: None), "returned None from place"),
    (balancer(finished=lambda nodes, node: nodes.move(node, node)), "to itself"),
    (balancer(finished=lambda nodes, node: nodes.move_task(4999, node)), "not in the cluster"),
    (balancer(rebalance=lambda nodes: None, period=0), "period"),
]


@pytest.mark.parametrize(("case", "message"), ILLEGAL, ids=[f"{case[0]}: {message}" for case, message in ILLEGAL])
def test_an_illegal_decision_is_refused(case, message, tmp_path):
    with pytest.raises(gridwright.InputError, match=message):
        run(*case, out="out")
    assert not (tmp_path / "out/summary.json").exists()


def test_on_nodes_a_job_that_does_not_fit_is_refused():
    _, greedy = scheduler(lambda site: each(site.waiting, site.start))
    with pytest.raises(gridwright.InputError, match=r"started job '\w+', but \w"):
        gridwright.simulate("examples/nodes.toml", policy=greedy)


def test_a_refusal_that_the_policy_catches_changes_nothing():
    def schedule(site):
        for job in site.waiting:
            try:
                site.start(job)
            except gridwright.InputError:
                return

    assert starts(LOG, policy=scheduler(schedule)[1]) == starts(LOG, policy="fcfs")


def test_a_strategy_may_not_overspend():
    _, lavish = strategy(lambda plan: each(plan.jobs, lambda job: plan.assign(job, plan.sites[0])))
    with pytest.raises(gridwright.InputError, match="of the budget is left"):
        gridwright.simulate("examples/grid/three-jobs.toml", set={"broker.strategy": lavish, "broker.budget": 12})


class Boom(Exception):
    pass


def explode(*arguments):
    raise Boom


@pytest.mark.parametrize(
    "case",
    [
        scheduler(explode),
        ("scheduler", policy(gridwright.Scheduler, schedule=explode, __init__=explode)),
        ("priority", explode),
        strategy(explode),
        predictor(explode),
        optimiser(lambda request: request.lowest(explode)),
        cost(explode),
        balancer(place=explode),
    ],
    ids=lambda case: case[0],
)
def test_an_exception_reaches_the_caller_with_its_traceback(case):
    scenario, key, _, settings = KINDS[case[0]]
    before = gridwright.simulate(scenario, set=settings).summary
    for call in (
        lambda: run(*case),
        lambda: gridwright.sweep(scenario, set=settings, vary={key: [case[1]]}, seeds=4, threads=4),
    ):
        with pytest.raises(Boom) as error:
            call()
        assert traceback.extract_tb(error.tb)[-1].name == "explode"
    assert gridwright.simulate(scenario, set=settings).summary == before


def test_a_view_that_is_kept_cannot_be_used_and_a_policy_is_let_go():
    kept = []

    class Keeper(gridwright.Scheduler):
        def schedule(self, site):
            kept[:] = site, weakref.ref(self)

    gridwright.simulate(random_jobs(1), cores=8, policy=Keeper)
    gc.collect()
    assert kept[1]() is None
    with pytest.raises(RuntimeError, match="only during the call"):
        len(kept[0].waiting)


def test_threads_and_nested_calls_give_the_same_results(example):
    easy = example("scheduler")["Easy"]
    expected = starts(LOG)

    class Nesting(easy):
        def __init__(self):
            assert starts(LOG, policy=easy) == expected

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda chosen: starts(LOG, policy=chosen), [easy, Nesting, easy])) == [expected] * 3


@pytest.mark.parametrize(
    ("name", "message"), [("FCFS", "a choice of scheduler.order already"), ("a,b", "cannot be a name")]
)
def test_a_bad_name_is_refused_at_once(name, message):
    with pytest.raises(gridwright.InputError, match=message):
        gridwright.register(name)(lambda job, now: 0)


def test_a_class_may_be_named_like_a_built_in_policy(example):
    easy = example("scheduler")["Easy"]
    gridwright.unregister("my-easy")
    rows = gridwright.sweep(LOG, vary={"scheduler.policy": ["easy", easy]}).rows
    assert [row["scheduler.policy"] for row in rows] == ["easy", "my-Easy"]


def test_a_priority_function_is_no_scheduler():
    with pytest.raises(TypeError, match="go in `set`"):
        gridwright.simulate(LOG, policy=lambda job, now: 0)


def test_an_instance_is_no_policy(example):
    with pytest.raises(TypeError, match="not an instance"):
        gridwright.simulate(LOG, policy=example("scheduler")["Easy"]())
