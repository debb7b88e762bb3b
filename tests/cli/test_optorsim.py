"""OptorSim's own files, and its results."""

import csv
import re
import shutil
from itertools import pairwise
from statistics import mean

import pytest

BROKERS = {"random": 1, "queue_length": 2, "access_cost": 3, "queue_access_cost": 4}
OPTIMISERS = {"none": 1, "lru": 2, "lfu": 3, "eco_binomial": 4, "eco_zipf": 5}
# Two routes from CERN tie in OptorSim, whose runs with LRU and LFU happened to take the other one. Narrowing a link
# that is never a bottleneck makes ours the same.
BY_SITE_15 = ["--set", "platform.link.23-25.bandwidth=2400Mbps"]
OURS = "examples/data/optorsim"


def changed(text, **parameters):
    """An underscore in a name stands for a dot."""
    return text + "".join(f"\n{name.replace('_', '.')} = {value}" for name, value in parameters.items())


@pytest.fixture
def theirs(gridwright, reference):
    """Runs a reference configuration with some parameters changed."""
    for folder in ("examples", "derived"):
        (gridwright.folder / folder).symlink_to(reference / "optorsim" / folder)

    def run(name, *options, **parameters):
        text = changed((reference / f"optorsim/parameters/{name}.conf").read_text(), **parameters)
        return gridwright.json("simulate", gridwright.write("run.conf", text), "--audit", *options)

    return run


@pytest.fixture
def ours(gridwright):
    """Copies the example, and returns a function that edits one of its files."""
    shutil.copytree(gridwright.root / OURS, gridwright.folder / OURS)

    def edit(name, change):
        path = gridwright.folder / OURS / name
        path.write_bytes(change(path.read_text()).encode())

    return edit


def simulate(gridwright, *arguments):
    return gridwright.simulate(f"{OURS}/parameters.conf", *arguments)


def published(reference, config, broker, optimiser, auction="no"):
    with open(reference / "optorsim/summary.csv") as file:
        rows = {tuple(row.values())[:5]: row for row in csv.DictReader(file)}
    return rows[config, broker, optimiser, "zipf", auction]


@pytest.mark.parametrize("optimiser", OPTIMISERS)
def test_the_simple_grid_gives_optorsims_exact_times(theirs, optimiser):
    summary = theirs("simple", optimiser=OPTIMISERS[optimiser])
    figures = summary["mean_response"], summary["effective_network_usage"], summary["replications"]
    assert figures == pytest.approx((3512.25, 1, 0) if optimiser == "none" else (344.25, 0.01, 8), abs=1e-9)


@pytest.mark.parametrize(("optimiser", "expected"), [(2, (3512.25, 800)), (4, (1552.41, 21)), (5, (1532.25, 8))])
def test_a_small_store_gives_optorsims_exact_times(theirs, optimiser, expected):
    summary = theirs("simple_small_se", optimiser=optimiser)
    assert (summary["mean_response"], summary["replications"]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("broker", "optimiser"),
    [
        (broker, optimiser)
        for broker in BROKERS
        for optimiser in OPTIMISERS
        if optimiser in ("none", "lru") or broker == "queue_access_cost"
    ],
)
def test_the_cms_testbed_is_within_optorsims_spread(theirs, reference, broker, optimiser):
    def mean_time(broker):
        choices = {"scheduler": BROKERS[broker], "optimiser": OPTIMISERS[optimiser]}
        route = BY_SITE_15 if optimiser in ("lru", "lfu") else []
        runs = [theirs("cms", "--seed", seed, *route, **choices) for seed in range(1, 6)]
        return mean(run["mean_response"] for run in runs)

    if (broker, optimiser) == ("access_cost", "lru"):  # Too noisy for more than an order.
        assert mean_time(broker) < mean_time("queue_access_cost")
    else:
        expected = float(published(reference, "cms", broker, optimiser)["mean_job_time_s"])
        assert mean_time(broker) == pytest.approx(expected, rel=0.1 if optimiser == "none" else 0.25)


def test_the_older_layout_and_background_traffic_are_read(theirs):
    old = theirs("gridpp", grid_configuration_file="examples/gridpp_grid_2004.conf", number_jobs=100)
    assert old["mean_response"] == theirs("gridpp", number_jobs=100)["mean_response"]
    busy = theirs("cms", background_bandwidth="yes", number_jobs=100)
    assert busy["mean_response"] > theirs("cms", number_jobs=100)["mean_response"]


def test_the_example_gains_from_copies_and_its_result_repeats_it(gridwright, ours):
    plain, _ = simulate(gridwright, "--set", "data.optimiser=none")
    summary, _ = simulate(gridwright)
    assert summary["mean_response"] < plain["mean_response"] / 5
    assert summary["effective_network_usage"] < 0.2 < plain["effective_network_usage"] == 1
    assert gridwright.json("simulate", "out/scenario.toml", "--audit") == summary


def test_files_as_people_save_them(gridwright, ours):
    expected, _ = simulate(gridwright)
    ours("parameters.conf", lambda text: text.replace(" = ", ":").replace("optimiser", "Optimiser") + "gui = yes\n")
    for name in ("parameters.conf", "grid.conf", "jobs.conf"):
        ours(name, lambda text: "\ufeff" + text.replace(" ", " \t").replace("\n", " \r\n\r\n"))
    assert simulate(gridwright)[0] == expected


def test_the_kinds_of_users(gridwright, ours):
    def submits(**parameters):
        ours("parameters.conf", lambda text: changed(text, **parameters))
        return [float(row["submit"]) for row in simulate(gridwright)[1]]

    assert submits(users=1)[:2] == [20, 40]
    times = submits(users=2)
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert max(gaps) < 40
    assert mean(gaps) == pytest.approx(20, rel=0.1)
    assert sum(15 <= time / 3600 < 16 for time in submits(users=3, number_jobs=600)) == pytest.approx(100, abs=1)


def test_background_traffic_follows_the_hour_at_each_link(gridwright, ours):
    gridwright.write("matrix.conf", "-,2 -,2 -,2 -,2 -,2\n" * 5)
    gridwright.write("data/usual.dat", "".join(f"{i / 2},{0.5 if i == 6 else 1},0\n" for i in range(48)))
    more = {"bandwidth_configuration_file": "matrix.conf", "data_directory": "data/", "default_background": "usual.dat"}

    def first_transfer(hour):
        ours(
            "parameters.conf",
            lambda text: changed(text, background_bandwidth="yes", time_of_day=hour, number_jobs=1, **more),
        )
        simulate(gridwright)
        row = gridwright.rows("out/file_transfers.csv")[0]
        return float(row["end"]) - float(row["start"])

    assert first_transfer(1) == pytest.approx(2 * first_transfer(0))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (
            "parameters.conf",
            "optimiser = 2",
            "optimiser = 9",
            r"parameters.conf:9: optimiser is '9'; give a number from 1 to 5",
        ),
        ("parameters.conf", "optimiser", "optimizer", r"parameters.conf:9: .* did you mean 'optimiser'"),
        ("parameters.conf", "number.jobs = 300", "", r"number.jobs is missing"),
        (
            "parameters.conf",
            "optorsim/grid.conf",
            "grid.conf",
            r"parameters.conf:2: .*paths start at the working folder",
        ),
        ("parameters.conf", "distribution = 0", "distribution = 1", r"parameters.conf:13: .*no copy"),
        ("grid.conf", "100000", "5000", r"jobs.conf:7: .*'muon5' has no copy"),
        ("grid.conf", "622 155 155", "622 155", r"grid.conf:4: this row has 7 numbers"),
        ("grid.conf", "622 155 155", "622 155 45", r"grid.conf:7: the link to site 1"),
        ("grid.conf", "622", "0", r"no route from 'site2' to"),
        ("jobs.conf", "jets jet0", "jets jet9", r"jobs.conf:24: .*no store has a copy of 'jet9'"),
        ("jobs.conf", "2 muons jets\n3 muons jets", "", r"jobs.conf:23: no site with worker nodes accepts 'muons'"),
        ("jobs.conf", "muons 0.6", "muon 0.6", r"did you mean 'muons'"),
        ("jobs.conf", "jet0 500", "jet0 big", r"jobs.conf:14: the size 'big'"),
    ],
)
def test_bad_files_are_named_with_their_line(gridwright, ours, name, old, new, message):
    ours(name, lambda text: text.replace(old, new))
    assert re.search(message, gridwright.error("simulate", f"{OURS}/parameters.conf"))
