"""Every scenario in examples/ runs."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TOML_FILES = sorted(ROOT.glob("examples/**/*.toml"))
SCENARIOS = [path for path in TOML_FILES if "rates" not in path.name and path.parent.name != "actors"]


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda path: str(path.relative_to(ROOT / "examples")))
def test_an_example_passes_the_audit_and_its_result_repeats_it(gridwright, scenario):
    summary = gridwright.json("simulate", scenario, "--audit", "--out", "out")
    assert summary["audit"] == "passed"
    assert gridwright.json("simulate", "out/scenario.toml", "--audit") == summary
