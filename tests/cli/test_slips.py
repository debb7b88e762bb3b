"""A newcomer's slips get a message with the remedy, and the commands agree on their options."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
GRID = EXAMPLES / "grid/world-wide-grid.toml"
SITE = EXAMPLES / "slurm/site.toml"
LOG = EXAMPLES / "usage/cluster.sacct"


@pytest.mark.parametrize(
    ("command", "source", "options", "words"),
    [
        ("simulate", GRID, "--policy cost", "unknown value 'cost', which is a choice of broker.strategy; here, choose"),
        ("sweep", GRID, "--vary broker.strategy=cost,easy", "'easy', which is a choice of scheduler.policy"),
        ("simulate", GRID, "--set broker=time", "such as broker.strategy"),
        ("simulate", GRID, "--strategy time", "give --set broker.strategy=NAME"),
        ("simulate", GRID, "--seeds 5", "'gridwright sweep --seeds'"),
        ("simulate", SITE, "--set peak=1", "did you mean 'site.NAME.local_load.peak'?"),
        ("simulate", SITE, "--set scheduler.xfactor=1", "did you mean 'scheduler.priority.xfactor'?"),
        ("simulate", SITE, "--set PriorityWeightAge=1", "did you mean 'config.PriorityWeightAge'?"),
        ("simulate", SITE, "--set nodes.count=20", "as in nodes.NAME.count"),
        ("simulate", SITE, "--set nodes.n.count=20", "nodes.n.count: this adds a node named 'n10', and there is one"),
        ("simulate", SITE, "--cores 2000", "--set nodes.new.like=NODE"),
        ("simulate", SITE, "--nodes 52", "--set nodes.new.like=NODE"),
        ("simulate", SITE, "--user phy1", "give a --filter"),
        ("simulate", LOG, str(SITE.with_name("slurm.conf")), "slurm.conf: this is a scheduler's configuration"),
        ("simulate", LOG, "--cores 5 --cores 6", "--cores is given more than once"),
        ("simulate", LOG, "--cores", "--cores needs a value"),
        ("usage", LOG, "--start 2025-02", "did you mean '--from'?"),
        ("usage", LOG, "--group-by day", "did you mean '--by'?"),
        ("usage", LOG, "--out bill.csv", "--format csv > FILE"),
        ("usage", LOG, "--tz Indiana", "gridwright: --tz: unknown time zone"),
    ],
)
def test_a_slip_gets_its_remedy(gridwright, command, source, options, words):
    assert words in gridwright.error(command, source, *options.split())


@pytest.mark.parametrize(
    ("rates", "words"),
    [("core_hour = 1", "it goes under [[rate]]"), ("[[rate]]\ncpu_hour = 1", "did you mean 'core_hour'?")],
)
def test_a_slip_in_the_rates(gridwright, rates, words):
    assert words in gridwright.error("usage", LOG, "--rates", gridwright.write("rates.toml", rates))


@pytest.mark.parametrize("options", ["--from soon", "--tz X", "--filter usr=1", "--by usr", "--set x", "--format yaml"])
def test_the_commands_refuse_an_option_in_the_same_words(gridwright, options):
    assert gridwright.error("usage", LOG, *options.split()) == gridwright.error(
        "simulate", LOG, "--cores", 9, *options.split()
    )


def test_other_spellings_are_understood(gridwright):
    assert gridwright.run("help", "usage").stdout == gridwright.run("usage", "--help").stdout
    assert gridwright.json("usage", LOG, "--by", "date,project") == gridwright.json("usage", LOG, "--by", "day,account")
    assert "by_queue" in gridwright.json("simulate", LOG, "--by", "Partition")
    assert (
        gridwright.json("simulate", GRID, "--set", "broker.strategy=cost_time")["users"][0]["strategy"] == "cost-time"
    )


def test_a_bill_says_when_its_logs_do_not_cover_the_time(gridwright):
    rows = "submit,start,end\n2025-03-01,2025-03-01,2025-03-10 01:00\n2025-03-10,2025-03-10,2025-03-10 02:00\n"
    log = gridwright.write("jobs.csv", rows)
    assert "no run ended before 2025-03-10 01:00:00" in gridwright.run("usage", log).stderr
    assert gridwright.run("usage", log, "--from", "2025-03-10").stderr == ""
    assert "the runs are from 2025-03-01 00:00:00 to 2025-03-10" in gridwright.run("usage", log, "--from", 2026).stderr


def test_added_nodes_of_one_core_are_pointed_out(gridwright):
    assert (
        "have one core each" in gridwright.run("simulate", SITE, "--set", "nodes.new.count=2", "--format", "csv").stderr
    )


@pytest.mark.parametrize(("model", "hosts"), [("big", ["small", "big", "new"]), ("small", ["new", "small", "big"])])
def test_a_copy_of_a_node_has_its_slurm_weight(gridwright, model, hosts):
    """Slurm takes the lowest weight first. A copy of weight 1 would be taken before either."""
    lines = "SelectType=select/cons_tres\nPriorityType=priority/basic\nNodeName=small Weight=5\nNodeName=big Weight=9\n"
    config = gridwright.write("slurm.conf", lines + "PartitionName=all Nodes=ALL Default=YES\n")
    jobs = gridwright.write("jobs.csv", "submit,runtime\n0,9000\n600,9000\n1200,9000\n")
    taken = [
        job["hosts"] for job in gridwright.simulate(jobs, "--config", config, "--set", f"nodes.new.like={model}")[1]
    ]
    lightest = 1 if model == "big" else 2
    assert sorted(taken[:lightest]) == sorted(hosts[:lightest])
    assert sorted(taken) == sorted(hosts)


def test_an_option_takes_the_same_kind_of_value_in_every_command(gridwright):
    kinds = defaultdict(set)
    for command in gridwright.commands():
        for option, kind in re.findall(r"^  (--[\w-]+) ?(\S*)", gridwright.run(command, "--help").stdout, re.MULTILINE):
            kinds[option].add(kind)
    assert len(kinds) > 50
    # These name a format, a figure or a result of the command's own.
    assert {option for option, kind in kinds.items() if len(kind) > 1} == {"--as", "--minimize", "--out"}
