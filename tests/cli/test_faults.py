"""A full disk, a closed pipe, a signal or want of memory leaves the earlier result or the new one, and no litter.

strace makes the fault happen at an exact system call, so every step of a save is tried.
"""

import http.client
import itertools
import json
import lzma
import os
import resource
import shutil
import signal
import subprocess
import zlib
from pathlib import Path
from urllib.parse import urlsplit

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SWEEP = "sweep jobs.csv --cores 4 --vary scheduler.policy=fcfs,easy --threads 1"
TUNE = "tune jobs.csv --cores 4 --minimize mean_wait --evaluations 2 --seeds 2 --slices 1 --threads 1"
PLACE = "place problem.json --evaluations 5 --threads 1"

# What writes an earlier output, and what replaces it.
WRITERS = {
    "simulate": ("simulate network/dumbbell.toml --out out/result", "simulate jobs.csv --cores 4 --out out/result"),
    "sweep": (f"{SWEEP} --out out/result", f"{SWEEP} --seeds 2 --out out/result"),
    "tune": ("simulate jobs.csv --cores 4 --out out/result", f"{TUNE} --out out/result"),
    "place": ("simulate jobs.csv --cores 4 --out out/result", f"{PLACE} --out out/result"),
    "--report": ("simulate jobs.csv --cores 8 --report out/page.html", "usage jobs.csv --report out/page.html"),
    "report": ("usage jobs.csv --report out/page.html", "report stored --out out/page.html"),
    "export": ("export jobs.csv --as batsim --out out/jobs", "export jobs.csv --as swf --out out/jobs"),
    "--rankfile": ("export jobs.csv --as swf --out out/ranks", f"{PLACE} --rankfile out/ranks"),
}
# These record how long they took.
TIMED = {"tune", "place"}
NAMING_CALLS = ["linkat", "/^rename", "/^unlink"]


class Scene:
    def __init__(self, gridwright):
        self.gridwright = gridwright
        self.folder = gridwright.folder
        self.out = self.folder / "out"
        rows = "".join(f"{n * 10},{n * 10},{n * 10 + 50 + n},{1 + n % 3},u{n % 4}\n" for n in range(200))
        gridwright.write("jobs.csv", "submit,start,end,cores,user\n" + rows)
        shutil.copy(EXAMPLES / "placement/solver.json", self.folder / "problem.json")
        shutil.copytree(EXAMPLES / "network", self.folder / "network")
        self.out.mkdir()
        self.run("simulate jobs.csv --cores 4 --out stored")

    def run(self, command, **options):
        return self.gridwright.run(*command.split(), **options)

    def start(self, command, before=(), **options):
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        words = [*before, self.gridwright.program, *command.split()]
        return subprocess.Popen(words, cwd=self.folder, text=True, **streams | options)

    def ending(self, command, before=(), **options):
        process = self.start(command, before, **options)
        message = process.communicate(timeout=120)[1]
        return process.returncode, message

    def faulted(self, command, calls, fault, *more):
        strace = ["strace", "-f", "-o", os.devnull, "-e", f"trace={calls}", "-e", f"inject={calls}:{fault}", *more]
        return self.ending(command, strace)

    def files(self):
        """All but a sweep's journal, which is meant to grow."""
        paths = [path for path in self.out.rglob("*") if path.is_file() and path.name != "journal.jsonl"]
        return {path.name: path.read_bytes() for path in paths}

    def prepare(self, writer):
        """Gives the command, and the files before and after it."""
        first, command = WRITERS[writer]
        self.run(first)
        shutil.copytree(self.out, self.folder / "earlier")
        old = self.files()
        self.run(command)
        new = self.files()
        assert new != old
        self.reset()
        return command, old, new

    def reset(self):
        shutil.rmtree(self.out)
        shutil.copytree(self.folder / "earlier", self.out)


@pytest.fixture
def scene(gridwright):
    return Scene(gridwright)


def visible(files):
    return {name: content for name, content in files.items() if not name.startswith(".")}


def is_like(files, new, writer):
    return files.keys() == new.keys() if writer in TIMED else files == new


def capped(limit, value):
    return lambda: resource.setrlimit(limit, (value, value))


@pytest.mark.parametrize("writer", WRITERS)
def test_a_file_past_its_size_limit_leaves_the_earlier_output(scene, writer):
    command, old, new = scene.prepare(writer)
    for size in (0, max(map(len, new.values())) * 3 // 4):
        status, message = scene.ending(command, preexec_fn=capped(resource.RLIMIT_FSIZE, size))
        assert (status, "cannot write" in message, scene.files()) == (1, True, old)
    scene.run(command)
    assert is_like(scene.files(), new, writer)


@pytest.mark.parametrize("writer", ["simulate", "export"])
@pytest.mark.parametrize("calls", ["write", "linkat"])
def test_a_disk_that_fills_at_any_step_leaves_the_old_or_the_new(scene, writer, calls):
    command, old, new = scene.prepare(writer)
    for step in itertools.count(1):
        status, message = scene.faulted(command, calls, f"error=ENOSPC:when={step}")
        if scene.files() == new:
            break
        assert (status, "No space left" in message, scene.files()) == (1, True, old)
    assert step > 1


def test_a_failed_save_leaves_no_new_folder(scene):
    full = capped(resource.RLIMIT_FSIZE, 100)
    assert scene.ending("simulate jobs.csv --cores 4 --out out/result", preexec_fn=full)[0] == 1
    assert scene.faulted("simulate jobs.csv --cores 4 --out out/result", "/^mkdir", "error=ENOSPC")[0] == 1
    assert list(scene.out.iterdir()) == []


def test_a_sweep_goes_on_after_the_disk_filled_within_any_line_of_its_journal(scene):
    whole = scene.run(f"{SWEEP} --format csv").stdout
    for size in (5, 200, 900):
        assert scene.ending(f"{SWEEP} --out out/{size}", preexec_fn=capped(resource.RLIMIT_FSIZE, size))[0] == 1
        assert scene.run(f"{SWEEP} --out out/{size} --format csv").stdout == whole


@pytest.mark.parametrize("writer", WRITERS)
def test_a_kill_while_writing_leaves_the_earlier_output_and_no_litter(scene, writer):
    command, old, _ = scene.prepare(writer)
    assert scene.faulted(command, "linkat", "error=EIO:signal=KILL")[0] == -signal.SIGKILL
    assert scene.files() == old


@pytest.mark.parametrize("writer", ["simulate", "export"])
@pytest.mark.parametrize("calls", NAMING_CALLS)
def test_a_kill_between_any_two_renames_loses_nothing_and_mixes_nothing(scene, writer, calls):
    command, old, new = scene.prepare(writer)
    for step in itertools.count(1):
        scene.reset()
        if scene.faulted(command, calls, f"signal=KILL:when={step}")[0] == 0:
            break
        left = visible(scene.files())
        assert left.items() <= old.items() or left.items() <= new.items()
        if "summary.json" in left or writer == "export":
            assert left in (old, new)
        else:
            scene.run("report out/result --out page.html")
            assert scene.files() == new
        scene.run(command)
        assert scene.files() == new
    assert step > 1


@pytest.mark.parametrize("writer", ["simulate", "export"])
@pytest.mark.parametrize("name", ["INT", "TERM", "HUP"])
def test_a_signal_during_the_renames_waits_for_them_and_then_counts(scene, writer, name):
    command, _, new = scene.prepare(writer)
    heed = ["env", "--default-signal", "strace", "-o", os.devnull, "-e", f"inject=linkat:signal={name}:when=1"]
    assert scene.ending(command, heed)[0] == -signal.Signals[f"SIG{name}"]
    assert scene.files() == new


def test_drafts_do_not_pile_up_where_files_cannot_be_nameless(scene):
    command, old, new = scene.prepare("export")
    as_on_nfs = ["strace", "-o", os.devnull, "-P", scene.out, "-e", "inject=openat:error=EOPNOTSUPP:when=1"]
    killed = [*as_on_nfs, "-P", scene.out / ".jobs.partial", "-e", "inject=write:signal=KILL"]
    for _ in range(3):
        assert scene.ending(command, killed)[0] == -signal.SIGKILL
        assert scene.files() == old | {".jobs.partial": b""}
    assert scene.ending(command, as_on_nfs)[0] == 0
    assert scene.files() == new


def test_runs_that_save_in_one_folder_at_once_leave_one_result(scene):
    commands = [f"simulate jobs.csv --cores {cores} --out out/result" for cores in (3, 4, 5)]
    results = []
    for command in commands:
        scene.run(command)
        results.append(scene.files())
    slowly = ["strace", "-o", os.devnull, "-e", f"inject={NAMING_CALLS[1]}:delay_enter=30000"]
    runs = [scene.start(command, slowly) for command in commands]
    assert [(run.communicate()[1].count("gridwright:"), run.returncode) for run in runs] == [(0, 0)] * 3
    assert scene.files() in results


def test_the_modeller_keeps_a_scenario_that_it_cannot_save_again(scene):
    with scene.start("ui", stdout=subprocess.PIPE, preexec_fn=capped(resource.RLIMIT_FSIZE, 500)) as server:
        address = urlsplit(server.stdout.readline().strip())

        def save(zone, seal=""):
            connection = http.client.HTTPConnection(address.netloc, timeout=60)
            body = json.dumps({"file": "out/a.toml", "scenario": {"tz": zone}, "seal": seal})
            connection.request("POST", f"/api/save?{address.query}", body, {"Content-Type": "application/json"})
            return connection.getresponse().read().decode()

        try:
            seal = json.loads(save("UTC"))["seal"]
            old = scene.files()
            assert "cannot write" in save("x" * 1000, seal)
            assert scene.files() == old
            assert json.loads(save("Asia/Tokyo", seal))["seal"] != seal
        finally:
            server.kill()


PRINTERS = ["--help", "settings", "usage jobs.csv", "usage jobs.csv --format json", "inspect jobs.csv"]
PRINTERS += ["simulate jobs.csv", "export jobs.csv --as swf", f"{SWEEP} --format csv", TUNE, PLACE]


@pytest.mark.parametrize("command", PRINTERS)
def test_output_that_is_lost_is_a_failure(scene, command):
    with open("/dev/full", "w") as full:
        status, message = scene.ending(command, stdout=full)
    assert (status, "cannot write standard output" in message) == (1, True)


def test_a_closed_standard_output_sends_nothing_into_a_file(scene):
    assert scene.ending(f"{SWEEP} --out out/result", preexec_fn=lambda: os.close(1))[0] == 1
    assert all(line.startswith("{") for line in (scene.out / "result/journal.jsonl").read_text().splitlines())


@pytest.mark.parametrize("command", ["simulate jobs.csv --cores 4", SWEEP, TUNE, PLACE])
def test_a_closed_pipe_ends_a_command_quietly_after_its_files_are_saved(scene, command):
    reading, writing = os.pipe()
    os.close(reading)
    status, message = scene.ending(f"{command} --out out/result --report out/page.html", stdout=writing)
    os.close(writing)
    assert (status, "gridwright:" in message) == (-signal.SIGPIPE, False)
    assert {"summary.json", "page.html"} <= scene.files().keys()


def test_want_of_memory_at_any_step_leaves_the_old_or_the_new(scene):
    scene.gridwright.write("many.csv", "submit,runtime\n" + "".join(f"{n},{n % 7}\n" for n in range(200_000)))
    scene.run("simulate jobs.csv --cores 4 --out out/result")
    old = scene.files()
    failures = 0
    for mebibytes in range(64, 2048, 4):
        cap = capped(resource.RLIMIT_AS, mebibytes << 20)
        if scene.ending("--version", preexec_fn=cap)[0] != 0:
            continue
        status, message = scene.ending("simulate many.csv --cores 8 --out out/result", preexec_fn=cap)
        if status == 0:
            break
        assert (status, "out of memory" in message, scene.files()) == (1, True, old), message
        failures += 1
    assert failures > 0
    assert scene.files()["jobs.csv"].count(b"\n") == 200_001


def test_an_archive_that_needs_more_memory_is_not_called_damaged(scene):
    packed = bytearray(lzma.compress((scene.folder / "jobs.csv").read_bytes()))
    # The block's header now asks for a dictionary of 1 GiB.
    packed[16] = 36
    packed[20:24] = zlib.crc32(packed[12:20]).to_bytes(4, "little")
    scene.gridwright.write("jobs.xz", bytes(packed))
    assert scene.ending("usage jobs.xz")[0] == 0
    status, message = scene.ending("usage jobs.xz", preexec_fn=capped(resource.RLIMIT_AS, 900 << 20))
    assert (status, "out of memory" in message) == (1, True), message


def test_threads_that_cannot_start_are_a_failure_and_no_crash(scene):
    command = "sweep jobs.csv --vary cores=4..200 --threads 500"
    status, message = scene.ending(command, preexec_fn=capped(resource.RLIMIT_AS, 200 << 20))
    assert status == 0 or (status == 1 and "out of memory" in message), message


def test_no_output_replaces_an_input(scene):
    scene.gridwright.write("logs/2025/jobs.csv", (scene.folder / "jobs.csv").read_text())
    scene.gridwright.write("own.toml", "workload.file = 'jobs.csv'")
    os.link(scene.folder / "jobs.csv", scene.folder / "same.csv")
    before = {path: path.read_bytes() for path in scene.folder.rglob("*") if path.is_file()}
    for command in [
        "export own.toml --as swf --out own.toml",
        "export own.toml --as swf --out same.csv",
        "export logs --as swf --out logs/2025/jobs.csv",
        "export stored --as swf --out stored/summary.json",
        "simulate stored/scenario.toml --policy fcfs --out stored",
        "simulate stored --cores 4 --out stored",
        "simulate jobs.csv --report jobs.csv",
        "simulate jobs.csv --out .",
        "simulate jobs.csv --out jobs.csv/result",
        "tune stored/scenario.toml --minimize mean_wait --out stored",
        "report stored --out stored/jobs.csv",
        f"{PLACE} --rankfile problem.json",
        f"{PLACE} --out new --hostfile new/assignment.csv",
    ]:
        scene.run(command, status=2)
    with open(scene.folder / "stored/jobs.csv") as own_result:
        assert scene.ending("simulate - --cores 4 --out stored", stdin=own_result)[0] == 2
    assert {path: path.read_bytes() for path in scene.folder.rglob("*") if path.is_file()} == before


def test_only_an_ordinary_file_is_replaced_and_it_stays_private(scene):
    os.mkfifo(scene.out / "pipe")
    assert "not an ordinary file" in scene.run("export jobs.csv --as swf --out out/pipe", status=2).stderr
    assert (scene.out / "pipe").is_fifo()
    (scene.out / "private").touch(0o600)
    scene.run("export jobs.csv --as swf --out out/private")
    assert (scene.out / "private").stat().st_mode & 0o777 == 0o600


def test_a_summary_cannot_have_files_outside_its_folder_removed(scene):
    summary = scene.folder / "stored/summary.json"
    summary.write_text(summary.read_text().replace('"jobs.csv"', '"jobs.csv", "../problem.json"'))
    scene.run("simulate jobs.csv --cores 5 --out stored")
    assert (scene.folder / "problem.json").exists()
