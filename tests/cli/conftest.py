import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("GRIDWRIGHT", ROOT / "build/release/bin/gridwright"))


class Gridwright:
    """Runs the program in a scratch folder."""

    program = PROGRAM
    root = ROOT

    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, status=0, **options):
        command = [PROGRAM, *map(str, arguments)]
        options.setdefault("input", "")
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options)
        assert done.returncode == status, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--format", "json", **options).stdout)

    def error(self, *arguments, **options):
        """The message of a run that must be refused as bad input."""
        done = self.run(*arguments, status=2, **options)
        assert done.stdout == ""
        return done.stderr

    def commands(self):
        names = re.findall(r"^  (\w+)  ", self.run("--help").stdout.split("Commands:")[1], re.MULTILINE)
        assert {"simulate", "inspect", "explain"} <= set(names)
        return names

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def rows(self, name):
        with open(self.folder / name, newline="") as file:
            return list(csv.DictReader(file))

    def simulate(self, *arguments):
        """The summary and the jobs of an audited run."""
        summary = self.json("simulate", *arguments, "--audit", "--out", "out")
        return summary, self.rows("out/jobs.csv")


@pytest.fixture
def gridwright(tmp_path):
    return Gridwright(tmp_path)


@pytest.fixture
def reference():
    """The folder of real inputs with known answers, which belong to other people."""
    if "GRIDWRIGHT_REFERENCE" not in os.environ:
        pytest.skip("GRIDWRIGHT_REFERENCE is not set")
    return Path(os.environ["GRIDWRIGHT_REFERENCE"]).resolve()


@pytest.fixture
def mpirun():
    """Runs real ranks as an ordinary user, in a folder that such a user can read, which holds `examples`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for program in ("gridwright-mpi", "gridwright-cbc"):
            shutil.copy(PROGRAM.with_name(program), folder)
        shutil.copytree(ROOT / "examples", folder / "examples")
        folder.chmod(0o777)
        user = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}
        local = {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_pml": "ob1", "OMPI_MCA_oob_tcp_if_include": "lo"}
        environment = {**os.environ, **local, "HOME": name, "TMPDIR": name}

        def run(ranks, *arguments):
            command = ["mpirun", "--oversubscribe", "-n", ranks, "./gridwright-mpi", *arguments]
            options = {"cwd": folder, "env": environment, "capture_output": True, "text": True, "timeout": 120}
            return subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, **options, **user)

        run.folder = folder
        yield run
