"""The manual's commands and the examples all run, and its lists and links are true."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TOML_FILES = sorted(ROOT.glob("examples/**/*.toml"))
SCENARIOS = [path for path in TOML_FILES if "rates" not in path.name and path.parent.name != "actors"]


def commands_of(page):
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))
    return [line for line in blocks.replace("\\\n", " ").splitlines() if line.startswith("gridwright ")]


def run_in_shell(gridwright, commands):
    (gridwright.folder / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {"PATH": f"{gridwright.program.parent}{os.pathsep}{os.environ['PATH']}"}
    for command in commands:
        done = subprocess.run(
            command, shell=True, cwd=gridwright.folder, env=environment, capture_output=True, input=b""
        )
        assert done.returncode == 0, f"{command}\n{done.stderr.decode()}"


@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)], ids=lambda page: page.name)
def test_the_commands_of_a_page_run(gridwright, page):
    run_in_shell(gridwright, commands_of(page))


def test_the_example_in_each_help_runs(gridwright):
    names = re.findall(r"^  (\w+)  ", gridwright.run("--help").stdout.split("Subcommands:")[-1], re.MULTILINE)
    assert {"simulate", "inspect", "explain"} <= set(names)
    names.remove("ui")  # It serves until it is stopped.
    examples = [gridwright.run(name, "--help").stdout.split("Example:")[1].strip().splitlines()[0] for name in names]
    run_in_shell(gridwright, examples)


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: str(path.relative_to(ROOT / "examples")))
def test_an_example_passes_the_audit_and_its_result_repeats_it(gridwright, scenario):
    summary = gridwright.json("simulate", scenario, "--audit", "--out", "out")
    assert summary["audit"] == "passed"
    assert gridwright.json("simulate", "out/scenario.toml", "--audit") == summary


def test_the_page_of_settings_is_current(gridwright):
    assert (ROOT / "docs/settings.md").read_text() == gridwright.run("settings").stdout


def test_every_column_is_documented():
    declared = re.findall(r'\{"(\w+)", &J::', (ROOT / "src/gridwright/model/job_columns.cpp").read_text())
    page = (ROOT / "docs/job-table.md").read_text()
    assert len(declared) > 40
    assert [name for name in declared if f"`{name}`" not in page] == []


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    if not anchor or not target.exists():
        return target.exists()
    headings = re.findall(r"^#+ (.*)", prose_of(target), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)", prose_of(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []
