"""Replays on a pool of cores: what-ifs, generators, figures, settings and result folders."""

import json
import math
import resource
import signal
import statistics
from collections import Counter

import pytest

# On 4 cores: b must wait for a, c fits beside a without delaying b, and d would delay b.
JOBS = """id,submit,runtime,limit,cores,user,queue
a,0,100,100,3,ann,long
b,1,50,50,4,bob,long
c,2,20,30,1,ann,short
d,3,150,200,1,bob,short
"""


@pytest.fixture
def log(gridwright):
    return [gridwright.write("in.csv", JOBS), "--cores", 4]


def starts(jobs):
    return {job["id"]: float(job["start"]) for job in jobs if job["start"]}


def settings(**values):
    return [f"--set={key.replace('__', '.')}={value}" for key, value in values.items()]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--policy", "fcfs"], [0, 100, 150, 150]),
        ([], [0, 100, 2, 150]),
        (["--policy", "conservative"], [0, 100, 2, 150]),
        (settings(scheduler__reservation_depth=0), [0, 172, 2, 22]),
        (["--policy", "fcfs", *settings(scheduler__order="shortest")], [0, 100, 2, 150]),
        (["--policy", "fcfs", *settings(scheduler__priority__cores=-10)], [0, 172, 2, 22]),
    ],
)
def test_a_schedule_worked_by_hand(gridwright, log, options, expected):
    assert list(starts(gridwright.simulate(*log, *options)[1]).values()) == expected


def test_figures_worked_by_hand(gridwright, log):
    summary, _ = gridwright.simulate(*log, "--by", "user,queue,size")
    assert (summary["mean_wait"], summary["median_wait"], summary["max_wait"]) == (61.5, 49.5, 147)
    assert summary["mean_bounded_slowdown"] == pytest.approx((1 + 149 / 50 + 1 + 297 / 150) / 4)
    assert (summary["makespan"], summary["utilization"]) == (300, 670 / 1200)
    assert [(row["user"], row["mean_wait"]) for row in summary["by_user"]] == [("ann", 0), ("bob", 123)]
    assert [(row["size"], row["jobs"]) for row in summary["by_size"]] == [("1", 2), ("3-4", 2)]


def test_percentiles_of_many_jobs_are_those_of_a_sort(gridwright):
    summary, jobs = gridwright.simulate(gridwright.root / "examples/generated.toml")
    cuts = statistics.quantiles([float(j["start"]) - float(j["submit"]) for j in jobs], n=100, method="inclusive")
    assert [summary[f"{p}_wait"] for p in ("median", "p90", "p99")] == pytest.approx([cuts[49], cuts[89], cuts[98]])


def test_logged_figures_stand_beside_the_simulated_ones(gridwright):
    log = gridwright.write("in.csv", "submit,start,end,cores\n0,10,110,2\n0,110,120,3\n")
    done = gridwright.run("simulate", log, "--format", "json")
    summary = json.loads(done.stdout)
    assert (summary["cores"], summary["mean_wait"], summary["logged"]["mean_wait"]) == (3, 50, 60)
    assert "peak use of 3 cores" in done.stderr


def test_lost_work_leads_the_summary(gridwright, log):
    summary, jobs = gridwright.simulate(log[0], "--cores", 3)
    assert (summary["jobs"], summary["skipped"], summary["lost_core_seconds"]) == (3, {"too_wide": 1}, 200)
    assert (jobs[1]["start"], jobs[1]["state"], jobs[1]["reason"]) == ("", "rejected", "too_wide")
    assert gridwright.run("simulate", log[0], "--cores", 3).stdout.startswith("Lost work: 1 job")


@pytest.mark.parametrize(("overrun", "end"), [("0", 60), ("30", 90), ("unlimited", 100)])
def test_a_job_is_cut_at_its_limit(gridwright, overrun, end):
    log = gridwright.write("in.csv", "submit,runtime,limit\n0,100,60\n0,0,\n0,,5\n")
    summary, jobs = gridwright.simulate(log, "--cores", 1, *settings(scheduler__overrun=overrun))
    assert [(float(job["start"]), float(job["end"])) for job in jobs] == [(0, end), (end, end)]
    assert summary["adjusted"] == {"no_estimate": 1} | ({"cut_at_limit": 1} if end < 100 else {})
    assert summary["skipped"] == {"never_ran": 1}


@pytest.mark.parametrize(("estimates", "start"), [("given", 210), ("exact", 102), ("predicted", 102)])
def test_estimates_decide_what_is_backfilled(gridwright, estimates, start):
    rows = "1,0,10,999,1,ann\n2,0,20,999,1,ann\n3,100,100,100,1,bob\n4,101,10,10,2,bob\n5,102,40,999,1,ann\n"
    log = gridwright.write("in.csv", "id,submit,runtime,limit,cores,user\n" + rows)
    assert starts(gridwright.simulate(log, "--cores", 2, *settings(workload__estimates=estimates))[1])["5"] == start


def test_window_filter_and_load(gridwright, log):
    summary, jobs = gridwright.simulate(*log, "--from", 1, "--to", 3)
    assert (list(starts(jobs)), summary["skipped"]) == (["b", "c"], {"outside_window": 2})
    assert list(starts(gridwright.simulate(*log, "--filter", "user = bob and cores < 2 or limit <= 30s")[1])) == [
        "c",
        "d",
    ]
    assert [job["submit"] for job in gridwright.simulate(*log, *settings(workload__load=2))[1]] == [
        "0",
        "0.5",
        "1",
        "1.5",
    ]


def test_jobs_from_before_the_window_hold_their_cores_and_are_not_measured(gridwright):
    rows = "over,0,0,50\nrunning,0,80,300\nwaiting,90,300,400\nnew,110,400,410\n"
    log = [gridwright.write("in.csv", "id,submit,start,end\n" + rows), "--cores", 1]
    summary, jobs = gridwright.simulate(*log, "--from", 100)
    assert (starts(jobs), summary["skipped"]) == ({"new": 400}, {"outside_window": 1, "not_measured": 2})
    assert (summary["jobs"], summary["mean_wait"], summary["logged"]["jobs"]) == (1, 290, 1)
    assert starts(gridwright.simulate(*log, *settings(workload__warmup=100))[1]) == {"new": 370}


def test_edits_reroute_jobs_and_add_one(gridwright, log):
    edit = settings(
        workload__edit__x__filter="limit > 60", workload__edit__x__queue="big", workload__edit__x__max_limit=80
    )
    added = settings(workload__job__new__submit=1, workload__job__new__runtime="1m")
    jobs = gridwright.simulate(*log, *edit, *added)[1]
    assert [(job["id"], job["queue"], job["runtime"]) for job in jobs if job["queue"] in ("big", "")] == [
        ("a", "big", "80"),
        ("new", "", "60"),
        ("d", "big", "80"),
    ]
    share = settings(workload__edit__x__share=0.3, workload__edit__x__qos="high")
    jobs = gridwright.simulate(gridwright.root / "examples/cluster.swf", *share)[1]
    assert statistics.mean(job["qos"] == "high" for job in jobs) == pytest.approx(0.3, abs=0.03)


def test_dependencies_and_eligible_times_hold_jobs_back(gridwright):
    rows = "1_1,0,,10,,\n1_2,0,,30,20,\n2,0,,5,,1\n3,0,,5,,afterok:1_2\n4,0,50,5,,\n5,0,,5,,6\n6,0,,5,,5\n"
    summary, jobs = gridwright.simulate(
        gridwright.write("in.csv", "id,submit,eligible,runtime,limit,after\n" + rows), "--cores", 9
    )
    assert starts(jobs) == {"1_1": 0, "1_2": 0, "2": 20, "4": 50}
    assert (summary["max_wait"], summary["skipped"]) == (0, {"dependency_failed": 1, "dependency_never_met": 2})


def test_a_large_array_waits_for_the_whole_of_another(gridwright):
    rows = "".join(f"1_{i},0,{1 + i % 7},\n2_{i},0,1,afterok:1\n" for i in range(20_000))
    _, jobs = gridwright.simulate(gridwright.write("in.csv", "id,submit,runtime,after\n" + rows), "--cores", 20_000)
    assert {start for id, start in starts(jobs).items() if id.startswith("2_")} == {7}


def generator(**values):
    return settings(**{f"workload__generator__g__{key}": value for key, value in values.items()})


def test_a_poisson_queue_has_the_wait_of_erlangs_formula(gridwright):
    summary = gridwright.json(
        "simulate", "--cores", 4, "--audit", *generator(jobs=300000, interval=10, runtime="exponential(30)")
    )
    busy = 3**4 / math.factorial(4) * 4
    chance_of_waiting = busy / (busy + sum(3**k / math.factorial(k) for k in range(4)))
    assert summary["mean_wait"] == pytest.approx(chance_of_waiting * 30, rel=0.06)


def test_a_daily_cycle_follows_its_rates(gridwright):
    jobs = gridwright.simulate(
        "--cores", 9, *generator(model="daily", jobs=20000, interval=300, runtime=1, daily_rates="0,1,3")
    )[1]
    thirds = Counter(float(job["submit"]) % 86400 // 28800 for job in jobs)
    assert [thirds[third] / 20000 for third in range(3)] == pytest.approx([0, 0.25, 0.75], abs=0.015)
    assert float(jobs[-1]["submit"]) == pytest.approx(20000 * 300, rel=0.03)


def test_the_lublin_model_has_its_published_shape(gridwright):
    summary, jobs = gridwright.simulate(*generator(model="lublin", jobs=20000))
    cores = [int(job["cores"]) for job in jobs]
    assert max(cores) == summary["cores"] == 128
    assert cores.count(1) / len(cores) == pytest.approx(0.244, abs=0.01)
    assert sum(size.bit_count() == 1 for size in cores) / len(cores) > 0.244 + 0.576
    serial = [math.log(float(job["runtime"]) + 0.5) for job in jobs if job["cores"] == "1"]
    assert statistics.mean(serial) == pytest.approx(0.7746 * 4.2 * 0.94 + 0.2254 * 312 * 0.03, rel=0.03)
    hours = Counter(int(job["submit"]) // 3600 % 24 for job in jobs)
    assert hours[14] > 4 * hours[5]


def test_the_seed_decides_the_bytes(gridwright):
    def jobs_of(seed):
        return gridwright.simulate(gridwright.root / "examples/generated.toml", "--seed", seed)[1]

    assert jobs_of(2) == jobs_of(2) != jobs_of(3)


def test_sites_of_a_scenario_have_their_own_schedulers(gridwright):
    header, *rows = JOBS.splitlines()
    gridwright.write(
        "in/jobs.csv", "\n".join([header + ",site", *(f"{site}{row},{site}" for site in "xy" for row in rows)])
    )
    site = '[[site]]\nname = "{}"\nnodes = [{{ count = 2, cores = 2 }}]\n'
    scenario = gridwright.write("in/s.toml", 'workload.file = "jobs.csv"\n' + site.format("x") + site.format("y"))
    found = starts(gridwright.simulate(scenario, "--set", "site.y.scheduler.policy=fcfs")[1])
    assert (found["xc"], found["yc"]) == (2, 150)
    assert "'y'" in gridwright.error("simulate", scenario, "--set", "site.y=")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--policy", "esay"], "did you mean 'easy'"),
        (["--polcy", "easy"], "did you mean '--policy'"),
        (["--set", "scheduler.backfil_order=queue"], "did you mean 'backfill_order'"),
        (["--set", "policy=easy"], "did you mean 'scheduler.policy'"),
        (["--policy", "fcfs", "--set", "scheduler.backfill_order=shortest"], "has no effect"),
        (["--set", "config.XFACTORWEIGHT=1"], "has no effect"),
        (["--set", "workload.load=0"], "'0' is not a number"),
        (["--set", "seed"], "KEY=VALUE"),
        (["--filter", "usr = ann"], "did you mean 'user'"),
        (["--filter", "user = nobody"], "no job to simulate; skipped: 4 filtered out"),
        (["--from", "2025-03-01"], "no calendar"),
        (["--by", "usr"], "did you mean 'user'"),
        (["--seeds", "3"], "make one with --set"),
    ],
)
def test_bad_options_are_named(gridwright, log, options, words):
    assert words in gridwright.error("simulate", *log, *options)


def test_a_bad_scenario_is_named_with_its_line(gridwright):
    assert "s.toml:3: unknown key 'scheduler.polcy'" in gridwright.error(
        "simulate", gridwright.write("s.toml", "\n[scheduler]\npolcy = 1\n")
    )
    assert "s.toml:2: 'cores = = 4' is not valid TOML" in gridwright.error(
        "simulate", gridwright.write("s.toml", "\ncores = = 4\n")
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_result_replaces_an_earlier_one_and_touches_nothing_else(gridwright, log):
    gridwright.write("out/notes.txt", "mine")
    gridwright.simulate(*log)
    summary, _ = gridwright.simulate(*log, "--policy", "fcfs")
    before = contents(gridwright.folder / "out")
    assert set(before) == {"notes.txt", "jobs.csv", "summary.json", "scenario.toml"}
    assert json.loads(before["summary.json"]).items() >= (summary | {"format_version": 1}).items()
    gridwright.simulate("out/scenario.toml")
    assert contents(gridwright.folder / "out") == before


def test_a_result_overwrites_no_input_and_no_other_file(gridwright, log):
    gridwright.simulate(*log)
    assert "overwrite this input" in gridwright.error("simulate", "out/jobs.csv", "--cores", 4, "--out", "out")
    gridwright.write("mine/jobs.csv", "mine")
    assert "not part of an earlier result" in gridwright.error("simulate", *log, "--out", "mine")
    assert contents(gridwright.folder / "mine") == {"jobs.csv": b"mine"}


def test_a_failed_write_leaves_the_earlier_result_whole(gridwright, log):
    def fill_the_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10000, 10000))

    gridwright.simulate(*log)
    before = contents(gridwright.folder / "out")
    large = gridwright.root / "examples/cluster.swf"
    assert (
        "cannot write" in gridwright.run("simulate", large, "--out", "out", status=1, preexec_fn=fill_the_disk).stderr
    )
    assert contents(gridwright.folder / "out") == before


def test_a_comparison_finds_who_gains_and_flags_lost_work(gridwright):
    log = gridwright.root / "examples/cluster.swf"
    comparison = gridwright.json("simulate", log, "--set", "scheduler.order=shortest", "--seeds", 4)["comparison"]
    assert comparison["difference"]["mean_bounded_slowdown"] < -comparison["noise"]["mean_bounded_slowdown"] < 0
    assert comparison["baseline"]["mean_wait"] == pytest.approx(gridwright.json("simulate", log)["mean_wait"], rel=0.05)
    assert comparison["match"]["verdict"] == "good"
    assert {row["user"] for row in comparison["by_user"]} == {str(user) for user in range(1, 13)}
    assert gridwright.run("simulate", log, "--set", "cores=32", "--seeds", 2).stdout.startswith("The change loses work")
    assert "TOO POOR" in gridwright.run("simulate", log, "--policy", "fcfs", "--set", "cores=200", "--seeds", 1).stdout
