import random
from pathlib import Path

from bench.harness import PROGRAM, Command, duration, scratch, seconds, table, trace, yardstick

TITLE = "Maui"

CONFIGURATION = """
RMPOLLINTERVAL 60
BACKFILLPOLICY FIRSTFIT
XFACTORWEIGHT 100
FSPOLICY DEDICATEDPS
FSDEPTH 7
FSINTERVAL 24:00:00
FSDECAY 0.8
FSUSERWEIGHT 10
USERCFG[DEFAULT] FSTARGET=5
"""
NODE = (
    "COMPUTENODE AVAILABLE 0 n{:03} PBS 0 4096 0 8 -1 -1 1 LINUX x86 [NONE] [batch:8] [NONE] 1 [NONE] [NONE] [NONE]\n"
)


def burst(jobs: int) -> Path:
    """Jobs of ten users and nine widths, all submitted at once."""
    draw = random.Random(jobs)
    lines = ["submit,runtime,limit,cores,user"]
    for _ in range(jobs):
        runtime = draw.randint(60, 7200)
        cores = draw.choice([1, 2, 3, 4, 8, 12, 16, 32, 64])
        lines.append(f"0,{runtime},{runtime * draw.randint(1, 3)},{cores},u{draw.randrange(10)}")
    path = scratch(f"burst-{jobs}.csv")
    path.write_text("\n".join(lines))
    return path


def measure() -> str:
    scratch("maui.cfg").write_text(CONFIGURATION)
    scratch("resource.trace").write_text("".join(NODE.format(number) for number in range(1, 145)))
    files = ["--config", scratch("maui.cfg"), "--config", scratch("resource.trace"), "--format", "json"]
    maui: Command = [PROGRAM, "simulate", trace("SDSC-BLUE"), *files]
    limit = seconds(yardstick("RICC"), 5)
    rows = []
    for name, command in [("Maui", maui), ("EASY on the same nodes", [*maui, "--policy", "easy"])]:
        time = seconds(command, 3)
        rows.append([name, duration(time), f"{232_542 / time:,.0f}", f"{time / limit:.1f}"])
    queues = []
    for jobs in (10_000, 100_000):
        command = [PROGRAM, "simulate", burst(jobs), *files]
        queues.append(
            [f"{jobs:,}", *(duration(seconds(each, 3)) for each in (command, [*command, "--policy", "easy"]))]
        )
    return f"""
SDSC-BLUE's 232,542 jobs on 144 nodes of 8 cores, with an iteration a minute, first-fit backfill, an expansion factor
and seven days of fair share. Maui 3.3.1's own simulator is not packaged, so it is not run here; it has been timed at up
to 500 jobs a second on 32 nodes.

{table(["Policy", "Time", "Jobs a second", "Against the yardstick on RICC"], rows)}

The same machine and rules, with every job submitted at once:

{table(["Jobs", "Maui", "EASY"], queues)}
"""
