"""Data grids: each system's finding, cases worked by hand, random grids through the audit, and bad input."""

import random
from itertools import pairwise
from statistics import mean

import pytest

BROKERS = [
    *["traversal-time", "random", "round-robin", "local", "shortest-queue", "data-present", "most-files"],
    *["most-files-queue", "access-cost", "queue-access-cost"],
]
OPTIMISERS = ["lru", "lfu", "none", "economic-binomial", "economic-zipf"]
PATTERNS = ["sequential", "random", "sample", "walk", "gaussian-walk", "zipf", "pareto", "geometric"]

# A file takes 10 s from the archive to the lab, which has room for two.
LAB = """
site = [{ name = "lab", nodes = [{ cores = 2 }] }]
workload.file = "jobs.csv"
network.model = "cm02"
platform.router = [{ name = "archive" }]
platform.link = [{ name = "line", from = "archive", to = "lab", bandwidth = "10B/s" }]

[data]
store = [{ name = "archive" }, { name = "lab", size = 200 }]
file = [{ name = "f", count = 4, size = 100, at = ["archive"] }]
"""


def options(settings):
    return [word for setting in settings for word in ("--set", setting)]


def example(gridwright, name, *settings):
    return gridwright.json("simulate", gridwright.root / f"examples/data/{name}.toml", "--audit", *options(settings))


def lab(gridwright, jobs, *settings, scenario=LAB):
    gridwright.write("jobs.csv", "submit,runtime,files\n" + "\n".join(jobs) + "\n")
    summary, rows = gridwright.simulate(gridwright.write("lab.toml", scenario), *options(settings))
    return summary, [(round(float(row["start"]), 6), round(float(row["end"]), 6)) for row in rows]


def deleted(gridwright):
    return [row["file"] for row in gridwright.rows("out/replicas.csv") if row["change"] == "deleted"]


def test_chicsim_sending_jobs_to_their_data_is_worst_without_replication_and_best_with_it(gridwright):
    brokers = ["random", "shortest-queue", "data-present", "local"]
    for replication, extreme in [("none", max), ("random", min), ("least-loaded", min)]:
        runs = {
            b: example(gridwright, "chicsim", f"data.broker={b}", f"data.replication={replication}") for b in brokers
        }
        assert extreme(brokers, key=lambda broker: runs[broker]["mean_response"]) == "data-present"
        assert runs["data-present"]["mean_job_bytes"] < runs["local"]["mean_job_bytes"] / 2


def test_edgsim_placing_by_data_alone_loses_to_estimated_time(gridwright):
    by_time, by_data = (example(gridwright, "edgsim", f"data.broker={b}") for b in ("traversal-time", "most-files"))
    assert by_data["mean_response"] > 1.5 * by_time["mean_response"]
    assert by_data["sites"][0]["completed"] > 900
    assert by_data["transferred_bytes"] < by_time["transferred_bytes"]


def test_gridnet_replicas_cut_the_response_and_none_is_made_when_writes_dominate(gridwright):
    replicated = example(gridwright, "gridnet")
    plain = example(gridwright, "gridnet", "data.replication=none")
    assert plain["replications"] == 0 < replicated["replications"]
    assert replicated["mean_response"] < 0.9 * plain["mean_response"]
    writing = "data.dataset.requests.writes=0.9"
    assert example(gridwright, "gridnet", writing)["replications"] == 0
    assert example(gridwright, "gridnet", writing, "data.cost=reads-only")["updates"] > 0


def test_staged_jobs_share_a_fetch_and_pin_their_files(gridwright):
    summary, times = lab(gridwright, ["0,100,f0 f1", "1,5,f0", "2,5,f2"])
    assert times == [(20, 120), (20, 25), (130, 135)]
    assert (summary["replications"], summary["reads"], summary["effective_network_usage"]) == (3, 4, 0.75)
    assert gridwright.json("explain", "lab.toml", "--job", "3")["causes"] == {"storage": 118, "transfer": 10}


def test_a_streamed_job_holds_its_core_and_computes_after_each_file(gridwright):
    jobs = ["0,6,f0 f1 f0"]
    assert lab(gridwright, jobs, "data.access=streamed")[1] == [(0, 26)]
    summary, times = lab(gridwright, jobs, "data.access=streamed", "data.optimiser=none")
    assert (times, summary["remote_reads"], summary["replications"]) == ([(0, 36)], 3, 0)


@pytest.mark.parametrize("access", ["staged", "streamed"])
@pytest.mark.parametrize(("optimiser", "victim"), [("lru", "f0"), ("lfu", "f1")])
def test_the_victim_of_an_optimiser(gridwright, access, optimiser, victim):
    jobs = [f"{50 * i},1,f{file}" for i, file in enumerate([0, 0, 1, 2])]
    lab(gridwright, jobs, f"data.access={access}", f"data.optimiser={optimiser}")
    assert deleted(gridwright) == [victim]


def test_a_streamed_job_whose_files_do_not_fit_is_named_and_runs(gridwright):
    def notices(files, *settings):
        summary, _ = lab(gridwright, ["0,1,f0", f"1,1,{files}"], "data.access=streamed", *settings)
        assert summary["completed"] == 2
        return gridwright.run("inspect", "lab.toml", *options(["data.access=streamed", *settings])).stdout

    assert "too small for the files of job '2': at 'lab' they need 300 bytes" in notices("f0 f1 f2")
    assert "too small" not in notices("f0 f1 f0")
    assert "too small" not in notices("f0 f1 f2", "data.optimiser=none")
    assert "too small" not in notices("f0 f1 f2", "data.store.lab.size=0")


def test_streamed_jobs_need_no_estimates(gridwright):
    assert lab(gridwright, ["0,1,f0"], "data.access=streamed")[0]["adjusted"] == {}
    assert not gridwright.json("inspect", gridwright.root / "examples/data/gridnet.toml")["adjusted"]


def test_sweeps_and_comparisons_show_the_time_that_reading_takes(gridwright):
    lab(gridwright, ["0,1,f0", "50,1,f0"])
    streamed = ("lab.toml", "--set", "data.access=streamed")
    assert "the lowest mean_response" in gridwright.run("sweep", *streamed, "--vary", "data.optimiser=none,lru").stdout
    assert "Mean response" in gridwright.run("simulate", *streamed, "--seeds", 2).stdout


def test_a_staged_file_that_is_not_kept_goes_with_its_job(gridwright):
    summary, times = lab(gridwright, ["0,1,f0", "50,1,f0"], "data.optimiser=none")
    assert (times, summary["deletions"]) == ([(10, 11), (60, 61)], 2)


def test_the_zipf_model_buys_a_file_once_it_is_more_popular_than_another(gridwright):
    settings = ["data.access=streamed", "data.optimiser=economic-zipf", "data.file.f.index=100"]
    summary, _ = lab(gridwright, ["0,0,f1 f1 f1 f2 f2 f0 f0 f0 f0"], *settings)
    assert (summary["remote_reads"], deleted(gridwright)) == (3, ["f2"])


def test_an_auction_takes_its_timeout_and_the_store_buys_meanwhile(gridwright):
    settings = ["data.access=streamed", "data.auction=true", "data.auction_timeout=2", "data.auction_reduction=0.5"]
    assert lab(gridwright, ["0,0,f0 f0"], *settings)[1] == [(0, 1.5 + 10 + 2)]
    assert lab(gridwright, ["0,0,f0 f0"], *settings, "data.optimiser=none")[1] == [(0, 24)]


def test_a_tree_copies_at_two_reads_more_than_writes_and_deletes_when_writes_lead(gridwright):
    tree = ["data.access=streamed", "data.replication=tree", "data.store.lab.parent=archive", "data.window=100"]
    assert lab(gridwright, ["0,0,f0 f0 write:f0", "200,0,f0"], *tree)[0]["replications"] == 0
    summary, times = lab(gridwright, ["0,0,f0 f0 f0 write:f0", "200,0,f0", "400,0,write:f0", "600,0,f0"], *tree)
    assert times == [(0, 40), (200, 200), (400, 410), (600, 610)]
    assert (summary["replications"], summary["updates"], deleted(gridwright)) == (1, 1, ["f0"])


def test_a_fetch_outlasts_a_broken_link_and_a_dead_one_is_reported(gridwright):
    gridwright.write("state.txt", "5 0\n30 1\n")
    broken = "platform.link.line.state_trace=state.txt"
    assert lab(gridwright, ["0,1,f0"], broken)[1] == [(75, 76)]
    assert lab(gridwright, ["0,1,f0"], broken, "network.model=optorsim")[1] == [(35, 36)]
    gridwright.write("state.txt", "5 0\n")
    assert "on their way" in gridwright.json("simulate", "lab.toml", "--set", broken)["stuck"][0]


def naive_equal_shares(flows, bandwidths):
    """Flows are (start, bytes, links)."""
    left, ends, now = [size for _, size, _ in flows], {}, 0.0
    while len(ends) < len(flows):
        active = [i for i, flow in enumerate(flows) if flow[0] <= now and i not in ends]
        rates = {i: min(bandwidths[k] / sum(k in flows[j][2] for j in active) for k in flows[i][2]) for i in active}
        until = min([now + left[i] / rates[i] for i in active] + [flow[0] for flow in flows if flow[0] > now])
        for i in active:
            left[i] -= rates[i] * (until - now)
            if left[i] < 1e-6:
                ends[i] = until
        now = until
    return [ends[i] for i in range(len(flows))]


@pytest.mark.parametrize("seed", range(8))
def test_equal_shares_match_a_naive_network_over_the_widest_routes(gridwright, seed):
    draw = random.Random(seed)
    pairs = {(draw.randrange(n), n) for n in range(1, 7)} | {tuple(sorted(draw.sample(range(7), 2))) for _ in range(5)}
    bandwidths = {pair: draw.uniform(10, 100) for pair in sorted(pairs)}

    def paths(way, goal):
        if way[-1] == goal:
            yield [tuple(sorted(pair)) for pair in pairwise(way)]
        for node in range(7):
            if node not in way and tuple(sorted((way[-1], node))) in pairs:
                yield from paths([*way, node], goal)

    def merit(path):
        return -min(bandwidths[k] for k in path), len(path), sum(1 / bandwidths[k] for k in path)

    rows = [(*draw.sample(range(7), 2), draw.randint(1, 500), draw.randint(0, 30)) for _ in range(25)]
    gridwright.write("flows.csv", "src,dst,bytes,start\n" + "".join("n{},n{},{},{}\n".format(*row) for row in rows))
    text = 'workload.transfers = "flows.csv"\nnetwork.model = "optorsim"\n'
    text += "".join(f'[[platform.host]]\nname = "n{node}"\n' for node in range(7))
    text += "".join(
        f'[[platform.link]]\nfrom = "n{a}"\nto = "n{b}"\nbandwidth = "{w}B/s"\n' for (a, b), w in bandwidths.items()
    )
    gridwright.simulate(gridwright.write("net.toml", text))
    flows = [(start, size, min(paths([a], b), key=merit)) for a, b, size, start in rows]
    ends = [float(row["end"]) for row in gridwright.rows("out/transfers.csv")]
    assert ends == pytest.approx(naive_equal_shares(flows, bandwidths))
    carried = sum(float(row["bytes"]) for row in gridwright.rows("out/links.csv"))
    assert carried == pytest.approx(sum(size * len(path) for _, size, path in flows))


def random_grid(draw):
    is_streamed = draw.random() < 0.5
    sites = [f"s{i}" for i in range(draw.randint(1, 5))]
    replication = draw.choice(["none", "random", "least-loaded", "tree"])
    lines = [
        f'network.model = "{draw.choice(["lv08", "cm02", "optorsim"])}"',
        'platform.router = [{ name = "hub" }]',
        f"information.interval = {draw.choice([0, 30])}",
        f'[[workload.generator]]\njobs = 80\nusers = 5\ninterval = {draw.choice([0, 5, 40])}\nwork = "exponential(30)"',
        f'cores = "uniform(1, 2)"\ninput = {draw.choice([0, 50])}',
        f'[data]\naccess = "{"streamed" if is_streamed else "staged"}"\nbroker = "{draw.choice(BROKERS)}"',
        f'optimiser = "{draw.choice(OPTIMISERS)}"\npattern = "{draw.choice(PATTERNS)}"\nreplication = "{replication}"',
        f"threshold = 2\nwindow = {draw.choice([20, 200])}\nmax_queue = {draw.choice([0, 2, 100])}",
        *(f"{flag} = {draw.choice(['true', 'false'])}" for flag in ("auction", "prefill", "one_by_one")),
        'file = [{ name = "f", count = 12, size = "uniform(0, 100)", at = ["hub"] },',
        '  { name = "g", count = 2, size = 50, spread = "in-turn" }]',
        f'dataset = [{{ name = "all", accesses = 3, writes = {0.2 if is_streamed else 0} }},',
        '  { name = "few", files = ["g"] }]',
        '[[data.store]]\nname = "hub"',
    ]
    if draw.random() < 0.6:
        lines.append(f'[failure]\nuptime = "exponential(300)"\ndowntime = 20\nretries = {draw.choice([0, 50])}')
    for site in sites:
        sharing = "space" if is_streamed else draw.choice(["space", "time", "fair"])
        lines += [
            f'[[site]]\nname = "{site}"\nsharing = "{sharing}"\nnodes = [{{ cores = {draw.randint(2, 4)} }}]',
            f'[[data.store]]\nname = "{site}"\nsize = {draw.randint(350, 600)}\nparent = "hub"',
            f'[[platform.link]]\nfrom = "hub"\nto = "{site}"\nbandwidth = "{draw.randint(5, 50)}B/s"',
        ]
    for job in draw.sample(range(1, 81), 20):
        at = draw.randint(0, 1500)
        for action in draw.choice([["cancel"], ["move"], ["move"], ["pause", "resume"]]):
            at += draw.randint(0, 50)
            lines.append(f'[[control]]\njob = "{job}"\nat = {at}\naction = "{action}"\nsite = "{draw.choice(sites)}"')
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("seed", range(120))
def test_no_job_or_master_is_lost_and_no_store_overfull_under_moves_and_failures(gridwright, seed):
    summary, rows = gridwright.simulate(gridwright.write("grid.toml", random_grid(random.Random(seed))))
    assert "stuck" not in summary
    assert sorted(int(row["id"]) for row in rows if row["state"] != "requeued") == list(range(1, 81))
    changes = gridwright.rows("out/replicas.csv")
    masters = {(row["store"], row["file"]) for row in changes if row["change"] == "master"}
    assert len(masters) == 14
    assert not any((row["store"], row["file"]) in masters for row in changes if row["change"] != "master")
    assert all(0 <= float(row["stored_bytes"]) <= 600 for row in changes if row["store"] != "hub")


def test_datasets_are_drawn_by_weight_and_keep_to_their_sites(gridwright):
    settings = ["data.dataset.rare.weight=0.25", "data.dataset.rare.files=big-0", "data.dataset.rare.sites=small2"]
    _, rows = gridwright.simulate(gridwright.root / "examples/data/edgsim.toml", *options(settings))
    assert {(row["site"], row["files"]) for row in rows if row["group"] == "rare"} == {("small2", "big-0")}
    assert mean(row["group"] == "rare" for row in rows) == pytest.approx(0.2, abs=0.04)


@pytest.mark.parametrize(
    ("files", "settings", "message"),
    [
        ("f9", [], "job '1': no store has a copy of 'f9'"),
        ("f0", ["data.file.f.at="], "lab.toml:10: data.file.f.at: this file has no copy"),
        ("f0", ["data.file.f.at=archiv"], "did you mean 'archive'?"),
        ("f0", ["data.store.archive.size=350"], "the file 'f3' has no copy"),
        ("f0 f1 f2", [], "storage is too small for the files of job '1': at 'lab' they need 300 bytes"),
        ("f0", ["platform.router.island.name=island", "data.store.island.size=1"], "no route from 'lab' to 'island'"),
        ("f0", ["data.store.nowhere.size=1"], "no site or node of the platform is named 'nowhere'"),
        ("write:f0", [], "only streamed jobs write"),
        ("", [], "no job uses a file"),
        ("f0", ["data.file.f1.size=1"], "two files are named 'f1'"),
        ("f0", ["data.replication=tree"], "needs stores with a 'parent'"),
        ("f0", ["data.replication=tree", "data.store.lab.parent=lab"], "its own ancestor"),
        ("f0", ["data.access=streamed", "scheduler.policy=easy"], "in order of arrival"),
        ("f0", ["data.auction=true"], "has no effect"),
        ("f0", ["broker.strategy=time"], "set data.broker"),
    ],
)
def test_bad_input_is_named_before_the_run(gridwright, files, settings, message):
    gridwright.write("jobs.csv", f"submit,runtime,files\n0,1,{files}\n")
    assert message in gridwright.error("simulate", gridwright.write("lab.toml", LAB), *options(settings))
