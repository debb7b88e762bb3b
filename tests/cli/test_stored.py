"""Result folders that earlier versions wrote still open. Never write those in tests/stored anew."""

import json
from pathlib import Path

import pytest

FOLDERS = sorted(Path(__file__).parents[1].glob("stored/*/*"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: f"{folder.parent.name}/{folder.name}")
def test_a_stored_result_is_reported_and_its_scenario_runs(gridwright, folder):
    stored = json.loads((folder / "summary.json").read_text())
    gridwright.run("report", folder)
    assert '"answer":' in (gridwright.folder / "report.html").read_text()
    again = gridwright.json("simulate", folder / "scenario.toml", "--audit")
    assert again["jobs"] > 0
    if "jobs.csv" in stored["files"]:
        assert again["mean_wait"] == pytest.approx(stored["mean_wait"])
        assert gridwright.json("usage", folder)["total"]["core_seconds"] == pytest.approx(stored["core_seconds"])
