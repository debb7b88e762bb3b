"""The methods of `place`, against published answers and brute force."""

import csv
import itertools
import json
import math
import os
import pty
import random
import signal
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/placement"
STONE, HEFT, SOLVER = (EXAMPLES / f"{name}.json" for name in ("stone", "heft", "solver"))


def by_method(result):
    return {row["method"]: row for row in result["methods"]}


@pytest.mark.parametrize("method", ["auto", "mincut", "exact", "ga"])
def test_stones_example(gridwright, method):
    result = gridwright.json("place", STONE, "--method", method)
    assert (result["objective"], result["bound"], result["optimal"]) == (38, 38, True)
    assert result["assignment"] == [0, 0, 0, 0, 0, 1]


def test_the_schedules_of_the_heft_paper(gridwright):
    heft = gridwright.json("place", HEFT, "--method", "heft")
    assert (heft["objective"], heft["assignment"]) == (80, [2, 0, 2, 1, 2, 1, 2, 0, 1, 1])
    assert heft["start"] == [0, 27, 9, 18, 28, 26, 38, 57, 56, 73]
    cpop = gridwright.json("place", HEFT, "--method", "cpop")
    assert (cpop["objective"], cpop["start"]) == (86, [0, 16, 28, 25, 35, 42, 39, 54, 65, 79])
    search = gridwright.json("place", HEFT, "--method", "ga", "--evaluations", 500)
    assert search["history"][0]["objective"] == 80
    assert search["history"][-1]["objective"] == search["objective"] == 73


def random_allocation(seed, modules=6):
    draw = random.Random(seed)
    processors = 2 + seed % 2
    scale = draw.choice([1, 1, 1e-7, 1e9, 0.37])

    def matrix(rows, most, unit):
        return [
            [None if draw.random() < 0.08 else draw.randint(0, most) * unit for _ in range(processors)]
            for _ in range(rows)
        ]

    pairs = itertools.product(range(modules), repeat=2)
    problem = {
        "exec_cost": matrix(modules, 20, scale),
        "traffic": [[a, b, draw.randint(1, 6) * scale] for a, b in pairs if draw.random() < 1.5 / modules],
        "comm_weight": draw.choice([1, 0.5, 0]),
        "objective": draw.choice(["total", "total", "bottleneck"]),
    }
    if draw.random() < 0.7:
        problem["distance"] = matrix(processors, 4, 1)
    if seed % 4:
        problem["memory"] = [draw.randint(0, 5) for _ in range(modules)]
        problem["memory_limit"] = [draw.randint(4, 2 * modules) for _ in range(processors)]
        problem["apart"] = [draw.sample(range(modules), 2)]
    if seed % 3 == 0:
        problem["together"] = [draw.sample(range(modules), 2)]
    return problem


def cost_of(problem, on):
    busy = [0] * len(problem["exec_cost"][0])
    for p, limit in enumerate(problem.get("memory_limit", [])):
        if sum(need for need, there in zip(problem["memory"], on, strict=True) if there == p) > limit:
            return math.inf
    if any(on[a] != on[b] for a, b in problem.get("together", [])) or any(
        on[a] == on[b] for a, b in problem.get("apart", [])
    ):
        return math.inf
    items = [(row[p], 1, {p}) for row, p in zip(problem["exec_cost"], on, strict=True)]
    for a, b, volume in problem["traffic"]:
        distance = problem["distance"][on[a]][on[b]] if "distance" in problem else int(on[a] != on[b])
        items.append((distance, volume * problem["comm_weight"], {on[a], on[b]}))
    if any(cost is None for cost, _, _ in items):
        return math.inf
    for cost, weight, ends in items:
        for p in ends:
            busy[p] += cost * weight
    return sum(cost * weight for cost, weight, _ in items) if problem["objective"] == "total" else max(busy)


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRIDWRIGHT_SEEDS", 40))))
def test_allocations_against_brute_force(gridwright, seed):
    problem = random_allocation(seed)
    file = gridwright.write("p.json", json.dumps(problem))
    optimum = min(cost_of(problem, on) for on in itertools.product(range(2 + seed % 2), repeat=6))
    if optimum == math.inf:
        for method in ("auto", "exact"):
            assert "no placement exists" in gridwright.error("place", file, "--method", method)
        return
    default = gridwright.json("place", file)
    assert cost_of(problem, default["assignment"]) == pytest.approx(optimum, rel=1e-9)
    methods = by_method(gridwright.json("place", file, "--method", "all", "--evaluations", 300))
    for name, row in {**methods, "auto": default}.items():
        assert row["bound"] <= optimum * (1 + 1e-9), name
        if name != "merge":
            assert row["objective"] == pytest.approx(optimum, rel=1e-9), name
        assert row["optimal"] or name not in ("auto", "exact", "mincut")


@pytest.mark.parametrize("seed", range(8))
def test_workflows_against_brute_force(gridwright, seed):
    draw = random.Random(seed)
    times = [[draw.randint(0, 9) for _ in range(2)] for _ in range(5)]
    edges = [[a, b, draw.randint(0, 6)] for a, b in itertools.combinations(range(5), 2) if draw.random() < 0.3]

    def makespan(order, on):
        free, end = [0, 0], {}
        for task in order:
            arrivals = [end.get(a, math.inf) + cost * (on[a] != on[b]) for a, b, cost in edges if b == task]
            end[task] = free[on[task]] = max([free[on[task]], *arrivals]) + times[task][on[task]]
        return max(free)

    optimum = min(
        makespan(order, on) for order in itertools.permutations(range(5)) for on in itertools.product((0, 1), repeat=5)
    )
    file = gridwright.write("w.json", json.dumps({"exec_cost": times, "edges": edges}))
    methods = by_method(gridwright.json("place", file, "--method", "all", "--evaluations", 500))
    assert methods["exact"]["objective"] == methods["exact"]["bound"] == methods["ga"]["objective"] == optimum
    assert all(row["bound"] <= optimum for row in methods.values())


@pytest.mark.parametrize("method", ["min-min", "max-min", "sufferage"])
def test_list_rules_against_their_definitions(gridwright, method):
    draw = random.Random(method)
    times = [[draw.uniform(1, 100) for _ in range(4)] for _ in range(40)]
    loads, expected = [0] * 4, {}
    while len(expected) < len(times):
        ends = {t: sorted((loads[m] + row[m], m) for m in range(4)) for t, row in enumerate(times) if t not in expected}
        urgency = {
            t: {"min-min": -a, "max-min": a, "sufferage": b - a}[method] for t, ((a, _), (b, _), *_) in ends.items()
        }
        task = max(urgency, key=urgency.get)
        end, expected[task] = ends[task][0]
        loads[expected[task]] = end
    file = gridwright.write("t.csv", "".join(",".join(map(repr, row)) + "\n" for row in times))
    assert gridwright.json("place", file, "--method", method)["assignment"] == [expected[t] for t in range(40)]


def test_merge_joins_the_heaviest_pair_and_then_keeps_the_threshold(gridwright):
    problem = {"exec_cost": [[1, 2]] * 4, "traffic": [[0, 1, 9], [1, 2, 8], [2, 3, 1]]}
    file = gridwright.write("p.json", json.dumps({**problem, "memory": [1] * 4, "memory_limit": 3}))
    assert gridwright.json("place", file, "--method", "merge", "--threshold", 3)["assignment"] == [0, 0, 0, 1]
    assert gridwright.json("place", file, "--method", "merge")["assignment"] == [0, 0, 1, 1]


def test_exact_gives_the_gap_when_it_is_cut_short(gridwright):
    result = gridwright.json("place", HEFT, "--method", "exact", "--evaluations", 5)
    assert (result["optimal"], result["stopped"]) == (False, "evaluations")
    assert 54 <= result["bound"] < 73 <= result["objective"]
    assert result["gap"] == pytest.approx(1 - result["bound"] / result["objective"])


def test_the_exported_programme(gridwright):
    problem = {"exec_cost": [[1, None], [4, 2]], "traffic": [[0, 1, 3]]}
    file = gridwright.write("p.json", json.dumps(problem))
    for name in ("p.lp", "p.mps"):
        gridwright.run("place", file, "--export", name)
    lp = (gridwright.folder / "p.lp").read_text()
    assert lp.startswith("Minimize\n cost: + 1 x_0_0 + 4 x_1_0 + 2 x_1_1 + 3 v3 + 3 v4\n")
    assert " + 1 x_0_0 - 1 x_1_0 - 1 v3 <= 0\n" in lp
    assert lp.endswith("Binary\n x_0_0\n x_1_0\n x_1_1\nEnd\n")
    assert (
        " x_1_1 cost 2\n x_1_1 r1 1\n x_1_1 r3 -1\n end 'MARKER' 'INTEND'\n"
        in (gridwright.folder / "p.mps").read_text()
    )


def test_none_found_is_not_none_exists(gridwright):
    # Every need is even and every limit odd, which no count shows.
    needs = [2 * (10 + i % 7) for i in range(80)]
    half = sum(needs) // 2 | 1
    file = gridwright.write(
        "p.json", json.dumps({"processors": 2, "memory": needs, "memory_limit": [half, sum(needs) - half]})
    )
    message = gridwright.run("place", file, "--evaluations", 5, status=1).stderr
    assert "found no feasible placement in the time, but one may exist" in message
    assert "of memory, over its limit" in message


def test_a_proof_of_infeasibility_blames_only_what_it_must(gridwright):
    limits = {
        "memory": [1, 1, 1],
        "memory_limit": 3,
        "time": [3, 3, 1],
        "time_limit": [4, 4],
        "apart": [[0, 2], [1, 2]],
    }
    file = gridwright.write("p.json", json.dumps({"processors": 2, **limits}))
    for method in ("auto", "exact"):
        assert "exists: the time limit and 'apart' cannot be met at once" in gridwright.error(
            "place", file, "--method", method
        )


def test_a_grid_is_folded_onto_a_mesh(gridwright):
    arguments = ("place", EXAMPLES / "grid.graph", "--as", "metis", "--evaluations", 60, "--processors")
    assert gridwright.json(*arguments, "mesh:2x2")["objective"] == 16
    assert gridwright.json(*arguments, "tree:2x2")["objective"] == 8 * 10 + 8
    assert gridwright.json(*arguments, "torus:8x8")["objective"] == 112


def test_loads_and_traffic_add_up_to_the_objective(gridwright):
    command = ["place", EXAMPLES / "solver.json", "--evaluations", 20]
    total = gridwright.json(*command)
    costs = [row["execution"] for row in total["processors"]] + [row["cost"] for row in total["traffic"]]
    assert sum(costs) == pytest.approx(total["objective"])
    assert all(limit["used"] <= limit["capacity"] for row in total["processors"] for limit in row["limits"])
    busiest = gridwright.json(*command, "--minimize", "bottleneck")
    assert max(row["load"] for row in busiest["processors"]) == pytest.approx(busiest["objective"])


def test_files_for_launchers_and_reports(gridwright):
    gridwright.run("place", STONE, "--hosts", "a,b", "--rankfile", "ranks", "--hostfile", "hosts", "--out", "out")
    ranks = [f"rank {i}=a slot={i}" for i in range(5)] + ["rank 5=b slot=0"]
    assert (gridwright.folder / "ranks").read_text().splitlines() == ranks
    assert (gridwright.folder / "hosts").read_text() == "a\n" * 5 + "b\n"
    assert gridwright.rows("out/assignment.csv")[5] == {"module": "F", "processor": "1"}
    assert gridwright.rows("out/history.csv")[-1]["objective"] == "38"
    assert "--hosts needs a name for each of the 2" in gridwright.error("place", STONE, "--rankfile", "ranks")
    own = gridwright.write("own.json", SOLVER.read_text())
    assert "would overwrite" in gridwright.error("place", own, "--hostfile", "./own.json")


def test_ctrl_c_prints_the_best_so_far_after_showing_progress(gridwright):
    terminal, its_end = pty.openpty()
    command = [gridwright.program, "place", HEFT, "--time", "10m", "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=its_end) as process:
        os.close(its_end)
        assert b"best" in os.read(terminal, 200)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    os.close(terminal)
    assert (result["stopped"], result["audit"]) == ("interrupted", "passed")


@pytest.mark.parametrize(
    "arguments",
    [
        ("solver.json", "--method", "all", "--evaluations", 100),
        ("tasks.csv", "--parallel", "islands", "--evaluations", 150),
        ("pipeline.json", "--processors", "1,2,3", "--parallel", "two-level", "--evaluations", 150, "--threads", 2),
        ("grid.graph", "--as", "metis", "--processors", "tree:2x3", "--evaluations", 40),
    ],
    ids=lambda arguments: arguments[0],
)
def test_one_seed_gives_one_answer_on_threads_and_ranks(gridwright, mpirun, arguments):
    file, *options = (*arguments, "--seed", 7, "--format", "json")
    plain = [] if "--threads" in options else [("--threads", 1), ("--threads", 2)]
    answers = {gridwright.run("place", EXAMPLES / file, *options, *threads).stdout for threads in plain or [()]}
    for ranks in (2, 3):
        done = mpirun(ranks, "place", f"examples/placement/{file}", *options)
        assert done.returncode == 0, done.stderr
        answers.add(done.stdout)
    assert len(answers) == 1


def test_ranks_report_a_fault_once_and_end(mpirun):
    done = mpirun(3, "place", "examples/placement/solver.json", "--rankfile", "no/such/folder")
    assert (done.returncode, done.stderr.count("cannot create it")) == (2, 1)


def best_known(folder):
    with open(folder / "best-known.csv") as file:
        return {row["instance"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize("name", ["u_c_hihi.0", "u_i_lolo.0", "u_s_lohi.0"])
def test_braun_matrices(gridwright, reference, name):
    known = best_known(reference / "placement/etc")[name]
    arguments = ("place", reference / "placement/etc" / name, "--as", "etc")
    assert gridwright.json(*arguments, "--method", "min-min")["objective"] == pytest.approx(
        float(known["min_min"]), abs=0.01
    )
    result = gridwright.json(*arguments, "--evaluations", 20)
    assert 0.9995 <= result["bound"] / float(known["lp_bound"]) <= 1 + 1e-6
    assert result["objective"] <= 1.01 * float(known["value"])


@pytest.mark.parametrize(
    ("kind", "name", "method"),
    [("qap", "nug12", "ga"), ("qap", "tai25b", "ga"), ("ctap", "tass1003Aa", "exact"), ("ctap", "tass2005Aa", "ga")],
)
def test_published_optima(gridwright, reference, kind, name, method):
    folder = reference / "placement" / kind
    arguments = ("--as", kind.replace("qap", "qaplib"), "--method", method, "--evaluations", 1000)
    result = gridwright.json("place", folder / f"{name}.dat", *arguments)
    assert result["objective"] == int(best_known(folder)[name]["value"])


def test_real_workflows_have_their_known_work_and_critical_path(gridwright, reference):
    folder = reference / "placement/workflows"
    with open(folder / "facts.csv") as file:
        facts = [row for row in csv.DictReader(file) if int(row["tasks"]) < 200]
    for row in facts:
        arguments = ("place", next(folder.glob(row["instance"] + ".*")), "--method", "heft", "--bandwidth", "1e25")
        for processors, key in ((1, "total_runtime_s"), (row["tasks"], "critical_path_s_no_transfers")):
            result = gridwright.json(*arguments, "--processors", f"{processors}x1")
            assert result["objective"] == pytest.approx(float(row[key]), abs=0.002)
            assert result["optimal"]
