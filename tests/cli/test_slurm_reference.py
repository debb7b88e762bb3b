"""The Slurm model against schedules, priorities and configurations of real Slurm."""

import csv
import statistics
from datetime import datetime

import pytest

SEEDS = range(1, 21)


def configs(folder, *names):
    return [word for name in names for word in ("--config", folder / name)]


def compare(gridwright, log, options, real=None):
    """The error of the mean wait and the correlation of waits, each averaged over the seeds."""
    waits = {}
    for seed in SEEDS:
        _, jobs = gridwright.simulate(log, *options, "--seed", seed)
        for job in jobs:
            waits.setdefault(job["id"], []).append(float(job["start"]) - float(job["submit"]))
    real = real or {job["id"]: float(job["logged_start"]) - float(job["submit"]) for job in jobs}
    assert waits.keys() == real.keys()
    ours, theirs = [statistics.mean(waits[job]) for job in real], list(real.values())
    return statistics.mean(ours) / statistics.mean(theirs) - 1, statistics.correlation(ours, theirs)


def test_ub_micro(gridwright, reference):
    folder = reference / "slurm/ub-micro"
    options = configs(folder, "slurm.conf", "associations.cfg", "qos.txt")
    with open(folder / "slurm_acct.out") as file:
        real = {
            job["JobID"]: (datetime.fromisoformat(job["Start"]) - datetime.fromisoformat(job["Submit"])).total_seconds()
            for job in csv.DictReader(file, delimiter="|")
        }
    error, correlation = compare(gridwright, folder / "jobs.csv", options, real)
    assert abs(error) <= 0.07
    assert correlation >= 0.85
    error, _ = compare(gridwright, folder / "slurm_acct.out", options)
    assert abs(error) <= 0.12


@pytest.mark.parametrize(
    ("run", "files", "tolerance"),
    [("fifo-a", [], 0.15), ("fifo-b", [], 0.15), ("fairtree", ["sacctmgr-dump.cfg", "qos.txt"], 0.2)],
)
def test_lab(gridwright, reference, run, files, tolerance):
    folder = reference / "slurm/lab" / run
    error, correlation = compare(gridwright, folder / "jobcomp.txt", configs(folder, "slurm.conf", *files))
    assert abs(error) <= tolerance
    assert correlation >= 0.85


def test_priority_terms_agree_with_sprio(gridwright, reference):
    """The queue that sprio showed, behind one job that fills the cluster, with the usage that sshare showed."""
    folder = reference / "slurm/lab/fairtree"
    snapshot, shares = (folder / "sprio.txt").read_text().split("Account|", 1)
    shown = {row[0]: row for row in map(str.split, snapshot.splitlines()[2:])}
    with open(folder / "sacct.txt") as file:
        logged = [job for job in csv.DictReader(file, delimiter="|") if job["JobID"] in shown]
    gridwright.write("shares.txt", "Account|" + shares)
    gridwright.write("idle.txt", "Name|UsageFactor\nidle|0\n")
    options = [*configs(folder, "slurm.conf", "sacctmgr-dump.cfg"), "--config", "shares.txt", "--config", "idle.txt"]
    assert len(logged) == len(shown) > 30
    for job in logged:
        gridwright.write(
            "jobs.csv",
            "id,submit,runtime,limit,cores,nodes,user,account,qos\nwall,0,200,300,32,8,root,phys,idle\n"
            f"it,10,1,60,{job['NCPUS']},{job['NNodes']},root,{job['Account']},normal\n",
        )
        priority = gridwright.json("explain", "jobs.csv", *options, "--job", "it")["priority"]
        points = {term["name"]: term["points"] for term in priority["terms"]}
        row = shown[job["JobID"]]
        assert points["fair_share"] == int(row[7])
        assert points["job_size"] == pytest.approx(int(row[8]), abs=0.5)
        waited = priority["time"] - 10
        assert 1000 * (waited - 60) / 600 <= points["age"] <= 1000 * waited / 600 + 1e-9
        assert priority["total"] == int(sum(points.values()))


def test_the_live_configuration_means_the_same_as_the_file(gridwright, reference):
    folder = reference / "slurm/lab/fairtree"
    written, live = (gridwright.json("inspect", folder / name) for name in ("slurm.conf", "show-config.txt"))
    for key in "priority", "fair_share", "main_scheduler", "backfill", "preemption":
        assert live[key] == written[key]
    assert (live["version"], live["unknown"], live["not_modelled"]) == ("22.05.8", [], [])


def test_sites_load_with_their_totals(gridwright, reference):
    expected = {}
    with open(reference / "configs/expected.csv") as file:
        for row in csv.DictReader(file):
            expected.setdefault(row["file"], {})[row["partition"]] = (int(row["nodes"]), int(row["cpus"]))
    assert expected.keys() == {path.name for path in reference.glob("configs/*.slurm.conf")}
    for name, totals in expected.items():
        found = gridwright.json("inspect", reference / "configs" / name)
        parts = [{**found, "name": "(all)"}, *found["partitions"]]
        assert {part["name"]: (part["nodes"], part["cores"]) for part in parts} == totals
        assert found["unknown"] == []
    assert "unrendered template" in gridwright.error("inspect", reference / "configs/epcc-archer2.slurm.conf.j2")


def test_a_production_week_passes_the_audit(gridwright, reference):
    folder = reference / "slurm/ub-hpc"
    files = configs(folder, "slurm.conf", "associations.cfg", "qos.txt", "gres.conf", "topology.conf")
    summary = gridwright.json("simulate", folder / "jobs.csv", *files, "--audit")
    assert summary["jobs"] == 19_579
    assert summary["lost_core_seconds"] == 0
