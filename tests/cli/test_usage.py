"""Reports and bills, against a count made hour by hour in exact fractions."""

import csv
import io
import random
from collections import defaultdict
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

HOUR = 3600
NEW_YEAR = 1735689600
ZONE = ZoneInfo("America/New_York")
LABELS = {
    "day": lambda date: f"{date:%Y-%m-%d}",
    "week": lambda date: f"{date:%G-W%V}",
    "month": lambda date: f"{date:%Y-%m}",
    "quarter": lambda date: f"{date.year}-Q{(date.month + 2) // 3}",
    "year": lambda date: str(date.year),
}
RATES = """
currency = "EUR"
rate = [
  { queue = "gpu", core_hour = 0.033, gpu_hour = 1.1 },
  { from = 2025-06-01, core_hour = 0.02 },
  { core_hour = 0.0125, memory_gib_hour = 0.001 },
]
allocation = [{ user = "u1", from = "2025", amount = 900.5 }, { user = "u2", core_hours = 100 }]
"""


def some_jobs():
    draw = random.Random(1)
    for _ in range(150):
        hours, cores, queue = draw.randrange(1, 300), draw.choice([1, 3, 16]), draw.choice(["cpu", "gpu"])
        start = NEW_YEAR + HOUR * draw.randrange(-500, 9000)
        cpu = draw.randrange(1, int(1.3 * hours * cores * HOUR))
        yield {
            "user": f"u{draw.randrange(4)}",
            "queue": queue,
            "start": start,
            "hours": hours,
            "cores": cores,
            "cpu": cpu,
        }


def hours_of(job):
    """Each hour's date, charge in seconds, and cost."""
    charge = max(Fraction(job["cpu"], job["hours"]), job["cores"] * HOUR)
    for hour in range(job["hours"]):
        date = datetime.fromtimestamp(job["start"] + hour * HOUR, ZONE)
        price = Fraction("0.033" if job["queue"] == "gpu" else "0.02" if f"{date:%Y-%m}" >= "2025-06" else "0.0125")
        yield (
            date,
            charge,
            Fraction(charge) / HOUR * price + Fraction("1.1") * (job["queue"] == "gpu") + Fraction("0.004"),
        )


@pytest.fixture
def usage(gridwright):
    log = "JobID|User|Partition|Start|ElapsedRaw|TotalCPU|AllocTRES\n"
    for number, job in enumerate(some_jobs()):
        tres = f"cpu={job['cores']},mem=4G" + ",gres/gpu=1" * (job["queue"] == "gpu")
        log += f"{number}|{job['user']}|{job['queue']}|{job['start']}|{job['hours'] * HOUR}|{job['cpu']}|{tres}\n"
    gridwright.write("log", log)
    gridwright.write("rates.toml", RATES)
    return lambda *options: gridwright.json("usage", "log", "--tz", ZONE.key, *options)


def exact(number):
    return Decimal(str(number))


def cents(cost):
    return Decimal(int(cost * 100 + Fraction(1, 2))) / 100


@pytest.mark.parametrize("period", LABELS)
def test_charges_and_costs_by_period(usage, period):
    charges, costs = defaultdict(Fraction), defaultdict(Fraction)
    for job in some_jobs():
        for date, charge, cost in hours_of(job):
            charges[job["user"], job["queue"], LABELS[period](date)] += charge
            costs[job["user"], job["queue"], LABELS[period](date)] += cost
    report = usage("--by", f"user,queue,{period}", "--rates", "rates.toml")
    rows = {(row["user"], row["queue"], row[period]): row for row in report["rows"]}
    assert list(rows) == sorted(charges)
    assert {key: row["charged_seconds"] for key, row in rows.items()} == pytest.approx(charges, abs=1e-4)
    assert {key: exact(row["cost"]) for key, row in rows.items()} == {key: cents(cost) for key, cost in costs.items()}
    assert sum(exact(row["cost"]) for row in rows.values()) == exact(report["total"]["cost"])
    assert report["total"]["jobs"] == 150


def test_twelve_months_add_up_to_the_year_exactly(usage):
    bounds = [f"2025-{month:02}" for month in range(1, 13)] + ["2026/1/1/0:0"]
    months = [usage("--from", first, "--to", last)["total"] for first, last in zip(bounds, bounds[1:], strict=False)]
    year = usage("--from", "2025", "--to", "2026")["total"]
    for key in ("wall_seconds", "core_seconds", "cpu_seconds", "gpu_seconds", "charged_seconds", "excess_seconds"):
        assert sum(exact(month[key]) for month in months) == exact(year[key]) > 0


def test_allocations_count_from_their_own_start_whatever_is_shown(usage):
    spent = charged = 0
    for job in some_jobs():
        for date, charge, cost in hours_of(job):
            spent += cost * (job["user"] == "u1" and "2025-01" <= f"{date:%Y-%m}" < "2025-09")
            charged += charge * (job["user"] == "u2" and f"{date:%Y-%m}" < "2025-09")
    money, hours = usage("--rates", "rates.toml", "--from", "2025-08", "--to", "2025-09", "--user", "u3")["allocations"]
    assert (exact(money["used"]), exact(money["left"])) == (cents(spent), Decimal("900.5") - cents(spent))
    assert hours["left"] == pytest.approx(100 - charged / HOUR)


def test_top_rows_and_the_others_make_the_total(usage):
    report = usage("--by", "job", "--sort", "wasted", "--top", 3, "--rates", "rates.toml")
    wasted = sorted((job["hours"] * job["cores"] * HOUR - job["cpu"] for job in some_jobs()), reverse=True)
    assert [row["wasted_seconds"] for row in report["rows"]] == wasted[:3]
    assert sum(exact(row["cost"]) for row in [*report["rows"], report["others"]]) == exact(report["total"]["cost"])


def test_the_top_of_very_many_jobs(gridwright, usage):
    jobs = "".join(f"{job},0,0,{job * 7919 % 20011},cpu\n" for job in range(20011))
    options = ["usage", gridwright.write("many.csv", "id,submit,start,runtime,queue\n" + jobs), "--by", "job"]
    options += ["--rates", gridwright.write("flat.toml", "[[rate]]\ncore_hour = 36\n")]
    report = gridwright.json(*options, "--top", 2)
    assert [row["cost"] for row in report["rows"]] == [200.1, 200.09]
    assert report["total"]["cost"] == 20010 * 20011 / 200


SMALL = """JobID|User|State|Submit|Start|Elapsed|Timelimit|TotalCPU|AllocTRES
1|ann|COMPLETED|2025-03-31T22:00:00|2025-03-31T23:00:00|01:00:00|04:00:00|10:00:00|billing=5,cpu=2
2|ann|COMPLETED|2025-03-31T23:00:00|2025-03-31T23:00:00|01:00:00|UNLIMITED|01:00:00|billing=4,cpu=4
3|bob|COMPLETED|2025-04-01T00:00:00|2025-04-01T00:00:00|01:00:00|01:00:00|00:00:00|billing=1,cpu=1
4|bob|CANCELLED by 1|2025-04-01T00:00:00|None|00:00:00|01:00:00|00:00:00|
"""


@pytest.mark.parametrize(("rule", "hours"), [("higher", 15), ("allocated", 7), ("cpu", 12), ("billing", 10)])
def test_charging_rules(gridwright, rule, hours):
    total = gridwright.json("usage", "-", "--charge", rule, input=SMALL)["total"]
    assert (total["charged_seconds"], total["excess_seconds"]) == (hours * HOUR, 8 * HOUR * (rule == "higher"))


def test_figures(gridwright):
    ann, bob = gridwright.json("usage", "-", input=SMALL)["rows"]
    assert (ann["efficiency"], ann["mean_wait"], ann["limit_accuracy"], ann["over_allocation"]) == (
        11 / 6,
        1800,
        0.25,
        1,
    )
    assert (bob["jobs"], bob["started"], bob["cpu_seconds"], bob["efficiency"]) == (2, 1, None, None)
    done = gridwright.run("usage", "-", input=SMALL)
    assert "(UTC)" in done.stdout
    assert done.stdout.count("unknown") == 2
    assert "job 1 of ann used 10 h for 2 h held" in done.stderr


def test_the_window_is_half_open(gridwright):
    for options, users in [(["--to", "2025-04"], ["ann"]), (["--from", "2025-04"], ["bob"]), (["--from", "2026"], [])]:
        assert [row["user"] for row in gridwright.json("usage", "-", *options, input=SMALL)["rows"]] == users


def test_a_half_cent_goes_up(gridwright):
    rates = gridwright.write("rates.toml", "[[rate]]\ncore_hour = 1.005\n")  # As a double it is a little less.
    assert gridwright.json("usage", "-", "--user", "bob", "--rates", rates, input=SMALL)["total"]["cost"] == 1.01


def test_names_stay_text(gridwright):
    log = SMALL.replace("ann", "=cmd()").replace("bob", "\x1b[2J\x9b\x7f")
    for form in ("table", "csv", "json"):
        done = gridwright.run("usage", "-", "--format", form, "--user", "=cmd(),\x1b[2J\x9b\x7f,nobody", input=log)
        assert not set(done.stdout + done.stderr) & set("\x1b\x9b\x7f")
    rows = csv.DictReader(io.StringIO(gridwright.run("usage", "-", "--format", "csv", input=log).stdout))
    assert "'=cmd()" in [row["user"] for row in rows]


def test_a_simulation_is_billed_on_its_own_calendar(gridwright):
    swf = f"; UnixStartTime: {NEW_YEAR - HOUR}\n1 0 0 7200 4 -1 -1 4 7200 -1 1 1 1 1 1 1 -1 -1\n"
    gridwright.run("simulate", gridwright.write("log.swf", swf), "--out", "out")
    for inputs in (["out"], ["out/jobs.csv"], ["out", "out/jobs.csv"]):
        rows = gridwright.json("usage", *inputs, "--by", "year")["rows"]
        assert [(row["year"], row["core_seconds"]) for row in rows] == [("2024", 4 * HOUR), ("2025", 4 * HOUR)]


@pytest.mark.parametrize(
    ("options", "rates", "message"),
    [
        (["--by", "mnoth"], "", "did you mean 'month'?"),
        (["--sort", "wastde"], "", "did you mean 'wasted'?"),
        (["--from", "2025-03", "--to", "2025-03"], "", "--to must be after --from"),
        (["--from", "March"], "", "--from: 'March'"),
        (["--user", ""], "", "--user is empty"),
        (["--account", "physics"], "", "does not name the account"),
        (["--top", "0"], "", "--top"),
        (["--set", "workload.load=2"], "", "has no effect"),
        ([], "[[rate]]\ncore_huor = 1\n", "rates.toml:2: "),
        ([], "[[rate]]\ncore_hour = -1\n", "rates.toml:2: "),
        ([], "[[rate]]\ncore_hour = 0.0000000001\n", "more than 9 decimals"),
        ([], "[[rate]]\nqueue = 'a'\n", "a rate needs"),
        ([], "[[rate]]\nto = 2025-04-01\ncore_hour = 1\n", "no rate applies to job '3'"),
        ([], "[[allocation]]\nuser = 'ann'\namount = 5\n", "needs a [[rate]]"),
    ],
)
def test_bad_requests_are_explained(gridwright, options, rates, message):
    if rates:
        options = ["--rates", gridwright.write("rates.toml", rates)]
    assert message in gridwright.error("usage", "-", *options, input=SMALL)
