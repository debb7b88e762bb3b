"""`sweep`, against single simulations and statistics worked out here."""

import csv
import io
import json
import os
import pty
import shlex
import signal
import statistics
import subprocess
import time
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LOG, GRID = EXAMPLES / "cluster.swf", EXAMPLES / "grid/world-wide-grid.toml"
MAUI = (
    EXAMPLES / "maui/jobs.csv",
    "--config",
    EXAMPLES / "maui/maui.cfg",
    "--config",
    EXAMPLES / "maui/resource.trace",
)
POLICIES = "scheduler.policy=fcfs,easy,conservative"
T_OF_FIVE_SEEDS = 2.776


def sweep(gridwright, *arguments):
    return gridwright.json("sweep", *arguments, "--audit")


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_each_row_is_the_simulation_of_its_settings_and_seed(gridwright):
    arguments = (LOG, "--vary", POLICIES, "--vary", "workload.load=1,1.2", "--seeds", 2, "--seed", 5)
    result = sweep(gridwright, *arguments)
    rows = rows_of(gridwright.run("sweep", *arguments, "--format", "csv").stdout)
    assert list(rows[0])[:4] == ["scheduler.policy", "workload.load", "seed", "jobs"]
    assert [tuple(row.values())[:3] for row in rows] == [
        (policy, load, seed) for policy in ("fcfs", "easy", "conservative") for load in ("1", "1.2") for seed in "56"
    ]
    for row, record in zip(rows, result["rows"], strict=True):
        options = ["--policy", row["scheduler.policy"], "--set", f"workload.load={row['workload.load']}"]
        options += ["--set", f"workload.jitter={result['jitter']}"] if row["seed"] == "6" else []
        alone = gridwright.json("simulate", LOG, *options, "--seed", row["seed"], "--audit")
        for metric in result["metrics"]:
            assert float(row[metric]) == record[metric] == alone[metric]


def test_intervals_differences_and_ranks(gridwright):
    result = sweep(gridwright, LOG, "--vary", "scheduler.priority.xfactor=0.0001,30,1000", "--seeds", 5)
    baseline = [row["mean_wait"] for row in sweep(gridwright, LOG, "--seeds", 5)["rows"]]
    assert result["baseline"]["mean"]["mean_wait"] == pytest.approx(statistics.mean(baseline))
    for index, combination in enumerate(result["combinations"]):
        waits = [row["mean_wait"] for row in result["rows"][5 * index : 5 * index + 5]]
        changes = [after - before for after, before in zip(waits, baseline, strict=True)]
        for sample, mean, spread in ((waits, "mean", "interval"), (changes, "difference", "noise")):
            assert combination[mean]["mean_wait"] == pytest.approx(statistics.mean(sample))
            assert combination[spread]["mean_wait"] == pytest.approx(
                T_OF_FIVE_SEEDS * statistics.stdev(sample) / 5**0.5
            )
    assert [each["within_noise"]["mean_wait"] for each in result["combinations"]][::2] == [True, False]
    ranked = sorted(result["combinations"], key=lambda each: each["mean"]["mean_wait"])
    assert [each["rank"] for each in ranked] == [1, 2, 3]


def test_the_table_ranks_and_marks(gridwright):
    done = gridwright.run("sweep", LOG, "--vary", "cores=32,128,256", "--seeds", 3, "--show", "p95_wait")
    heading, *lines = done.stdout.splitlines()[2:6]
    assert heading.split() == ["rank", "cores", "mean_wait", "95%", "change", "95%", "p95_wait"]
    assert [line.split()[1] for line in lines] == ["256", "128", "32"]
    assert lines[2].endswith("loses work")
    assert "perturbed submit times" in done.stderr
    highest = gridwright.run("sweep", LOG, "--vary", "cores=256,200", "--maximize", "utilization").stdout
    assert highest.splitlines()[3].split()[:2] == ["1", "200"]


def test_a_random_model_gets_new_jobs_and_no_jitter(gridwright):
    result = sweep(gridwright, GRID, "--vary", "broker.deadline=100", "--seeds", 3)
    assert (result["jitter"], result["notices"]) == (0, [])
    alone = gridwright.json("simulate", GRID, "--set", "broker.deadline=100", "--seed", 3, "--audit")
    assert result["rows"][2]["spent"] == alone["spent"] != result["rows"][0]["spent"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("cores=128..131", [128, 129, 130, 131]),
        ("cores=128..200:32", [128, 160, 192]),
        ("cores=128..1024:x2", [128, 256, 512, 1024]),
        ("cores=128..2000:log", [128, 200, 500, 1000, 2000]),
        ("cores=128, 200..400:100 ,1e3", [128, 200, 300, 400, 1000]),
        ("scheduler.priority.cores=-0.3..0.3:0.1", [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]),
        ("workload.load=1.0..1.5", [1, 1.05, 1.1, 1.15, 1.2, 1.25, 1.3, 1.35, 1.4, 1.45, 1.5]),
        ("scheduler.overrun=0..1:00:00:30m", [0, 1800, 3600]),
        ("scheduler.overrun=1h,unlimited", [3600, "unlimited"]),
        ("scheduler.backfill_order", ["queue", "shortest"]),
        ("scheduler.policy=FCFS", ["fcfs"]),
        ('workload.filter="cores = 1,2",cores > 2', ["cores = 1,2", "cores > 2"]),
    ],
)
def test_lists_and_ranges(gridwright, text, values):
    result = sweep(gridwright, LOG, "--vary", text)
    assert [row[text.split("=")[0]] for row in result["rows"]] == values


def test_a_schedulers_own_words(gridwright):
    result = sweep(gridwright, *MAUI, "--vary", "config.FSUSERWEIGHT=10,500", "--vary", "config.FSINTERVAL=12h..1d:12h")
    assert [each["is_baseline"] for each in result["combinations"]] == [False, True, False, False]
    options = ("--set", "config.FSUSERWEIGHT=500", "--set", "config.FSINTERVAL=12:00:00", "--audit")
    assert result["rows"][2]["mean_wait"] == gridwright.json("simulate", *MAUI, *options)["mean_wait"]


def test_a_key_need_only_have_an_effect_somewhere(gridwright):
    crossed = sweep(gridwright, LOG, "--vary", "scheduler.policy=fcfs,easy", "--vary", "scheduler.backfill_order")
    fcfs, same, easy, shortest = (row["mean_wait"] for row in crossed["rows"])
    assert fcfs == same > easy != shortest
    fixed = sweep(gridwright, LOG, "--vary", "scheduler.policy=fcfs,easy", "--set", "scheduler.backfill_order=shortest")
    assert [row["mean_wait"] for row in fixed["rows"]] == [fcfs, shortest]


def test_inputs_are_read_once(gridwright):
    piped = gridwright.json("sweep", "-", "--vary", POLICIES, "--seeds", 2, input=LOG.read_text())
    assert piped == sweep(gridwright, LOG, "--vary", POLICIES, "--seeds", 2)


def test_the_log_itself_can_be_varied(gridwright):
    for name, jobs in (("a.csv", 1), ("b.csv", 2)):
        gridwright.write(name, "submit,runtime\n" + "0,5\n" * jobs)
    result = sweep(gridwright, "--set", "cores=1", "--vary", "workload.file=a.csv,b.csv")
    assert [row["jobs"] for row in result["rows"]] == [1, 2]
    assert "the first combination is the baseline" in result["notices"][0]


def test_losing_other_jobs_than_the_baseline_is_losing_work(gridwright):
    gridwright.write("jobs.csv", "id,submit,runtime,cores,site\n1,0,900,4,a\n2,0,900,4,a\n3,0,10,2,b\n")
    sites = "".join(f'[[site]]\nname = "{name}"\nnodes = [{{ cores = 2 }}]\n' for name in "ab")
    scenario = gridwright.write("two.toml", f'workload.file = "jobs.csv"\n{sites}')
    result = sweep(gridwright, scenario, "--vary", "site.a.nodes.0.cores=2,4", "--vary", "site.b.nodes.0.cores=1,2")
    assert [(row["lost_jobs"], row["loses_work"]) for row in result["rows"]] == [
        (3, True), (2, False), (1, True), (0, False)
    ]  # fmt: skip


def test_cutting_jobs_short_is_losing_work(gridwright):
    result = sweep(gridwright, LOG, "--vary", "workload.edit.cap.max_limit=1h,30d")
    short, long = result["combinations"]
    assert short["mean"]["mean_wait"] < long["mean"]["mean_wait"]
    assert [(each["loses_work"], each["rank"]) for each in (short, long)] == [(True, 2), (False, 1)]


def test_a_failed_run_has_its_row_and_the_rest_go_on(gridwright):
    arguments = ("sweep", LOG, "--vary", "workload.from=0,10d", "--vary", "workload.to=5d,20d")
    done = gridwright.run(*arguments, "--format", "csv", status=1)
    rows = rows_of(done.stdout)
    assert [bool(row["error"]) for row in rows] == [not row["jobs"] for row in rows] == [False, False, True, False]
    assert "1 run failed" in done.stderr
    assert "Rank 4 failed" in gridwright.run(*arguments, status=1).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--vary", "scheduler.polcy=easy"), "did you mean 'policy'"),
        (("--vary", "scheduler.policy=easy,fcfz"), "did you mean 'fcfs'"),
        (("--vary", "cores=128,0"), "'0' is not a whole number"),
        (("--vary", "cores=128,128.0"), "twice"),
        (("--vary", "cores=1,2", "--vary", "cores=3"), "varied twice"),
        (("--vary", "cores"), "no values"),
        (("--vary", "cores=1,,2"), "a value is missing"),
        (("--vary", "cores=9..1"), "from a lower value"),
        (("--vary", "cores=1..9:0.5"), "not a step"),
        (("--vary", "cores=1..x"), "'x' is not a whole number"),
        (("--vary", "seed=1,2"), "--seeds"),
        (("--vary", "scheduler.backfill_order", "--policy", "fcfs"), "has no effect"),
        (("--vary", "broker.deadline=1,2", "--set", "scheduler.fair_share.decay=0.5"), "has no effect"),
        (("--vary", "config.XFACTORWEIGHT=1,2"), "has no effect"),
        (("--vary", "config.XFACTORWIEGHT=1,2", "--policy", "maui"), "XFACTORWEIGHT"),
        (("--vary", "config.XFACTORWEIGHT=1,lots,3", "--policy", "maui"), "not a number"),
        (("--vary", "cores=1..100000", "--vary", "scheduler.policy=easy,fcfs", "--seeds", 20), "4,000,000 runs"),
        (("--vary", "scheduler.priority.cores=1..1000000000000"), "1,000,000,000,000 runs"),
        (("--set", "cores=128,1000"), "give --vary"),
        (("--set", "config.XFACTORWEIGHT=1..9", "--policy", "maui"), "give --vary"),
        (("--minimize", "mean_wiat"), "did you mean 'mean_wait'"),
        (("--show", "max_wiat"), "did you mean 'max_wait'"),
        (("--seeds", 0), "--seeds"),
    ],
    ids=str,
)
def test_bad_input_is_refused(gridwright, arguments, message):
    assert message in gridwright.error("sweep", LOG, *arguments)


def test_the_result_folder(gridwright):
    arguments = (LOG, "--vary", POLICIES, "--seeds", 2)
    printed = gridwright.run("sweep", *arguments, "--out", "out", "--format", "csv").stdout
    assert (gridwright.folder / "out/runs.csv").read_text() == printed
    summary = json.loads((gridwright.folder / "out/summary.json").read_text())
    whole = sweep(gridwright, *arguments)
    assert (summary["kind"], summary["varied"], summary["files"]) == (
        "sweep",
        ["scheduler.policy"],
        ["runs.csv", "scenario.toml"],
    )
    assert {key: summary[key] for key in whole if key != "rows"} == {key: whole[key] for key in whole if key != "rows"}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["killed", "interrupted"])
def test_a_stopped_sweep_resumes(gridwright, how):
    arguments = ["sweep", LOG, "--vary", "scheduler.priority.xfactor=1..200", "--seeds", "2", "--format", "csv"]
    journal = gridwright.folder / "out/journal.jsonl"
    command = [gridwright.program, *arguments, "--threads", "1", "--out", journal.parent]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not (journal.exists() and journal.read_text().count("\n") > 5):
            assert process.poll() is None
            time.sleep(0.001)
        process.send_signal(how)
    assert process.returncode != 0
    assert not (journal.parent / "summary.json").exists()
    journal.write_text(journal.read_text() + '{"run":400,"metr')
    resumed = gridwright.run(*arguments, "--out", "out")
    assert "resuming" in resumed.stderr
    assert resumed.stdout == gridwright.run(*arguments).stdout
    assert sorted(json.loads(line)["run"] for line in journal.read_text().splitlines()[1:]) == list(range(402))


def test_a_folder_of_other_inputs_is_refused_but_more_seeds_are_added(gridwright):
    log = gridwright.write("log.swf", LOG.read_text())
    gridwright.write("weights.cfg", "XFACTORWEIGHT 1\n")
    config = gridwright.write("maui.cfg", "QUEUETIMEWEIGHT 1\n#INCLUDE weights.cfg\n")
    arguments = (log, "--to", "5d", "--config", config, "--vary", "config.BACKFILLPOLICY=NONE,BESTFIT")
    gridwright.run("sweep", *arguments, "--out", "out")
    assert sweep(gridwright, *arguments, "--seeds", 2, "--out", "out") == sweep(gridwright, *arguments, "--seeds", 2)
    kept = {path: path.read_bytes() for path in (gridwright.folder / "out").iterdir()}

    for change in (("--seed", 2), ("--vary", "workload.load=2"), ("--cores", 200)):
        assert "other inputs" in gridwright.error("sweep", *arguments, *change, "--out", "out")
    gridwright.write("weights.cfg", "XFACTORWEIGHT 1000\n")
    assert "other inputs" in gridwright.error("sweep", *arguments, "--out", "out")
    gridwright.write("weights.cfg", "XFACTORWEIGHT 1\n")
    gridwright.write(log, LOG.read_text().replace(" 9091 ", " 9092 "))
    assert "other inputs" in gridwright.error("sweep", *arguments, "--out", "out")
    assert {path: path.read_bytes() for path in kept} == kept


@pytest.mark.parametrize("script", sorted(EXAMPLES.glob("sweeps/*.sh")), ids=lambda path: path.name)
def test_an_example_runs(gridwright, script):
    environment = os.environ | {"PATH": f"{gridwright.program.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([script, "--audit", "--format", "json"], env=environment, capture_output=True, check=True)
    result = json.loads(done.stdout)
    assert len({each["mean"][result["objective"]["metric"]] for each in result["combinations"]}) > 5


def test_the_batch_script_runs_on_ranks(mpirun):
    command = (EXAMPLES / "sweeps/sweep.sbatch").read_text().split("gridwright-mpi")[1].replace("\\\n", " ")
    command = command.replace("jobs.sacct --config slurm.conf", "examples/slurm/site.toml --to 2025-03-10 --audit")
    done = mpirun(2, *shlex.split(command.replace("--seeds 20", "--seeds 2").replace("$SLURM_CPUS_PER_TASK", "2")))
    assert done.stdout.startswith("9 combinations with 2 seeds"), done.stderr


def test_progress_shows_the_time_left_on_a_terminal(gridwright):
    terminal, its_end = pty.openpty()
    command = [gridwright.program, "sweep", LOG, "--vary", "scheduler.priority.xfactor=1..900000"]
    with subprocess.Popen(command, stderr=its_end) as process:
        os.close(its_end)
        shown = os.read(terminal, 200)
        process.send_signal(signal.SIGINT)
    os.close(terminal)
    assert b"of 900,001 runs" in shown
    assert b" left" in shown
    assert process.returncode == 1


def test_threads_and_ranks_give_the_same_bytes(gridwright, mpirun):
    options = ("--vary", POLICIES, "--vary", "cores=100,128", "--seeds", 3, "--format", "json")
    answers = {gridwright.run("sweep", LOG, *options, "--threads", threads).stdout for threads in (1, 3)}
    for _ in ("afresh", "resumed"):
        done = mpirun(3, "sweep", "examples/cluster.swf", *options, "--out", "out")
        assert done.returncode == 0, done.stderr
        answers.add(done.stdout)
    assert len(answers) == 1
    refused = mpirun(3, "sweep", "examples/cluster.swf", "--seeds", 2, "--out", "out")
    assert (refused.returncode, refused.stderr.count("other inputs")) == (2, 1)
