from bench.harness import PROGRAM, Command, duration, on_ranks, peak_bytes, seconds, table, trace, yardstick

TITLE = "Sweeping"
RUNS = 1000


def sweep(*options: object, program: Command = (PROGRAM,)) -> Command:
    return [*program, "sweep", trace("KTH-SP2"), "--policy", "easy", "--format", "csv", *options]


def overruns(count: int) -> list[object]:
    return ["--vary", f"scheduler.overrun=0..{count - 1}"]


def cost_per_run() -> str:
    cases: dict[str, list[object]] = {
        "1,000 values of `scheduler.overrun`": overruns(RUNS),
        "1,000 seeds, with perturbed submit times": ["--seeds", RUNS],
        "1,000 weights of the expansion factor": ["--vary", f"scheduler.priority.xfactor=0..{RUNS - 1}"],
    }
    rows = []
    for name, options in cases.items():
        each = seconds(sweep(*options, "--threads", 1), 1) / RUNS
        bare = seconds(yardstick("KTH-SP2"), 50)
        rows.append([name, duration(each), duration(bare), f"{each / bare:.2f}"])
    return table(["On one thread", "A run", "The yardstick's process", "Ratio"], rows)


def speedup() -> str:
    cases = {
        "Threads": [sweep(*overruns(RUNS), "--threads", count) for count in (1, 2)],
        "MPI ranks": [sweep(*overruns(RUNS), program=on_ranks(count)) for count in (1, 2)],
    }
    rows = []
    for name, commands in cases.items():
        one, two = (seconds(command, 1) for command in commands)
        rows.append([name, duration(one), duration(two), f"{one / two:.2f}"])
    return table(["The first sweep on", "One", "Two", "Speed-up"], rows)


def measure() -> str:
    few, many = (peak_bytes(sweep(*overruns(count))) / 1e6 for count in (RUNS // 5, 2 * RUNS))
    return f"""
Sweeps of EASY on KTH-SP2, each timed once. A run includes its share of the start, the reading and the output, and all
the percentiles. The yardstick knows only a queue in order of arrival, so the last row does more than it.

{cost_per_run()}

{speedup()}

The peak memory is {few:.1f} MB for {RUNS // 5:,} runs and {many:.1f} MB for {2 * RUNS:,}.
"""
