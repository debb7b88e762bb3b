"""Runs every threaded part of a program that was built under ThreadSanitizer, which fails it at the first race."""

import gzip
import json
import os
import shutil
import subprocess
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GRIDWRIGHT", ROOT / "build/threads/bin/gridwright"))
LOGS = ["sacct/lab", "sacct-json/lab", "jobcomp/lab", "lsb.acct/volclava", "lsb.events/volclava", "pbs/ends"]
LOGS += ["grid-engine/parallel", "maui/trace", "moab/events", "swf/small"]
SMALL = "examples/generated.toml --set workload.generator.0.jobs=60"
PLACE = "--evaluations 60 --threads 4"
SWEEP = "--seeds 3 --threads 4 --vary"

COMMANDS = [
    "usage examples/usage/cluster.sacct --by user,month --rates examples/usage/rates.toml --report page.html",
    "simulate slurm.toml --set config.PriorityWeightFairshare=20000 --seeds 3 --report page.html",
    f"sweep {SMALL} {SWEEP} scheduler.policy=fcfs,easy,conservative,maui,slurm --audit --out out",
    f"sweep slurm.toml {SWEEP} config.PriorityWeightAge=0,1000 --tz Europe/Berlin",
    f"sweep examples/maui/node-search.toml {SWEEP} workload.load=1,2",
    f"sweep examples/grid/failing-site.toml {SWEEP} workload.load=1,2",
    f"sweep examples/grid/time-zones.toml {SWEEP} broker.strategy=cost,time",
    f"sweep examples/network/simgrid.toml {SWEEP} network.model=lv08,cm02",
    f"sweep examples/network/staging.toml {SWEEP} network.model=lv08,cm02",
    f"sweep examples/data/optorsim/parameters.conf {SWEEP} data.optimiser=lru,lfu",
    f"sweep examples/workflow/pipeline.toml {SWEEP} workflow.scheduler=heft,ga",
    f"sweep examples/balancing/genetic.toml --set workload.generator.0.jobs=30 {SWEEP} balancing.evaluations=5,10",
    f"sweep examples/volumes.toml --set volumes.runs=1 {SWEEP} volumes.requests.count=20,30",
    f"tune {SMALL} --minimize mean_wait --evaluations 16 --seeds 2 --threads 4 --out out",
    "tune slurm.toml --minimize mean_wait --evaluations 8 --seeds 2 --slices 2 --threads 4",
    f"place examples/placement/solver.json --method ga {PLACE}",
    f"place examples/placement/solver.json --method ga --islands 3 {PLACE}",
    f"place examples/placement/solver.json --method all {PLACE}",
    f"place examples/placement/heft.json --method ga {PLACE}",
    f"place examples/placement/tasks.csv --method ga {PLACE}",
    f"place examples/placement/grid.graph --as metis --processors mesh:2x2 {PLACE}",
    f"place examples/volumes/items.bpp --as bpp --method ga {PLACE}",
    f"place examples/volumes/requests.csv --pools examples/volumes/pools.json --method ga {PLACE}",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    slurm = tmp_path / "examples/slurm"
    (slurm / "jobs.sacct").write_text("".join((slurm / "jobs.sacct").read_text().splitlines(keepends=True)[:80]))
    names = ["slurm.conf", "associations.cfg", "qos.txt", "events.txt", "reservations.txt"]
    files = [f"examples/slurm/{name}" for name in names]
    (tmp_path / "slurm.toml").write_text(f"config_files = {files}\nworkload.file = 'examples/slurm/jobs.sacct'")
    monkeypatch.chdir(tmp_path)
    # The reports go to files, so that those of the modeller's workers are seen too.
    monkeypatch.setenv("TSAN_OPTIONS", f"halt_on_error=1 atexit_sleep_ms=0 log_path={tmp_path}/race")
    yield tmp_path
    assert "".join(path.read_text() for path in tmp_path.glob("race.*")) == ""


def run(command, status=0):
    done = subprocess.run([PROGRAM, *command.split()], capture_output=True, text=True, timeout=600)
    assert done.returncode == status, done.stderr


def test_the_program_is_instrumented():
    assert b"__tsan_func_entry" in PROGRAM.read_bytes()


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command(command):
    run(command)


@pytest.mark.parametrize("seed", LOGS)
def test_reading_a_log_in_chunks(folder, seed):
    text = (ROOT / "tests/fuzz/seeds" / seed).read_text()
    head, body, tail = "", text, ""
    if seed == "sacct/lab":
        head, body = text.split("\n", 1)[0] + "\n", text.split("\n", 1)[1]
    if seed == "sacct-json/lab":
        head, body = '{"jobs": [', json.dumps(json.loads(text)["jobs"][0]) + ",\n"
        tail = body.rstrip(",\n") + "]}"
    (folder / "log").write_text(head + body * (1_200_000 // len(body)) + tail)
    run("usage log --tz Europe/Berlin --skip-bad")


def test_reading_writing_and_reporting_a_large_table(folder):
    rows = "".join(f"{n},{n},{n % 50},user-with-a-long-name-{n % 9},account-{n % 4}\n" for n in range(40_000))
    (folder / "jobs.csv.gz").write_bytes(gzip.compress(f"id,submit,runtime,user,account\n{rows}".encode(), 1))
    run("simulate jobs.csv.gz --cores 32 --out out")
    run("report out --out page.html")
    (folder / "damaged.csv").write_text(f"id,submit,runtime,user,account\n{rows}x,y,z,,\n{rows}")
    run("usage damaged.csv", status=2)


def test_the_modeller_under_requests_from_several_tabs():
    with subprocess.Popen([PROGRAM, "ui"], stdout=subprocess.PIPE, text=True) as server:
        address, token = server.stdout.readline().strip().split("?")
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def ask(path, body=None):
            try:
                data = None if body is None else json.dumps(body).encode()
                request = urllib.request.Request(address + path + token, data, {"Content-Type": "application/json"})
                return opener.open(request, timeout=300).read()
            except urllib.error.HTTPError as refusal:
                if refusal.code != 400:
                    raise
                return refusal.read()

        def tab(number):
            form = json.loads(ask("api/example?", {"name": "grid/three-jobs.toml"}))["scenario"]
            asked = {"scenario": form, "file": f"saved-{number % 2}.toml"}
            for name in ["start", "check", "run", "progress", "save", "files", "open", "run", "cancel", "results"]:
                ask(f"api/{name}?", asked)
                ask("report?runs=1&")

        try:
            first = json.loads(ask("api/example?", {"name": "grid/three-jobs.toml"}))
            assert json.loads(ask("api/run?", first))["id"] == "1"
            with ThreadPoolExecutor(4) as tabs:
                list(tabs.map(tab, range(4)))
            assert server.poll() is None
        finally:
            server.kill()
