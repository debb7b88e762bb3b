"""Sites: sharing, prices, calendars, ports, failures and job control."""

import csv
import statistics

import pytest


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def column(rows, name):
    return [float(row[name]) if row[name] else None for row in rows]


def scenario(gridwright, jobs, site, rest=""):
    gridwright.write("jobs.csv", jobs)
    return gridwright.write("s.toml", f'{rest}\n[workload]\nfile = "jobs.csv"\n[[site]]\nname = "R"\n{site}\n')


def run(gridwright, *parts):
    return gridwright.simulate(scenario(gridwright, *parts))


ONE_CORE = "nodes = [{ cores = 1 }]\n"
BOTH_KINDS = pytest.mark.parametrize("site", [ONE_CORE, ONE_CORE + 'sharing = "time"\n'])


@pytest.mark.parametrize(("sharing", "ends"), [("time", [10, 14, 18]), ("space", [10, 12.5, 19.5])])
def test_the_three_jobs_of_the_paper(gridwright, sharing, ends):
    example = gridwright.root / "examples/grid/three-jobs.toml"
    summary, jobs = gridwright.simulate(example, "--set", f"site.R.sharing={sharing}")
    assert column(jobs, "end") == pytest.approx(ends)
    assert column(jobs, "cost") == pytest.approx([10, 8.5, 9.5])
    assert summary["utilization"] == pytest.approx(28 / 2 / ends[-1])


def test_starts_and_ends_are_gridsims(gridwright, reference):
    all_jobs = table(reference / "grid/resource_jobs.csv")
    cases = [case for case in table(reference / "grid/resource_cases.csv") if not case["case"].startswith("quirk")]
    assert len(cases) == 10
    for case in cases:
        expected = [job for job in all_jobs if job["case"] == case["case"]]
        machines = [machine.split("x") for machine in case["machines"].split(";")]
        nodes = ", ".join(f"{{ cores = {cores}, speed = {speed} }}" for cores, speed in machines)
        _, jobs = run(
            gridwright,
            "submit,work\n" + "".join(f"{job['arrival']},{job['length_mi']}\n" for job in expected),
            f'sharing = "{case["policy"]}"\nprice = {case["price"]}\nnodes = [{nodes}]',
        )
        assert column(jobs, "start") == pytest.approx(column(expected, "start"), abs=1e-3), case["case"]
        assert column(jobs, "end") == pytest.approx(column(expected, "finish"), abs=1e-3), case["case"]
        if case["policy"] == "space":
            assert column(jobs, "cost") == pytest.approx(column(expected, "cost"), abs=1e-3), case["case"]


@pytest.mark.parametrize("broker", ["", "[broker]\nbaud = 8000"])
def test_ports_are_gridsims(gridwright, reference, broker):
    expected = table(reference / "grid/io_case.csv")
    lines = "".join(f"0,{job['length_mi']},{job['input_bytes']},{job['output_bytes']}\n" for job in expected)
    site = 'sharing = "time"\nbaud = 8000\nnodes = [{ cores = 4, speed = 100 }]'
    _, jobs = run(gridwright, "submit,work,input,output\n" + lines, site, broker)
    assert column(jobs, "start") == column(expected, "start")
    assert column(jobs, "end") == column(expected, "finish")
    returns = [row for row in gridwright.rows("out/staging.csv") if row["data"] == "output"]
    assert column(returns, "end") == column(expected, "back_at_user")


@pytest.mark.parametrize(
    ("sharing", "cores", "work", "mean"),
    [
        ("space", 1, "exponential(1)", 5),
        ("space", 4, "exponential(1)", 1.7455),
        ("time", 4, "exponential(1)", 1.7455),
        ("space", 1, "1", 3),
        ("fair", 1, "1", 5),
        ("time", 1, "hyperexponential(0.5, 3, 0.8)", 5),
    ],
)
def test_mean_responses_of_queueing_theory(gridwright, sharing, cores, work, mean):
    gridwright.write(
        "s.toml",
        f'[[workload.generator]]\njobs = 60000\ninterval = {1 / (0.8 * cores)}\nwork = "{work}"\n'
        f'[[site]]\nsharing = "{sharing}"\nnodes = [{{ cores = {cores} }}]\n',
    )
    means = [gridwright.json("simulate", "s.toml", "--seed", seed)["mean_response"] for seed in range(8)]
    half_width = 3.5 * statistics.stdev(means) / len(means) ** 0.5  # 99%, by Student's t
    assert abs(statistics.mean(means) - mean) < half_width < 0.1 * mean


def test_a_shared_site_of_two_speeds_uses_and_bills_both(gridwright):
    site = 'sharing = "time"\nprice = 2\nnodes = [{ speed = 100 }, { speed = 150 }]'
    _, jobs = run(gridwright, "submit,work\n0,300\n0,300\n", site)
    assert column(jobs, "end") == [2, 3]
    assert column(jobs, "cost") == [4, 6]


def test_a_parallel_job_takes_a_share_for_each_core(gridwright):
    _, jobs = run(
        gridwright, "submit,work,cores\n0,6,4\n0,3,2\n", 'sharing = "fair"\nprice = 1\nnodes = [{ cores = 4 }]'
    )
    assert column(jobs, "end") == pytest.approx([7.5, 4.5])
    assert column(jobs, "cost") == pytest.approx([24, 6])


@BOTH_KINDS
def test_local_load_follows_the_sites_own_calendar(gridwright, site):
    # The clock starts on a Monday at 09:00 in Tokyo. Tuesday is a holiday, and the sixth day a Saturday.
    hours = [2, 18, 26, 50, 122]
    site += (
        'price = 1\ntz = "Asia/Tokyo"\nlocal_load = { peak = 0.8, off_peak = 0.2, holiday = 0.5, holidays = ["01-02"] }'
    )
    _, jobs = run(gridwright, "submit,work\n" + "".join(f"{hour}h,90\n" for hour in hours), site)
    lengths = [float(job["end"]) - float(job["start"]) for job in jobs]
    assert lengths == pytest.approx([450, 100, 150, 450, 150])
    assert column(jobs, "cost") == pytest.approx([90] * 5)


@BOTH_KINDS
def test_a_speed_trace_changes_the_time_and_not_the_cost(gridwright, site):
    gridwright.write("speed.txt", "0 0.5\n10 2\nLOOPAFTER 10\n")
    _, [job] = run(gridwright, "submit,work\n0,32\n", site + 'price = 1\nspeed_trace = "speed.txt"')
    assert column([job], "end") + column([job], "cost") == pytest.approx([31, 32])


def test_a_job_keeps_the_price_of_the_hour_it_was_sent_in(gridwright):
    site = ONE_CORE + f'tz = "-02:00"\nhourly_price = {list(range(24))}'
    _, jobs = run(gridwright, "submit,work\n0,1\n5h,7200\n", site)
    assert column(jobs, "cost") == [22, 3 * 7200]


@BOTH_KINDS
@pytest.mark.parametrize(("failure", "end", "cost"), [("", 130, 125), ("failure = { checkpoint = 10 }", 110, 105)])
def test_a_failure_loses_the_run_back_to_its_checkpoint(gridwright, site, failure, end, cost):
    gridwright.write("up.txt", "25 0\n30 1\n")
    summary, jobs = run(
        gridwright, "submit,work\n0,100\n", site + f'price = 1\navailability_trace = "up.txt"\n{failure}'
    )
    assert [(job["state"], float(job["start"])) for job in jobs] == [("requeued", 0), ("completed", 30)]
    assert column(jobs, "end") == pytest.approx([25, end])
    assert (summary["spent"], summary["failures"], summary["failed_core_seconds"]) == pytest.approx((cost, 1, 25))


@pytest.mark.parametrize("sharing", ["space", "fair"])
def test_a_partial_failure_takes_only_some_jobs(gridwright, sharing):
    site = f'sharing = "{sharing}"\nnodes = [{{ cores = 4 }}]\nfailure = {{ uptime = 6, downtime = 100, cores = 1 }}'
    summary, _ = run(gridwright, "submit,work\n" + "0,10\n" * 4, site)
    assert (summary["completed"], summary["failed_runs"]) == (4, 1)


def test_restarts_take_as_long_as_theory_says(gridwright):
    # A job of length T, on a site that fails at rate f, needs (exp(fT) - 1) / f of computing.
    gridwright.write(
        "s.toml",
        '[[workload.generator]]\nmodel = "regular"\njobs = 20000\ninterval = 0\nruntime = 1\n'
        '[[site]]\nprice = 1\nnodes = [{}]\nfailure = { uptime = "exponential(1)", downtime = 0.1 }\n',
    )
    assert gridwright.json("simulate", "s.toml", "--audit")["spent"] / 20000 == pytest.approx(1.71828, rel=0.02)


def test_a_job_that_always_fails_is_given_up(gridwright):
    _, jobs = run(gridwright, "submit,work\n0,10\n", ONE_CORE + "failure = { uptime = 5, downtime = 1, retries = 2 }")
    assert [job["state"] for job in jobs] == ["requeued", "requeued", "node_failure"]


@pytest.mark.parametrize("broker", ["", "[broker]"])
def test_a_reservation_and_an_outage_hold_jobs_back(gridwright, broker):
    site = ONE_CORE + (
        'price = 1\nreservation = [{ start = 5, end = 50, users = ["ann"] }]\noutage = [{ start = 55, end = 70 }]'
    )
    _, jobs = run(gridwright, "submit,runtime,user\n0,10,bob\n6,10,ann\n", site, broker)
    assert [(job["start"], job["end"]) for job in jobs] == [("50", "55"), ("70", "80"), ("6", "16")]
    # A broker's job never pays more than was set aside for it.
    assert column(jobs, "cost") == [5, 5 if broker else 10, 10]


def test_jobs_are_paused_moved_and_cancelled(gridwright):
    _, jobs = gridwright.simulate(gridwright.root / "examples/grid/job-control.toml")
    assert [[job[key] for key in ("id", "site", "start", "end", "state", "cost")] for job in jobs] == [
        ["G1", "slow", "0", "5", "requeued", "5"],
        ["G1", "slow", "20", "25", "completed", "5"],
        ["G2", "slow", "4", "6", "requeued", "2"],
        ["G2", "fast", "6", "9.25", "completed", "9.75"],
        ["G3", "slow", "7", "9", "cancelled", "2"],
    ]


@pytest.mark.parametrize(
    ("site", "rest", "cause"),
    [
        ('availability_trace = "gone.txt"', "", "R was down"),
        ('availability_trace = "never.txt"', "", "R was down"),
        ("", 'control = [{ at = 1, job = "a", action = "pause" }]', "it was paused"),
    ],
)
def test_a_run_that_cannot_progress_says_what_is_stuck(gridwright, site, rest, cause):
    gridwright.write("gone.txt", "1 0\n")
    gridwright.write("never.txt", "0 0\n1 0.1\nLOOPAFTER 1\n")
    summary, _ = run(gridwright, "id,submit,work\na,0,10\n", ONE_CORE + site, rest)
    assert (summary["stuck"], summary["skipped"]) == ([f"job 'a': {cause}"], {"stuck": 1})


@pytest.mark.parametrize(
    ("jobs", "site", "rest", "words"),
    [
        ("id,submit,work,site\nj,0,1,Q\n", ONE_CORE + "price = 1", "", ["'j'", "unknown site 'Q'"]),
        (None, "nodes = [{ speed = 0 }]", "", ["s.toml:6", "site.R.nodes.0.speed"]),
        ("id,submit,work,cores\nj,0,1,2\n", ONE_CORE + 'sharing = "time"', "", ["'j'", "2 cores", "'R'"]),
        ("id,submit,work,cores\nj,0,1,2\n", ONE_CORE, "[broker]", ["'j'", "no site"]),
        (None, ONE_CORE + 'os = "AIX"', '[broker]\nos = "Linux"', ["'j'", "no site"]),
        (None, ONE_CORE + "baud = 0", "", ["site.R.baud", "at least"]),
        (None, ONE_CORE + "failure = { uptime = 0, downtime = 0 }", "", ["uptime", "always 0"]),
        (None, ONE_CORE + 'tz = "Mars/Olympus"', "", ["site.R.tz"]),
        (None, ONE_CORE + "hourly_price = [1, 2]", "", ["24 prices"]),
        (None, ONE_CORE + "failure = { uptime = 5 }", "", ["downtime is missing"]),
        (None, ONE_CORE + 'speed_trace = "jobs.csv"', "", ["jobs.csv:1"]),
        (None, ONE_CORE, 'control = [{ at = 1, job = "k", action = "cancel" }]', ["s.toml:1", "'k'"]),
        (None, ONE_CORE, "[broker]\nbudget = 1\nbudget_factor = 1", ["not both"]),
        (None, ONE_CORE, '[[broker.user]]\nname = "eve"', ["'eve'"]),
    ],
)
def test_bad_input_is_named(gridwright, jobs, site, rest, words):
    message = gridwright.error("simulate", scenario(gridwright, jobs or "id,submit,work\nj,0,1\n", site, rest))
    assert all(word in message for word in words), message
