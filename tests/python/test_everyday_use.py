"""Results as ordinary Python objects, and values that a command line would misread."""

import copy
import functools
import multiprocessing
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy
import pytest

import gridwright

pytestmark = pytest.mark.filterwarnings("ignore::gridwright.Notice")

LOG = "examples/cluster.swf"
GRID = "examples/grid/world-wide-grid.toml"
SACCT = "examples/usage/cluster.sacct"


def pickled(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.parametrize("duplicate", [pickled, copy.deepcopy])
@pytest.mark.parametrize("scenario", [LOG, SACCT, GRID, "examples/grid/failing-site.toml", "examples/nodes.toml"])
def test_a_copy_of_a_simulation_has_its_jobs_and_its_report(scenario, duplicate):
    result = gridwright.simulate(scenario)
    twin = duplicate(duplicate(result))
    assert (twin.summary, twin.notices, twin.jobs.origin) == (result.summary, result.notices, result.jobs.origin)
    assert twin.jobs.to_pandas().equals(result.jobs.to_pandas())
    assert twin.report().html == result.report().html


def test_searches_keep_their_reports():
    for result in (
        gridwright.sweep(GRID, vary={"broker.strategy": ["cost", "time"]}),
        gridwright.tune(LOG, minimize="mean_wait", evaluations=4),
        gridwright.place("examples/placement/solver.json", evaluations=100),
    ):
        assert pickled(result).report().html == result.report().html


def test_pickled_usage_has_its_rows_and_says_that_it_has_no_report():
    usage = gridwright.usage(SACCT)
    assert pickled(usage).rows == usage.rows
    assert copy.deepcopy(usage).report().html == usage.report().html
    with pytest.raises(gridwright.InputError, match="no report once it is pickled"):
        pickled(usage).report()


@pytest.mark.parametrize("log", [LOG, SACCT])
def test_pickled_jobs_give_the_same_results(log):
    jobs = gridwright.read(log)
    assert gridwright.simulate(pickled(jobs)).summary == gridwright.simulate(jobs).summary
    assert gridwright.usage(pickled(jobs), by="day").summary == gridwright.usage(jobs, by="day").summary


def failing_sweep():
    gridwright.sweep(LOG, vary={"cores": [128, 192]}, set={"scheduler.order": lambda job, now: float("nan")})


def test_results_and_errors_come_back_from_another_process():
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(gridwright.simulate, [LOG]).get(60).summary == gridwright.simulate(LOG).summary
        with pytest.raises(gridwright.StudyError) as raised:
            pool.apply_async(failing_sweep).get(60)
    assert all("NaN" in row["error"] for row in raised.value.result.rows)


def test_the_oldest_pickle_protocol_does_not_abort():
    script = f"""
import pickle, gridwright
print(len(pickle.loads(pickle.dumps(gridwright.simulate({LOG!r}), 0)).jobs) > 0)
pickle.dumps(gridwright.VirtualGrid("examples/actors/lan.toml"), 0)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "True\n")
    assert "TypeError: cannot pickle or copy a Grid" in done.stderr


@pytest.mark.parametrize("no", [0, numpy.False_])
def test_a_false_flag_is_off(no):
    Path("bad.csv").write_text("submit,runtime,cores\n0,1,1\nx,y,z\n")
    with pytest.raises(gridwright.InputError, match="bad.csv:3"):
        gridwright.read("bad.csv", skip_bad=no)


def test_a_name_with_a_comma_is_not_taken_for_two():
    jobs = {"submit": [0, 0], "runtime": [60, 60], "cores": [1, 1], "user": ["Doe, J", "Doe"]}
    with pytest.raises(gridwright.InputError, match="'Doe, J' has a comma"):
        gridwright.usage(jobs, user=["Doe, J"])
    assert [row["user"] for row in gridwright.usage(jobs, filter='user = "Doe, J"').rows] == ["Doe, J"]


def test_each_item_of_vary_is_one_value():
    for name in "abc":
        shutil.copy(LOG, f"{name}.swf")
    for scenario, key, values in (
        (LOG, "workload.file", [["a.swf", "b.swf"], ["c.swf"]]),
        (LOG, "workload.filter", ["user = 1,2", "user = 3"]),
        (GRID, "broker.deadline", [None, 100]),
        (GRID, "workload.generator.0.work", ["uniform(1, 2)", "uniform(3, 4)"]),
    ):
        rows = gridwright.sweep(scenario, vary={key: values}).rows
        alone = [gridwright.simulate(scenario, set={key: value}).summary["mean_wait"] for value in values]
        assert [row["mean_wait"] for row in rows] == alone


@pytest.mark.parametrize("name", ["log.swf", "log.csv.gz"])
def test_jobs_are_not_saved_under_the_name_of_another_format(name):
    Path(name).write_text("the only copy")
    with pytest.raises(gridwright.InputError, match="plain CSV"):
        gridwright.read(LOG).save(name)
    assert Path(name).read_text() == "the only copy"


def test_an_actor_that_would_never_run_is_refused():
    def generator(actor):
        yield actor.compute(1e9)

    async def coroutine(actor):
        actor.compute(1e9)

    grid = gridwright.VirtualGrid("examples/actors/lan.toml")
    for main in (generator, coroutine, lambda actor: actor.spawn("worker", actor.host, generator)):
        with pytest.raises(TypeError, match="plain function"):
            grid.run(main)


def test_slips_are_named():
    class Mine(gridwright.Strategy):
        def place(self, plan):
            pass

    with pytest.raises(TypeError, match="give the class itself"):
        gridwright.simulate(GRID, set={"broker.strategy": functools.partial(Mine)})
    with pytest.raises(TypeError, match="join the keys with dots"):
        gridwright.simulate(GRID, set={"broker": {"strategy": "time"}})
    with pytest.raises(TypeError, match="a folder goes by its name"):
        gridwright.report({"label": "folder"})
