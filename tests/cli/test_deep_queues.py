"""Schedulers skip the jobs of a deep queue that are like a better one. With no two jobs alike, they can skip none."""

import random

import pytest

NODES = '[[nodes]]\nname = "n[1-6]"\ncores = 4\nmemory = 4500000\n'
RECORD = "COMPUTENODE AVAILABLE 0 n{} PBS 0 4500000 0 4 -1 -1 1 LINUX x86 [NONE] [NONE] [NONE] 1 [NONE] [NONE] [NONE]\n"
MAUI = """XFACTORWEIGHT 100
FSPOLICY DEDICATEDPS
FSUSERWEIGHT 10
USERCFG[DEFAULT] FSTARGET=5
"""
SLURM = """PriorityType=priority/multifactor
PriorityWeightAge=1000
PriorityWeightFairshare=1000
PriorityWeightJobSize=100
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=limits
NodeName=n[1-6] CPUs=4 RealMemory=4500000
PartitionName=batch Nodes=ALL Default=YES
"""


def write_jobs(gridwright, are_unlike):
    """Memory comes in millions, so a few hundred more or less never decide what fits."""
    draw = random.Random(1)
    lines = ["id,submit,runtime,limit,cores,memory_per_core,user,qos"]
    for job in range(500):
        limit = draw.choice([300, 1800, draw.randint(60, 3000)])
        memory = draw.choice([1, 1, 2]) * 10**6 + (job if are_unlike else 0)
        asks = [job, job * 4, draw.randint(1, limit), limit, draw.choice([1, 2, 7]), memory]
        lines.append(",".join(map(str, [*asks, draw.choice("aab"), draw.choice(["high", "low", "low"])])))
    gridwright.write("in.csv", "\n".join(lines) + "\n")


def assert_nothing_is_missed(gridwright, *arguments):
    found = []
    for are_unlike in (False, True):
        write_jobs(gridwright, are_unlike)
        summary, jobs = gridwright.simulate(*arguments)
        assert summary["mean_wait"] > 10_000
        periods = gridwright.json("explain", *arguments, "--job", "400")["periods"]
        ranks = [(period["from"], period["jobs_ahead"]) for period in periods]
        found.append(([(job["id"], job["start"], job["hosts"]) for job in jobs], ranks[0]))
    assert found[0] == found[1]


@pytest.mark.parametrize(
    "rules",
    [
        "",
        '[scheduler]\norder = "xfactor"\nreservation_depth = 3',
        '[scheduler]\nbackfill_order = "shortest"\npriority.fair_share = 9',
        '[scheduler]\npolicy = "fcfs"\n[[limit]]\nper = ["user"]\nmax = 2',
        '[[limit]]\nper = ["user"]\nsoft = 2\nmax = 4',
        '[[limit]]\nper = ["user"]\nmeasure = "nodes"\nmax = 4',
        '[[qos]]\nname = "high"\npreempts = ["low"]',
        '[[reservation]]\nhosts = "n[1-2]"\nstart = 9000\nend = 12000\nusers = ["a"]',
    ],
)
def test_backfilling_on_nodes(gridwright, rules):
    assert_nothing_is_missed(gridwright, gridwright.write("s.toml", f'workload.file = "in.csv"\n{NODES}{rules}\n'))


@pytest.mark.parametrize(
    "settings",
    [
        "",
        "XFACTORWEIGHT 20000000",
        "FSWEIGHT 30",
        "BACKFILLPOLICY GREEDY",
        "BACKFILLPOLICY BESTFIT|BACKFILLMETRIC SECONDS",
        "BACKFILLDEPTH 3",
        "USERCFG[DEFAULT] MAXIJOB=2,5",
        "USERCFG[DEFAULT] MAXNODE=4",
        "USERCFG[DEFAULT] MAXPS=25000",
        "QOSCFG[high] QFLAGS=PREEMPTOR|QOSCFG[low] QFLAGS=PREEMPTEE|USERCFG[DEFAULT] MAXJOB=4",
    ],
)
def test_maui(gridwright, settings):
    gridwright.write("maui.cfg", MAUI + settings.replace("|", "\n"))
    gridwright.write("nodes.trace", "".join(map(RECORD.format, range(1, 7))))
    assert_nothing_is_missed(gridwright, "in.csv", "--config", "maui.cfg", "--config", "nodes.trace")


@pytest.mark.parametrize(
    "change",
    [
        "SchedulerParameters.bf_max_job_test=20",
        "SchedulerParameters.bf_max_job_user=5",
        "user.a.MaxJobs=2",
        "user.a.GrpTRESRunMins=cpu=400",
    ],
)
def test_slurm(gridwright, change):
    arguments = ["in.csv", "--config", gridwright.write("slurm.conf", SLURM), "--set", f"config.{change}"]
    assert_nothing_is_missed(gridwright, *arguments)
