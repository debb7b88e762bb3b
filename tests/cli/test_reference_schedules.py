"""Real traces against the schedules of pyss, job for job."""

import csv
import gzip

import pytest

OPTIONS = {
    "fcfs": ["--policy", "fcfs"],
    "easy": [],
    "conservative": ["--policy", "conservative"],
    "easy-exact": ["--set", "workload.estimates=exact"],
    "sjbf-exact": ["--set", "workload.estimates=exact", "--set", "scheduler.backfill_order=shortest"],
}
CASES = [(trace, case) for trace in ("KTH-SP2", "CTC-SP2", "SDSC-BLUE") for case in OPTIONS]


def reference_starts(reference, trace, case):
    with gzip.open(reference / f"batch/{trace}.{case}.csv.gz", "rt") as file:
        return {row["job_id"]: row["start"] for row in csv.DictReader(file)}


def differences(jobs, expected):
    assert len(jobs) == len(expected)
    return [job["id"] for job in jobs if job["start"] != expected[job["id"]]][:5]


@pytest.mark.parametrize(("trace", "case"), [*CASES, ("CEA-Curie", "fcfs"), ("CEA-Curie", "easy")])
def test_every_start_matches(gridwright, reference, trace, case):
    _, jobs = gridwright.simulate(reference / f"batch/{trace}.clean.swf.gz", *OPTIONS[case])
    assert differences(jobs, reference_starts(reference, trace, case)) == []


def test_the_raw_log_gives_the_starts_of_the_cleaned_one(gridwright, reference):
    summary, jobs = gridwright.simulate(reference / "batch/raw/KTH-SP2-1996.swf.gz")
    assert differences(jobs, reference_starts(reference, "KTH-SP2", "easy")) == []
    assert summary["jobs"] == 28481
    assert summary["skipped"] == {"never_ran": 8}
    assert summary["adjusted"] == {"cut_at_limit": 475}
    assert summary["mean_wait"] == pytest.approx(6836.87, abs=0.005)
    assert summary["mean_bounded_slowdown"] == pytest.approx(92.5765, abs=0.00005)


def test_ricc_has_the_mean_wait_of_the_yardstick(gridwright, reference):
    summary = gridwright.json("simulate", reference / "batch/RICC.clean.swf.gz", "--audit")
    assert summary["mean_wait"] == pytest.approx(22502.92, abs=0.005)


@pytest.mark.parametrize(
    ("trace", "slowdown"), [("KTH-SP2", 92.69), ("SDSC-BLUE", 37.41), ("CTC-SP2", 48.84), ("CEA-Curie", 228.51)]
)
def test_one_pass_per_instant(gridwright, reference, trace, slowdown):
    log = reference / f"batch/{trace}.clean.swf.gz"
    summary = gridwright.json("simulate", log, "--set", "scheduler.pass=instant", "--audit")
    assert summary["mean_bounded_slowdown"] == pytest.approx(slowdown, abs=0.005)


@pytest.mark.parametrize(("policy", "wait"), [("easy", 9462), ("conservative", 9173)])
def test_one_pass_per_instant_on_the_first_jobs(gridwright, reference, policy, wait):
    lines = gzip.decompress((reference / "batch/KTH-SP2.clean.swf.gz").read_bytes()).splitlines(keepends=True)
    log = gridwright.write("first.swf", b"".join(lines[:5001]))
    summary = gridwright.json("simulate", log, "--policy", policy, "--set", "scheduler.pass=instant", "--audit")
    assert summary["mean_wait"] == pytest.approx(wait, abs=0.5)


@pytest.mark.parametrize(
    ("name", "records", "never_ran"),
    [
        ("HPC2N-excerpt", 3170, 25),
        ("LLNL-Atlas-2006-2.1-cln", 43778, 7178),
        ("MetaCentrum-wagap-2013", 17900, 2),
        ("NASA-iPSC-1993-3.1-cln", 18239, 173),
        ("RICC-2010-2", 447794, 10),
    ],
)
def test_every_record_of_an_untidy_log_is_accounted_for(gridwright, reference, name, records, never_ran):
    summary = gridwright.json("simulate", reference / f"batch/raw/{name}.swf.gz", "--audit")
    assert summary["skipped"]["never_ran"] == never_ran
    assert summary["jobs"] + sum(summary["skipped"].values()) == records
