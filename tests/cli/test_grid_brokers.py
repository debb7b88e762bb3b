"""Brokers: strategies, deadlines, budgets and what they know."""

import csv
import random

import pytest

AHEAD = ["cost", "time", "cost-time", "conservative-time"]
ON_ARRIVAL = ["round-robin", "random", "least-load", "least-time"]


def sets(**values):
    return [word for key, value in values.items() for word in ("--set", f"{key.replace('__', '.')}={value}")]


def example(gridwright, name, **values):
    return gridwright.json("simulate", gridwright.root / f"examples/grid/{name}.toml", "--audit", *sets(**values))


def completed(summary):
    return {site["site"]: site["completed"] for site in summary["sites"] if site["completed"]}


def grid(gridwright, jobs, sites, broker):
    """Sites are (price, cores, speed)."""
    gridwright.write("jobs.csv", jobs)
    entries = "".join(
        f'[[site]]\nname = "S{i}"\nsharing = "time"\nprice = {price}\n'
        f"nodes = [{{ cores = {cores}, speed = {speed} }}]\n"
        for i, (price, cores, speed) in enumerate(sites)
    )
    return gridwright.write("s.toml", f'[workload]\nfile = "jobs.csv"\n{entries}[broker]\n{broker}\n')


def test_brokers_do_as_well_as_the_stand_in(gridwright, reference):
    gridwright.write("jobs.csv", "submit,work\n" + "".join(f"0,{10000 + 7919 * job % 1001}\n" for job in range(200)))
    text = (gridwright.root / "examples/grid/world-wide-grid.toml").read_text().split("[[workload")[0]
    gridwright.write("s.toml", text + '[workload]\nfile = "jobs.csv"\n')
    with open(reference / "grid/standin_broker.csv") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 72
    for row in rows:
        terms = sets(**{f"broker.{key}": row[key] for key in ("strategy", "deadline", "budget")})
        summary = gridwright.json("simulate", "s.toml", "--audit", *terms)
        assert summary["spent"] <= float(row["budget"]), row
        assert summary["on_time"] == summary["completed"] <= int(row["bound_max_completed"]), row
        assert summary["on_time"] >= int(row["on_time"]) * (0.97 if row["strategy"] == "time" else 1), row
        if row["strategy"] == "cost" and summary["completed"] == 200 and float(row["deadline"]) >= 600:
            assert summary["spent"] <= 1.02 * float(row["bound_min_cost_all"]), row


def test_a_tight_deadline_needs_the_dear_sites(gridwright):
    assert completed(example(gridwright, "world-wide-grid")) == {"R8": 200}
    assert len(completed(example(gridwright, "world-wide-grid", broker__deadline=100))) >= 10


def test_a_hundred_users_keep_the_grid_busy_within_their_budgets(gridwright):
    summary = example(gridwright, "world-wide-grid-100-users")
    assert len({user["start"] for user in summary["users"]}) == 100
    assert all(user["spent"] <= 22000 for user in summary["users"])
    assert summary["on_time"] > 18000


@pytest.mark.parametrize(
    ("strategy", "split"),
    [
        ("cost", {"S0": 12}),
        ("cost-time", {"S0": 6, "S1": 6}),
        ("conservative-time", {"S0": 6, "S1": 6}),
        ("time", {"S0": 5, "S1": 4, "S2": 3}),
        ("round-robin", {"S0": 5, "S1": 4, "S2": 3}),
    ],
)
def test_strategies_divide_the_jobs_as_defined(gridwright, strategy, split):
    scenario = grid(gridwright, "submit,work\n" + "0,1\n" * 12, [(1, 1, 1), (1, 1, 1), (3, 1, 1)], "budget = 18")
    assert completed(gridwright.json("simulate", scenario, *sets(broker__strategy=strategy))) == split


@pytest.mark.parametrize(("factor", "deadline", "budget"), [(0, 20, 100), (1, 60, 60), (0.5, 40, 80)])
def test_factors_span_the_least_and_the_most(gridwright, factor, deadline, budget):
    sites = [(1, 1, 1), (4, 1, 2)]
    scenario = grid(gridwright, "submit,work\n" + "0,10\n" * 6, sites, f"deadline_factor = {factor}\nbudget_factor = 0")
    [user] = gridwright.json("simulate", scenario)["users"]
    assert (user["deadline"], user["budget"]) == pytest.approx((deadline, budget))
    assert [user[key] for key in ("time_utilization", "completion_factor", "budget_utilization")] == pytest.approx(
        [1, 1, 1]
    )
    if factor == 1:
        assert gridwright.json("simulate", scenario, *sets(broker__budget_factor=1))["users"][0][
            "budget"
        ] == pytest.approx(120)


def test_the_tutorials_users_have_terms_of_their_own(gridwright):
    users = {user["user"]: user for user in example(gridwright, "tutorial")["users"]}
    assert users["hurried"]["deadline"] < users["average"]["deadline"] < users["thrifty"]["deadline"]
    assert users["hurried"]["spent"] > users["thrifty"]["spent"]
    assert all(user["budget_utilization"] <= 1 and user["completion_factor"] > 0.9 for user in users.values())


def test_spending_is_recorded_over_time(gridwright):
    gridwright.simulate(grid(gridwright, "submit,work,user\n0,2,ann\n0,3,ann\n", [(2, 1, 1)], ""))
    assert [list(row.values()) for row in gridwright.rows("out/spending.csv")] == [
        ["2", "ann", "S0", "1", "4"],
        ["5", "ann", "S0", "2", "10"],
    ]


@pytest.mark.parametrize(("interval", "second_site"), [(60, "S0"), (5, "S1"), (0, "S1")])
def test_a_broker_sees_the_load_of_the_last_update(gridwright, interval, second_site):
    scenario = grid(gridwright, "submit,work,user\n1,50,a\n7,50,b\n", [(0, 1, 1)] * 2, 'strategy = "least-load"')
    _, jobs = gridwright.simulate(scenario, *sets(information__interval=interval))
    assert [job["site"] for job in jobs] == ["S0", second_site]


def test_sites_are_discovered_by_requirement(gridwright):
    scenario = grid(gridwright, "submit,work\n0,1\n", [(1, 1, 1), (2, 1, 1), (3, 4, 1)], "")
    assert completed(gridwright.json("simulate", scenario, *sets(site__S1__os="Linux", broker__os="linux"))) == {
        "S1": 1
    }
    assert completed(gridwright.json("simulate", scenario, *sets(broker__min_cores=2))) == {"S2": 1}


def test_in_a_tender_an_idle_site_underbids_a_busy_one(gridwright):
    scenario = grid(gridwright, "submit,work,user\n0,10,a\n1,10,b\n", [(4, 1, 1), (6, 1, 1)], 'pricing = "tender"')
    _, jobs = gridwright.simulate(scenario)
    assert [(job["site"], float(job["cost"])) for job in jobs] == [("S0", 20), ("S1", 30)]


def test_jobs_that_are_left_say_why(gridwright):
    scenario = grid(gridwright, "submit,work\n0,1\n0,5\n0,50\n", [(1, 1, 1)], "deadline = 3\nbudget = 10")
    assert gridwright.json("simulate", scenario)["skipped"] == {"over_budget": 1, "past_deadline": 1}


def test_load_alone_misleads_when_jobs_carry_data(gridwright):
    def response(strategy, size):
        summary = example(gridwright, "bricks", broker__strategy=strategy, workload__generator__jobs__input=size)
        return summary["mean_response"]

    assert response("least-load", "2.9MB") > 3 * response("least-time", "2.9MB")
    assert response("least-load", 0) == pytest.approx(response("least-time", 0), rel=0.05)


def test_the_broker_follows_the_night(gridwright):
    summary, jobs = gridwright.simulate(gridwright.root / "examples/grid/time-zones.toml")
    assert summary["on_time"] == 400
    assert len(completed(summary)) > 1
    assert sum(float(job["cost"]) == pytest.approx(float(job["work"]) / 1000) for job in jobs) > 360


def test_checkpoints_save_work_at_a_failing_site(gridwright):
    saving = example(gridwright, "failing-site")
    plain = example(gridwright, "failing-site", failure__checkpoint="", failure__checkpoint_cost="")
    assert saving["on_time"] == 300
    assert saving["failed_runs"] > 0
    assert saving["spent"] < 0.85 * plain["spent"]


def random_scenario(draw):
    jobs = "id,submit,work,cores,user,input,output\n" + "".join(
        f"{i},{draw.choice([0, draw.uniform(0, 200)])},{draw.choice([0, 1, 1, 1]) * draw.uniform(1, 80)},"
        f"{draw.choice([1, 1, 2])},u{draw.randrange(3)},{draw.choice([0, 2000])},{draw.choice([0, 500])}\n"
        for i in range(60)
    )
    sites = draw.choice([2, 4, 30])
    slower = draw.choice([1, 2])
    text = 'workload.file = "jobs.csv"\nfailure = { uptime = "exponential(100)", downtime = 20, checkpoint = 9 }\n'
    for i in range(sites):
        text += (
            f'[[site]]\nname = "S{i}"\nsharing = "{draw.choice(["space", "time", "fair"])}"\nbaud = 9600\n'
            f"nodes = [{{ cores = 2, speed = {slower} }}, {{ cores = 2, speed = 2 }}]\n"
            f"hourly_price = {[draw.randint(1, 4) for _ in range(24)]}\n"
            f"local_load = {{ off_peak = {draw.random() / 2} }}\n"
            f"failure.cores = {draw.choice([1, 4])}\n"
        )
    for job in draw.sample(range(60), 20):
        time = draw.uniform(0, 150)
        action = draw.choice(['"cancel"', '"pause"', f'"move"\nsite = "S{draw.randrange(sites)}"'])
        text += f'[[control]]\nat = {time}\njob = "{job}"\naction = {action}\n'
        text += f'[[control]]\nat = {time + 30}\njob = "{job}"\naction = "resume"\n'
    return jobs, text + f'[broker]\npricing = "{draw.choice(["posted", "tender"])}"\n'


@pytest.mark.parametrize("strategy", AHEAD + ON_ARRIVAL)
def test_no_job_is_lost_and_no_budget_broken_whatever_happens(gridwright, strategy):
    for seed in range(6):
        jobs, text = random_scenario(random.Random(f"{strategy} {seed}"))
        gridwright.write("jobs.csv", jobs)
        limits = f"budget = {200 * seed}\ndeadline = {150 * seed}\n" if seed % 3 else ""
        summary, runs = gridwright.simulate(gridwright.write("s.toml", f'{text}strategy = "{strategy}"\n{limits}'))
        assert "stuck" not in summary
        assert summary["jobs"] + summary["lost_jobs"] == 60
        assert limits or summary["lost_jobs"] == 0
        for user in summary["users"]:
            paid = sum(float(run["cost"] or 0) for run in runs if run["user"] == user["user"])
            assert user["spent"] == pytest.approx(paid)
        assert gridwright.json("simulate", "out/scenario.toml", "--audit") == summary


def test_a_job_goes_to_a_site_that_has_what_it_needs(gridwright):
    jobs = "submit,work,features,gpus\n0,1,,\n0,1,avx|sve,\n0,1,,1\n"
    scenario = grid(gridwright, jobs, [(1, 1, 1), (2, 1, 1), (3, 1, 1)], "")
    equipment = sets(site__S1__nodes__0__features="sve", site__S2__nodes__0__gpus=1, site__S2__sharing="space")
    assert [job["site"] for job in gridwright.simulate(scenario, *equipment)[1]] == ["S0", "S1", "S2"]


CHOOSY_SITES = """
workload.file = "jobs.csv"
[broker]
[[site]]
name = "small"
price = 1
nodes = [{ count = 2, cores = 2 }]
[[site]]
name = "large"
price = 2
nodes = [{ count = 2, cores = 4 }]
reservation = [{ name = "r", start = 100, end = 200, users = ["ann"] }]
"""


@pytest.mark.parametrize("strategy", AHEAD + ON_ARRIVAL)
def test_a_job_is_not_sent_to_a_site_whose_scheduler_would_refuse_it(gridwright, strategy):
    gridwright.write("jobs.csv", "submit,runtime,cores,nodes\n" + "0,10,4,1\n" * 4)
    summary, _ = gridwright.simulate(gridwright.write("s.toml", CHOOSY_SITES), *sets(broker__strategy=strategy))
    assert completed(summary) == {"large": 4}


def test_a_job_goes_to_the_site_of_its_reservation(gridwright):
    gridwright.write("jobs.csv", "submit,runtime,user,reservation\n0,10,ann,r\n0,10,ann,\n")
    _, jobs = gridwright.simulate(gridwright.write("s.toml", CHOOSY_SITES))
    assert [(job["site"], job["start"]) for job in jobs] == [("large", "100"), ("small", "0")]


@pytest.mark.parametrize(
    ("column", "value", "cause"), [("nodes", 3, "too wide"), ("reservation", "q", "no such reservation")]
)
def test_a_job_that_every_scheduler_would_refuse_is_named(gridwright, column, value, cause):
    gridwright.write("jobs.csv", f"id,submit,runtime,cores,{column}\nj,0,10,3,{value}\n")
    message = gridwright.error("simulate", gridwright.write("s.toml", CHOOSY_SITES))
    assert f"takes job 'j' (site 'small': {cause})" in message
