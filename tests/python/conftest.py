import json
import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GRIDWRIGHT", ROOT / "build/release/bin/gridwright"))
PACKAGES = str(PROGRAM.parents[1] / "python")
sys.path.insert(0, PACKAGES)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    """Each test runs beside a link to the examples, with no policy registered."""
    from gridwright import registry

    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", PACKAGES)
    registry.registered.clear()


@pytest.fixture
def program():
    """Runs a command line, and gives its JSON or, if it must fail, its message."""

    def run(line, *more, name="gridwright", fails=False):
        words = [PROGRAM.with_name(name), *line.split(), *more, "--format", "json"]
        done = subprocess.run(words, capture_output=True, text=True, timeout=300)
        assert (done.returncode != 0) == fails, done.stderr
        return done.stderr.splitlines()[-1].removeprefix("gridwright: ") if fails else json.loads(done.stdout)

    return run


@pytest.fixture
def example():
    """Registers the policy of an example."""
    return lambda name: runpy.run_path(f"examples/policies/{name}.py")


@pytest.fixture
def reference():
    if "GRIDWRIGHT_REFERENCE" not in os.environ:
        pytest.skip("GRIDWRIGHT_REFERENCE is not set")
    return Path(os.environ["GRIDWRIGHT_REFERENCE"]).resolve()
