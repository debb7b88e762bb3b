import random
from pathlib import Path

from bench.harness import (
    PROGRAM,
    Command,
    duration,
    output,
    peak_bytes,
    result,
    scratch,
    seconds,
    table,
    trace,
    yardstick,
)
from bench.queues import CORES, NODES, Queue, case, growth

TITLE = "Replaying a trace"
LARGE = ["SDSC-BLUE", "CEA-Curie", "RICC"]


def simulate(log: Path, *options: object) -> Command:
    return [PROGRAM, "simulate", log, *options]


def easy() -> str:
    rows = []
    totals = [0.0, 0.0, 0.0]
    for name in ["KTH-SP2", *LARGE]:
        summary = result(simulate(trace(name)))
        if f"mean_wait={summary['mean_wait']:.2f}" not in output(yardstick(name)):
            raise AssertionError(f"the yardstick disagrees on {name}")
        commands = [yardstick(name), simulate(trace(name)), simulate(trace(name), "--out", scratch("out"))]
        times = [seconds(command, 9) for command in commands]
        if name in LARGE:
            totals = [total + time for total, time in zip(totals, times, strict=True)]
        rows.append([name, f"{summary['jobs']:,}", *map(duration, times), f"{times[1] / times[0]:.2f}"])
    rows.append(["The last three", "", *map(duration, totals), f"{totals[1] / totals[0]:.2f}"])
    return table(["EASY", "Jobs", "Yardstick", "Gridwright", "With `--out`", "Against the yardstick"], rows)


def conservative() -> str:
    rows = []
    for name, runs in zip(LARGE, [5, 1, 1], strict=True):
        time = seconds(simulate(trace(name), "--policy", "conservative"), runs)
        rows.append([name, duration(time), f"{time / seconds(yardstick(name), 5):.1f}"])
    return table(["Conservative", "Gridwright", "Against the yardstick's EASY"], rows)


def conservative_growth() -> str:
    pool = ["--policy", "conservative", "--cores", NODES * CORES]
    cases = [case("At 90% load", Queue(apart=56), pool), case("All at once", Queue(), pool, 400)]
    return growth("Conservative", cases)


def repeated(jobs: int) -> Path:
    """SDSC-BLUE, again and again."""
    path = scratch(f"repeated-{jobs}.swf")
    if not path.exists():
        header, *lines = trace("SDSC-BLUE").read_text().splitlines()
        records = [(int(submit), rest) for _, submit, rest in (line.split(" ", 2) for line in lines)]
        with path.open("w") as file:
            print(header, file=file)
            for number in range(jobs):
                copy, index = divmod(number, len(records))
                file.write(f"{number + 1} {records[index][0] + copy * records[-1][0]} {records[index][1]}\n")
    return path


def all_at_once(jobs: int) -> Path:
    """Narrow long jobs among wide short ones, which defeats a search by the least width and the least length."""
    path = scratch(f"at-once-{jobs}.csv")
    draw = random.Random(1)
    with path.open("w") as file:
        print("submit,runtime,limit,cores", file=file)
        for _ in range(jobs):
            cores = draw.randint(1, 512)
            limit = draw.randint(1, 60) * 60 + 200_000 // cores
            print(f"0,{draw.randint(1, limit)},{limit},{cores}", file=file)
    return path


def scaling() -> str:
    cases: list[tuple[str, list[Command]]] = [
        ("SDSC-BLUE repeated: 1 and 10 million jobs", [simulate(repeated(jobs)) for jobs in (10**6, 10**7)]),
        (
            "10,000 and 100,000 jobs waiting at once",
            [simulate(all_at_once(n), "--cores", 1024) for n in (10**4, 10**5)],
        ),
    ]
    cases.append(("The same, by expansion factor", [[*run, "--set", "scheduler.order=xfactor"] for run in cases[1][1]]))
    rows = []
    for name, (small, large) in cases:
        before, after = seconds(small, 5), seconds(large, 3)
        rows.append(
            [name, duration(before), duration(after), f"{after / before:.1f}", f"{peak_bytes(large) / 1e6:,.0f} MB"]
        )
    return table(["EASY at ten times the size", "Small", "Large", "Ratio", "Peak memory"], rows)


def measure() -> str:
    return f"""
The yardstick is `bench/peers/easy_limit.cpp`: a bare loop that knows one policy and one shape of file, checks nothing,
and prints one figure. It stands in for the limit of the machine. The traces are cleaned logs of the Parallel Workloads
Archive, uncompressed, and both programs give the same mean wait on each. Gridwright reads on all cores and simulates on
one.

{easy()}

Conservative backfilling looks at every waiting job after every completion, and RICC has up to 23,000 waiting.

{conservative()}

When a job ends early, most of the bookings behind it move up, so the rule itself makes a queue of n unlike jobs cost
n² moves. Each move first searches the schedule before it for a hole.

{conservative_growth()}

{scaling()}
"""
