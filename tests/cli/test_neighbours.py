"""Batsim's workloads in, and SWF and Batsim's table of jobs out."""

import json
import random

import pytest

JOB = {"id": 1, "subtime": 0, "res": 1, "profile": "p"}
DELAY = {"type": "delay", "delay": 5}


def workload(gridwright, jobs=(JOB,), **profiles):
    text = json.dumps({"jobs": list(jobs), "profiles": {"p": DELAY} | profiles, "nb_res": 4}, indent=1)
    return gridwright.write("w.json", text)


def records(text):
    return [[int(word) for word in line.split()] for line in text.splitlines() if not line.startswith(";")]


def cores_of(row):
    bounds = [[int(end) for end in part.split("-")] for part in row["allocated_resources"].split()]
    return {core for ends in bounds for core in range(ends[0], ends[-1] + 1)}


def test_a_batsim_workload_is_replayed_as_worked_out_by_hand(gridwright):
    summary, jobs = gridwright.simulate(gridwright.root / "examples/batsim.json", "--policy", "fcfs")
    assert summary["cores"] == 8
    assert {job["id"]: (float(job["start"]), float(job["end"]), job["state"]) for job in jobs} == {
        "mesh": (0, 100, "completed"),
        "solve": (100, 800.5, "completed"),
        "plot": (800.5, 860.5, "timeout"),
        "pack": (800.5, 1050.75, "completed"),
    }


def test_version_4_is_read_and_a_sequence_ends_where_it_fails(gridwright):
    job = JOB | {"profile": "s", "walltime": -1, "colour": "red"}
    path = workload(
        gridwright, [job], s={"type": "composed", "repeat": 9, "seq": ["p", "f", "p"]}, f=DELAY | {"ret": 1}
    )
    assert gridwright.simulate(path)[0]["makespan"] == 10
    findings = gridwright.json("inspect", path)
    assert findings["format"] == "batsim"
    assert "colour" in str(findings["ignored"])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"profile": "mpi"}, "of the type 'parallel'"),
        ({"profile": "loop"}, "holds itself"),
        ({"profile": "q"}, "no profile 'q'"),
        ({"res": 1.5}, "res is '1.5'"),
        ({"res": 0}, "res of 1 or more"),
        ({"subtime": "soon"}, "subtime is"),
        ({"subtime": [1, {"a": 2}]}, "subtime is"),
        ({"walltime": 0}, "walltime is 0"),
    ],
)
def test_a_bad_job_is_named_by_its_line_or_skipped(gridwright, change, cause):
    jobs = [JOB, JOB | change, JOB | {"id": 3}]
    path = workload(gridwright, jobs, mpi={"type": "parallel"}, loop={"type": "composed", "seq": ["loop"]})
    message = gridwright.error("simulate", path)
    assert "w.json:9: " in message
    assert cause in message
    summary = gridwright.json("simulate", path, "--skip-bad")
    assert (summary["jobs"], summary["skipped"]) == (2, {"damaged": 1})


def test_a_cut_or_doubled_workload_is_refused(gridwright):
    text = (gridwright.folder / workload(gridwright)).read_text()
    assert "cut short" in gridwright.error("simulate", gridwright.write("cut.json", text[:-20]), "--skip-bad")
    assert "more after" in gridwright.error("simulate", gridwright.write("two.json", text + text))


def test_swf_holds_each_field_where_the_standard_puts_it(gridwright):
    table = (
        "id,submit,start,end,cores,limit,cpu_seconds,memory_per_core,user,queue,state,gpus\n"
        "b,1700000050,,,2,,,,bob,7,cancelled,1\n"
        "a,1700000000,1700000010,1700000110.4,4,200,360,2,ann,7,completed,\n"
    )
    done = gridwright.run("export", gridwright.write("jobs.csv", table), "--as", "swf", "--cores", 16)
    assert "; MaxProcs: 16\n; UnixStartTime: 1700000000\n" in done.stdout
    assert records(done.stdout) == [
        [1, 0, 10, 100, 4, 90, -1, 4, 200, 2048, 1, 2, -1, -1, 7, -1, -1, -1],
        [2, 50, -1, -1, -1, -1, -1, 2, -1, -1, 5, 1, -1, -1, 7, -1, -1, -1],
    ]
    for notice in ["no place for gpus", "numbered from 1: id, user", "1 job are rounded"]:
        assert notice in done.stderr


def test_an_exported_trace_replays_as_the_original(gridwright):
    original = gridwright.root / "examples/cluster.swf"
    gridwright.run("export", original, "--as", "swf", "--out", "again.swf")
    assert gridwright.simulate("again.swf") == gridwright.simulate(original)


def test_an_exported_log_is_billed_the_same_core_time(gridwright):
    log = gridwright.root / "examples/slurm/jobs.sacct"
    gridwright.run("export", log, "--as", "swf", "--out", "log.swf")
    totals = [gridwright.json("usage", path)["total"]["core_seconds"] for path in (log, "log.swf")]
    assert totals[0] == totals[1] > 0


def test_batsim_ranges_give_each_job_its_own_cores(gridwright):
    draw = random.Random(1)
    lines = [f"{7 * i},{draw.randint(1, 90)},{draw.randint(1, 17)},80" for i in range(300)]
    table = gridwright.write("in.csv", "\n".join(["submit,runtime,cores,limit", *lines]))
    summary, _ = gridwright.simulate(table, "--cores", 16)
    gridwright.run("export", "out", "--as", "batsim", "--out", "batsim.csv")
    rows = gridwright.rows("batsim.csv")
    ran = [row for row in rows if row["final_state"] != "REJECTED"]
    assert {row["final_state"] for row in ran} == {"COMPLETED_SUCCESSFULLY", "COMPLETED_WALLTIME_REACHED"}
    assert sum(float(row["waiting_time"]) for row in ran) / len(ran) == pytest.approx(summary["mean_wait"])
    for row in ran:
        start = float(row["starting_time"])
        assert float(row["execution_time"]) == float(row["finish_time"]) - start
        assert len(cores_of(row)) == int(row["requested_number_of_resources"])
        beside = [other for other in ran if float(other["starting_time"]) <= start < float(other["finish_time"])]
        held = [core for other in beside for core in cores_of(other)]
        assert len(held) == len(set(held))
        assert max(held) < 16


def test_export_refuses_what_it_cannot_do(gridwright):
    table = gridwright.write("in.csv", "submit,work\n0,5\n")
    assert "no schedule" in gridwright.error("export", table, "--as", "batsim")
    assert "needs run times" in gridwright.error("export", table, "--as", "swf")
    assert "part of the input" in gridwright.error("export", table, "--as", "swf", "--out", table)
    assert "--as" in gridwright.error("export", table)
