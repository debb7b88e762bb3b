"""The notebook, the examples and the manual's Python all run, and the stubs are true."""

import re
import runpy
from pathlib import Path

import nbclient
import nbformat
import pytest

from gridwright import _core

ROOT = Path(__file__).resolve().parents[2]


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


@pytest.mark.parametrize("page", ["python.md", "policies.md", "actors.md"])
def test_the_python_of_a_page_runs(page):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    exec("\n".join(blocks), {})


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
