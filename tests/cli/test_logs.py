"""What each reader makes of the things that schedulers really write."""

import gzip
import random
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SEEDS = ROOT / "tests/fuzz/seeds"
FORMATS = "csv grid-engine jobcomp lsb.acct lsb.events maui moab pbs sacct sacct-json swf"
LOG_SEEDS = [seed for name in FORMATS.split() for seed in sorted((SEEDS / name).iterdir())]
sys.path.insert(0, str(ROOT))
from bench.accounting_logs import SACCT_HEADER, lsf_records, sacct_rows, write_log  # noqa: E402

HEADER = "JobID|User|State|Submit|Start|End|Elapsed|AllocCPUS\n"
LIVE_LOGS = ["lsb.acct/lsf-10", "lsb.acct/volclava", "pbs/ends", "jobcomp/lab", "maui/trace", "grid-engine/parallel"]


def row(job, state, submit, start, end, elapsed, cores=2, day="2025-03-10"):
    stamps = [f"{day}T{time}:00" if ":" in time else time for time in (submit, start, end)]
    return "|".join([job, "ann", state, *stamps, elapsed, str(cores)]) + "\n"


def totals(gridwright, *texts, options=()):
    files = [gridwright.write(f"log{i}", text) for i, text in enumerate(texts)]
    total = gridwright.json("usage", *files, *options)["total"]
    return total["jobs"], total["core_seconds"]


def replayed(gridwright, log, *options):
    gridwright.run("simulate", log, "--cores", 1000, "--out", "out", *options)
    return gridwright.rows("out/jobs.csv")


def has(job, **expected):
    return {key: job.get(key) for key in expected} == {key: str(value) for key, value in expected.items()}


@pytest.mark.parametrize("seed", LOG_SEEDS, ids=lambda seed: f"{seed.parent.name}/{seed.name}")
def test_formats_are_recognised_however_they_are_saved(gridwright, seed):
    assert gridwright.json("inspect", seed)["format"] == seed.parent.name
    expected = gridwright.json("usage", seed)["rows"]
    text = seed.read_bytes()
    for saved in (
        text.replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + text + b"\n\n",
        gzip.compress(text),
        text.rstrip(b"\n"),
    ):
        assert gridwright.json("usage", gridwright.write("saved", saved))["rows"] == expected


@pytest.mark.parametrize(("header", "lines_of"), [(SACCT_HEADER, sacct_rows), ("", lsf_records)])
def test_a_log_of_many_chunks(gridwright, header, lines_of):
    expected = write_log(gridwright.folder / "log", header, lines_of, 12000)
    lines = (gridwright.folder / "log").read_text().splitlines(keepends=True)
    assert totals(gridwright, "".join(lines)) == expected
    assert totals(gridwright, header + "".join(lines[5000:]), "".join(lines[:7000])) == expected
    assert totals(gridwright, "".join(lines).replace("job_", "job|\nnext " if header else 'job""\n|')) == expected
    lines[11000] = lines[11000][:40] + "\n"
    assert "log:11001: " in gridwright.error("usage", gridwright.write("log", "".join(lines)))


def test_overlapping_dumps_tell_one_story(gridwright):
    waiting = HEADER + row("1", "PENDING", "09:00", "Unknown", "Unknown", "00:00:00")
    running = HEADER + row("1", "RUNNING", "09:00", "10:00", "Unknown", "00:30:00")
    ended = HEADER + row("1", "COMPLETED", "09:00", "10:00", "12:00", "02:00:00")
    first_part = HEADER + row("1", "RUNNING", "09:00", "10:00", "11:00", "01:00:00")  # From sacct --truncate.
    second_part = HEADER + row("1", "COMPLETED", "09:00", "11:00", "12:00", "01:00:00")
    assert totals(gridwright, waiting) == (0, 0)
    assert totals(gridwright, running, waiting) == (1, 3600)
    assert totals(gridwright, ended, running, waiting, ended) == totals(gridwright, running + ended) == (1, 14400)
    assert totals(gridwright, ended, ended.replace("Submit", "Reserved")) == (1, 14400)
    assert totals(gridwright, first_part, second_part)[1] == 14400
    assert totals(gridwright, second_part, ended, first_part) == (1, 14400)


def test_an_id_is_not_a_run(gridwright):
    first = row("1", "COMPLETED", "09:00", "10:00", "11:00", "01:00:00")
    assert totals(gridwright, HEADER + first + first.replace("2025", "2026")) == (2, 14400)
    assert totals(gridwright, "Cluster|" + HEADER + "a|" + first + "b|" + first + "a|" + first) == (2, 14400)
    assert totals(gridwright, "Cluster|" + HEADER + "a|" + first, HEADER + first) == (1, 7200)
    assert totals(gridwright, "JobID|User|Elapsed|NCPUS\n1|ann|00:01:00|2\n1|ann|00:02:00|2\n") == (2, 360)


def test_resized_twice(gridwright):
    log = HEADER + row("1", "RESIZING", "09:00", "10:00", "11:00", "01:00:00", 8)
    log += row("1", "RESIZING", "11:00", "10:00", "12:00", "02:00:00", 4)
    log += row("1", "COMPLETED", "12:00", "10:00", "13:00", "03:00:00", 1)
    assert totals(gridwright, log) == totals(gridwright, log, log) == (3, 13 * 3600)
    assert totals(gridwright, log.replace("Submit", "Reserved")) == (3, 13 * 3600)


def test_the_repeated_autumn_hour(gridwright):
    berlin, day = ["--tz", "Europe/Berlin"], "2025-10-26"
    ended = HEADER + row("1", "COMPLETED", "01:00", "02:30", "03:30", "01:00:00", day=day)  # So it began at 01:30Z.
    running = HEADER + row("1", "RUNNING", "01:00", "02:30", "Unknown", "00:10:00", day=day)
    assert totals(gridwright, ended, options=[*berlin, "--to", f"{day}T02:00Z"]) == (1, 3600)
    assert totals(gridwright, running, ended, options=berlin) == (1, 7200)
    whole_day = HEADER + f"1|ann|COMPLETED|{day}T00:00:00|{day}T00:00:00|2025-10-27T00:00:00|1-01:00:00|1\n"
    rows = gridwright.json("usage", gridwright.write("log", whole_day), "--by", "day", *berlin)["rows"]
    assert [(line["day"], line["core_seconds"]) for line in rows] == [(day, 25 * 3600)]


def test_sacct_with_any_columns_and_any_names(gridwright):
    draw = random.Random(1)
    fixed = {"User": "ann", "Account": "p", "State": "COMPLETED", "MaxRSS": "16?", "Timelimit": "INVALID"}
    fixed |= {"Start": "2025-03-10T10:00:00", "End": "2025-03-10T11:00:00", "Elapsed": "01:00:00", "AllocCPUS": "3"}
    for _ in range(30):
        names = draw.sample([*fixed, "JobID", "JobName"], len(fixed) + 2)
        separator, last = draw.choice(["|", "^|^", ";"]), draw.choice([[], [""]])
        job_names = [
            "plain",
            "a|b",
            "||",
            "a;b",
            '"',
            "two\nlines",
            "x|\n|y" if "JobName" in names[names.index("JobID") : -1] else "",
        ]
        rows = [fixed | {"JobID": str(job), "JobName": name} for job, name in enumerate(job_names)]
        lines = [names, *([cells[name] for name in names] for cells in rows)]
        log = gridwright.write("log", "".join(separator.join(line + last) + "\n" for line in lines))
        report = gridwright.json("usage", log, "--by", "user,account")["rows"]
        assert [(r["user"], r["account"], r["core_seconds"]) for r in report] == [("ann", "p", 7 * 10800)], names


def test_a_job_table_with_sacct_like_names_stays_one(gridwright):
    assert totals(gridwright, "jobid,submit,start,end,ncpus\n1,0,0,10,2\n") == (1, 20)


def test_a_name_cannot_move_a_job_to_another_user(gridwright):
    log = "JobID|Elapsed|NCPUS|JobName|User|Comment\n1|01:00:00|1|x|bob|eve|\n"
    assert "it could be 'eve' or 'bob'" in gridwright.error("usage", gridwright.write("log", log))


def test_a_row_cut_short_does_not_swallow_the_next(gridwright):
    log = "JobID|JobName|User|Elapsed|NCPUS\n1|cut\n2|whole|ann|01:00:00|1\n"
    assert "log:2: this row has 2 cells" in gridwright.error("usage", gridwright.write("log", log))
    assert totals(gridwright, log, options=["--skip-bad"]) == (1, 3600)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1|ann|01:00:00|2\n", "--columns"),
        ("JobID|User|Elapsed\n1|ann|01:00:00\n", "needs an AllocCPUS column"),
        ("JobID,Elapsed,AllocTRES\n1,01:00:00,cpu=1,gres/gpu=1\n", "export without --delimiter"),
        ("JobID|User|NCPUS\n1|ann|1\n", "needs an Elapsed column"),
        ("JobID|Elapsed|NCPUS\n1|01:00:00|two\n", "log:2: AllocCPUS is 'two'"),
        ("JobID|Elapsed|NCPUS\n1|1 hour|2\n", "log:2: Elapsed is '1 hour'"),
        ("JobID|Start|Elapsed|NCPUS\n1|2025-02-30T10:00:00|01:00:00|2\n", "log:2: Start is '2025-02-30T10:00:00'"),
        (
            "JobID        Elapsed  AllocCPUS\n------------ -------- ---------\n12345678901+ 01:00:00         2\n",
            "--parsable2",
        ),
        ('{"jobs": [\n{"job_id": 1,\n "time": {"start": 0, "submission": 5}},\n{"job_id": 2, "ti', "log:4: "),
    ],
)
def test_bad_dumps_are_explained(gridwright, text, message):
    assert message in gridwright.error("usage", gridwright.write("log", text))


@pytest.mark.parametrize("name", LIVE_LOGS)
def test_a_cut_record_is_damage_unless_it_is_still_being_written(gridwright, name):
    *lines, last = (SEEDS / name).read_text().splitlines(keepends=True)
    before, whole = totals(gridwright, "".join(lines)), totals(gridwright, "".join(lines) + last)
    for length in range(5, len(last) - 40, 29):
        done = gridwright.run("usage", gridwright.write("live", "".join(lines) + last[:length]))
        assert f"live:{len(lines) + 1}: left out: the last line is half-written" in done.stderr, length
    assert totals(gridwright, "".join(lines) + last[: len(last) // 2]) == before

    damaged = "".join(lines) + last[:60] + "\n" + last
    assert f"bad:{len(lines) + 1}: " in gridwright.error("usage", gridwright.write("bad", damaged))
    assert totals(gridwright, damaged, options=["--skip-bad"]) == whole


def test_folders(gridwright):
    first, second = (SEEDS / "lsb.acct/volclava").read_text(), (SEEDS / "lsb.acct/lsf-10").read_text()
    files = {"old/lsb.acct.2.gz": gzip.compress(first.encode()), "lsb.acct.1": second, "lsb.acct": ""}
    for name, content in (files | {"notes.txt": "user\nann\n", "lock": b"\0\1"}).items():
        gridwright.write(f"logs/{name}", content)
    assert gridwright.json("usage", "logs")["total"]["core_seconds"] == totals(gridwright, first + second)[1]
    assert "passed over 2 files of no known format" in gridwright.run("usage", "logs").stderr
    assert len(replayed(gridwright, "logs")) == 13
    gridwright.write("logs/lsb.acct.3.gz", gzip.compress(first.encode())[:200])
    assert "lsb.acct.3.gz" in gridwright.error("usage", "logs")


def test_events_span_rotations_and_follow_a_switch_of_queue(gridwright):
    _, *events = (SEEDS / "lsb.events/volclava").read_text().splitlines(keepends=True)
    events.insert(9, '"JOB_SWITCH" "22" 1798908793 7001 1 "long" 0 "user1"\n')
    gridwright.write("logs/lsb.events.10", "#1798908795\n" + "".join(events[:14]))
    gridwright.write("logs/lsb.events.9", "#1798908803\n" + "".join(events[14:24]))
    gridwright.write("logs/lsb.events", "#80\n" + "".join(events[24:]))
    rows = gridwright.json("usage", "logs", "--by", "queue")["rows"]
    assert [(line["queue"], line["core_seconds"]) for line in rows] == [("long", 12), ("normal", 100)]
    assert "older lsb.events file" in gridwright.run("usage", "logs/lsb.events").stderr


def test_lsf_wall_time_leaves_out_suspension(gridwright):
    events, acct = ((SEEDS / name).read_text() for name in ("lsb.events/volclava", "lsb.acct/volclava"))
    # bhist has job 6 running for 20 s and suspended for 8. This lsb.acct does not say so.
    for logs, seconds in (([events], 20), ([acct], 28), ([acct, events], 20), ([events, acct], 20)):
        assert totals(gridwright, *logs, options=["--filter", "id == 6"]) == (1, seconds)


def test_lsf_run_time_tells_of_suspension(gridwright):
    record = (SEEDS / "lsb.acct/lsf-10").read_text().splitlines(keepends=True)[0]
    record = record.replace(" 1741600000 0 0 0 ", " 1741600000 0 0 1741600060 ").replace(" 0 0 32 ", ' 0 1 "n1" 32 ')
    for run_time, seconds in ((420, 420), (0, 500), (900, 500)):
        assert totals(gridwright, record.replace('"" 0 "run"', f'"" {run_time} "run"')) == (1, seconds)


def test_pbs_wall_time_leaves_out_suspension(gridwright):
    run = "user=u ctime=1741597000 start=1741597200 exec_host=n/0*2"  # 10:00 in the server's zone, an hour east of UTC.
    records = [f"10:00:00;S;1.srv;{run}", "10:10:00;z;1.srv;resources_used.cput=00:20:00", "10:30:00;r;1.srv;"]
    records += ["10:50:00;z;1.srv;", f"11:00:00;E;1.srv;{run} end=1741600800"]
    for given, minutes in ((records, 30), (records[:-1], 30), (records[:2], 10), (records[::4], 60)):
        assert totals(gridwright, "".join(f"03/10/2025 {record}\n" for record in given)) == (1, 120 * minutes)


def test_pbs_reruns_and_running_jobs(gridwright):
    rerun, running = replayed(gridwright, SEEDS / "pbs/starts", "--set", "workload.filter=runtime > 0")
    assert has(rerun, runtime=200, cores=2, gpus=1, features="avx", memory_per_core=2048, account="p 1")
    assert has(running, id="9[1].srv", runtime=500, cores=4, memory=4096, exclusive=1)
    parent = "03/10/2025 10:00:00;E;9[].srv;user=u2 ctime=1741599000 start=1741600300 end=1741600800 exec_host=n1/0\n"
    assert totals(gridwright, (SEEDS / "pbs/starts").read_text() + parent) == (2, 2400)


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin"])
def test_a_torque_rerun_across_the_change_of_clocks(gridwright, zone):
    def start(stamp, job, time):
        return f"10/26/2025 {stamp};S;{job}.srv;user=u ctime=1761430000 start={time} exec_host=n/0\n"

    # The first job starts at 00:30Z, and is rerun at 01:20Z.
    log = start("02:30:00", 1, 1761438600) + start("02:10:00", 2, 1761441000) + "10/26/2025 02:20:00;R;1.srv;\n"
    assert totals(gridwright, log, options=["--tz", zone]) == (2, 3000 + 600)


def test_grid_engine_tasks_add_cpu_time_and_no_slots(gridwright):
    log = SEEDS / "grid-engine/parallel"
    total = gridwright.json("usage", log, log)["total"]
    assert (total["jobs"], total["core_seconds"], total["cpu_seconds"]) == (1, 400, 350)
    assert has(replayed(gridwright, log)[0], id="8.2", limit=3600, memory_per_core=2048)


@pytest.mark.parametrize(("code", "state"), [(15, "completed"), (25, "requeued"), (37, "timeout"), (100, "failed")])
def test_grid_engine_failure_codes(gridwright, code, state):
    log = (SEEDS / "grid-engine/univa").read_text().replace("1741600110000:0:", f"1741600110000:{code}:")
    assert gridwright.json("usage", gridwright.write("accounting", log), "--by", "state")["rows"][0]["state"] == state


def test_maui_and_moab_requests(gridwright):
    groups = "tasks=4 cores=2 per_node=2 memory=256 disk=100 node_memory=512 features=a&b"
    job = next(job for job in replayed(gridwright, SEEDS / "maui/trace") if job["id"] == "9")
    assert has(job, cores=8, nodes=2, groups=groups, qos="high", reservation="course", exclusive=1, eligible=1699920050)
    rows = gridwright.json("usage", SEEDS / "moab/events", "--by", "job")["rows"]
    assert {line["job"]: line["core_seconds"] for line in rows} == {"7": 8000, "8": 8800, "9": 300}


def test_slurm_requests(gridwright):
    log = "JobID|State|Submit|Start|Elapsed|Timelimit|AllocTRES|Constraints|SubmitLine\n"
    log += "1|REQUEUED|1700000000|1700000010|00:01:00|10:00|cpu=8,gres/gpu:a100=4,license/x=2,mem=8G,node=2|a|b|\n"
    log += "1|COMPLETED|1700000070|1700000080|00:01:00|10:00|cpu=8||sbatch --exclusive job.sh\n"
    first, second = replayed(gridwright, gridwright.write("log", log))
    assert has(first, cores=8, nodes=2, gpus=2, gpu_type="a100", memory=4096, licenses="x:2", features="a|b", limit=600)
    assert has(second, exclusive=1)
    assert gridwright.json("usage", "log", "--filter", "attempt = 2")["total"]["jobs"] == 1
