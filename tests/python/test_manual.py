"""The notebook, the examples and the manual's Python all run, and the stubs are true."""

import inspect
import re
import runpy
import subprocess
from pathlib import Path

import nbclient
import nbformat
import pytest
from conftest import PROGRAM

import gridwright
from gridwright import _core

ROOT = Path(__file__).resolve().parents[2]
PAGES_WITH_PYTHON = [page for page in sorted(ROOT.glob("docs/*.md")) if "```python" in page.read_text()]


def test_the_notebook_runs_and_shows_a_report(tmp_path, monkeypatch):
    for variable in "IPYTHONDIR", "JUPYTER_RUNTIME_DIR":
        monkeypatch.setenv(variable, str(tmp_path))
    notebook = nbformat.read("examples/tour.ipynb", as_version=4)
    nbclient.execute(notebook, cwd="examples", timeout=300, startup_timeout=300)
    pages = [shown.get("data", {}).get("text/html", "") for cell in notebook.cells for shown in cell.get("outputs", [])]
    assert any(page.startswith("<iframe") for page in pages)


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/policies/*.py")), ids=lambda path: path.stem)
def test_an_example_runs(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert len(capsys.readouterr().out.splitlines()) >= 2


@pytest.mark.parametrize("page", PAGES_WITH_PYTHON, ids=lambda page: page.name)
def test_the_python_of_a_page_runs(page):
    blocks = re.findall(r"^```python\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    exec("\n".join(blocks), {})


@pytest.mark.parametrize("command", ["simulate", "usage", "sweep", "tune"])
def test_the_keywords_are_the_options(command):
    text = subprocess.run([PROGRAM, command, "--help"], capture_output=True, text=True, check=True).stdout
    only_for_printing = {"format", "report", "anonymize", "show", "allocations"}
    keywords = {
        name.rstrip("_").replace("_", "-") for name in inspect.signature(getattr(gridwright, command)).parameters
    }
    assert keywords - {"inputs"} == set(re.findall(r"^  --([\w-]+)", text, re.MULTILINE)) - only_for_printing


def test_the_stub_declares_what_the_module_has():
    stub = {}
    source = (ROOT / "python/gridwright/_core.pyi").read_text()
    exec("from __future__ import annotations\n" + source, stub)

    def members(scope):
        return {name for name in scope if not name.startswith("_")}

    declared = set(re.findall(r"^(?:def |class )?(\w+)[(:]", source, re.MULTILINE))
    assert declared == members(vars(_core))
    for name in declared:
        if isinstance(stub.get(name), type):
            assert members(vars(stub[name])) == members(vars(getattr(_core, name))), name
