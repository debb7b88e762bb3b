"""What a report holds. web/tests/report.test.js tests how it is drawn."""

import json
import random
import re
import shlex

import pytest


def page_of(gridwright, name="r.html"):
    html = (gridwright.folder / name).read_text()
    return json.loads(re.search(r'<script type="application/json" id="page">(.*?)</script>', html)[1])


def blocks_of(page):
    blocks = [block for section in page["sections"] for block in section["blocks"]]
    chosen = [block for choice in blocks for option in choice.get("options", []) for block in option["blocks"]]
    return {block["title"]: block for block in reversed(blocks + chosen)}


def random_jobs(gridwright, count=300):
    draw = random.Random(1)
    rows = [
        f"secret{job},private{job},{draw.randrange(20000)},{draw.randrange(1, 900)},{draw.choice([1, 2, 3, 8, 16])},"
        f"{draw.choice(['Alice', 'b.obama', 'carol'])},{draw.choice(['chemlab', 'physlab'])},"
        f"{draw.choice(['chemlab-gpu', 'all'])}"
        for job in range(count)
    ]
    return gridwright.write("carol.csv", "\n".join(["id,name,submit,runtime,cores,user,account,queue", *rows]))


def test_the_charts_over_time_equal_a_naive_count(gridwright):
    summary, jobs = gridwright.simulate(random_jobs(gridwright), "--cores", 40, "--report", "r.html")
    blocks = blocks_of(page_of(gridwright))
    step = summary["makespan"] / len(blocks["Utilization"]["rows"])

    def mean(begin, first, last, weight):
        return (
            sum(
                weight(job) * max(0, min(float(job[last]), begin + step) - max(float(job[first]), begin))
                for job in jobs
            )
            / step
        )

    for begin, share in blocks["Utilization"]["rows"]:
        assert share == pytest.approx(mean(begin, "start", "end", lambda job: int(job["cores"])) / 40, abs=1e-4)
    for begin, length in blocks["Queue length"]["rows"]:
        assert length == pytest.approx(mean(begin, "submit", "start", lambda _: 1), abs=1e-3)
    shares = dict(blocks["How long jobs wait"]["rows"])
    assert shares["none"] == sum(job["start"] == job["submit"] for job in jobs) / len(jobs)
    assert sum(shares.values()) == pytest.approx(1)


def test_no_two_jobs_of_the_schedule_share_a_core(gridwright):
    gridwright.simulate(random_jobs(gridwright), "--cores", 40, "--report", "r.html")
    rows = blocks_of(page_of(gridwright))["Every job on its cores"]["rows"]
    free_from = [0] * 40
    for ranges, _, start, end, _, _, count, *_ in sorted(rows, key=lambda row: row[2]):
        ends = [[int(number) for number in part.split("-")] for part in ranges.split()]
        cores = {core for part in ends for core in range(part[0], part[-1] + 1)}
        assert len(cores) == count
        for core in cores:
            assert free_from[core] <= start
            free_from[core] = end
    assert len(rows) == 300


@pytest.mark.parametrize("scenario", ["cluster.swf", "grid/tutorial.toml", "network/dumbbell.toml"])
def test_a_folder_gives_the_report_that_its_run_gave(gridwright, scenario):
    gridwright.run("simulate", gridwright.root / "examples" / scenario, "--out", "out", "--report", "direct.html")
    gridwright.run("report", "out", "--out", "r.html")
    direct, later = page_of(gridwright, "direct.html"), page_of(gridwright)
    assert direct["sections"][-1]["blocks"].pop(0)["title"] == "Command"
    assert direct == later


def test_the_stated_command_and_settings_repeat_the_run(gridwright):
    arguments = [random_jobs(gridwright), "--cores", 30, "--filter", "user != 'carol'", "--seed", 7]
    summary = gridwright.json("simulate", *arguments, "--report", "r.html")
    blocks = blocks_of(page_of(gridwright))
    assert gridwright.json("simulate", gridwright.write("again.toml", blocks["Settings"]["text"])) == summary
    assert json.loads(gridwright.run(*shlex.split(blocks["Command"]["text"])[1:]).stdout) == summary
    version = gridwright.run("--version").stdout.split()[1]
    assert blocks["Inputs, seed and version"]["rows"] == [[str(gridwright.folder / "carol.csv"), "7", version]]


def test_the_topology_of_a_dumbbell_is_a_tree(gridwright):
    gridwright.run("simulate", gridwright.root / "examples/network/dumbbell.toml", "--report", "r.html")
    rows = blocks_of(page_of(gridwright))["Topology, with each link's mean load"]["rows"]
    joined = {
        name: sorted(rows[int(other)][0] for other in others.split())
        for name, kind, _, others in rows
        if kind == "link"
    }
    assert joined["long"] == ["east", "west"]
    assert joined["a-west"] == ["a", "west"]
    assert max(rows, key=lambda row: row[2] or 0)[0] == "long"


def test_a_statement_adds_up_to_the_bill(gridwright):
    examples = gridwright.root / "examples/usage"
    bill = gridwright.json(
        "usage",
        examples / "cluster.sacct",
        "--rates",
        examples / "rates.toml",
        "--by",
        "account,month",
        "--account",
        "physics",
        "--report",
        "r.html",
    )
    *months, year = blocks_of(page_of(gridwright))["Account physics"]["rows"]
    assert [(month[0], month[-1]) for month in months] == [(row["month"], row["cost"]) for row in bill["rows"]]
    assert (year[0], year[1], year[-1]) == ("2025", bill["total"]["jobs"], pytest.approx(bill["total"]["cost"]))


@pytest.mark.parametrize(
    "command",
    [
        "simulate carol.csv --cores 12 --filter user!=dave --by user --report r.html",
        "simulate carol.csv --cores 20 --set scheduler.backfill_order=shortest --seeds 2 --report r.html",
        "report chemlab physlab --out r.html",
        "usage chemlab --user Alice,carol,dave --report r.html",
    ],
)
def test_no_name_is_left_in_an_anonymous_report(gridwright, command):
    for folder, cores in ("chemlab", 20), ("physlab", 30):
        gridwright.run("simulate", random_jobs(gridwright), "--cores", cores, "--out", folder)
    names = "alice(?!blue)|obama|carol|dave|chemlab|physlab|secret\\d|private\\d"
    gridwright.run(*command.split())
    assert re.search(names, (gridwright.folder / "r.html").read_text(), re.IGNORECASE)
    figures = [figure["value"] for figure in page_of(gridwright)["figures"]]
    gridwright.run(*command.split(), "--anonymize")
    assert re.findall(names, (gridwright.folder / "r.html").read_text(), re.IGNORECASE) == []
    assert [figure["value"] for figure in page_of(gridwright)["figures"]] == figures
    assert '"user 1"' in json.dumps(page_of(gridwright))


def test_anonymous_settings_name_nobody(gridwright):
    gridwright.run("simulate", gridwright.root / "examples/grid/tutorial.toml", "--report", "r.html", "--anonymize")
    text = json.dumps(page_of(gridwright))
    assert "hurried" not in text
    assert "broker.user.*.strategy = time" in text


def test_a_large_report_says_what_it_leaves_out(gridwright):
    gridwright.run("simulate", random_jobs(gridwright, 31000), "--cores", 4000, "--report", "r.html")
    schedule = blocks_of(page_of(gridwright))["Every job on its cores"]
    assert len(schedule["rows"]) == 30000
    assert "Only the 30,000 largest of 31,000 runs" in schedule["note"]


def test_a_report_overwrites_only_a_report(gridwright):
    jobs = random_jobs(gridwright)
    before = (gridwright.folder / jobs).read_text()
    assert "not an earlier report" in gridwright.error(
        "simulate", jobs, "--cores", 20, "--report", jobs, "--out", "out"
    )
    assert (gridwright.folder / jobs).read_text() == before
    assert not (gridwright.folder / "out").exists()
    assert "cannot create" in gridwright.error("simulate", jobs, "--cores", 20, "--report", "nowhere/r.html")
    assert "--report" in gridwright.error("simulate", jobs, "--cores", 20, "--anonymize")


def test_a_folder_that_is_no_whole_result_is_refused(gridwright):
    assert "there is no result here" in gridwright.error("report", ".")
    gridwright.run("simulate", random_jobs(gridwright), "--cores", 20, "--out", "out")
    assert "1 to 8 results" in gridwright.error("report", *["out"] * 9)
    summary = json.loads((gridwright.folder / "out/summary.json").read_text())
    gridwright.write("out/summary.json", json.dumps(summary | {"format_version": 99}))
    assert "from a later Gridwright" in gridwright.error("report", "out")
    gridwright.write("out/summary.json", json.dumps(summary))
    (gridwright.folder / "out/jobs.csv").unlink()
    assert "jobs.csv" in gridwright.error("report", "out")
    assert not (gridwright.folder / "report.html").exists()


def test_the_opening_names_the_change_and_what_was_lost(gridwright):
    jobs = random_jobs(gridwright)
    gridwright.run("simulate", jobs, "--cores", 40, "--set", "cores=8", "--seeds", 2, "--report", "r.html")
    page = page_of(gridwright)
    assert page["answer"].startswith("Setting cores = 8 raises the mean wait")
    assert re.search(r"could not run: \d+ too wide", page["cautions"][0])


def test_runs_of_other_jobs_are_compared_with_a_caution(gridwright):
    for count in 100, 200:
        gridwright.run("simulate", random_jobs(gridwright, count), "--cores", 20, "--out", count)
    gridwright.run("report", 100, 200, "--out", "r.html")
    assert "not given the same jobs" in page_of(gridwright)["cautions"][0]


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("simulate examples/data/gridnet.toml", "from arrival to end"),
        ("simulate examples/workflow/pipeline.toml", "6 min 24 s, against 4 min 48 s planned"),
        ("simulate examples/volumes.toml", "of 10 pools in use on average"),
        (
            "place examples/volumes/today.csv --pools examples/volumes/pools.json --consolidate",
            "The plan of 3 migrations empties 1 pool and leaves 4 in use",
        ),
    ],
)
def test_the_answer_of_data_and_volumes(gridwright, command, answer):
    (gridwright.folder / "examples").symlink_to(gridwright.root / "examples")
    gridwright.run(*command.split(), "--out", "out", "--report", "r.html")
    gridwright.run("report", "out")
    assert answer in page_of(gridwright)["answer"]
    assert answer in page_of(gridwright, "report.html")["answer"]


def test_a_change_is_drawn_beside_its_baseline(gridwright):
    given = (random_jobs(gridwright), "--cores", 40)
    gridwright.run("simulate", *given, "--out", "before")
    gridwright.run("simulate", *given, "--set", "cores=48", "--seeds", 2, "--out", "after", "--report", "own.html")
    assert gridwright.rows("after/baseline.csv") == gridwright.rows("before/jobs.csv")
    gridwright.run("report", "after", "--out", "folder.html", "--anonymize")
    assert "b.obama" not in (gridwright.folder / "folder.html").read_text()
    gridwright.run("simulate", *given, "--set", "cores=48", "--out", "alone")
    gridwright.run("report", "alone", "before", "--out", "both.html")
    own, folder, both = (blocks_of(page_of(gridwright, f"{name}.html")) for name in ("own", "folder", "both"))
    for title in "Utilization", "Queue length":
        assert [column["label"] for column in own[title]["columns"]][1:] == [
            "Changed, first seed",
            "Baseline, first seed",
        ]
        assert own[title]["rows"] == folder[title]["rows"] == both[title]["rows"]


def test_runs_of_volumes_go_side_by_side(gridwright):
    scenario = gridwright.root / "examples/volumes.toml"
    summaries = {
        name: gridwright.json(
            "simulate", scenario, "--set", "volumes.runs=1", "--set", f"volumes.pool.node.count={count}", "--out", name
        )
        for name, count in [("ten", 10), ("five", 5)]
    }
    gridwright.run("report", "ten", "five", "--out", "r.html")
    blocks = blocks_of(page_of(gridwright))
    assert [row[:2] for row in blocks["Schedulers"]["rows"]] == [
        [name, scheduler] for name, summary in summaries.items() for scheduler in summary["schedulers"]
    ]
    first = re.search("Under “(.*?)”", json.dumps(page_of(gridwright), ensure_ascii=False))[1]
    assert blocks["Pools in use"]["rows"][-1][1:] == [
        each["schedulers"][first]["share_in_use"] for each in summaries.values()
    ]
    gridwright.run("simulate", random_jobs(gridwright), "--cores", 40, "--out", "jobs")
    assert "all of jobs or all of volumes" in gridwright.error("report", "jobs", "ten")
