"""SWF files and job tables, as people save, pack, join and damage them."""

import bz2
import gzip
import lzma
import random
import subprocess

import pytest

HEADER = "; MaxProcs: 8\n; UnixStartTime: 1700000000\n"
RECORDS = [
    "1 0 5 1200 4 -1 -1 4 3600 -1 1 1 1 -1 1 -1 -1 -1",
    "2 10 1195 3600 8 -1 -1 8 7200 -1 1 2 1 -1 1 -1 -1 -1",
    "3 20 0 50 2 -1 -1 2 600 -1 1 3 1 -1 2 -1 -1 -1",
]
SWF = HEADER + "\n".join(RECORDS) + "\n"
TABLE = "id,submit,runtime,cores,user\n1,0,1200,4,ann\n2,10,3600,8,bob\n3,20,50,2,cy\n"
CORE_SECONDS = 1200 * 4 + 3600 * 8 + 50 * 2
RUNS = "id,submit,start,end,cores,state\n"
DATED = "submit,runtime\n2024-12-31 23:00,7200\n2025-03-01,60\n"


def core_seconds(gridwright, *arguments):
    return gridwright.json("usage", *arguments)["total"]["core_seconds"]


def long_swf(jobs):
    draw = random.Random(1)
    runtimes = [draw.randint(1, 10**6) for _ in range(jobs)]
    lines = (f"{n} {n} 0 {runtime} 1 -1 -1 1 -1 -1 1 1 1 -1 1 -1 -1 -1\n" for n, runtime in enumerate(runtimes, 1))
    return "".join(lines).encode(), sum(runtimes)


@pytest.mark.parametrize(
    "text",
    [
        SWF.replace("\n", "\r\n"),
        SWF.replace(" ", " \t "),
        SWF.replace(" 1200 ", " 1200.00 "),
        SWF.rstrip(),
        SWF.encode("utf-16"),
        "\n".join(reversed(RECORDS)),
        HEADER + "".join(f"{record} 7 node1 2.5\n" for record in RECORDS),
        HEADER + RECORDS[0] + "\n\n" + HEADER + "\n".join(RECORDS[1:]),
        TABLE,
        TABLE.replace(",", ";").replace("1200", "1200,0"),
        TABLE.replace(",", "\t").replace("\n", "\r"),
        TABLE.replace("3600", "1:00:00").replace("cores", "Procs").encode("utf-8-sig"),
        "Exported,2025-03-01\n\n" + TABLE + ",,,,\n",
        TABLE.replace("3,20", "id,submit,runtime,cores,user\n3,20"),
    ],
)
def test_untidy_files_hold_the_same_jobs(gridwright, text):
    summary, jobs = gridwright.simulate(gridwright.write("jobs", text), "--cores", 8)
    assert summary["core_seconds"] == CORE_SECONDS
    assert {job["id"]: job["start"] for job in jobs} == {"1": "0", "2": "1200", "3": "20"}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (SWF + "4 30 0 50\n", 6, "18 fields"),
        (SWF + RECORDS[0].replace("1200", "12x0"), 6, "run time"),
        (SWF + RECORDS[0].replace("1200", "1e999"), 6, "run time"),
        (SWF + RECORDS[0].replace(" 4 ", " 4294967300 "), 6, "2,147,483,647"),
        (SWF + RECORDS[0] + RECORDS[1] + "\n", 6, "two records"),
        (SWF + "; UnixStartTime: 1800000000\n", 6, "another UnixStartTime"),
        (TABLE + "4,30,-5,1,ann\n", 5, "runtime"),
        (TABLE + "4,30,5,99999999999,ann\n", 5, "cores"),
        (TABLE + "4,2025-02-30,5,1,ann\n", 5, "submit"),
        (TABLE + "4,30,5\n", 5, "3 cells"),
        (TABLE + "4,30,5,1,ann,6\n", 5, "no column"),
        (TABLE + '4,30,5,1,"ann\n', 5, "quote"),
        (f"submit,runtime,,cores\n0,{CORE_SECONDS},,1\n0,5\n", 3, "2 cells"),
    ],
)
def test_a_damaged_record_stops_the_run_unless_it_is_skipped(gridwright, text, line, cause):
    message = gridwright.error("simulate", gridwright.write("jobs", text), "--cores", 8)
    assert f"jobs:{line}:" in message
    assert cause in message
    summary, _ = gridwright.simulate("jobs", "--cores", 8, "--skip-bad")
    assert (summary["core_seconds"], summary["skipped"]) == (CORE_SECONDS, {"damaged": 1})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"", "empty"),
        (b"\x7fELF\0\0", "binary"),
        (TABLE.replace("cores", "coers"), "did you mean 'cores'"),
        ("submit,runtime,cores,procs\n0,1,1,1\n", "both mean"),
        ("0,60,1\nsubmit,runtime,cores\n5,60,1\n", "jobs:1: this looks like a row"),
        ("submit,runtime\n0,60\n" + TABLE, "jobs:2: this looks like a row"),
        (DATED + "45717.5,60\n", "45717.5 in row 3"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(gridwright, text, cause):
    assert cause in gridwright.error("usage", gridwright.write("jobs", text), "--skip-bad")


@pytest.mark.parametrize("packer", [gzip, bz2, lzma])
def test_archives_are_read_whole_or_refused(gridwright, packer):
    text, total = long_swf(30_000)
    first, second = packer.compress(text[:700_001]), packer.compress(text[700_001:])
    assert core_seconds(gridwright, gridwright.write("whole", first + second)) == total
    wrong_checksum = second[:-6] + bytes([second[-6] ^ 1]) + second[-5:]
    for rest in (second[:5000], second[:-3], wrong_checksum, b"X" + second[1:], text[700_001:], second + b"1"):
        message = gridwright.error("usage", gridwright.write("bad", first + rest), "--skip-bad")
        assert "bad: the archive is cut short or damaged" in message
    piped = subprocess.run([gridwright.program, "usage", "-"], input=first + second + b"1", capture_output=True)
    assert (piped.returncode, b"cut short or damaged" in piped.stderr) == (2, True)


def test_a_changed_digit_in_a_gzip_file_is_caught(gridwright):
    stored = gzip.compress(SWF.encode(), compresslevel=0)
    assert core_seconds(gridwright, gridwright.write("padded.gz", stored + bytes(512))) == CORE_SECONDS
    assert "damaged" in gridwright.error("usage", gridwright.write("bad.gz", stored.replace(b"1200", b"9200")))
    assert "damaged" in gridwright.error("usage", gridwright.write("stub.gz", stored[:5]))


def test_a_file_named_twice_counts_once(gridwright):
    gridwright.write("logs/jobs.csv", TABLE)
    report = gridwright.json("usage", "logs", "./logs/jobs.csv")
    assert (report["total"]["core_seconds"], report["skipped"]) == (CORE_SECONDS, {"duplicate": 3})


def test_overlapping_exports_count_each_run_once(gridwright):
    early = gridwright.write("early.csv", RUNS + "1,0,0,100,1,completed\n2,0,0,100,2,running\n")
    late = gridwright.write("late.csv", RUNS + "1,0,0,100,1,completed\n2,0,0,300,2,completed\n")
    joined = gridwright.write("both.csv", "".join((gridwright.folder / name).read_text() for name in (early, late)))
    assert core_seconds(gridwright, early, late) == core_seconds(gridwright, joined) == 700


@pytest.mark.parametrize("column", ["attempt", "hosts", "cpu_seconds", "allocated_cores"])
def test_runs_that_share_an_id_but_differ_all_count(gridwright, column):
    table = gridwright.write("tasks.csv", f"id,submit,start,end,{column}\n7,0,0,100,1\n7,0,0,100,2\n")
    assert gridwright.json("usage", table)["total"]["jobs"] == 2


def test_a_job_holds_a_core_on_each_of_its_nodes(gridwright):
    assert core_seconds(gridwright, gridwright.write("jobs.csv", "submit,runtime,nodes\n0,100,4\n")) == 400


def test_unix_seconds_are_dates(gridwright):
    table = gridwright.write("jobs.csv", "submit,runtime\n1740787200,60\n")
    assert [row["month"] for row in gridwright.json("usage", table, "--by", "month", "--to", 2026)["rows"]] == [
        "2025-03"
    ]


def test_a_table_without_dates_is_not_put_in_1970(gridwright):
    assert "1970" in gridwright.error("usage", gridwright.write("a.csv", TABLE), gridwright.write("b.csv", DATED))


def test_bare_digits_select_by_date(gridwright):
    table = gridwright.write("jobs.csv", DATED)
    assert core_seconds(gridwright, table, "--to", "20250101") == 3600
    assert core_seconds(gridwright, table, "--filter", "submit >= 2025") == 60
    for bound in ("202503", "25-03", "30d", "12:00:00"):
        assert "would mean 1970" in gridwright.error("usage", table, "--from", bound)


def test_a_bill_says_what_it_leaves_out(gridwright):
    no_size = RECORDS[0].replace(" 4 ", " -1 ")
    notes = gridwright.run("usage", gridwright.write("a.swf", f"{SWF}{no_size}\n4 -1{RECORDS[0][3:]}\n")).stderr
    assert "1 record: no cores" in notes
    assert "1 record: no submit time" in notes
    assert "1 job: no run time" in gridwright.run("usage", gridwright.write("a.csv", TABLE + "4,0,,1,ann\n")).stderr


def test_a_misspelt_or_empty_name_is_pointed_out(gridwright):
    table = gridwright.write("jobs.csv", TABLE)
    for command in (["usage"], ["simulate", "--cores", 8]):
        assert "did you mean 'bob'" in gridwright.run(*command, table, "--filter", "user != bbo").stderr
    rates = gridwright.write("rates.toml", '[[allocation]]\nuser = "bbo"\ncore_hours = 1\n')
    assert "did you mean 'bob'" in gridwright.run("usage", table, "--rates", rates).stderr
    for text in ('[[allocation]]\nuser = ""\ncore_hours = 1\n', "[[rate]]\nqueue = []\ncore_hour = 1\n"):
        assert "rates.toml:2" in gridwright.error("usage", table, "--rates", gridwright.write(rates, text))
    assert "--user" in gridwright.error("usage", table, "--user", ",")


def test_a_name_cannot_turn_its_line_round(gridwright):
    report = gridwright.run("usage", gridwright.write("jobs.csv", TABLE.replace("ann", "a\u202enn"))).stdout
    assert r"a\xe2\x80\xaenn" in report


def test_a_result_among_logs_is_not_billed_with_them(gridwright):
    gridwright.write("logs/jobs.swf", SWF)
    gridwright.run("simulate", "logs", "--policy", "fcfs", "--out", "logs/fcfs")
    assert core_seconds(gridwright, "logs") == core_seconds(gridwright, "logs/fcfs") == CORE_SECONDS
    assert "logs/fcfs: passed over" in gridwright.run("usage", "logs").stderr
    gridwright.write("logs/fcfs/more.swf", SWF)
    assert "only its jobs.csv" in gridwright.run("usage", "logs/fcfs").stderr


def test_a_result_does_not_replace_the_folder_that_it_reads(gridwright):
    _, jobs = gridwright.simulate(gridwright.write("jobs.swf", SWF))
    assert "this input" in gridwright.error("simulate", "out", "--filter", "cores = 2", "--out", "out")
    assert gridwright.rows("out/jobs.csv") == jobs
