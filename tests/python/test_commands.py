"""Each function gives what its command prints."""

import datetime
import html
import inspect
import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import gridwright

LOG = "examples/cluster.swf"
SACCT = "examples/usage/cluster.sacct"


def without_times(value):
    if isinstance(value, dict):
        return {key: without_times(each) for key, each in value.items() if key not in ("seconds", "elapsed")}
    return list(map(without_times, value)) if isinstance(value, list) else value


SAME = [
    (
        f"simulate {LOG} --policy conservative --by size,user --audit",
        {"policy": "conservative", "by": ["size", "user"], "audit": True},
    ),
    (f"simulate {LOG} --set scheduler.order=xfactor --seeds 2", {"set": {"scheduler.order": "xfactor"}, "seeds": 2}),
    (f"simulate {LOG} --from 2025-03-03 --cores 200", {"from_": datetime.date(2025, 3, 3), "cores": 200.0}),
    ("simulate examples/slurm/site.toml --seed 0", {"seed": 0}),
    ("simulate examples/grid/tutorial.toml", {}),
    ("simulate examples/volumes.toml", {}),
    (
        f"usage {SACCT} --by account,month --rates examples/usage/rates.toml --top 2",
        {"by": "account,month", "rates": Path("examples/usage/rates.toml"), "top": 2},
    ),
    (
        f"sweep {LOG} --vary scheduler.policy=fcfs,easy --vary cores=128..192:64 --seeds 2",
        {"vary": {"scheduler.policy": ["fcfs", "easy"], "cores": "128..192:64"}, "seeds": 2},
    ),
    (
        f"tune {LOG} --minimize mean_wait --require max_wait<=3x --evaluations 20 --seeds 2",
        {"minimize": "mean_wait", "require": ["max_wait<=3x"], "evaluations": 20, "seeds": 2},
    ),
    ("place examples/placement/solver.json --method ga --evaluations 50", {"method": "ga", "evaluations": 50}),
    ("place examples/placement/stone.json --method exact", {"method": "exact"}),
    (
        "place examples/placement/grid.graph --as metis --processors mesh:2x2 --evaluations 5",
        {"as_": "metis", "processors": "mesh:2x2", "evaluations": 5},
    ),
    (
        "place examples/volumes/requests.csv --pools examples/volumes/pools.json "
        "--volume-types examples/volumes/volume-types.json --zones examples/volumes/zones.json --method cinder",
        {
            "pools": "examples/volumes/pools.json",
            "volume_types": "examples/volumes/volume-types.json",
            "zones": "examples/volumes/zones.json",
            "method": "cinder",
        },
    ),
]


@pytest.mark.parametrize(("line", "keywords"), SAME, ids=[" ".join(line.split()[:4]) for line, _ in SAME])
def test_the_summary_is_what_the_command_prints(program, line, keywords):
    command, source, *_ = line.split()
    result = getattr(gridwright, command)(source, **keywords)
    assert without_times(result.summary) == without_times(program(line))
    assert result.report().html.lower().startswith("<!doctype html>")
    assert type(result).__name__ in repr(result)


@pytest.mark.parametrize(
    ("line", "keywords"),
    [
        ("simulate missing.swf", {}),
        (f"simulate {LOG} --policy eazy", {"policy": "eazy"}),
        (f"simulate {LOG} --set scheduler.ordre=fcfs", {"set": {"scheduler.ordre": "fcfs"}}),
        (
            f"simulate {LOG} --policy fcfs --set scheduler.reservation_depth=2",
            {"policy": "fcfs", "set": {"scheduler.reservation_depth": 2}},
        ),
        (f"usage {SACCT} --top 0", {"top": 0}),
        (f"sweep {LOG} --vary cores=a,b", {"vary": {"cores": ["a", "b"]}}),
        (f"tune {LOG} --minimize wait", {"minimize": "wait"}),
        ("place examples/placement/solver.json --populaton=3", {"populaton": 3}),
    ],
)
def test_an_error_has_the_message_of_the_command(program, line, keywords):
    command, source, *_ = line.split()
    with pytest.raises(gridwright.InputError) as error:
        getattr(gridwright, command)(source, **keywords)
    assert str(error.value) == program(line, fails=True)


@pytest.mark.parametrize("command", ["simulate", "usage", "sweep", "tune"])
def test_every_option_is_a_keyword(command):
    program = os.environ.get("GRIDWRIGHT", Path(__file__).parents[2] / "build/release/bin/gridwright")
    text = subprocess.run([program, command, "--help"], capture_output=True, text=True, check=True).stdout
    options = {name.replace("-", "_") for name in re.findall(r"^ +--([\w-]+)", text, re.MULTILINE)}
    keywords = {name.rstrip("_") for name in inspect.signature(getattr(gridwright, command)).parameters}
    assert options - keywords <= {"format", "report", "anonymize", "show", "allocations"}
    assert keywords - options == {"inputs"}


def test_an_empty_list_of_files_is_refused():
    for command in gridwright.read, gridwright.usage, gridwright.simulate:
        with pytest.raises(gridwright.InputError, match="needs an input"):
            command(Path().glob("*.log"))


def test_a_pair_is_neither_a_range_nor_a_list():
    with pytest.raises(TypeError, match="LOW..HIGH"):
        gridwright.tune(LOG, vary={"scheduler.priority.cores": (0, 100)}, minimize="mean_wait")


def test_a_notice_is_a_warning_at_the_callers_line():
    with pytest.warns(gridwright.Notice, match="peak use") as seen:
        result = gridwright.simulate(SACCT)
    assert [str(warning.message) for warning in seen] == result.notices
    assert seen[0].filename == __file__


def test_a_study_that_fails_keeps_its_result():
    with pytest.raises(gridwright.StudyError, match="meet the requirements") as error:
        gridwright.tune(LOG, minimize="mean_wait", require="max_wait<=1s", evaluations=4, seeds=2)
    assert error.value.result.summary["verdict"] == "infeasible"


def test_what_tuning_finds_can_be_simulated():
    tuning = gridwright.tune(LOG, minimize="mean_wait", evaluations=20, train=1, seeds=2)
    assert (
        gridwright.simulate(LOG, set=tuning.best).summary["mean_wait"] == tuning.summary["tuned"]["train"]["mean_wait"]
    )


def test_reports_go_side_by_side_and_into_a_notebook():
    gridwright.simulate(LOG, out="on-disk")
    page = gridwright.report("on-disk", {"in & memory": gridwright.simulate(LOG, policy="fcfs")})
    assert "on-disk" in page.html
    assert html.unescape(re.fullmatch(r'<iframe [^<>]* srcdoc="([^"]*)"></iframe>', page._repr_html_())[1]) == page.html
    assert "allow-modals" in page._repr_html_().partition("srcdoc")[0], "Print needs it"
    page.save("page.html")
    assert Path("page.html").read_text() == page.html
    with pytest.raises(gridwright.InputError):
        page.save("on-disk/jobs.csv")


ENDLESS = {
    "workload.generator.all.jobs": 100_000,
    "workload.generator.all.interval": 0.1,
    "workload.generator.all.runtime": "uniform(1, 1e5)",
    "workload.generator.all.cores": "uniform(1, 64)",
    "workload.estimates": "given",
    "workload.generator.all.limit": 1e5,
    "scheduler.policy": "conservative",
    "cores": 64,
}


@pytest.mark.parametrize(
    "call",
    [
        lambda: gridwright.simulate(set=ENDLESS),
        lambda: gridwright.sweep(set=ENDLESS, vary={"cores": [64, 65]}, seeds=2, threads=2),
        lambda: gridwright.tune(LOG, minimize="mean_wait", time="1h"),
        lambda: gridwright.place("examples/placement/solver.json", method="ga", time="1h"),
    ],
    ids=["simulate", "sweep", "tune", "place"],
)
def test_ctrl_c_ends_a_long_call(call):
    """The timer can fire only if the call has released the GIL."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            call()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)
    assert gridwright.simulate(LOG).summary["jobs"] > 0


def test_the_python_that_it_was_built_for_needs_no_other_package():
    code = f"import gridwright, sys; print(gridwright.simulate({LOG!r}).summary['jobs'], 'numpy' in sys.modules)"
    python = os.environ.get("GRIDWRIGHT_PYTHON", sys.executable)
    printed = subprocess.run([python, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed == f"{gridwright.simulate(LOG).summary['jobs']} False\n"
