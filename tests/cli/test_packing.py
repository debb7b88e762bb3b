"""Plain bin packing."""

import csv
import random
from functools import cache

import pytest


def best_known(folder):
    with open(folder / "best-known.csv") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(("folder", "kind", "suffix"), [("binpack", "bpp", "txt"), ("vector", "vbp", "vbp")])
def test_greedy_counts_and_bounds_of_published_instances(gridwright, reference, folder, kind, suffix):
    for row in best_known(reference / "placement" / folder):
        for method in {"ffd", "bfd"} & set(row):
            file = reference / "placement" / folder / f"{row['instance']}.{suffix}"
            result = gridwright.json("place", file, "--as", kind, "--method", method)
            assert result["objective"] == int(row[method]), (row["instance"], method)
            assert int(row["size_bound"]) <= result["bound"] <= int(row["value"])


@pytest.mark.parametrize(
    ("file", "kind", "bins"), [("binpack/Falkenauer_t60_00.txt", "bpp", 20), ("vector/CL_10_51_1.vbp", "vbp", 17)]
)
def test_perfect_triplets_are_found_on_any_number_of_threads(gridwright, reference, file, kind, bins):
    command = ["place", reference / "placement" / file, "--as", kind, "--evaluations", 50]
    one, two = (gridwright.json(*command, "--threads", threads) for threads in (1, 2))
    assert one == two
    assert (one["objective"], one["optimal"], set(one["assignment"])) == (bins, True, set(range(bins)))


def fewest_bins(sizes):
    @cache
    def fewest(left):
        counts, part = [], left
        while part:
            chosen = [size for i, size in enumerate(sizes) if part >> i & 1]
            if part & left & -left and all(sum(column) <= 100 for column in zip(*chosen, strict=True)):
                counts.append(1 + fewest(left ^ part))
            part = (part - 1) & left
        return min(counts, default=0)

    return fewest(2 ** len(sizes) - 1)


@pytest.mark.parametrize("seed", range(24))
def test_against_brute_force(gridwright, seed):
    draw = random.Random(seed)
    dimensions = 1 + seed % 3
    sizes = [
        [draw.choice([0, 20, 25, 50, draw.randint(15, 70), draw.randint(15, 70)]) for _ in range(dimensions)]
        for _ in range(9)
    ]
    lines = [[dimensions], [100] * dimensions, [9], *([*size, 1] for size in sizes)]
    file = gridwright.write("p.vbp", "\n".join(" ".join(map(str, line)) for line in lines))
    result = gridwright.json("place", file, "--as", "vbp", "--evaluations", 10)
    assert result["bound"] <= result["objective"] == fewest_bins(sizes)


def test_an_item_larger_than_a_bin_is_left_out(gridwright):
    result = gridwright.json("place", gridwright.write("p.bpp", "4 0.3 0.1 0.4 0.2 0"), "--as", "bpp")
    assert (result["assignment"], result["rejected"], result["optimal"]) == ([0, None, 0, 0], 1, True)
    assert "Larger than a bin" in gridwright.run("place", gridwright.write("q.bpp", "1 1 2"), "--as", "bpp").stdout


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("3\n10\n1\n2\n", "bpp", "p:4: the numbers end too soon"),
        ("1\n10\n-1\n", "bpp", "p:3: expected an item's size, but '-1' is negative"),
        ("1\n10\n1\n5 2000000000\n", "vbp", "more than 10,000,000 items"),
    ],
)
def test_bad_input(gridwright, text, kind, message):
    assert message in gridwright.error("place", gridwright.write("p", text), "--as", kind)
