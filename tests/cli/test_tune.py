"""`tune`, against single simulations of each half of a log and against exhaustive sweeps."""

import json
import os
import pty
import signal
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LOG, GRID = EXAMPLES / "cluster.swf", EXAMPLES / "grid/world-wide-grid.toml"
SLOWDOWN = ("--minimize", "mean_bounded_slowdown")
QUICK = ("--evaluations", 40, "--seeds", 3)
FIGURES = ("jobs", "mean_wait", "max_wait", "mean_bounded_slowdown", "makespan")
SLURM_CONF = """AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=limits
SelectType=select/cons_tres
PriorityType=priority/multifactor
PriorityWeightAge=1000
SchedulerParameters=bf_max_job_test=1,bf_interval=600,defer
NodeName=n[1-8] CPUs=16
PartitionName=batch Nodes=n[1-8] Default=YES MaxTime=7-0
"""


def tune(gridwright, *arguments, **options):
    return gridwright.json("tune", *arguments, "--audit", **options)


def set_options(result):
    return [word for key, value in result["best"].items() for word in ("--set", f"{key}={value}")]


def lines_of(result):
    return {part["syntax"]: part["text"] for part in result["lines"]}


def halves(gridwright, result):
    lines = LOG.read_text().splitlines(keepends=True)
    header, jobs = "".join(lines[:3]), lines[3:]
    first = sum(float(job.split()[1]) < result["split"]["boundary"] for job in jobs)
    parts = {"train": jobs[:first], "test": jobs[first:]}
    return {part: gridwright.write(f"{part}.swf", header + "".join(kept)) for part, kept in parts.items()}


def test_the_summaries_are_those_of_each_half_on_its_own(gridwright):
    result = tune(gridwright, LOG, *SLOWDOWN, "--require", "max_wait<=1.1x", "--evaluations", 150)
    for part, file in halves(gridwright, result).items():
        for side, options in (("baseline", []), ("tuned", set_options(result))):
            alone = gridwright.json("simulate", file, *options, "--audit")
            assert [result[side][part][key] for key in FIGURES] == [alone[key] for key in FIGURES]
    baseline, tuned = result["baseline"], result["tuned"]
    assert baseline["train"]["jobs"] == baseline["test"]["jobs"]
    assert tuned["train"]["max_wait"] <= 1.1 * baseline["train"]["max_wait"]
    assert tuned["test"]["mean_bounded_slowdown"] < 0.8 * baseline["test"]["mean_bounded_slowdown"]
    assert (result["verdict"], result["evaluations"], result["split"]["slices"]) == ("gain", 150, 4)
    scores = [step["score"] for step in result["history"]]
    assert scores[0] == 1
    assert scores == sorted(scores, reverse=True)
    assert {"user", "jobs", "baseline", "changed", "difference", "noise"} <= set(result["comparison"]["by_user"][0])
    assert sum(group["jobs"] for group in result["comparison"]["by_size"]) == baseline["test"]["jobs"]


def test_the_search_never_sees_the_later_jobs(gridwright):
    lines = LOG.read_text().splitlines()
    later = [" ".join([*fields[:3], "60", *fields[4:]]) for fields in map(str.split, lines[1800:])]
    other = gridwright.write("other.swf", "\n".join(lines[:1800] + later) + "\n")
    one, two = (tune(gridwright, log, *SLOWDOWN, *QUICK, "--train", "70%") for log in (LOG, other))
    assert (one["best"], one["history"]) == (two["best"], two["history"])
    assert one["tuned"]["test"]["mean_wait"] != two["tuned"]["test"]["mean_wait"]
    assert one["tuned"]["train"]["jobs"] == pytest.approx(0.7 * 2500, abs=3)


@pytest.mark.parametrize("highest", [200, 100_000], ids=["all tried", "searched"])
def test_the_fewest_cores_that_keep_a_wait(gridwright, highest):
    asked = ("--minimize", "cores", "--require", "p95_wait<=4h", "--train", 1, "--seeds", 2)
    result = tune(gridwright, LOG, "--vary", f"cores=100..{highest}", *asked)
    rows = gridwright.json("sweep", LOG, "--vary", "cores=100..200", "--audit")["rows"]
    assert result["best"] == {"cores": min(row["cores"] for row in rows if row["p95_wait"] <= 4 * 3600)}
    assert (result["verdict"], result["tuned"]["test"]) == ("meets_requirements", None)
    assert result["stopped"] == ("exhausted" if highest == 200 else "evaluations")


def test_a_varied_key_can_be_the_objective(gridwright):
    site = gridwright.write("site.toml", "nodes = [{ count = 16, cores = 8 }]\n")
    asked = ("--minimize", "nodes.0.count", "--require", "mean_wait < 2x")
    result = tune(gridwright, site, LOG, "--vary", "nodes.0.count=8..20", *asked)
    assert 8 < result["best"]["nodes.0.count"] < 16
    assert lines_of(result) == {"scenario": f"[[nodes]]\ncount = {result['best']['nodes.0.count']}\n"}


def test_losing_jobs_is_no_way_to_win(gridwright):
    jobs = "".join(f"{100 * i},{900 if i % 5 == 0 else 10},{8 if i % 5 == 0 else 1}\n" for i in range(200))
    arguments = (gridwright.write("jobs.csv", f"submit,runtime,cores\n{jobs}"), "--cores", 8, "--vary", "cores=4..9")
    rows = gridwright.json("sweep", *arguments, "--audit")["rows"]
    assert min(rows, key=lambda row: row["mean_wait"])["cores"] < 8
    result = tune(gridwright, *arguments, "--minimize", "mean_wait")
    assert (result["best"], result["rejected"]["lost_work"]) == ({"cores": 9}, 4)


def test_settings_that_lose_later_jobs_are_not_recommended(gridwright):
    jobs = "".join(f"{100 * i},10,{8 if i == 90 else 2}\n" for i in range(100))
    arguments = (gridwright.write("jobs.csv", f"submit,runtime,cores\n{jobs}"), "--cores", 8, "--vary", "cores=1..9")
    text = gridwright.run("tune", *arguments, "--minimize", "cores", "--audit").stdout
    assert text.startswith("DO NOT USE")
    assert "For the scenario" not in text
    assert tune(gridwright, *arguments, "--minimize", "cores", "--train", 1)["best"] == {"cores": 8}


def test_an_edit_that_matches_no_later_job_is_refused_before_the_search(gridwright):
    jobs = "".join(f"{100 * i},10,{'ann' if i < 10 else 'bob'}\n" for i in range(100))
    edit = ("--set", "workload.edit.e.filter=user = ann", "--set", "workload.edit.e.cores=2")
    log = gridwright.write("jobs.csv", f"submit,runtime,user\n{jobs}")
    message = gridwright.error("tune", log, "--cores", 8, *edit, *SLOWDOWN, "--time", "1h")
    assert "fails on the later jobs" in message
    assert "matches no job" in message


def test_no_reliable_gain_is_said_plainly(gridwright):
    arguments = (LOG, "--cores", 5000, *SLOWDOWN, *QUICK)
    result = tune(gridwright, *arguments)
    assert (result["verdict"], result["lines"], result["best"]) == ("no_gain", [], result["present"])
    assert gridwright.run("tune", *arguments).stdout.startswith("No reliable gain")


def test_requirements_that_cannot_be_met(gridwright):
    arguments = (LOG, *SLOWDOWN, "--require", "utilization>=99%", *QUICK)
    assert tune(gridwright, *arguments, status=1)["verdict"] == "infeasible"
    assert gridwright.run("tune", *arguments, status=1).stdout.startswith("NOT FOUND")


def test_a_requirement_that_fails_on_the_later_jobs_is_shown(gridwright):
    arguments = (LOG, "--vary", "cores=100..200", "--minimize", "cores", "--require", "p95_wait<=4h", "--seeds", 2)
    assert "p95_wait<=4h DOES NOT HOLD" in gridwright.run("tune", *arguments, "--audit").stdout


def test_every_kind_of_range(gridwright):
    ranges = ["priority.xfactor=0.5..50", "priority.cores=-100..100:log", "reservation_depth=1..5", "backfill_order"]
    varied = [word for each in ranges for word in ("--vary", f"scheduler.{each}")]
    result = tune(gridwright, LOG, *varied, "--vary", "scheduler.policy=fcfs,easy", *SLOWDOWN, *QUICK, "--out", "out")
    xfactor, cores, depth, order, policy = result["best"].values()
    assert (0.5 <= xfactor <= 50, abs(cores) <= 100, depth in range(1, 6)) == (True, True, True)
    assert (order, policy) == ("shortest", "easy")
    summary = json.loads((gridwright.folder / "out/summary.json").read_text())
    assert {key: summary[key] for key in result} == result
    pasted = gridwright.write("pasted.toml", lines_of(result)["scenario"])
    runs = [(LOG, *set_options(result)), (pasted, LOG), ("out/scenario.toml",)]
    assert len({gridwright.json("simulate", *run, "--audit")["mean_wait"] for run in runs}) == 1


def check_pasted_lines(gridwright, result, name, original, jobs):
    changed = gridwright.write(f"tuned/{name}", original + lines_of(result)[name])
    with_file = gridwright.json("simulate", *jobs, "--config", changed, "--audit")
    with_options = gridwright.json("simulate", *jobs, "--config", name, *set_options(result), "--audit")
    assert with_file["mean_wait"] == with_options["mean_wait"]
    assert with_file["mean_wait"] != gridwright.json("simulate", *jobs, "--config", name)["mean_wait"]


def test_mauis_weights_and_lines(gridwright):
    original = (EXAMPLES / "maui/maui.cfg").read_text()
    jobs = (EXAMPLES / "maui/jobs.csv", "--to", "10d", "--config", EXAMPLES / "maui/resource.trace")
    config = ("--config", gridwright.write("maui.cfg", original))
    result = tune(gridwright, *jobs, *config, *SLOWDOWN, *QUICK)
    assert list(result["best"]) == [f"config.{name}WEIGHT" for name in ("QUEUETIME", "XFACTOR", "PROC", "FSUSER")]
    check_pasted_lines(gridwright, result, "maui.cfg", original, jobs)
    result = tune(gridwright, *jobs, *config, "--vary", "config.USERCFG.u3.MAXJOB=1", *SLOWDOWN, *QUICK)
    assert lines_of(result) == {"maui.cfg": "USERCFG[u3] MAXJOB=1\n"}


def test_slurms_weights_and_lines(gridwright):
    jobs = (LOG, "--to", "10d")
    config = ("--config", gridwright.write("slurm.conf", SLURM_CONF))
    result = tune(gridwright, *jobs, *config, *SLOWDOWN, *QUICK)
    assert {"config.PriorityWeightAge", "config.PriorityWeightJobSize"} <= set(result["best"])
    check_pasted_lines(gridwright, result, "slurm.conf", SLURM_CONF, jobs)

    varied = ["SchedulerParameters.bf_max_job_test=50", "partition.batch.MaxTime=8-0", "qos.normal.MaxJobsPerUser=900"]
    options = [word for each in varied for word in ("--vary", f"config.{each}")]
    assert lines_of(tune(gridwright, *jobs, *config, *options, *SLOWDOWN, *QUICK)) == {
        "slurm.conf": "PartitionName=batch Nodes=n[1-8] Default=YES MaxTime=8-0\n"
        "SchedulerParameters=bf_interval=600,defer,bf_max_job_test=50\n",
        "shell": "sacctmgr modify qos where name=normal set MaxJobsPerUser=900\n",
    }


def test_jobs_of_one_moment_are_tested_on_other_seeds(gridwright):
    asked = ("--minimize", "spent", "--require", "makespan<=0.5x", "--seeds", 2)
    result = tune(gridwright, GRID, "--vary", "broker.deadline=500..3000:500", *asked)
    assert (result["split"]["by"], result["best"]) == ("seed", {"broker.deadline": 1000})
    assert result["tuned"]["test"]["spent"] != result["tuned"]["train"]["spent"]


def test_generated_jobs_are_parted_too(gridwright):
    few = ("--set", "workload.generator.0.jobs=600")
    result = tune(gridwright, EXAMPLES / "generated.toml", *few, *SLOWDOWN, *QUICK)
    assert result["tuned"]["train"]["jobs"] + result["tuned"]["test"]["jobs"] == 600
    assert result["best"]["scheduler.order"] == "priority"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "--minimize"),
        (("--minimize", "mean_wiat"), "did you mean 'mean_wait'"),
        ((*SLOWDOWN, "--maximize", "utilization"), "not both"),
        ((*SLOWDOWN, "--require", "max_wiat<=1x"), "did you mean 'max_wait'"),
        ((*SLOWDOWN, "--require", "max_wait=4h"), "is not a requirement"),
        ((*SLOWDOWN, "--require", "max_wait<=soon"), "is not a requirement"),
        ((*SLOWDOWN, "--train", 1.5), "--train"),
        ((*SLOWDOWN, "--vary", "workload.to=1d..9d"), "cannot be tuned"),
        ((*SLOWDOWN, "--vary", "scheduler.reservation_depth=1..9", "--policy", "fcfs"), "has no effect"),
        ((*SLOWDOWN, "--vary", "workload.load=0..2"), "'0' is not a number from"),
    ],
    ids=str,
)
def test_bad_input_is_refused(gridwright, arguments, message):
    assert message in gridwright.error("tune", LOG, *arguments)


def test_ctrl_c_tests_the_best_so_far(gridwright):
    terminal, its_end = pty.openpty()
    command = [gridwright.program, "tune", LOG, *SLOWDOWN, "--time", "10m", "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=its_end) as process:
        os.close(its_end)
        assert b" left" in os.read(terminal, 200)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    os.close(terminal)
    assert result["stopped"] == "interrupted"
    assert result["tuned"]["test"]["jobs"] > 0


def test_threads_and_ranks_give_the_same_bytes(gridwright, mpirun):
    options = (*SLOWDOWN, "--require", "max_wait<=1.25x", "--evaluations", 80, "--seed", 4, "--format", "json")
    answers = {gridwright.run("tune", LOG, *options, "--threads", threads).stdout for threads in (1, 3)}
    done = mpirun(3, "tune", "examples/cluster.swf", *options, "--out", "out")
    assert done.returncode == 0, done.stderr
    assert answers == {done.stdout}


def test_on_curie_fewer_cores_look_better_only_by_losing_jobs(gridwright, reference):
    curie = (reference / "batch/CEA-Curie.clean.swf.gz", "--cores", 79000, "--vary", "cores=76000,79000")
    fewer, more = gridwright.json("sweep", *curie, "--audit")["combinations"]
    assert fewer["mean"]["mean_wait"] < more["mean"]["mean_wait"]
    assert (fewer["loses_work"], fewer["rank"]) == (True, 2)
