"""Settings that a model parses for itself, which tests/fuzz does not build, are mutated from outside.

GRIDWRIGHT_MUTATIONS gives each setting more than the usual few.
"""

import os
import random
import resource
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MUTATIONS = int(os.environ.get("GRIDWRIGHT_MUTATIONS", 5))
PIECES = [*"-+*/:,.;|&!=<>()[]{}%\"' \t09aTé", "..", "1e308", "1e-320", "4294967296", "nan", "inf", "ALL", "\x1b"]

NODES = """
[workload]
file = "dated.csv"
edit = [{ name = "e", filter = "cores = 1", limit = "5h" }]
job = [{ name = "j", submit = "2025-03-28 01:00", runtime = "1h" }]
[[nodes]]
name = "n"
count = 3
cores = 2
features = ["a"]
[[partition]]
name = "p"
default = true
[[license]]
name = "l"
count = 2
[[reservation]]
name = "r"
count = 1
from = "08:00"
to = "10:00"
[[outage]]
name = "o"
hosts = "n1"
start = "2025-03-28 01:00"
duration = "1h"
"""
GRID = """
start_date = "2025-03-28"
workload.generator = [{ jobs = 4, interval = "1h", runtime = "2h" }]
site = [{ name = "s", nodes = [{ cores = 2 }], local_load = { peak = 0.5 } }]
broker = {}
control = [{ name = "c", at = "1h", job = "1", action = "cancel" }]
"""
SETTINGS = {
    NODES: [
        "tz=Europe/Berlin",
        "workload.from=2025-03-28T01:00",
        "workload.edit.e.runtime=1:30:00",
        "workload.edit.e.cores=+1",
        "workload.edit.e.eligible=2h",
        "workload.job.j.submit=2025-03-28 02:00",
        "workload.job.j.licenses=l:2",
        "workload.job.j.features=a|b",
        "workload.job.j.memory=2GiB",
        "partition.p.hosts=n[1-3]",
        "partition.p.users=!a,ALL",
        "reservation.r.days=mon-fri,sun",
        "reservation.r.from=07:30:00",
        "outage.o.start=2025-03-28 03:00",
    ],
    GRID: [
        "start_date=2025-10-25",
        "site.s.baud=1Mbps",
        "site.s.tz=+09:30",
        "site.s.local_load.holidays=2025-03-28,12-25",
        "site.s.local_load.weekend=fri-sat",
        "control.c.at=1h30m",
    ],
    "workload.generator = [{ jobs = 4, interval = 9, runtime = 99 }]\ncores = 2\nscheduler.policy = 'slurm'": [
        "config.SchedulerParameters=bf_window=60,bf_interval=30",
    ],
}
OPTIONS = [
    ("place placement/grid.graph --as metis --processors mesh:2x2 --evaluations 1 --imbalance", "3%"),
    ("place placement/stone.json --evaluations 1 --rankfile ranks --hosts", "a,b"),
    ("usage usage/cluster.sacct --from", "2025/3/15/0:0"),
    ("usage usage/cluster.sacct --by", "user,month"),
    ("collect slurm --from", "2025-03-01"),
]
CASES = [(text, "simulate a.toml --set", *each.split("=", 1)) for text, some in SETTINGS.items() for each in some]
CASES += [("", command, "", value) for command, value in OPTIONS]


def mutated(text, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randint(0, len(text))
        text = text[:at] + chance.choice([*PIECES, "", "", text]) + text[at + chance.choice([0, 0, 1, 2, 99]) :]
    return text


@pytest.mark.parametrize(("scenario", "command", "key", "value"), CASES, ids=[c[2] or c[1].split()[-1] for c in CASES])
def test_any_value_is_used_or_refused(gridwright, scenario, command, key, value):
    gridwright.write("a.toml", scenario)
    gridwright.write("dated.csv", "submit,runtime,user\n2025-03-28 00:30,2h,a\n2025-03-28 07:00,3h,b\n")
    for name in ("placement", "usage"):
        (gridwright.folder / name).symlink_to(EXAMPLES / name)
    *words, option = command.split()
    option += f"={key}=" if key else "="
    gridwright.run(*words, option + value)
    chance = random.Random(option)
    for text in (mutated(value, chance) for _ in range(MUTATIONS)):
        done = subprocess.run(
            [gridwright.program, *words, option + text],
            cwd=gridwright.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (20, 20)),
        )
        assert done.returncode in (0, 2), (text, done.stderr)
        assert b"\x1b" not in done.stderr, text
