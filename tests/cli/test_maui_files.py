"""Maui's and Moab's files: real ones, what `inspect` makes of them, and bad ones."""

import csv
import re

import pytest

NODE = "COMPUTENODE AVAILABLE 0 n1 PBS 0 8192 0 4 -1 -1 1 LINUX x86 [NONE] [batch:4] [NONE] 1 [NONE] [NONE] [NONE]\n"
EXACT = """nobackfill firstfit firstfit-firstavailable firstfit-never bestfit xfactor xfactor-nobackfill fairshare
    firstfit-depth4"""


def waits_here_and_in_maui(gridwright, reference, case):
    folder = reference / "maui"
    configs = ["--config", folder / f"{case}.cfg", "--config", folder / "resource.trace"]
    rows = gridwright.simulate(folder / "workload.trace", *configs)[1]
    with open(folder / f"{case}.starts.csv") as file:
        real = list(csv.DictReader(file))
    assert len(rows) == len(real) == 400
    return [
        {row[key]: int(row["start"]) - int(row["submit"]) for row in table}
        for table, key in [(rows, "id"), (real, "job")]
    ]


@pytest.mark.parametrize("case", EXACT.split())
def test_every_start_equals_that_of_real_maui(gridwright, reference, case):
    ours, real = waits_here_and_in_maui(gridwright, reference, case)
    assert ours == real


@pytest.mark.parametrize("case", ["firstfit-depth100", "maxjob"])
def test_the_mean_wait_is_near_that_of_real_maui(gridwright, reference, case):
    ours, real = waits_here_and_in_maui(gridwright, reference, case)
    assert sum(ours.values()) == pytest.approx(sum(real.values()), rel=0.1)


def test_a_file_names_its_own_traces_and_the_command_line_overrides_the_workload(gridwright, reference):
    config = reference / "maui/firstfit.cfg"
    assert gridwright.json("simulate", "--config", config)["mean_wait"] == pytest.approx(2264.1, abs=0.05)
    jobs = gridwright.write("in.csv", "submit,runtime,cores\n0,10,32\n")
    assert gridwright.json("simulate", jobs, "--config", config)["completed"] == 1


def test_set_gives_what_editing_the_file_does(gridwright, reference):
    changes = ["--set", "config.XFACTORWEIGHT=100", "--set", "config.PROCWEIGHT=5"]
    summary = gridwright.json("simulate", "--config", reference / "maui/firstfit.cfg", *changes)
    assert summary["mean_wait"] == pytest.approx(1502.2, abs=0.05)


def test_every_real_configuration_is_known_and_runs(gridwright, reference):
    paths = sorted(path for path in (reference / "configs").iterdir() if re.search(r"\.(maui|moab)\.", path.name))
    assert len(paths) >= 6
    for path in paths:
        assert gridwright.json("inspect", path).get("unknown", []) == [], path
        summary = gridwright.simulate(reference / "maui/workload.trace", "--config", path, "--cores", 32)[0]
        assert summary["completed"] == 400, path


def test_salomon_runs_from_its_own_files(gridwright, reference):
    folder = reference / "maui/it4i-salomon"
    configs = ["--config", reference / "configs/it4i-salomon.maui.cfg", "--config", folder / "Resource.Trace1"]
    summary, rows = gridwright.simulate(folder / "Workload.Trace_example", *configs)
    assert (summary["nodes"], summary["completed"], [row["cores"] for row in rows]) == (1008, 2, ["48", "96"])


def inputs(gridwright, settings, nodes=NODE):
    gridwright.write("in.csv", "submit,runtime,user\n0,10,a\n")
    gridwright.write("maui.cfg", "SERVERHOST head\n" + settings + "\n")
    return "in.csv", "--config", "maui.cfg", "--config", gridwright.write("nodes.trace", nodes)


def test_inspect_sorts_every_setting_and_simulate_warns(gridwright):
    arguments = inputs(gridwright, "XFACTORWEIGHT 5\nNODEMAXLOAD 2\nSWAPWEIGHT 1\nBACKFILPOLICY NONE")
    found = gridwright.json("inspect", "maui.cfg")
    assert found["priority"].endswith("1 x QUEUETIME + 5 x XFACTOR")
    classes = {"modelled": "XFACTORWEIGHT", "irrelevant": "SERVERHOST", "not_modelled": "NODEMAXLOAD SWAPWEIGHT"}
    for name, settings in (classes | {"unknown": "BACKFILPOLICY"}).items():
        assert [re.search(r"[A-Z]{5,}", str(each))[0] for each in found[name]] == settings.split()
    warnings = gridwright.run("simulate", *arguments).stderr
    assert all(words in warnings for words in ["NODEMAXLOAD", "maui.cfg:5", "did you mean 'BACKFILLPOLICY'"])
    assert "SERVERHOST" not in warnings


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ("FSPOLICY PSDEDICATED", "silently leaves fair share off"),
        ("FSUSERWEIGHT 5", "fair share is off"),
        ("FSUSERWEIGHT 5\nFSPOLICY DEDICATEDPS", "no USERCFG has an FSTARGET"),
        ("USERCFG[a] PRIORITY=5", "USERWEIGHT is 0"),
        ("RESDEPTH 3", "RESERVATIONDEPTH"),
        ("RMPOLLINTERVAL 00:30", "30 min"),
        ("NODEALLOCATIONPOLICY MINRESOURCE", "only up to 4 GB"),
        ("USERCFG[a] PRIORITY=100000\nUSERWEIGHT 10000", "ceiling"),
        ("USERCFG[a] PLIST=x\nNODECFG[n1] PARTITION=x", "only adds"),
    ],
)
def test_inspect_points_out_a_trap(gridwright, settings, words):
    inputs(gridwright, settings, NODE + NODE.replace("n1", "n2"))
    (trap,) = gridwright.json("inspect", "maui.cfg", "nodes.trace")["traps"]
    assert "maui.cfg:2: " in trap
    assert words in trap


def test_moab_reads_two_fields_as_minutes_and_seconds(gridwright):
    inputs(gridwright, "SCHEDCFG[a] MODE=NORMAL\nRMPOLLINTERVAL 00:30")
    assert gridwright.json("inspect", "maui.cfg")["iteration"] == "every 30 s"


@pytest.mark.parametrize(
    "settings",
    [
        "xfactorweight\t7 # why",
        "XFACTORWEIGHT=7\r",
        "XFACTORWEIGHT = 1\nXFACTORWEIGHT \\\n 7",
        "#INCLUDE more/weights.cfg",
    ],
)
def test_spellings(gridwright, settings):
    gridwright.write("more/weights.cfg", "XFACTORWEIGHT 7")
    inputs(gridwright, settings)
    assert gridwright.json("inspect", "maui.cfg")["priority"].endswith("7 x XFACTOR")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("XFACTORWEIGHT lots", "not a number"),
        ("XFACTORWEIGHT nan", "not a number"),
        ("XFACTORWEIGHT", "not a number"),
        ("RESERVATIONDEPTH -1", "between"),
        ("RMPOLLINTERVAL 0", "between a second"),
        ("DEFERTIME soon", "duration"),
        ("DEFERTIME -5", "duration"),
        ("FSDECAY 2", "between 0 and 1"),
        ("ENABLEMULTIREQJOBS maybe", "TRUE or FALSE"),
        ("BACKFILLPOLICY FIRSTFT", "did you mean 'FIRSTFIT'"),
        ("USERCFG[a MAXJOB=1", "not closed"),
        ("USERCFG MAXJOB=1", "lacks a name"),
        ("USERCFG[a] MAXJOB=1,2,3", "soft and a hard"),
        ("USERCFG[a] MAXJOB", "soft and a hard"),
        ("USERCFG[a] FSTARGET=x", "percentage"),
        ("USERCFG[a] PDEF=", "partition"),
        ("SRCFG[r] DAYS=someday", "list of days"),
        ("SRCFG[r] HOSTLIST=n[", "regular expressions"),
        ("NODECFG[DEFAULT] BANDWIDTH=fast", "1Gbps"),
        ("#INCLUDE missing.cfg", "not there"),
        ("#INCLUDE maui.cfg", "loop"),
    ],
)
def test_a_malformed_line_is_an_error_with_its_line(gridwright, line, words):
    message = gridwright.error("simulate", *inputs(gridwright, line))
    assert "maui.cfg:2" in message
    assert words in message


def test_a_loop_through_another_file_is_refused(gridwright):
    gridwright.write("more/other.cfg", "LOGLEVEL 1\n#INCLUDE ../maui.cfg\n")
    assert "other.cfg:2" in gridwright.error("simulate", *inputs(gridwright, "#INCLUDE more/other.cfg"))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [(" 4 ", " four ", "processors"), ("8192", "big", "memory"), ("AVAILABLE", "UP", "state"), (" PBS", "\n", "21")],
)
def test_a_malformed_node_is_an_error_with_its_line(gridwright, old, new, words):
    nodes = NODE + NODE.replace("n1", "n2").replace(old, new)
    message = gridwright.error("simulate", *inputs(gridwright, "", nodes))
    assert "nodes.trace:2" in message
    assert words in message


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("XFACTORWIEGHT=1", "did you mean 'XFACTORWEIGHT'"),
        ("LOGLEVEL=3", "LOGLEVEL"),
        ("NODEMAXLOAD=3", "NODEMAXLOAD"),
        ("FSUSERWEIGHT=3", "fair share is off"),
        ("FSPOLICY=PSDEDICATED", "DEDICATEDPS"),
        ("USERCFG.b.MAXJOB=1", "no job has this user"),
    ],
)
def test_a_change_that_would_return_the_baseline_is_an_error(gridwright, change, words):
    assert words in gridwright.error("simulate", *inputs(gridwright, ""), "--set", f"config.{change}")
