"""The example of a C++ program on a virtual grid."""

import re
import subprocess

import pytest

PRIMES_BELOW_TWENTY_MILLION = 1_270_607


def run(gridwright, grid, *options):
    command = [gridwright.program.with_name("master_worker"), gridwright.root / "examples/actors" / grid, *options]
    return subprocess.run(command, cwd=gridwright.folder, capture_output=True, text=True)


def makespan(gridwright, *arguments):
    done = run(gridwright, *arguments)
    assert done.returncode == 0, done.stderr
    primes, seconds = re.match(r"(\d+) primes in ([\d.]+) s", done.stdout).groups()
    assert int(primes) == PRIMES_BELOW_TWENTY_MILLION
    return float(seconds)


def test_the_answer_is_the_same_on_a_lan_and_a_wan_and_the_time_is_not(gridwright):
    lan, wan = makespan(gridwright, "lan.toml"), makespan(gridwright, "wan.toml")
    assert 0.1 < lan < 0.12  # Eighty tasks of 10 ms on eight workers.
    assert wan > 10 * 2 * 13.01 * 0.01  # Ten tasks each, with two waits for even the nearer site.


def test_a_recording_repeats_a_measured_run(gridwright):
    measured = makespan(gridwright, "lan.toml", "--measure", "cpu.csv")
    assert makespan(gridwright, "lan.toml", "--replay", "cpu.csv") == measured


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("actor,operations\nmaster,1\nmaster,-2\n", "cpu.csv:3: operations: '-2'"),
        ("master,1\n", "cpu.csv:1: a recording of CPU time needs a header"),
        ("actor,operations\nmaster,1\n", "'lab-1' is not in the recording"),
    ],
)
def test_a_wrong_recording_is_refused(gridwright, text, cause):
    assert cause in run(gridwright, "lan.toml", "--replay", gridwright.write("cpu.csv", text)).stderr
