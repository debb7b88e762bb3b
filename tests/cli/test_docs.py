"""Every block of code in the manual runs and prints what it shows, and the manual's lists and links are true."""

import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# Commands that build, install or serve, by how they begin: the file that runs each, and its words there.
RUN_ELSEWHERE = {
    "make": (".ci/run", "make test\nmake demo\nmake installs"),
    "cmake --install": ("scripts/check-installs", "cmake --install"),
    "cd build/release && cpack": ("scripts/check-installs", "&& cpack"),
    "sudo apt install": ("scripts/check-installs", "apt-get install --simulate ./gridwright_*.deb"),
    "scripts/install-packages build": ("Makefile", "scripts/install-packages build"),
    "pip install git+file://": ("scripts/check-installs", 'pip install "git+file://'),
    "pip wheel": ("scripts/check-installs", "pip wheel"),
    "micromamba create": ("scripts/check-installs", '--file "$root/environment.yml"'),
    "gridwright ui": ("web/tests/modeller.test.js", '"ui"'),
}

# The files that the manual's scenarios name.
FILES = {
    "jobs.csv": "submit,work\n0,1000\n",
    "flows.csv": "src,dst,bytes\na,b,1e9\n",
    "speed.txt": "0 1\n",
    "up.txt": "0 1\n",
    "montage.json": (ROOT / "examples/placement/pipeline.json").read_text(),
    **{path.name: path.read_text() for path in ROOT.glob("examples/volumes/*")},
}


class Block(NamedTuple):
    language: str
    file: str
    text: str


def blocks_of(page, languages=""):
    found = re.findall(r"^```(\w*) ?(.*)\n((?s:.*?))^```", page.read_text(), re.MULTILINE)
    return [Block(*block) for block in found if not languages or block[0] in languages.split()]


def for_pages_with(languages):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks_of(page, languages)], ids=lambda p: p.name)


def commands_of(block):
    """Each with the output that is shown for it, or None."""
    text = block.text.replace("\\\n", " ")
    if block.language == "sh":
        return [(line, None) for line in text.splitlines()]
    assert text.startswith("$ ")
    return [part.split("\n", 1) for part in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]]


def output_of(gridwright, command):
    environment = os.environ | {"PATH": f"{gridwright.program.parent}{os.pathsep}{os.environ['PATH']}"}
    program = command.split()[0]
    if program != "export" and not shutil.which(program, path=environment["PATH"]):
        assert program.startswith("own-") or (ROOT / f"examples/actors/{program}.cpp").exists()
        pytest.skip(f"{program} is not built")
    options = {"cwd": gridwright.folder, "env": environment, "capture_output": True, "input": "", "text": True}
    done = subprocess.run(["bash", "-e", "-o", "pipefail", "-c", command], **options)
    assert done.returncode == 0, f"{command}\n{done.stderr}"
    return done.stdout


def is_shown_by(shown, output):
    lines = ("(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    return re.fullmatch("".join(lines), output)


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(each)}" for key, each in value.items()) + "}"
    return f"[{', '.join(map(as_toml, value))}]" if isinstance(value, list) else json.dumps(value, default=str)


def on_top_of(first, later):
    if not isinstance(first, dict):
        return later
    return first | {key: on_top_of(first.get(key), value) for key, value in later.items()}


@pytest.fixture(autouse=True)
def beside_the_examples(gridwright):
    (gridwright.folder / "examples").symlink_to(ROOT / "examples")


@for_pages_with("sh console")
def test_the_commands_of_a_page_run_and_print_what_it_shows(gridwright, request, page):
    for block in blocks_of(page, "toml"):
        if block.file:
            gridwright.write(block.file, block.text)
    for command, shown in (pair for block in blocks_of(page, "sh console") for pair in commands_of(block)):
        if elsewhere := [where for start, where in RUN_ELSEWHERE.items() if command.startswith(start)]:
            assert all(words in (ROOT / file).read_text() for file, words in elsewhere), command
        elif on_ranks := re.fullmatch(r"mpirun -n (\d+) gridwright-mpi (.*)", command):
            done = request.getfixturevalue("mpirun")(on_ranks[1], *shlex.split(on_ranks[2]))
            assert done.returncode == 0, done.stderr
        else:
            output = output_of(gridwright, command)
            assert shown is None or is_shown_by(shown, output), f"{command}\n{output}"


@for_pages_with("toml")
def test_the_toml_of_a_page_has_its_effect(gridwright, page):
    for name, text in FILES.items():
        gridwright.write(name, text)
    tables = [tomllib.loads(block.text) for block in blocks_of(page, "toml")]
    for table in (on_top_of(tables[0], later) for later in tables):
        file = gridwright.write("page.toml", "".join(f"{key} = {as_toml(value)}\n" for key, value in table.items()))
        billing = ("usage", "examples/usage/cluster.sacct", "--rates", file)
        assert (
            "has no effect"
            not in gridwright.run(*(billing if "rate" in table else ("simulate", file, "--audit"))).stderr
        )


@for_pages_with("csv")
def test_the_job_tables_of_a_page_are_read(gridwright, page):
    for block in blocks_of(page, "csv"):
        assert gridwright.json("inspect", "-", input=block.text)["jobs"] == block.text.count("\n") - 1


@for_pages_with("cpp cmake")
def test_compiled_code_is_from_an_example(page):
    for block in blocks_of(page, "cpp cmake"):
        source = map(str.strip, (ROOT / block.file).read_text().splitlines())
        assert all(line.strip() in source for line in block.text.splitlines()), block.file


def test_no_block_is_of_an_untested_kind():
    """tests/python/test_manual.py runs the Python."""
    tested = {"sh", "console", "toml", "csv", "cpp", "cmake", "python"}
    assert {
        (page.name, block.language) for page in PAGES for block in blocks_of(page) if block.language not in tested
    } == set()


def test_the_example_in_each_help_runs(gridwright):
    commands = [name for name in gridwright.commands() if name != "ui"]  # It serves until it is stopped.
    for words in [(), *zip(commands)]:
        output_of(gridwright, gridwright.run(*words, "--help").stdout.split("Example:")[1].strip())
    assert (ROOT / gridwright.run("ui", "--help").stdout.split()[-1]).is_file()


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


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []
