"""Bin packing against the best known answers, and the speed of placing volumes."""

import csv
import json
import random

from bench.harness import PROGRAM, Command, duration, peak_bytes, reference, result, scratch, seconds, table

TITLE = "Volumes"

SETS = [("32 in one dimension", "binpack", "bpp"), ("20 in two dimensions", "vector", "vbp")]


def solved(folder: str, kind: str, method: str) -> str:
    with reference(f"placement/{folder}/best-known.csv").open() as file:
        rows = list(csv.DictReader(file))
    count = 0
    for row in rows:
        problem = min(reference(f"placement/{folder}").glob(row["instance"] + ".*"))
        command = [PROGRAM, "place", problem, "--as", kind, "--method", method, "--time", 1, "--threads", 2]
        count += result(command)["objective"] <= int(row["value"])
    return str(count)


def site(volumes: int, pools: int) -> Command:
    """Sizes and IOPS are independent, and ask for nine tenths of the pools."""
    volumes_file, pools_file = scratch(f"volumes-{volumes}.csv"), scratch(f"pools-{volumes}-{pools}.json")
    draw = random.Random(1)
    rows = (f"v{i},{draw.randint(1, 1000)},{draw.randint(1, 1000)}\n" for i in range(volumes))
    volumes_file.write_text("id,size_gb,iops\n" + "".join(rows))
    room = round(500.5 * volumes / pools / 0.9)
    capabilities = {"total_capacity_gb": room, "free_capacity_gb": room, "max_iops": room}
    pools_file.write_text(
        json.dumps({"pools": [{"name": f"p{i}", "capabilities": capabilities} for i in range(pools)]})
    )
    return [PROGRAM, "place", volumes_file, "--pools", pools_file]


def timing(method: str, volumes: int, pools: int) -> list[object]:
    command = [*site(volumes, pools), "--method", method, "--format", "csv"]
    time = seconds(command, 3)
    memory = f"{peak_bytes(command) / 1e6:.0f} MB"
    return [f"`{method}`", f"{volumes:,}", f"{pools:,}", duration(time), f"{round(volumes / time, -3):,.0f}", memory]


def measure() -> str:
    quality = [
        [title, *(solved(folder, kind, method) for method in ("ffd", "auto", "local"))] for title, folder, kind in SETS
    ]
    sizes = [
        ("cinder", 100_000, 10),
        ("cinder", 100_000, 1000),
        ("ffd", 100_000, 5000),
        ("ffd", 1_000_000, 50_000),
        ("bfd", 1_000_000, 50_000),
    ]
    return f"""
Instances of Falkenauer, Scholl, Schoenfield, and Caprara and Toth that reach the optimum or the best known number of
bins, in one run of 1 s on two threads:

{table(["Instances", "`ffd`", "Default method", "`--method local`"], quality)}

The whole command, with reading, the bound, the audit and CSV output. Sizes and IOPS are uniform and independent, and
ask for nine tenths of the pools. Cinder 21.3.1's own filters and weigher, timed apart from this suite, decide 7,400
requests a second on 10 pools and 93 on 1,000.

{table(["Method", "Volumes", "Pools", "Time", "Volumes a second", "Memory"], [timing(*size) for size in sizes])}
"""
