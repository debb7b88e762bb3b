"""Python functions as actors on a virtual grid."""

import os
import runpy
import signal
import subprocess
import threading
import time
import traceback
from pathlib import Path

import pytest

import gridwright

LAN = "examples/actors/lan.toml"


@pytest.fixture
def grid():
    return gridwright.VirtualGrid(LAN, set={"network.model": "cm02"})


def test_master_and_workers_do_the_same_as_in_cpp(capsys):
    runpy.run_path("examples/actors/master_worker.py", run_name="__main__")
    lines = capsys.readouterr().out.splitlines(True)
    program = Path(gridwright.__file__).parents[2] / "bin/master_worker"
    assert lines == [
        subprocess.check_output([program, f"examples/actors/{name}.toml"], text=True) for name in ("lan", "wan")
    ]
    assert lines[0].startswith("1270607 primes")


def test_time_passes_by_the_models_and_a_message_is_a_copy(grid):
    def echo(self):
        message = self.receive("main")
        message.payload.append(self.now())
        self.post(message.sender, message.payload)

    def main(self):
        sent = []
        self.sleep(2)
        self.compute(3e9)
        self.send(self.spawn("echo", grid.hosts[1], echo), sent, bytes=1.25e9)
        answer = self.receive()
        self.join("echo")
        before = self.now()
        return sent, answer, self.receive(timeout=4), self.now() - before

    sent, answer, nothing, waited = grid.run(main).value
    assert (sent, answer.sender, nothing, waited) == ([], "echo", None, pytest.approx(4))
    assert answer.payload == [pytest.approx(2 + 3 + 1 + 20e-6)]
    assert 10 < answer.bytes < 100


def test_a_deadlock_says_who_waits_for_whom_and_unwinds_the_actors(grid):
    unwound = []

    def wait_for(self, other):
        try:
            self.receive(other)
        except Exception:
            unwound.append("caught")
        finally:
            unwound.append(self.name)

    with pytest.raises(gridwright.Deadlock, match="'other'") as error:
        grid.run(lambda self: wait_for(self, self.spawn("other", self.host, wait_for, "main")))
    assert [(wait.actor, wait.call, wait.awaited) for wait in error.value.waits] == [
        ("main", "receive", "other"),
        ("other", "receive", "main"),
    ]
    assert unwound == ["other", "main"]


def test_an_exception_reaches_the_caller_with_its_traceback(grid):
    def divide(self):
        return 1 / self.now()

    with pytest.raises(ZeroDivisionError) as error:
        grid.run(lambda self: self.join(self.spawn("other", self.host, divide)))
    assert traceback.extract_tb(error.tb)[-1].name == "divide"
    assert grid.run(lambda self: self.name).value == "main"


def test_measured_time_is_scaled_and_can_be_replayed(grid):
    def spin(self):
        end = time.thread_time() + 0.02
        while time.thread_time() < end:
            pass

    assert grid.run(spin).summary["makespan"] == 0
    measured = grid.run(spin, cpu_time="measured", reference_speed=1e11, recording="cpu.csv").summary["makespan"]
    assert measured > 1.9
    assert grid.run(lambda self: None, cpu_time="replayed", recording="cpu.csv").summary["makespan"] == measured


@pytest.mark.parametrize(
    ("main", "message"),
    [
        (lambda self: self.send("mian", 1), "did you mean 'main'"),
        (lambda self: self.sleep(-1), "asks for -1 seconds"),
        (lambda self: self.spawn("main", self.host, print), "already an actor"),
        (lambda self: self.join(self.spawn("thief", self.host, lambda other: self.now())), "its own handle"),
    ],
)
def test_misuse_is_refused(grid, main, message):
    with pytest.raises(gridwright.InputError, match=message):
        grid.run(main)


def test_a_handle_is_void_after_the_run(grid):
    with pytest.raises(RuntimeError, match="only during the call"):
        grid.run(lambda self: self).value.now()


@pytest.mark.parametrize("step", [lambda self: self.sleep(1), lambda self: None], ids=["in calls", "in its own code"])
def test_ctrl_c_ends_an_endless_actor(grid, step):
    def main(self):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        while True:
            step(self)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        grid.run(main)
    signal.signal(signal.SIGINT, previous)
