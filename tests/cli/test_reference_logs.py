"""Real logs of each scheduler, against totals that were counted by other means."""

import csv
import gzip
import re

import pytest

LAYOUTS = {
    "slurm/xdmod": "JobID,JobIDRaw,Cluster,Partition,QOS,Account,Group,GID,User,UID,Submit,Eligible,Start,End,Elapsed,"
    "ExitCode,State,NNodes,NCPUS,ReqCPUS,ReqMem,ReqTRES,AllocTRES,Timelimit,NodeList,JobName",
    "slurm/aws": "State,JobID,ReqCPUS,ReqMem,ReqNodes,Constraints,Submit,Eligible,Start,Elapsed,Suspended,End,ExitCode,"
    "DerivedExitCode,AllocNodes,NCPUS,MaxDiskRead,MaxDiskWrite,MaxPages,MaxRSS,MaxVMSize,CPUTime,UserCPU,SystemCPU,"
    "TotalCPU",
    "slurm/lab-noheader": "JobID,JobIDRaw,Cluster,User,Account,Partition,QOS,State,ExitCode,Submit,Eligible,Start,End,"
    "Elapsed,ElapsedRaw,Suspended,Timelimit,NNodes,ReqCPUS,AllocCPUS,CPUTimeRAW,TotalCPU,AllocTRES,NodeList,JobName",
}

# What the table counts twice or though it was suspended, as runs, wall, core and CPU seconds.
RESIZE = (0, 5, 15, 0)  # Job 15's second row repeats its first 5 s, with 3 cores.
COUNTED_TWICE = {
    "slurm/lab-allocations.sacct": RESIZE,
    "slurm/lab-epoch.sacct": RESIZE,
    "slurm/lab-noheader-nodup.sacct": RESIZE,
    "slurm/lab-steps.sacct": RESIZE,
    "slurm/lab-truncated.sacct": RESIZE,
    "slurm/lab.json": RESIZE,
    "lsf/volclava2.2-lab.lsb.events": (0, 8, 8, 0),  # Job 6's suspension, as in bhist.
    "slurm/ub-2110.sacct": (4, 4 * 56, 4 * 112, 0.04),  # Five copies of one row.
    "slurm/ub-multiline.sacct": (4, 4 * 56, 4 * 112, 0.04),
    "sge/sge-xdmod.accounting": (1, 60, 60, 60.13),  # Two copies.
    "lsf/v9.11-xdmod.lsb.acct": (1, 40368, 8 * 40368, 5794523.29),  # A copy with fewer hosts.
    "pbs/torque-apel": (1, 12767, 12767, 12722),  # Two E records of one run; the later stands.
    "pbs/pbspro-steele-20100929.gz": (7, 7052, 289976, 0),  # Doubled R records.
}


# The table takes these for started. Their Start is their End, and they had 0 nodes.
NEVER_PLACED = {"slurm/aws-steps.sacct": 60}


def options_for(name):
    columns = [word for prefix, names in LAYOUTS.items() if name.startswith(prefix) for word in ("--columns", names)]
    return columns + ["--skip-bad"] * (name == "slurm/ub-2101.sacct")  # It ends in half a row.


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


def test_totals_of_every_sample(gridwright, reference):
    rows = [row for row in table(reference / "logs/expected.csv") if row["rule"] == "default" and row["jobs"]]
    assert len(rows) > 50
    for row in rows:
        name = row["file"]
        files = [reference / "logs" / part for part in name.split(" + ")]
        # The table leaves out running jobs.
        report = gridwright.json("usage", *files, *options_for(name), "--filter", "state != running")
        total = report["total"]
        runs, wall, core, cpu = COUNTED_TWICE.get(name, (0, 0, 0, 0))
        assert total["jobs"] == int(row["jobs"]) - runs, name
        assert total["started"] == int(row["started"]) - runs - NEVER_PLACED.get(name, 0), name
        for key, expected in {
            "wall_seconds": float(row["wall_seconds"]) - wall,
            "core_seconds": float(row["core_seconds"]) - core,
            "cpu_seconds": float(row["cpu_seconds"] or 0) - cpu,
            "charged_seconds": float(row["charge_seconds"]) - max(core, cpu),
        }.items():
            assert (total[key] or 0) == pytest.approx(expected, abs=0.002), (name, key)
        if not row["cpu_seconds"] and total["started"]:
            assert total["cpu_seconds"] is None, name
        if row["users"]:
            assert len(report["rows"]) == int(row["users"]), name


def test_every_trap(gridwright, reference):
    traps = table(reference / "traps/traps.csv")
    assert len(traps) > 15
    for trap in traps:
        window = re.findall(r"[\d-]{10}", trap["window"])
        options = ["--from", window[0], "--to", window[1]] if window else []
        total = gridwright.json("usage", reference / "traps" / trap["file"], *options)["total"]
        found = [total["jobs"], total["core_seconds"], total["cpu_seconds"]]
        assert found == [float(trap[f"right_{key}"]) for key in ("jobs", "core_seconds", "cpu_seconds")], trap["trap"]


@pytest.mark.parametrize("name", ["slurm/xdmod-phillips.sacct.gz", "slurm/xdmod-pozidriv.sacct.gz"])
def test_days_agree_with_xdmod(gridwright, reference, name):
    days = [row for row in table(reference / "logs/expected-by-day.csv") if row["file"] == name]
    expected = {row["day_utc"]: float(row["xdmod_cpu_hours"]) for row in days}
    options = ["--by", "day", "--from", "2016-12-22", "--to", "2017-01-02", *options_for(name)]
    rows = gridwright.json("usage", reference / "logs" / name, *options)["rows"]
    assert {row["day"]: row["core_seconds"] / 3600 for row in rows} == pytest.approx(expected, abs=0.0001)


def test_a_window_agrees_with_sreport(gridwright, reference):
    log = reference / "logs/slurm/lab-steps.sacct"
    report = gridwright.json("usage", log, "--to", "2027-01-02T16:49:00Z", "--charge", "billing")
    overlap = RESIZE[2]  # sreport bills it twice.
    by_user = {row["user"]: row["core_seconds"] for row in report["rows"]}
    assert by_user == {"user1": 84, "user2": 79, "user3": 114 - overlap}
    suspended = 2 * 8  # Job 5, which sreport takes off its CPU figure and not off its billing figure.
    assert (report["total"]["gpu_seconds"], report["total"]["charged_seconds"]) == (8, 373 - overlap - suspended)


@pytest.mark.parametrize("site", ["v6.0-infn", "volclava2.2-lab"])
def test_events_give_the_usage_of_lsb_acct(gridwright, reference, site):
    acct, *events = sorted((reference / "logs/lsf").glob(f"{site}.lsb.*"))
    by = ["--by", "user,queue,account,state,size,day"]
    by += ["--filter", "name != suspend"] * (site == "volclava2.2-lab")  # Only the events tell for how long.
    expected = gridwright.json("usage", acct, *by)["rows"]
    for files in (events, events[::-1], [acct, *events]):
        assert gridwright.json("usage", *files, *by)["rows"] == expected


def test_slurms_three_logs_agree(gridwright, reference):
    def runs(*names):
        rows = gridwright.json("usage", *(reference / "logs/slurm" / name for name in names), "--by", "job")["rows"]
        keys = ("job", "user", "account", "queue", "start", "core_seconds", "gpu_seconds", "mean_wait")
        return sorted(tuple(row[key] for key in keys) for row in rows if not row["running"])

    assert runs("lab.json") == runs("lab-steps.sacct") == runs("lab-truncated.sacct", "lab.json", "lab-epoch.sacct")
    assert runs("micro.jobcomp") == runs("micro.sacct") == runs("micro.jobcomp", "micro.sacct")


@pytest.mark.parametrize("name", ["torque-firefly-20110908.gz", "pbspro-steele-20100929.gz"])
def test_pbs_jobs_that_run_on_count_to_the_last_stamp(gridwright, reference, name):
    def second_of(line):
        return int(line[11:13]) * 3600 + int(line[14:16]) * 60 + int(line[17:19])

    lines = gzip.decompress((reference / "logs/pbs" / name).read_bytes()).decode().splitlines()
    last = {line.split(";")[2]: line for line in lines if line[20] in "SER"}
    running = [second_of(lines[-1]) - second_of(line) for line in last.values() if line[20] == "S"]
    total = gridwright.json("usage", reference / "logs/pbs" / name, "--filter", "state = running")["total"]
    assert (total["running"], total["wall_seconds"]) == (len(running), sum(running))

    # The same day in two files, given in the wrong order.
    halves = [
        gridwright.write(half, "\n".join(part) + "\n") for half, part in [("a", lines[9000:]), ("b", lines[:9000])]
    ]
    assert gridwright.json("usage", *halves)["rows"] == gridwright.json("usage", reference / "logs/pbs" / name)["rows"]


def test_a_maui_trace_replays_like_its_job_table(gridwright, reference):
    def starts(name):
        return [job["start"] for job in gridwright.simulate(reference / "maui" / name, "--cores", 32)[1]]

    assert starts("workload.trace") == starts("jobs.csv")
