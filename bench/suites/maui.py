from bench.harness import PROGRAM, Command, duration, scratch, seconds, table, trace, yardstick
from bench.queues import NODES, SHAPES, Case, Queue, case, growth, many_nodes

TITLE = "Maui"

CONFIGURATION = """
RMPOLLINTERVAL 60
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


PREEMPTION = "QOSWEIGHT 1\nQOSCFG[high] QFLAGS=PREEMPTOR PRIORITY=1000\nQOSCFG[low] QFLAGS=PREEMPTEE"


def site(name: str = "plain", settings: str = "", nodes: int = NODES) -> Command:
    rules, machine = scratch(f"maui-{name}.cfg"), scratch(f"nodes-{nodes}.trace")
    rules.write_text(f"{CONFIGURATION}{settings}\n")
    machine.write_text("".join(NODE.format(number) for number in range(1, nodes + 1)))
    return ["--config", rules, "--config", machine]


def maui_cases() -> list[Case]:
    hours = Queue(limit_step=3600)
    idle = "USERCFG[DEFAULT] MAXIJOB=8"
    return [
        *(case(name, queue, site()) for name, queue in SHAPES.items()),
        many_nodes(lambda nodes: site(nodes=nodes)),
        case("All at once: `GREEDY`", Queue(), site("greedy", "BACKFILLPOLICY GREEDY")),
        case("`BESTFIT`", Queue(), site("best", "BACKFILLPOLICY BESTFIT")),
        case("`BACKFILLDEPTH`", Queue(), site("depth", "BACKFILLDEPTH 20")),
        case("Preemption", Queue(has_qos=True), site("preemption", PREEMPTION)),
        case("`MAXNODE`, with limits in whole hours", hours, site("nodes", "USERCFG[DEFAULT] MAXNODE=30")),
        case("`MAXIJOB`, with limits in whole hours", hours, site("idle", idle)),
        case("`MAXIJOB`", Queue(), site("idle", idle), 5000),
    ]


def easy_cases() -> list[Case]:
    easy = ["--policy", "easy"]
    limited = [*site("jobs", "USERCFG[DEFAULT] MAXJOB=6"), *easy]
    return [
        *(case(name, queue, [*site(), *easy]) for name, queue in SHAPES.items()),
        many_nodes(lambda nodes: [*site(nodes=nodes), *easy]),
        case("All at once, with six running jobs a user", Queue(), limited),
    ]


def measure() -> str:
    maui: Command = [PROGRAM, "simulate", trace("SDSC-BLUE"), *site(), "--format", "json"]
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

The same machine and rules under awkward queues, of ten users and nine widths. Unless a row says otherwise, hardly two
jobs have the same limit, which is the worst case.

{growth("Maui", maui_cases())}

{growth("EASY on nodes", easy_cases())}
"""
