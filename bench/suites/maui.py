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
    return f"""
SDSC-BLUE's 232,542 jobs on 144 nodes of 8 cores, with an iteration a minute, first-fit backfill, an expansion factor
and seven days of fair share. Maui 3.3.1's own simulator is not packaged, so it is not run here; it has been timed at up
to 500 jobs a second on 32 nodes.

{table(["Policy", "Time", "Jobs a second", "Against the yardstick on RICC"], rows)}
"""
