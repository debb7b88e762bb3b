"""Job tables, to and from NumPy and pandas."""

import datetime
import os
import resource
from pathlib import Path

import numpy
import pandas
import pytest

import gridwright

LOG = "examples/cluster.swf"
SACCT = "examples/slurm/jobs.sacct"


def test_a_frame_equals_what_pandas_reads_from_the_result_folder():
    jobs = gridwright.simulate(LOG, out="out").jobs
    expected = pandas.read_csv("out/jobs.csv", dtype=dict.fromkeys(["id", "user", "group", "queue"], str))
    pandas.testing.assert_frame_equal(jobs.to_pandas(), expected, check_dtype=False)
    assert jobs["procs"].dtype == numpy.int64
    assert (jobs.to_numpy()["start"] == expected["start"]).all()


@pytest.mark.parametrize("source", [LOG, SACCT])
@pytest.mark.parametrize("convert", [lambda jobs: jobs, gridwright.Jobs.to_pandas], ids=["Jobs", "pandas"])
def test_jobs_in_memory_give_what_their_file_gives(source, convert):
    table = convert(gridwright.read(source))
    for key in "jobs", "mean_wait", "utilization", "origin":
        assert gridwright.simulate(table, audit=True).summary[key] == gridwright.simulate(source).summary[key]
    assert gridwright.usage(table, by="user,month").rows == gridwright.usage(source, by="user,month").rows
    vary = {"scheduler.policy": ["fcfs", "easy"]}
    assert gridwright.sweep(table, vary=vary).rows == gridwright.sweep(source, vary=vary).rows


def test_jobs_in_memory_go_with_a_scenario():
    jobs = {"submit": [0, 4, 7], "work": numpy.array([20, 8.5, 9.5])}
    result = gridwright.simulate("examples/grid/three-jobs.toml", jobs, set={"site.R.sharing": "space"})
    assert list(result.jobs["end"]) == [20, 12.5, 22]


def test_a_simulation_can_be_billed():
    jobs = gridwright.simulate(LOG).jobs
    used = ((jobs["end"] - jobs["start"]) * jobs["cores"]).sum()
    assert gridwright.usage(jobs).summary["total"]["core_seconds"] == used


def test_a_structured_array_goes_back():
    jobs = gridwright.read(LOG)
    assert gridwright.read(jobs.to_numpy()).to_pandas().equals(jobs.to_pandas())


def test_columns_may_be_of_any_usual_type():
    stamps = pandas.to_datetime(["2025-03-01 12:00:00.5", "2025-03-01 13:00:00.0"])
    frame = pandas.DataFrame(
        {
            "Job ID": [2**60 + 1, 7],
            "submit": stamps,
            "start": pandas.Series(stamps.tz_localize("Europe/Paris")).where([True, False]),
            "runtime": pandas.to_timedelta(["90min", None]),
            "limit": ["2h", float("inf")],
            "procs": pandas.array([4, None], "Int64"),
            "user": pandas.Categorical(["zoë", None]),
            "group": [10.0, float("nan")],
            "account": pandas.array([None, "a"], "string"),
            "exclusive": [True, False],
        }
    ).set_index(pandas.Index([5, 3]))
    jobs = gridwright.read(frame, tz="Europe/Paris")
    noon = pandas.Timestamp("2025-03-01 12:00", tz="Europe/Paris").timestamp()
    expected = {
        "id": [str(2**60 + 1), "7"],
        "submit": [noon + 0.5, noon + 3600],
        "start": [noon + 0.5, numpy.nan],
        "runtime": [5400, numpy.nan],
        "limit": [7200, numpy.inf],
        "cores": [4, numpy.nan],
        "user": ["zoë", None],
        "group": ["10", None],
        "account": [None, "a"],
        "exclusive": [1, 0],
    }
    numpy.testing.assert_equal({name: list(jobs[name]) for name in jobs.columns}, expected)
    assert jobs.origin == 0


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"coers": [1, 2]}, "unknown column 'coers'; did you mean 'cores'"),
        ({"cores": numpy.array([1, 2.5])}, "row 1 of the jobs: cores: '2.5' is not a whole number"),
        ({"runtime": numpy.array([-1, 2])}, "row 0 of the jobs: runtime: '-1' is not a duration"),
        ({"submit": [0, None]}, "row 1 of the jobs: submit is empty"),
        ({"cores": [1]}, "differ in length"),
        ({"cores": 4}, "not a sequence"),
        ({"procs": [1, 1], "cores": [1, 1]}, "both mean 'cores'"),
    ],
)
def test_bad_columns_are_refused(columns, message):
    with pytest.raises(gridwright.InputError, match=message):
        gridwright.simulate({"submit": [0, 1], "runtime": [5, 5]} | columns, cores=4)


def test_bad_rows_and_foreign_columns_can_be_left_out():
    table = {"submit": [0, 1, 2], "user": ["a", "b", None], "runtime": [5, "x", 7], "note": [1, 2, 3]}
    jobs = gridwright.read(table, skip_bad=True, set={"workload.ignore_columns": "note"})
    assert (list(jobs["runtime"]), list(jobs["user"]), jobs.skipped) == ([5, 7], ["a", None], {"damaged": 1})


def test_plain_lists_may_hold_dates_and_spans():
    noon = datetime.datetime(2025, 1, 1, 12, tzinfo=datetime.UTC)
    jobs = gridwright.read(
        {"submit": [noon], "runtime": [datetime.timedelta(days=1, seconds=5)], "cores": [numpy.float32("nan")]}
    )
    assert (jobs.columns, jobs["submit"][0], jobs["runtime"][0]) == (["submit", "runtime"], noon.timestamp(), 86405)


def test_a_table_is_not_mixed_with_a_log():
    with pytest.raises(TypeError, match="cannot be mixed"):
        gridwright.simulate(gridwright.read(LOG), LOG)


def test_a_saved_table_reads_back():
    jobs = gridwright.read(SACCT)
    jobs.save("jobs.csv")
    assert (
        gridwright.read("jobs.csv")
        .to_pandas()[["id", "submit", "user"]]
        .equals(jobs.to_pandas()[["id", "submit", "user"]])
    )


@pytest.mark.parametrize("kind", ["jobs", "report"])
def test_a_save_on_a_full_disk_leaves_the_earlier_file(kind):
    result = gridwright.simulate(LOG)
    saved = result.jobs if kind == "jobs" else gridwright.report(result)
    saved.save("file")
    before = Path("file").read_bytes()
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        with pytest.raises(OSError, match="cannot write"):
            saved.save("file")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (sorted(os.listdir()), Path("file").read_bytes()) == (["examples", "file"], before)
