"""Volumes on pools: against real Cinder's decisions, and against naive implementations."""

import csv
import io
import itertools
import json
import random
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
METHODS = ["cinder", "ffd", "bfd", "auto"]


def pool(total, **more):
    return {"total_capacity_gb": total, "free_capacity_gb": total, **more}


def place_command(gridwright, pools, volumes, types=None, zones=None):
    """`pools` are capabilities, and the pools are named p0, p1 and so on."""
    reply = {"pools": [{"name": f"p{i}", "capabilities": each} for i, each in enumerate(pools)]}
    command = ["place", gridwright.write("v.csv", volumes), "--pools", gridwright.write("p.json", json.dumps(reply))]
    for option, content in (("--volume-types", types), ("--zones", zones)):
        if content is not None:
            command += [option, gridwright.write(f"{option[2:]}.in.json", json.dumps(content))]
    return [*command, "--evaluations", 20]


def table(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("column", "setting"),
    [
        ("spread", "capacity_weight_multiplier=1"),
        ("stack", "capacity_weight_multiplier=-1"),
        ("allocated", "scheduler_default_weighers=AllocatedCapacityWeigher"),
        ("capacity_plus_allocated", "scheduler_default_weighers=CapacityWeigher,AllocatedCapacityWeigher"),
    ],
)
def test_the_decisions_of_real_cinder(gridwright, reference, column, setting):
    folder = reference / "cinder"
    command = ["place", folder / "requests.csv", "--pools", folder / "pools.json", "--method", "cinder"]
    done = gridwright.run(*command, "--set", f"config.{setting}", "--format", "csv")
    ours, cinders = list(csv.DictReader(io.StringIO(done.stdout))), table(folder / "expected.csv")
    # Where Cinder throws, the one candidate is the pool of unknown capacity.
    assert [row["pool"] for row in ours] == [row[column].replace("ERROR", "node08@nas#pool8") for row in cinders]
    assert [row["candidates"] for row in ours] == [row[f"{column}_candidates"] for row in cinders]
    assert all(bool(row["pool"]) != bool(row["rejected_by"]) for row in ours)
    assert ("10 requests could go only to pools of unknown capacity" in done.stderr) == (column == "stack")


def test_the_capacity_cases_of_real_cinder(gridwright, reference):
    def value(text):
        return text if text.isalpha() else json.loads(text or "null")

    for case in table(reference / "cinder/capacity-cases.csv"):
        tested = {
            "total_capacity_gb": value(case["total"]),
            "free_capacity_gb": value(case["free"]),
            "provisioned_capacity_gb": value(case["provisioned"]),
            "reserved_percentage": value(case["reserved_percentage"]),
            "thin_provisioning_support": case["thin_support"] == "True",
            "max_over_subscription_ratio": value(case["ratio"]),
        }
        types = {"t": {"provisioning:type": case["provisioning_type"] or "thin"}}
        command = place_command(gridwright, [tested], f"id,size_gb,volume_type\nv,{case['size']},t\n", types)
        for method in ("cinder", "ffd"):
            assert gridwright.json(*command, "--method", method)["placed"] == (case["passes"] == "True"), case
        if case["raw_weight"] == "TypeError":
            continue
        # A tie goes to the first pool, so it wins from both sides only against its own weight.
        rival = {"total_capacity_gb": 1e6, "free_capacity_gb": float(case["raw_weight"])}
        for pools in ([tested, rival], [rival, tested]):
            command = place_command(gridwright, pools, "id,size_gb,volume_type\nv,0,t\n", types)
            assert gridwright.json(*command, "--method", "cinder")["assignment"] == ["p0"], case


def test_the_operator_cases_of_real_cinder(gridwright, reference):
    cases = table(reference / "cinder/operator-cases.csv")
    pools = [pool(10, **{f"c{i}": json.loads(case["capability_json"]) for i, case in enumerate(cases)})]
    types = {f"t{i}": {f"c{i}": case["requirement"]} for i, case in enumerate(cases)}
    volumes = "id,size_gb,volume_type\n" + "".join(f"{name},0,{name}\n" for name in types)
    result = gridwright.json(*place_command(gridwright, pools, volumes, types), "--method", "cinder")
    assert [name is not None for name in result["assignment"]] == [case["matches"] == "True" for case in cases]


def test_nested_listed_and_respelt_capabilities(gridwright):
    pools = [pool(9), pool(9, a={"b": 3}), pool(9, modes=["x", "y"]), pool(9, storage_protocol="fibre_channel")]
    types = {
        "nested": {"capabilities:a:b": "= 2", "vendor:a": "ignored"},
        "listed": {"modes": "y"},
        "respelt": {"storage_protocol": "FC"},
        "zoned": {"RESKEY:availability_zones": "far, away"},
    }
    volumes = "id,size_gb,volume_type\n" + "".join(f"{name},1,{name}\n" for name in types)
    zones = {"p0": "near", "p1": "near", "p2": "away", "p3": "near"}
    for method in METHODS:
        result = gridwright.json(*place_command(gridwright, pools, volumes, types, zones), "--method", method)
        assert result["assignment"] == ["p1", "p2", "p3", "p2"]


@pytest.mark.parametrize("method", METHODS)
def test_a_volume_that_fits_nowhere_names_its_filter(gridwright, method):
    volumes = """id,size_gb,iops,volume_type,availability_zone
a,90
b,1,,,moon
c,101
d,1,,odd
g,0
h,1,900
"""
    command = place_command(gridwright, [pool(100, max_iops=500)], volumes, {"odd": {"x": "y"}}, {"p0": "nova"})
    result = gridwright.json(*command, "--method", method, "--set", "volumes.guarantees=true")
    stopped = {row["id"]: row["filter"] for row in result["rejections"]}
    expected = ["AvailabilityZoneFilter", "CapacityFilter", "CapabilitiesFilter", "GuaranteeFilter"]
    assert [stopped[name] for name in "bcdh"] == expected
    assert result["assignment"] == ["p0", None, None, None, "p0", None]


@pytest.mark.parametrize("method", METHODS)
def test_affinity(gridwright, method):
    volumes = """id,size_gb,pool,same_host,different_host
old,10,p2
a,30,,old
b,30,,,old
c,30,,b
d,5,,,old b
e,95,,old
f,1,,,old b d
"""
    pools = [pool(200), pool(200), pool(100, allocated_capacity_gb=10)]
    command = [*place_command(gridwright, pools, volumes), "--method", method]
    result = gridwright.json(*command)
    on = dict(zip(result["names"], result["assignment"], strict=True))
    assert on["a"] == "p2"
    assert on["b"] == on["c"]
    assert on["b"] in ("p0", "p1")
    assert [row["filter"] for row in result["rejections"]] == ["SameBackendFilter", "DifferentBackendFilter"]
    unhinted = gridwright.json(*command, "--set", "config.scheduler_default_filters=CapacityFilter")
    assert unhinted["rejected_by"]["DifferentBackendFilter"] == 0
    assert unhinted["assignment"][-1] is not None


def test_the_other_weighers(gridwright):
    volumes = "id,size_gb\n" + "".join(f"v{i},1\n" for i in range(900))
    command = [*place_command(gridwright, [pool(1e6), pool(2e6), pool(6e6)], volumes), "--method", "cinder", "--set"]

    def counts(setting, *more):
        return [row["count"] for row in gridwright.json(*command, f"config.{setting}", *more)["pools"]]

    assert counts("scheduler_default_weighers=VolumeNumberWeigher") == [300, 300, 300]
    by_chance = counts("scheduler_default_weighers=ChanceWeigher")
    assert by_chance == pytest.approx([300] * 3, abs=50)
    assert by_chance != counts("scheduler_default_weighers=ChanceWeigher", "--seed", 2)
    handler = "scheduler_weight_handler=cinder.scheduler.weights.stochastic.StochasticHostWeightHandler"
    assert counts(handler) == pytest.approx([100, 200, 600], abs=50)


def test_only_a_ledger_keeps_iops(gridwright):
    volumes = "id,size_gb,iops\na,10,600\nb,10,600\nc,10,0\n"
    command = place_command(gridwright, [pool(1000), pool(100, max_iops=700)], volumes)
    command += ["--set", "volumes.pool_iops=1000"]
    result = gridwright.json(*command, "--method", "all")
    assert [(row["method"], row["violated"]) for row in result["methods"][:2]] == [("cinder", 2), ("ffd", 0)]
    assert (result["objective"], result["optimal"], result["violated"]) == (2, True, 0)
    assert gridwright.json(*command, "--method", "cinder")["violations"] == [0, 1]
    assert gridwright.json(*command, "--method", "cinder", "--set", "volumes.guarantees=on")["violated"] == 0


def test_a_pool_of_unknown_capacity_is_the_last_resort(gridwright):
    pools = [pool("infinite"), pool(100, ssd=True), pool(100)]
    types = {"ssd": {"ssd": "<is> True"}}
    few = place_command(gridwright, pools, "id,size_gb\na,80\nb,80\n", types)
    assert gridwright.json(*few)["assignment"] == ["p1", "p2"]
    many = place_command(gridwright, pools, "id,size_gb,volume_type\na,80\nb,80\nc,80\nd,70,ssd\n", types)
    assert gridwright.json(*many, "--method", "ffd")["rejected"] == 1
    assert gridwright.json(*many)["assignment"] == ["p2", "p0", "p0", "p1"]


def naive_fit(sizes, capacity, bins):
    def bulk(amounts):
        return sum(amount * (720 // whole) for amount, whole in zip(amounts, capacity, strict=True))

    rooms, on = [list(capacity) for _ in range(bins)], [None] * len(sizes)
    for item in sorted(range(len(sizes)), key=lambda item: -bulk(sizes[item])):
        fitting = [b for b in range(bins) if all(map(int.__le__, sizes[item], rooms[b]))]
        if fitting:
            on[item] = fitting[0]
            rooms[on[item]] = list(map(int.__sub__, rooms[on[item]], sizes[item]))
    return on


@pytest.mark.parametrize("seed", range(4))
def test_first_fit_against_its_definition(gridwright, seed):
    draw = random.Random(seed)
    capacity = (120, 90, 80)
    sizes = [[draw.randint(1, whole // 2) for whole in capacity] for _ in range(400)]
    volumes = "id,size_gb,iops,throughput\n" + "".join(f"v{i},{a},{b},{c}\n" for i, (a, b, c) in enumerate(sizes))
    command = place_command(gridwright, [pool(120, max_iops=90, max_throughput=80)] * 100, volumes)
    expected = [None if b is None else f"p{b}" for b in naive_fit(sizes, capacity, 100)]
    assert gridwright.json(*command, "--method", "ffd")["assignment"] == expected


def random_site(draw, volumes):
    pools = []
    for _ in range(3):
        thin = {"thin_provisioning_support": draw.random() < 0.4, "max_over_subscription_ratio": draw.choice([0.5, 2])}
        held = {"allocated_capacity_gb": draw.choice([0, 0, 10]), "reserved_percentage": draw.choice([0, 10])}
        pools.append(
            pool(draw.choice([60, 100]), max_iops=draw.choice([60, 100]), ssd=draw.random() < 0.6, **thin, **held)
        )
    kinds = ["any", "any", "thick", "ssd"]
    asked = [(draw.randint(0, 50), draw.randint(0, 45), draw.choice(kinds)) for _ in range(volumes)]
    return pools, asked


TYPES = {"any": {}, "thick": {"provisioning:type": "thick"}, "ssd": {"ssd": "<is> True"}}


def holds(report, volumes):
    """Whether Cinder would pass them, the thick ones first, with their IOPS."""
    usable, provisioned = (
        report["total_capacity_gb"] * (100 - report["reserved_percentage"]) // 100,
        report["allocated_capacity_gb"],
    )
    for size, _, kind in sorted(volumes, key=lambda volume: volume[2] != "thick"):
        ratio = report["max_over_subscription_ratio"] if report["thin_provisioning_support"] and kind != "thick" else 1
        provisioned += size
        if (kind == "ssd" and not report["ssd"]) or (size > 0 and (ratio < 1 or provisioned > usable * ratio)):
            return False
    return sum(volume[1] for volume in volumes) <= report["max_iops"]


@pytest.mark.parametrize("seed", range(20))
def test_the_default_method_against_brute_force(gridwright, seed):
    pools, asked = random_site(random.Random(seed), 6)

    def standing(on):
        loads = [[volume for volume, p in zip(asked, on, strict=True) if p == f"p{i}"] for i in range(3)]
        used = sum(bool(load or report["allocated_capacity_gb"]) for load, report in zip(loads, pools, strict=True))
        return (on.count(None), used) if all(map(holds, pools, loads)) else (99, 99)

    volumes = "id,size_gb,iops,volume_type\n" + "".join(f"v{i},{a},{b},{c}\n" for i, (a, b, c) in enumerate(asked))
    command = place_command(gridwright, pools, volumes, TYPES)
    best = min(map(standing, itertools.product([None, "p0", "p1", "p2"], repeat=6)))
    for method in ("ffd", "bfd", "auto"):
        result = gridwright.json(*command, "--method", method)
        assert standing(result["assignment"]) == (result["rejected"], result["objective"])
        assert not result["optimal"] or standing(result["assignment"]) == best
    assert standing(result["assignment"]) == best


@pytest.mark.parametrize("seed", range(8))
def test_the_audit_holds_with_hints_and_time(gridwright, seed):
    draw = random.Random(seed)
    pools, asked = random_site(draw, 40)
    pools += [pool(300, max_iops=300), pool(draw.choice([200, "unknown"]), max_iops=200)]

    def hint(i):
        return f"v{draw.choice([other for other in range(40) if other != i])}" if draw.random() < 0.2 else ""

    volumes = "id,size_gb,iops,volume_type,same_host,different_host,arrival,lifetime\n" + "".join(
        f"v{i},{a},{b},{c},{hint(i)},{hint(i)},{draw.randint(0, 60)},{draw.randint(0, 40)}\n"
        for i, (a, b, c) in enumerate(asked)
    )
    result = gridwright.json(*place_command(gridwright, pools, volumes, TYPES), "--method", "all")
    standings = {row["method"]: (row["rejected"], row["objective"]) for row in result["methods"]}
    assert result["audit"] == "passed"
    assert standings["ga"] <= standings["ffd"]
    scenario = '[volumes]\nfile = "v.csv"\npools = "p.json"\ntypes = "volume-types.in.json"\n'
    scenario += "".join(f'[[volumes.scheduler]]\nmethod = "{name}"\n' for name in ("cinder", "ffd", "bfd", "ga"))
    assert gridwright.json("simulate", gridwright.write("s.toml", scenario), "--audit")["audit"] == "passed"


@pytest.mark.parametrize("seed", range(10))
def test_a_plan_is_valid_after_every_step(gridwright, seed):
    draw = random.Random(seed)
    asked = {f"v{i}": (draw.randint(5, 30), draw.randint(0, 30), f"p{i % 8}") for i in range(20)}
    volumes = "id,size_gb,iops,pool\n" + "".join(f"{name},{a},{b},{p}\n" for name, (a, b, p) in asked.items())
    zones = {f"p{i}": "east" if i < 5 else "west" for i in range(9)}
    command = place_command(gridwright, [pool(100, max_iops=100)] * 9, volumes, zones=zones)[:-2]
    result = gridwright.json(*command, "--consolidate")
    on = {name: volume[2] for name, volume in asked.items()}
    for step in result["migrations"]:
        assert on[step["id"]] == step["from"] in result["emptied"]
        assert zones[step["from"]] == zones[step["to"]]
        on[step["id"]] = step["to"]
        assert all(sum(asked[name][d] for name in on if on[name] == step["to"]) <= 100 for d in (0, 1))
    assert list(on.values()) == result["assignment"]
    assert result["bound"] <= len(set(on.values())) == result["objective"] == 8 - len(result["emptied"]) < 8


def test_a_plan_is_short_and_leaves_what_it_cannot_see(gridwright):
    volumes = "id,size_gb,pool\na,10,p0\nb,10,p0\nc,10,p0\nd,40,p1\ne,5,p2\n"
    pools = [pool(100), pool(100), pool(100, allocated_capacity_gb=90)]
    done = gridwright.run(*place_command(gridwright, pools, volumes), "--consolidate", "--format", "csv")
    assert done.stdout == "step,id,size_gb,from,to\n1,d,40,p1,p0\n"
    assert "1 pool cannot be emptied" in done.stderr


def test_windows_deletions_and_delays(gridwright):
    gridwright.write("v.csv", "id,size_gb,arrival,lifetime\na,40,1,15\nb,70,4,\nc,60,10,\nd,40,12,\ne,40,26,\n")
    scenario = '[volumes]\nfile = "v.csv"\npool = [{ name = "n", count = 2, capacity_gb = 100 }]\n'
    summary = gridwright.json("simulate", gridwright.write("s.toml", scenario), "--audit", "--out", "out")
    rows = {row["id"]: (row["decided"], row["pool"], row["deleted"]) for row in gridwright.rows("out/volumes.csv")}
    assert rows == {
        "a": ("10", "n-1", "25"),
        "b": ("10", "n-0", ""),
        "c": ("10", "n-1", ""),
        "d": ("20", "", ""),
        "e": ("30", "n-1", ""),
    }
    assert (summary["mean_delay"], summary["max_delay"]) == ((9 + 6 + 0 + 8 + 4) / 5, 9)
    assert (summary["rejected_by"]["CapacityFilter"], summary["mean_fill"]) == (1, 0.85)
    assert summary["mean_pools_in_use"] == pytest.approx(2 * 20 / 29)
    assert gridwright.json("simulate", "s.toml", "--audit", "--set", "volumes.method=cinder")["max_delay"] == 0


def test_the_reference_experiment(gridwright):
    summary = gridwright.json("simulate", EXAMPLES / "volumes.toml", "--audit")
    midway = {row["scheduler"]: row for row in summary["curve"] if row["requests"] == 160}
    needed = 160 * 1600 / 3 / 18000
    assert midway["chance"]["share_in_use"] == midway["cinder"]["share_in_use"] == 1
    assert midway["cinder"]["mean_fill"] == pytest.approx(needed / 10, rel=0.05)
    assert all(needed < midway[name]["pools_in_use"] < needed + 1 for name in ("stacking", "ffd"))
    assert summary["schedulers"]["ffd"]["mean_delay"] == pytest.approx(5, abs=0.3)
    with_iops = gridwright.json("simulate", EXAMPLES / "volumes-iops.toml", "--audit")["schedulers"]
    assert with_iops["ffd"]["violated"] == 0 < with_iops["stacking"]["violated"]


def test_the_lists_of_the_client_and_of_cinder(gridwright, reference):
    folder = reference / "cinder"
    for name in ("volume-list.json", "volume-list-long.json"):
        result = gridwright.json("place", folder / name, "--pools", folder / "pools.json", "--method", "cinder")
        assert (result["placed"], result["names"][1][-4:]) == (2, "0001")
    assert "@ssd" in result["assignment"][0]

    record = {"size": 10, "volume_type": "__DEFAULT__", "availability_zone": "az1", "links": [], "metadata": {}}
    records = [{**record, "id": f"v{i}", "os-vol-host-attr:host": f"p{i}"} for i in range(3)]
    records[2]["availability_zone"] = "az2"
    command = place_command(gridwright, [pool(100, allocated_capacity_gb=10)] * 3, json.dumps({"volumes": records}))
    assert gridwright.json(*command, "--consolidate")["assignment"] == ["p1", "p1", "p2"]


def test_types_and_zones_as_the_client_prints_them(gridwright):
    zones = [{"Binary": "cinder-scheduler", "Host": "p0", "Zone": "nova"}]
    zones += [{"Binary": "cinder-volume", "Host": f"p{i}", "Zone": f"z{i // 2}"} for i in range(4)]
    pools = [pool(9, ssd=bool(i % 2)) for i in range(4)]
    specs = {"ssd": "<is> True"}
    for types in ([{"Name": "t", "Properties": specs}], {"volume_types": [{"name": "t", "extra_specs": specs}]}):
        command = place_command(gridwright, pools, "ID;Size (GB);Type;AZ\r\nv;1,5 GB;t;z1\r\n", types, zones)
        assert [row["used_gb"] for row in gridwright.json(*command)["pools"]] == [0, 0, 0, 1.5]


@pytest.mark.parametrize(
    ("volumes", "options", "message"),
    [
        ("id,size_gb\na,1\nb,-1\n", [], "v.csv:3: size_gb: '-1'"),
        ("id,size_gb\na,1\na,1\n", [], "v.csv:3: the id 'a' is empty or stands twice"),
        ("id,size_gb,iopz\na,1,1\n", [], "did you mean 'iops'"),
        ("id,iops\na,1\n", [], "needs a 'size_gb' column"),
        ("id,size_gb,pool\na,1,p7\n", [], "v.csv:2: unknown pool 'p7'"),
        ("id,size_gb,volume_type\na,1,gold\n", [], "v.csv:2: unknown volume type 'gold'"),
        ("id,size_gb,availability_zone\na,1,az1\n", [], "give --zones"),
        ("id,size_gb,same_host\na,1,b\n", [], "v.csv:2: a hint must name another volume"),
        ("id,size_gb\na,1\n", ["--consolidate"], "needs today's placement"),
        ("id,size_gb\na,1\n", ["--method", "heft"], "Choose from cinder, ffd"),
        ("id,size_gb\na,1\n", ["--set", "config.capacity_weight_multiplier=-1"], "has no effect"),
        ("id,size_gb\na,1\n", ["--set", "config.capacity_weight_multiplyer=-1"], "capacity_weight_multiplier"),
        ("id,size_gb\na,1\n", ["--set", "config.scheduler_default_filters=CapacityFiltr"], "'CapacityFilter'"),
    ],
)
def test_bad_input_is_named_with_its_place(gridwright, volumes, options, message):
    assert message in gridwright.error(*place_command(gridwright, [pool(10)], volumes), *options)


def test_bad_pools(gridwright):
    command = place_command(gridwright, [pool("plenty")], "id,size_gb\na,1\n")
    assert "pool 'p0': total_capacity_gb must be a number" in gridwright.error(*command)
    gridwright.write("p.json", '{"pools": [{"name": "p0"}]}')
    assert "detail=True" in gridwright.error(*command)
    assert "--pools" in gridwright.error("place", "v.csv")


def test_no_other_command_takes_the_scenario_for_a_batch_queue(gridwright):
    facts = gridwright.json("inspect", EXAMPLES / "volumes.toml")
    assert (facts["model"], facts["pools"], facts["requests"]) == ("volumes", 10, 340)
    assert facts["schedulers"] == ["chance", "cinder", "stacking", "ffd"]
    assert "for jobs at sites" in gridwright.error("explain", EXAMPLES / "volumes.toml", "--job", 1)


def test_zones_of_very_many_back_ends(gridwright):
    zones = {f"p{i}": f"z{i % 2}" for i in reversed(range(50_000))}
    command = place_command(gridwright, [pool(10)] * 2, "id,size_gb,availability_zone\na,1,z1", zones=zones)
    assert gridwright.json(*command)["assignment"] == ["p1"]
    gridwright.write("zones.in.json", '{"p0": "z0", "p1": "z1", "p0": "z1"}')
    assert "'p0' stands twice" in gridwright.error(*command)


@pytest.mark.parametrize(
    "arguments",
    [
        "requests.csv --pools examples/volumes/pools.json --method all",
        "today.csv --pools examples/volumes/pools.json --consolidate",
        "items.bpp --as bpp --parallel islands",
    ],
)
def test_ranks_give_the_answer_of_one_process(gridwright, mpirun, arguments):
    (gridwright.folder / "examples").symlink_to(EXAMPLES)
    command = f"place examples/volumes/{arguments} --evaluations 40 --seed 7 --format csv".split()
    done = mpirun(2, *command)
    assert (done.returncode, done.stdout) == (0, gridwright.run(*command).stdout), done.stderr


def test_arrivals_are_all_dates_or_all_count_from_zero(gridwright):
    volumes = "id,size_gb,arrival\na,1,2025-01-01 10:00\nb,1,\nc,1,"
    assert gridwright.json(*place_command(gridwright, [pool(10)], volumes + "1735725700"))["placed"] == 3
    error = gridwright.error(*place_command(gridwright, [pool(10)], volumes + "5"))
    assert "v.csv:4: some arrivals are dates and others count from 0" in error
