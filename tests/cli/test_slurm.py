"""Slurm's rules, each on a case small enough to work out by hand, and its backfill against a naive one."""

import random

import pytest

# Timers of one second take the seed out of the schedule.
PROMPT = "batch_sched_delay=0,sched_interval=1,bf_interval=1,bf_resolution=1"
CONF = f"""PriorityType=priority/multifactor
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageEnforce=limits
SchedulerParameters={PROMPT}
NodeName=n[1-2] CPUs=4 RealMemory=8000 Gres=gpu:2
PartitionName=batch Nodes=n[1-2] Default=YES MaxTime=60
"""
DUMP = """Cluster - 'c':Fairshare=1
Parent - 'root'
Account - 'sci':Fairshare=1
Account - 'eng':Fairshare=1
Parent - 'sci'
Account - 'phys':Description='a: b # c':Fairshare=1
User - 'b':DefaultAccount='sci'
Parent - 'phys'
User - 'a':DefaultAccount='phys'
Parent - 'eng'
User - 'c':DefaultAccount='eng'
"""


def run(gridwright, jobs, *changes, files=()):
    """Jobs are written `submit,runtime,limit,cores,user`, unless the first line is a header."""
    lines = jobs.split()
    if not lines[0].startswith("submit"):
        lines.insert(0, "submit,runtime,limit,cores,user")
    gridwright.write("jobs.csv", "\n".join(lines) + "\n")
    names = [gridwright.write(f"file{i}", text) for i, text in enumerate([CONF, DUMP, *files])]
    options = [word for name in names for word in ("--config", name)]
    options += [word for change in changes for word in ("--set", f"config.{change}")]
    return gridwright.simulate("jobs.csv", *options)


def starts(*arguments, **options):
    return [float(job["start"]) if job["start"] else None for job in run(*arguments, **options)[1]]


BEHIND_A_WIDE_JOB = "0,100,120,4,a 1,100,120,8,a 2,50,60,4,b 3,50,600,4,b"


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([], [0, 100, 2, 200]),
        (["SchedulerType=sched/builtin", "SchedulerParameters=batch_sched_delay=0"], [0, 100, 200, 200]),
        (["SchedulerParameters.bf_max_job_test=1"], [0, 100, 200, 200]),
        (["SchedulerParameters.bf_window=1"], [0, 102, 2, 52]),
    ],
)
def test_backfill(gridwright, changes, expected):
    assert starts(gridwright, BEHIND_A_WIDE_JOB, *changes) == expected


def test_a_plan_fences_off_whole_nodes(gridwright):
    assert starts(gridwright, "0,300,300,4,a 0,100,120,3,a 1,100,120,2,b 2,10,600,1,c") == [0, 0, 100, 100]


def test_the_seed_sets_the_timers(gridwright):
    def waits(seed):
        return gridwright.json("simulate", gridwright.root / "examples/slurm/site.toml", "--seed", seed)

    assert waits(1) == waits(1)
    assert len({waits(seed)["mean_wait"] for seed in range(1, 6)}) > 1


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("user.a.MaxJobs=1", [0, 100, 0, 0]),
        ("account.root.MaxJobs=1", [0, 100, 0, 0]),
        ("user.ALL.GrpTRES=cpu=2", [0, 100, 0, 0]),
        ("account.sci.GrpTRES=cpu=4", [0, 0, 100, 0]),
        ("account.root.GrpJobs=3", [0, 0, 0, 100]),
        ("qos.normal.MaxTRESPU=cpu=3", [0, 100, 0, 0]),
        ("qos.normal.MaxJobsPA=1", [0, 100, 0, 0]),
        ("qos.normal.GrpTRES=billing=4", [0, 0, 100, 100]),
        ("user.a.MaxSubmitJobs=1", [0, None, 0, 0]),
        ("account.sci.MaxWall=1", [None, None, None, 0]),
        ("partition.batch.MaxTime=1", [None] * 4),
        ("partition.batch.DenyAccounts=sci", [None, None, None, 0]),
        ("partition.batch.OverSubscribe=EXCLUSIVE", [0, 0, 100, 100]),
        ("SelectType=select/linear", [0, 0, 100, 100]),
        ("DefMemPerCPU=4000", [0, 0, 100, 100]),
        ("node.n2.State=DOWN", [0, 0, 100, 100]),
        ("node.ALL.CPUs=2", [0, 0, 100, 100]),
    ],
)
def test_changes(gridwright, change, expected):
    assert starts(gridwright, "0,100,120,2,a 0,100,120,2,a 0,100,120,2,b 0,100,120,2,c", change) == expected


def test_run_minutes_fall_as_jobs_run(gridwright):
    changes = ["account.phys.GrpTRESRunMins=cpu=30", "PriorityCalcPeriod=0:01"]
    assert starts(gridwright, "0,600,600,2,a 0,600,600,2,a", *changes) == [0, 300]


def test_the_first_level_that_defines_a_limit_wins(gridwright):
    jobs = "0,100,120,1,a " * 3
    limits = ["user.a.MaxJobs=1", "qos.normal.MaxJobsPU=2"]
    assert starts(gridwright, jobs, *limits) == [0, 0, 100]
    limits += ["qos.wide.MaxJobsPU=3", "partition.batch.QOS=wide"]
    assert starts(gridwright, jobs, *limits) == [0, 0, 0]
    assert starts(gridwright, jobs, *limits, "qos.normal.Flags=OverPartQOS") == [0, 0, 100]


def test_new_nodes_and_partitions(gridwright):
    jobs = "submit,runtime,limit,cores,queue 0,100,120,12,batch 0,100,7200,4,long"
    changes = ["node.x[1-2].CPUs=4", "partition.batch.Nodes=+x1", "partition.long.Nodes=x2"]
    _, rows = run(gridwright, jobs, *changes, "partition.long.MaxTime=4-0")
    assert [(job["start"], job["hosts"]) for job in rows] == [("0", "n[1-2],x1*4"), ("0", "x2*4")]


def test_cores_are_whole_and_weights_come_first(gridwright):
    _, [job] = run(gridwright, "0,100,120,3,a", "node.ALL.ThreadsPerCore=2", "node.ALL.Sockets=4", "node.n1.Weight=9")
    assert job["allocated_cores"] == "4"
    assert job["hosts"].startswith("n2")


@pytest.mark.parametrize("flags", ["FAIR_TREE", "NO_FAIR_TREE"])
def test_usage_lowers_priority_unless_it_is_free(gridwright, flags):
    jobs = "submit,runtime,limit,cores,user,qos 0,1000,1200,8,a,low 1,100,120,8,a,normal 2,100,120,8,c,normal"
    changes = ["PriorityWeightFairshare=1000", f"PriorityFlags={flags}"]
    assert starts(gridwright, jobs, *changes) == [0, 1100, 1000]
    assert starts(gridwright, jobs, *changes, "qos.low.UsageFactor=0") == [0, 1000, 1100]


def test_the_classic_factor_follows_its_formula(gridwright):
    run(gridwright, "0,10,60,8,b 1,10,60,8,c")
    gridwright.write("shares", "Account|User|RawUsage\nroot||4e9\n sci||1e9\n  sci|b|1e9\n eng||3e9\n  eng|c|3e9\n")
    options = ["--config", "file0", "--config", "file1", "--config", "shares", "--job", "2"]
    changes = ["--set", "config.PriorityWeightFairshare=1000", "--set", "config.PriorityFlags=NO_FAIR_TREE"]
    [term] = gridwright.json("explain", "jobs.csv", *options, *changes)["priority"]["terms"]
    assert term["value"] == pytest.approx(2 ** (-0.75 / 0.5))


def test_old_usage_decays(gridwright):
    jobs = "0,3000,3000,8,a 50000,600,600,8,c 50001,10,60,8,c 50002,10,60,8,a"
    assert starts(gridwright, jobs, "PriorityWeightFairshare=1000")[2:] == [50600, 50610]
    assert starts(gridwright, jobs, "PriorityWeightFairshare=1000", "PriorityDecayHalfLife=60")[2:] == [50610, 50600]


def test_gpus_weigh_in_billing_and_priority(gridwright):
    jobs = "submit,runtime,limit,cores,gpus,user 0,900,900,5,,c 0,900,900,3,2,b 1,10,60,8,,b 2,10,60,8,,c"
    assert starts(gridwright, jobs, "PriorityWeightFairshare=1000")[2:] == [900, 910]
    billing = "partition.batch.TRESBillingWeights=CPU=1,GRES/gpu=4"
    assert starts(gridwright, jobs, "PriorityWeightFairshare=1000", billing)[2:] == [910, 900]
    jobs = "submit,runtime,limit,cores,gpus 0,100,120,8, 1,10,60,8, 2,10,60,8,1"
    assert starts(gridwright, jobs, "PriorityWeightTRES=GRES/gpu=1000") == [0, 110, 100]


@pytest.mark.parametrize(
    "how",
    [
        ["PreemptType=preempt/qos", "qos.normal.Preempt=low"],
        ["PreemptType=preempt/partition_prio", "partition.own.PriorityTier=2"],
    ],
)
@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("CANCEL", [("0", "10", "preempted")]),
        ("REQUEUE", [("0", "10", "requeued"), ("60", "160", "completed")]),
        ("SUSPEND,GANG", [("0", "150", "completed")]),
    ],
)
def test_preemption(gridwright, how, mode, expected):
    jobs = "submit,runtime,limit,cores,queue,qos 0,100,120,8,batch,low 10,50,60,4,own,normal"
    _, rows = run(gridwright, jobs, "partition.own.Nodes=n1", f"PreemptMode={mode}", *how)
    assert [(job["start"], job["end"], job["state"]) for job in rows] == [*expected, ("10", "60", "completed")]


def test_a_blocked_job_withdraws_its_nodes_from_other_partitions(gridwright):
    jobs = "submit,runtime,limit,cores,queue 0,100,120,4,batch 1,100,120,8,batch 2,10,60,1,other"
    changes = ["partition.other.Nodes=ALL", "SchedulerParameters.bf_max_job_test=1"]
    assert starts(gridwright, jobs, *changes) == [0, 100, 200]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "ReservationName=m StartTime=2025-03-01T00:10:00 EndTime=2025-03-01T01:00:00 Duration=00:50:00\n"
            "   Nodes=n[1-2] NodeCnt=2 CoreCnt=8 Features=(null) PartitionName=(null) Flags=\n   TRES=cpu=8\n"
            "   Users=root Groups=(null) Accounts=(null) Licenses=(null) State=INACTIVE Watts=n/a\n",
            [3600],
        ),
        ("Name|NodeName|TimeStart|TimeEnd|Flags\nm|n1|2025-03-01T00:10:00|2025-03-01T01:00:00|MAINT\n", [3600]),
        ("ReservationName=m StartTime=2025-06-01T00:10:00 Duration=50 Nodes=ALL Flags=DAILY\n", [3600]),
        ("NodeName|TimeStart|TimeEnd|State\nn1|2025-03-01T00:10:00|2025-03-01T01:00:00|DOWN*\n", [0, 3600]),
        ("NodeName|TimeStart|TimeEnd|State\nn1|2025-03-01T00:10:00|Unknown|DRAIN\n", [0]),
    ],
)
def test_downtime(gridwright, text, expected):
    _, rows = run(gridwright, "2025-03-01T00:00:00,900,900,8,a", files=[text])
    assert [float(job["start"]) - float(job["submit"]) for job in rows] == expected


def test_explain_names_the_limit_and_the_plan(gridwright):
    run(gridwright, BEHIND_A_WIDE_JOB)
    options = ["explain", "jobs.csv", "--config", "file0", "--config", "file1"]
    assert gridwright.json(*options, "--job", "4")["causes"]["reservation"] == 48
    [period, *_] = gridwright.json(*options, "--job", "2", "--set", "config.user.a.MaxJobs=1")["periods"]
    assert period["detail"] == "MaxJobs of user a and account phys is 1"


def best_fit(nodes, count):
    runs = []
    for node in sorted(nodes):
        if not runs or runs[-1][-1] != node - 1:
            runs.append([])
        runs[-1].append(node)
    chosen = []
    while len(chosen) < count:
        enough = [run for run in runs if len(run) >= count - len(chosen)]
        runs.remove(taken := min(enough, key=len) if enough else max(runs, key=len))
        chosen += taken
    return chosen[:count]


def naive_cycle(now, queue, busy, start):
    """Plans every job. `busy` has, for each node, when its job's limit ends."""
    fences = [[] for _ in busy]

    def unfenced(time, limit):
        return [n for n, spans in enumerate(fences) if all(b >= time + limit or e <= time for b, e in spans)]

    for job in list(queue):
        count, limit = job["cores"], job["limit"]
        for time in sorted({now, *busy, *(end for spans in fences for _, end in spans)} - {0}):
            nodes = sorted(unfenced(time, limit), key=lambda node: busy[node])
            if len(nodes) >= count and (last := busy[nodes[count - 1]]) <= time:
                break
        if time == now:
            start(job, [node for node in nodes if not busy[node]])
            continue
        base, width = (min(filter(None, busy), default=0) // 30 + 1) * 30, 30
        while base + width < last:
            width *= 2
        batch = [node for node in nodes if busy[node] <= (base + width if last else 0)]
        later = max(time, *(busy[node] for node in batch))
        still = set(batch) & set(unfenced(later, limit))
        time, nodes = (later, best_fit(still, count)) if len(still) >= count else (time, nodes[:count])
        for node in nodes:
            fences[node].append((time, time + limit))


def naive_starts(jobs, size):
    busy, queue, started, ends = [0] * size, [], {}, {}
    moments = {job["submit"] for job in jobs}

    def start(job, free):
        queue.remove(job)
        started[job["id"]] = now
        for node in best_fit(free, job["cores"]):
            busy[node] = now + job["limit"]
            ends.setdefault(now + job["runtime"], []).append(node)
        moments.add(now + job["runtime"])

    while moments:
        moments.remove(now := min(moments))
        for node in ends.pop(now, []):
            busy[node] = 0
        queue += [job for job in jobs if job["submit"] == now]
        while queue and busy.count(0) >= queue[0]["cores"]:
            start(queue[0], [node for node in range(size) if not busy[node]])
        waiting = len(queue)
        naive_cycle(now, queue, busy, start)
        if len(queue) < waiting:
            moments.add(now + 1)
    return [started[job["id"]] for job in jobs]


@pytest.mark.parametrize("seed", range(12))
def test_planning_lazily_starts_the_same_jobs_as_planning_all(gridwright, seed):
    draw = random.Random(seed)
    size, jobs = draw.choice([5, 9, 16]), []
    for number in range(70):
        limit = draw.choice([60, 120, 300, 900, 2400])
        submit = (jobs[-1]["submit"] if jobs else 1) + draw.randrange(80)
        cores = min(draw.choice([1, 1, 2, 3, 4, 7, 12]), size)
        jobs.append({"id": number, "submit": submit, "runtime": draw.randint(5, limit), "limit": limit, "cores": cores})
    text = "submit,runtime,limit,cores " + " ".join(",".join(map(str, [*job.values()][1:])) for job in jobs)
    changes = [f"node.n[1-{size}].CPUs=1", "partition.batch.Nodes=ALL", "SchedulerParameters.bf_window=100000"]
    assert starts(gridwright, text, *changes, "PriorityCalcPeriod=10000-0") == naive_starts(jobs, size)


@pytest.mark.parametrize("seed", range(8))
def test_all_rules_together_pass_the_audit(gridwright, seed):
    draw = random.Random(seed)
    lines = ["submit,runtime,limit,cores,nodes,memory,gpus,exclusive,user,queue,qos"]
    for number in range(300):
        nodes, limit = draw.choice([1, 1, 1, 2, 4]), draw.choice([60, 600, 3600])
        asks = [number * 40, draw.randint(0, limit + 9), limit, nodes * draw.randint(1, 4), draw.choice([nodes, ""])]
        choices = [["", 1000, 6000], ["", "", 1], [0] * 9 + [1], "abcd", ["batch", "batch", "own"], ["normal", "low"]]
        lines.append(",".join(map(str, [*asks, *map(draw.choice, choices)])))
    changes = f"""SchedulerParameters=bf_max_job_user=5 node.x[1-4].CPUs=6 node.x[1-4].ThreadsPerCore=2
        partition.batch.Nodes=ALL partition.own.Nodes=x[1-4] partition.own.PriorityTier=2 PriorityWeightAge=500
        PriorityWeightFairshare=1000 account.sci.GrpTRESRunMins=cpu=1500 qos.low.MaxTRESPU=node=4 MaxMemPerCPU=3000
        PreemptMode={draw.choice(["CANCEL", "REQUEUE", "SUSPEND,GANG"])} PreemptExemptTime={seed % 3}
        reservation.m.Nodes=n1,x1 reservation.m.StartTime=5000 reservation.m.Duration=30""".split()
    changes += [["PreemptType=preempt/partition_prio"], ["PreemptType=preempt/qos", "qos.normal.Preempt=low"]][seed % 2]
    summary, rows = run(gridwright, " ".join(lines), *changes)
    assert summary["preemptions"] > 0
    assert summary["backfilled"] > 0
    assert not [job for job in rows if job["state"] == "held"]


@pytest.mark.parametrize("policy", ["slurm", "easy", "conservative"])
def test_jobs_running_at_the_opening_keep_their_place_whatever_the_rules(gridwright, policy):
    gridwright.write(
        "jobs.csv",
        "id,submit,start,end,limit,cores,user,hosts\nold,0,10,20,60,4,a,n1\nlong,0,50,5000,7200,2,a,n2\n"
        "twin,0,51,3000,3600,2,a,n2\nhere,200,200,300,600,4,b,n1\nwide,210,5000,5100,600,8,c,n[1-2]\n",
    )
    options = ["--config", gridwright.write("slurm.conf", CONF), "--config", gridwright.write("dump", DUMP)]
    rules = "user.a.MaxJobs=1 partition.batch.MaxTime=30 reservation.m.Nodes=ALL reservation.m.StartTime=4000"
    options += [word for rule in f"{rules} reservation.m.Duration=5".split() for word in ("--set", f"config.{rule}")]
    summary, rows = gridwright.simulate("jobs.csv", *options, "--from", "100", "--policy", policy)
    assert summary["skipped"] == {"outside_window": 1, "not_measured": 2}
    assert [(job["start"], job["hosts"]) for job in rows] == [("200", "n1*4"), ("5000", "n[1-2]*4")]


def test_jobs_waiting_at_the_opening_keep_their_age(gridwright):
    gridwright.write(
        "jobs.csv",
        "id,submit,start,end,limit,cores\nfull,0,0,3000,3600,8\nold,10,3000,3100,600,5\nnew,2000,3100,3200,600,8\n",
    )
    weights = "PriorityWeightAge=1000\nPriorityMaxAge=100\nPriorityWeightJobSize=100\n"
    _, [new] = gridwright.simulate("jobs.csv", "--config", gridwright.write("conf", CONF + weights), "--from", "1990")
    assert new["start"] == "3100"
