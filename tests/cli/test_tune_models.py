"""`sweep` and `tune` on a Slurm site with a warm-up, and on the models other than a plain replay."""

from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SITE = EXAMPLES / "slurm/site.toml"
WORKFLOW = EXAMPLES / "workflow/pipeline.toml"
BALANCING = (EXAMPLES / "balancing/sender-receiver.toml", "--set", "workload.generator.0.jobs=2000")
DATA_GRID = (EXAMPLES / "data/gridnet.toml",)
WAIT = ("--minimize", "mean_wait")


def tune(gridwright, *arguments):
    return gridwright.json("tune", *arguments, "--seeds", 2, "--audit")


@pytest.mark.parametrize("scenario", [(SITE,), (EXAMPLES / "cluster.swf", "--set", "workload.warmup=5d")])
def test_the_later_jobs_have_the_warm_up_of_the_scenario(gridwright, scenario):
    result = tune(gridwright, *scenario, *WAIT, "--evaluations", 2)
    train, test = result["baseline"]["train"], result["baseline"]["test"]
    alone = gridwright.json("simulate", *scenario, "--from", f"{result['split']['boundary']}s", "--audit")
    assert (test["jobs"], test["mean_wait"]) == (alone["jobs"], alone["mean_wait"])
    assert train["jobs"] + test["jobs"] == gridwright.json("simulate", *scenario, "--audit")["jobs"]


def test_the_match_is_that_of_the_whole_log(gridwright):
    match = tune(gridwright, SITE, *WAIT, "--evaluations", 2)["comparison"]["match"]
    changed = gridwright.json("simulate", SITE, "--set", "config.PriorityWeightAge=0", "--seeds", 2, "--audit")
    assert match == changed["comparison"]["match"]


def test_times_are_printed_as_slurm_reads_them(gridwright):
    keys = ("PriorityDecayHalfLife=2d", "SchedulerParameters.bf_window=3h", "SchedulerParameters.bf_interval=2m")
    varied = [word for key in (*keys, "partition.batch.MaxTime=200h") for word in ("--vary", f"config.{key}")]
    [part] = tune(gridwright, SITE, "--to", "2025-03-12", *WAIT, *varied)["lines"]
    assert part["text"].splitlines() == [
        "PriorityDecayHalfLife=2-00:00:00",
        "PartitionName=batch Nodes=n[01-24] Default=YES MaxTime=8-08:00:00",
        "SchedulerParameters=bf_max_job_user=20,bf_window=180,bf_interval=120",
    ]


def test_times_are_printed_as_maui_reads_them(gridwright):
    maui = EXAMPLES / "maui"
    site = (maui / "jobs.csv", "--config", maui / "maui.cfg", "--config", maui / "resource.trace")
    [part] = tune(gridwright, *site, *WAIT, "--vary", "config.FSINTERVAL=90m")["lines"]
    assert part["text"] == "FSINTERVAL 1:30:00\n"


@pytest.mark.parametrize(("window", "is_changed"), [("168m", True), ("7d", False)])
def test_a_present_time_without_a_unit_is_in_minutes(gridwright, window, is_changed):
    varied = f"config.SchedulerParameters.bf_window={window}..{window}"
    assert bool(tune(gridwright, SITE, "--to", "2025-03-12", *WAIT, "--vary", varied)["lines"]) == is_changed


def test_the_baseline_has_none_of_the_nodes_to_add(gridwright):
    result = gridwright.json("sweep", SITE, "--set", "nodes.new.like=n24", "--vary", "nodes.new.count=1,20", "--audit")
    assert result["baseline"]["mean"]["cores"] == 32 * 32
    assert [row["cores"] for row in result["rows"]] == [33 * 32, 52 * 32]


def test_the_lines_for_added_nodes_say_what_they_copy(gridwright):
    nodes = ("--set", "nodes.new.like=n24", "--vary", "nodes.new.count=20")
    [part] = tune(gridwright, SITE, "--to", "2025-03-12", *WAIT, *nodes)["lines"]
    assert set(part["text"].splitlines()) == {"[[nodes]]", 'name = "new"', "count = 20", 'like = "n24"'}


def test_nodes_that_join_every_partition_are_pointed_out(gridwright):
    def notices(setting):
        return gridwright.run("simulate", SITE, "--to", "2025-03-10", "--set", setting, "--audit").stderr

    assert "'new' join every partition" in notices("nodes.new.cores=32")
    assert "every partition" not in notices("nodes.new.like=n24")


@pytest.mark.parametrize(
    ("scenario", "varied", "metric"),
    [
        ((WORKFLOW,), "workflow.scheduler=fifo,heft", "makespan"),
        (BALANCING, "balancing.probes=1,3", "mean_response"),
        (DATA_GRID, "data.replication=none,tree", "mean_response"),
    ],
)
def test_other_models_are_ranked_by_their_own_figure_and_tuned(gridwright, scenario, varied, metric):
    swept = gridwright.json("sweep", *scenario, "--vary", varied, "--seeds", 2, "--audit")
    assert (swept["objective"]["metric"], swept["notices"]) == (metric, [])
    [first] = [each for each in swept["combinations"] if each["rank"] == 1]
    tuned = tune(gridwright, *scenario, "--vary", varied, "--minimize", metric, "--slices", 1)
    assert tuned["best"] == first["values"]


@pytest.mark.parametrize("command", ["sweep", "tune"])
def test_ranks_write_the_report_that_threads_do(gridwright, mpirun, command):
    log = mpirun.folder / "examples/cluster.swf"
    arguments = (command, log, "--vary", "cores=128,144", *WAIT, "--seeds", 2, "--audit", "--report", "a.html")
    gridwright.run(*arguments)
    done = mpirun(2, *arguments)
    assert done.returncode == 0, done.stderr
    assert (mpirun.folder / "a.html").read_text() == (gridwright.folder / "a.html").read_text()
