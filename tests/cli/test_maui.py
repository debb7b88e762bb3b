"""Each modelled setting of Maui and Moab, on a case that is worked by hand."""

import pytest

DAY = 86400
RECORD = "COMPUTENODE {} {} {} PBS 0 {} 1000 {} -1 -1 1 LINUX x86 {} {} [NONE] 1 [NONE] [NONE] [NONE]\n"


def node(name, cores=4, memory=1000, features="[NONE]", classes="[NONE]", state="AVAILABLE", time=0):
    return RECORD.format(state, time, name, memory, cores, features, classes)


ONE, TWO = node("n1"), node("n1") + node("n2")
FOUR = "".join(node(f"n{number}", cores=1) for number in range(1, 5))


def files(gridwright, settings, jobs, nodes):
    """Settings are separated by `|`, and rows by blanks; the first row names the columns after the usual three."""
    gridwright.write("maui.cfg", "RMPOLLINTERVAL 10\n" + settings.replace("|", "\n"))
    gridwright.write("in.csv", "submit,runtime,cores," + "\n".join(jobs.split()))
    return "in.csv", "--config", "maui.cfg", "--config", gridwright.write("nodes.trace", nodes)


def column(gridwright, name, settings, jobs, nodes=ONE):
    return [job.get(name) for job in gridwright.simulate(*files(gridwright, settings, jobs, nodes))[1]]


def starts(gridwright, settings, jobs, nodes=ONE):
    return [float(start) for start in column(gridwright, "start", settings, jobs, nodes)]


def test_jobs_start_at_iterations_and_are_killed_after_the_overrun(gridwright):
    jobs = "limit 0,15,4,20 3,5000,4,100"
    assert starts(gridwright, "", jobs) == [0, 20]
    assert starts(gridwright, "SERVERMODE SIMULATION", jobs) == [10, 30]
    assert column(gridwright, "end", "", jobs) == ["15", "720"]
    assert column(gridwright, "end", "JOBMAXOVERRUN 5", jobs) == ["15", "125"]


RANKED = """limit,nodes,memory,disk,user,group,account,queue,qos
    0,625,2,700,,,,a,g,p,c,q 0,625,2,700,,,,b,h,r,d,s 10,50,3,200,1,100,10,a,g,p,c,q"""
SHARE = "FSPOLICY DEDICATEDPS|"


@pytest.mark.parametrize(
    ("settings", "term", "value", "points"),
    [
        ("", "QUEUETIME", 10, 10),
        ("QUEUETIMEWEIGHT 3|QUEUETIMECAP 4|SERVICEWEIGHT 2", "QUEUETIME", 10, 24),
        ("QUEUETIMEWEIGHT 3|SERVICEWCAP 25", "SERVICECAP", -5, -5),
        ("QOSCFG[q] QTWEIGHT=4", "QUEUETIME", 10, 50),
        ("XFACTORWEIGHT 2", "XFACTOR", 4, 8),
        ("QOSCFG[q] XFWEIGHT=2|XFMINWCLIMIT 400", "XFACTOR", 2, 4),
        ("USERWEIGHT 2|USERCFG[DEFAULT] PRIORITY=7|CREDWEIGHT 3", "USER", 7, 42),
        ("USERWEIGHT 2|USERCFG[DEFAULT] PRIORITY=7|USERCFG[a] PRIORITY=9|USERCAP 8", "USER", 9, 16),
        ("GROUPWEIGHT 1|GROUPCFG[g] PRIORITY=5", "GROUP", 5, 5),
        ("ACCOUNTWEIGHT 1|ACCOUNTCFG[p] PRIORITY=5", "ACCOUNT", 5, 5),
        ("CLASSWEIGHT 1|CLASSCFG[c] PRIORITY=5", "CLASS", 5, 5),
        ("QOSWEIGHT 1|QOSCFG[q] PRIORITY=5", "QOS", 5, 5),
        ("NODEWEIGHT 2|RESWEIGHT 5", "NODE", 1, 10),
        ("PROCWEIGHT 1", "PROC", 3, 3),
        ("MEMWEIGHT 1", "MEM", 100, 100),
        ("DISKWEIGHT 1", "DISK", 10, 10),
        ("WALLTIMEWEIGHT 1", "WALLTIME", 200, 200),
        ("PSWEIGHT 1", "PS", 600, 600),
        ("PEWEIGHT 1", "PE", 3, 3),
        ("TARGETXFACTORWEIGHT 1|QOSCFG[q] XFTARGET=4.5", "TARGETXFACTOR", 4, 4),
        ("TARGETQUEUETIMEWEIGHT 1|QOSCFG[q] QTTARGET=9999", "TARGETQUEUETIME", 1e8, 1e8),
        (SHARE + "FSUSERWEIGHT 2|USERCFG[a] FSTARGET=60", "FSUSER", 10, 20),
        (SHARE + "FSUSERWEIGHT 2|USERCFG[a] FSTARGET=60-", "FSUSER", 0, 0),
        (SHARE + "FSUSERWEIGHT 2|USERCFG[a] FSTARGET=45-", "FSUSER", -5, -10),
        (SHARE + "FSUSERWEIGHT 2|USERCFG[a] FSTARGET=45+", "FSUSER", 0, 0),
        (SHARE + "FSGROUPWEIGHT 1|GROUPCFG[DEFAULT] FSTARGET=60+", "FSGROUP", 10, 10),
        (SHARE + "FSACCOUNTWEIGHT 1|ACCOUNTCFG[p] FSTARGET=60", "FSACCOUNT", 10, 10),
        (SHARE + "FSCLASSWEIGHT 1|CLASSCFG[c] FSTARGET=60", "FSCLASS", 10, 10),
        (SHARE + "FSQOSWEIGHT 1|QOSCFG[q] FSTARGET=60", "FSQOS", 10, 10),
        ("FSPOLICY DEDICATEDPS%|FSUSERWEIGHT 8|USERCFG[a] FSTARGET=80", "FSUSER", 0.375, 3),
    ],
)
def test_a_term_of_the_priority(gridwright, settings, term, value, points):
    # Job 3 is last ranked at 620 s, with a time in the queue that lags by an iteration.
    found = gridwright.json("explain", *files(gridwright, settings, RANKED, ONE), "--job", 3)["priority"]
    terms = {each["name"]: (each["value"], each["points"]) for each in found["terms"]}
    assert terms[term] == pytest.approx((value, points))


@pytest.mark.parametrize(
    ("settings", "second_goes_first"),
    [
        ("", False),
        ("USERWEIGHT 1|USERCFG[b] PRIORITY=9", True),
        ("USERWEIGHT 1|USERCFG[a] PRIORITY=-9", False),
        ("USERWEIGHT 1|USERCFG[a] PRIORITY=-9|ENABLENEGJOBPRIORITY TRUE", True),
        ("USERWEIGHT 1|USERCFG[a] PRIORITY=2000000000|USERCFG[b] PRIORITY=3000000000", False),
        ("UJOBWEIGHT -9|ENABLENEGJOBPRIORITY TRUE", True),
        ("UPROCWEIGHT -9|ENABLENEGJOBPRIORITY TRUE", True),
        (SHARE + "FSUSERWEIGHT 1|USERCFG[DEFAULT] FSTARGET=50", True),
        ("FSPOLICY PSDEDICATED|FSUSERWEIGHT 1|USERCFG[DEFAULT] FSTARGET=50", False),
    ],
)
def test_the_priority_orders_the_queue(gridwright, settings, second_goes_first):
    jobs = "user 0,999,1,a 0,50,3,c 10,10,3,a 10,10,3,b"
    assert starts(gridwright, settings, jobs)[2:] == ([60, 50] if second_goes_first else [50, 60])


@pytest.mark.parametrize(
    ("settings", "first"),
    [
        ("DEDICATEDPS", "b"),
        ("DEDICATEDPS|FSINTERVAL 1000|FSDEPTH 1", "a"),
        ("DEDICATEDPS|FSINTERVAL 1000|FSDECAY 0.1", "a"),
        ("DEDICATEDPES", "a"),
        ("UTILIZEDPS", "a"),
    ],
)
def test_fair_share_forgets_and_measures_usage(gridwright, settings, first):
    # a holds two cores early and idles them; b holds one later, with all the memory.
    jobs = """user,memory,cpu_seconds 0,900,2,a,,10 1000,900,1,b,1000,900 1910,10,4,a,,40 1910,10,4,b,,40"""
    found = starts(gridwright, f"FSUSERWEIGHT 1|USERCFG[DEFAULT] FSTARGET=50|FSPOLICY {settings}", jobs)
    assert found[2:] == ([1910, 1920] if first == "a" else [1920, 1910])


# The first wide job gets a reservation, and the second ends the priority pass.
HOLE = "limit,qos 0,100,2,100, 0,10,8,10, 0,10,8,10, 0,100,3,100,x 0,60,4,60, 0,60,2,60, 0,100,1,100,"


@pytest.mark.parametrize(
    ("settings", "backfilled"),
    [
        ("BACKFILLPOLICY NONE", []),
        ("BACKFILLPOLICY FIRSTFIT", [4, 6, 7]),
        ("BACKFILLDEPTH 1", [4]),
        ("QOSCFG[x] QFLAGS=NOBF", [5, 6]),
        ("BACKFILLPOLICY BESTFIT", [5, 6]),
        ("BACKFILLPOLICY BESTFIT|BACKFILLMETRIC SECONDS", [4, 6, 7]),
        ("BACKFILLPOLICY BESTFIT|BACKFILLMETRIC PROCSECONDS", [4, 6, 7]),
    ],
)
def test_backfill(gridwright, settings, backfilled):
    found = starts(gridwright, settings, HOLE, node("n1", cores=8))
    assert [job for job, start in enumerate(found, 1) if start == 0] == [1, *backfilled]


@pytest.mark.parametrize(("policy", "found"), [("BESTFIT", [0, 120, 120]), ("GREEDY", [120, 0, 0])])
def test_greedy_backfill_finds_the_best_combination(gridwright, policy, found):
    jobs = "limit 0,100,2,100 0,10,8,10 0,10,8,10 0,100,4,100 0,100,3,100 0,100,3,100"
    assert starts(gridwright, f"BACKFILLPOLICY {policy}", jobs, node("n1", cores=8))[3:] == found


@pytest.mark.parametrize(
    ("settings", "last"),
    [
        ("", 0),
        ("RESERVATIONDEPTH 2", 120),
        ("RESERVATIONDEPTH 2|RESERVATIONPOLICY NEVER", 0),
        ("RESERVATIONDEPTH 2|QOSCFG[x] QFLAGS=NORESERVATION", 0),
        ("QOSCFG[x] QFLAGS=RESERVEALWAYS", 120),
        ("RESERVATIONDEPTH[1] 1|RESERVATIONQOSLIST[1] x", 120),
    ],
)
def test_a_second_reservation_keeps_a_long_job_out(gridwright, settings, last):
    jobs = "limit,qos 0,100,3,100, 0,10,3,10, 0,10,4,10,x 0,500,1,500,"
    assert starts(gridwright, settings, jobs, FOUR)[3] == last


@pytest.mark.parametrize(("policy", "found"), [("CURRENTHIGHEST", [110, 100]), ("HIGHEST", [100, 110])])
def test_a_reservation_is_kept_or_goes_to_the_highest(gridwright, policy, found):
    settings = f"RESERVATIONPOLICY {policy}|USERWEIGHT 1|USERCFG[b] PRIORITY=99"
    assert starts(gridwright, settings, "limit,user 0,100,4,100,a 0,10,4,10,a 20,10,4,10,b")[1:] == found


MIXED = node("n1", memory=2000) + node("n2", cores=8, memory=100) + node("n3", memory=2000)


@pytest.mark.parametrize(
    ("settings", "hosts"),
    [
        ("LASTAVAILABLE", "n3 n3"),
        ("LASTAVAILABLE|NODESEARCH RESUME", "n3 n2"),
        ("FIRSTAVAILABLE", "n1 n1"),
        ("MINRESOURCE", "n2 n2"),
        ("CPULOAD", "n2 n2"),
        ("FASTEST|NODECFG[n2] SPEED=2", "n2 n2"),
        ("MAXBALANCE|NODECFG[n1] SPEED=2", "n2 n2"),
        ("PRIORITY|NODECFG[n2] PRIORITY=5", "n2 n2"),
        ("PRIORITY|NODECFG[DEFAULT] PRIORITYF='.01 * CMEM - 100 * JOBCOUNT'", "n1 n3"),
    ],
)
def test_node_allocation(gridwright, settings, hosts):
    assert (
        column(gridwright, "hosts", f"NODEALLOCATIONPOLICY {settings}", "user 0,9,1,a 0,9,1,a", MIXED) == hosts.split()
    )


def test_contiguous_allocation_passes_over_a_lone_node(gridwright):
    jobs = "host 0,9,1,n2 0,9,2,"
    assert column(gridwright, "hosts", "NODEALLOCATIONPOLICY CONTIGUOUS", jobs, FOUR) == ["n2", "n[3-4]"]


PARTS = "|".join(f"NODECFG[n{number}] PARTITION={name}" for number, name in enumerate("aabb", 1)) + "|"


@pytest.mark.parametrize(
    ("settings", "runs"),
    [
        ("", "0@n[1-2] 0@n[3-4]"),
        ("USERCFG[u] PDEF=b", "0@n[3-4] 0@n[1-2]"),
        ("SYSCFG[base] PDEF=b", "0@n[3-4] 0@n[1-2]"),
        ("USERCFG[u] PLIST=b", "0@n[1-2] 0@n[3-4]"),
        ("USERCFG[u] PLIST=b&", "0@n[3-4] 10@n[3-4]"),
        ("SYSCFG[base] PLIST=|USERCFG[DEFAULT] PLIST=a|USERCFG[u] PLIST=b", "0@n[3-4] 10@n[3-4]"),
        ("SYSCFG[base] PLIST=|USERCFG[DEFAULT] PLIST=a|GROUPCFG[g] PDEF=b", "0@n[3-4] 0@n[1-2]"),
        ("GROUPCFG[g] PLIST=a&|USERCFG[u] PLIST=b^", "0@n[3-4] 10@n[3-4]"),
        ("GROUPCFG[g] PLIST=a&|USERCFG[u] PLIST=a:b& PDEF=b", "0@n[1-2] 10@n[1-2]"),
    ],
)
def test_partitions(gridwright, settings, runs):
    jobs = "user,group 0,10,2,u,g 0,10,2,u,g 0,10,3,u,g"
    *rows, wide = gridwright.simulate(*files(gridwright, PARTS + settings, jobs, FOUR))[1]
    assert [f"{row['start']}@{row['hosts']}" for row in rows] == runs.split()
    assert wide["reason"] == "no_suitable_nodes"


@pytest.mark.parametrize(
    ("settings", "jobs", "found"),
    [
        ("NODEACCESSPOLICY SINGLEJOB", "user 0,10,1,a 0,10,1,a 0,10,1,a", [0, 0, 10]),
        ("NODEACCESSPOLICY SINGLETASK", "user 0,10,2,a 0,10,1,a", [0, 10]),
        ("NODEACCESSPOLICY SINGLEUSER", "user 0,10,1,a 0,10,1,b 0,10,1,a 0,10,1,c", [0, 0, 0, 10]),
        ("NODECFG[DEFAULT] MAXPROC=1", "user 0,10,2,a 0,10,1,a", [0, 10]),
        ("NODECFG[n1] FEATURES=big", "features 0,10,4,big 0,10,1,big", [0, 10]),
        ("NODECFG[GLOBAL] GRES=x:2", "licenses 0,10,1,x:2 0,10,1,x", [0, 10]),
        ("QOSCFG[x] QFLAGS=DEDICATED|USERCFG[a] QDEF=x", "user 0,10,1,a 0,10,1,a 0,10,1,b", [0, 0, 10]),
        ("CLASSCFG[c] HOSTLIST=n1", "queue 0,10,4,c 0,10,1,c 0,10,1,", [0, 10, 0]),
        ("USERCFG[DEFAULT] MAXJOB=1|USERCFG[b] MAXJOB=2", "user 0,10,1,a 0,10,1,a 0,10,1,b 0,10,1,b", [0, 10, 0, 0]),
        ("USERCFG[DEFAULT] MAXJOB=1,2", "user 0,10,1,a 0,10,1,a 0,10,1,a", [0, 0, 10]),
        ("USERCFG[DEFAULT] MAXJOB=1,2|BACKFILLPOLICY NONE", "user 0,10,1,a 0,10,1,a", [0, 10]),
        ("GROUPCFG[g] MAXPROC=3", "group 0,10,2,g 0,10,2,g 0,10,1,g", [0, 10, 0]),
        ("ACCOUNTCFG[p] MAXNODE=1|USERCFG[a] ADEF=p", "user 0,10,4,a 0,10,4,a", [0, 10]),
        ("CLASSCFG[c] MAXMEM=900", "queue,memory 0,10,1,c,500 0,10,1,c,500", [0, 10]),
        ("QOSCFG[x] MAXPE=5", "qos,memory 0,10,1,x,1000 0,10,2,x,", [0, 10]),
        ("USERCFG[a] MAXPS=300", "user,limit 0,100,2,a,100 0,100,2,a,100", [0, 50]),
        ("USERCFG[a] MAXWC=170", "user,limit 0,100,2,a,100 0,100,2,a,100", [0, 30]),
        ("USERCFG[a] MAXIJOB=1", "user 0,100,1,a 0,100,1,a 0,100,1,a", [0, 10, 20]),
        ("CLASSCFG[c] MAXJOBPERUSER=1", "user,queue 0,10,1,a,c 0,10,1,a,c 0,10,1,b,c 0,10,1,a,d", [0, 10, 0, 0]),
        ("CLASSCFG[c] MAXPROC[USER:a]=1", "user,queue 0,10,1,a,c 0,10,1,a,c 0,10,2,b,c", [0, 10, 0]),
        ("USERCFG[a] MAXJOB=1|QOSCFG[x] OMAXJOB=2", "user,qos 0,10,1,a,x 0,10,1,a,x 0,10,1,a,x", [0, 0, 10]),
        ("USERCFG[a] MAXJOB=1|QOSCFG[x] QFLAGS=IGNUSER", "user,qos 0,10,1,a, 0,10,1,a, 0,10,1,a,x", [0, 10, 0]),
        (SHARE + "FSINTERVAL 1000|FSDEPTH 1|USERCFG[a] FSTARGET=50^", "user 0,100,1,a 200,10,1,a", [0, 1000]),
        ("SRCFG[r] HOSTLIST=n[12] ENDTIME=1:00:00 USERLIST=a", "user 0,10,1,a 0,10,1,b", [0, 3600]),
        ("SRCFG[r] HOSTLIST=ALL ENDTIME=1:00:00 TIMELIMIT=60", "limit 0,10,1,60 0,10,1,100", [0, 3540]),
        ("SRCFG[r] TASKCOUNT=1 DAYS=MON,TUE", "user 0,10,4,a 0,10,5,a", [0, 2 * DAY]),
        ("SRCFG[r] HOSTLIST=ALL PERIOD=WEEK STARTTIME=1:00:00:00 ENDTIME=3:00:00:00", "user 0,10,1,a", [2 * DAY]),
        ("SRCFG[r] HOSTLIST=n1 PERIOD=INFINITY CLASSLIST=c", "queue 0,10,4,d 0,10,4,d 0,10,4,c", [0, 10, 0]),
        ("SRHOSTLIST[r] ALL|SRSTARTTIME[r] 0:01:00|SRENDTIME[r] 0:02:00", "limit 0,10,1,70", [120]),
    ],
)
def test_a_rule_holds_jobs_back(gridwright, settings, jobs, found):
    assert starts(gridwright, settings, jobs, TWO) == found


def test_a_job_runs_on_the_nodes_of_its_class_and_without_one_anywhere(gridwright):
    nodes = node("n1", classes="[a:4]") + node("n2", classes="[b:4]")
    assert column(gridwright, "hosts", "", "queue 0,9,1,a 0,9,1,b 0,9,6,", nodes) == ["n1", "n2", "n[1-2]*3"]


def test_a_job_stays_within_a_node_set(gridwright):
    nodes = "".join(node(f"n{number}", cores=1, features=f"[{kind}]") for number, kind in enumerate("abab", 1))
    settings = "NODESETPOLICY ONEOF|NODESETATTRIBUTE FEATURE|NODESETLIST a b"
    assert column(gridwright, "hosts", settings, "user 0,9,2,u 0,9,2,u", nodes) == ["n[1,3]", "n[2,4]"]


@pytest.mark.parametrize(("policy", "found"), [("QUEUEPOLICY", [610, 600]), ("ALWAYS", [600, 610])])
def test_a_hard_limit_restarts_the_time_in_the_queue(gridwright, policy, found):
    settings = f"JOBPRIOACCRUALPOLICY {policy}|USERCFG[a] MAXJOB=1"
    assert starts(gridwright, settings, "user 0,600,4,a 10,10,4,a 200,10,4,b")[1:] == found


@pytest.mark.parametrize(
    ("settings", "runs"),
    [
        ("PREEMPTPOLICY REQUEUE", "0-30 40-140"),
        ("PREEMPTPOLICY CHECKPOINT", "0-30 40-110"),
        ("PREEMPTPOLICY SUSPEND", "0-110"),
        ("PREEMPTPOLICY CANCEL", "0-30"),
        ("QOSCFG[low] PRIORITY=999", "0-100"),
    ],
)
def test_preemption(gridwright, settings, runs):
    settings = f"QOSWEIGHT 1|QOSCFG[high] QFLAGS=PREEMPTOR PRIORITY=9|QOSCFG[low] QFLAGS=PREEMPTEE|{settings}"
    rows = gridwright.simulate(*files(gridwright, settings, "qos 0,100,4,low 30,10,4,high", ONE))[1]
    assert [f"{row['start']}-{row['end']}" for row in rows if row["qos"] == "low"] == runs.split()


def test_preemptive_backfill_gives_way_to_the_job_that_it_passed(gridwright):
    found = column(gridwright, "end", "BACKFILLPOLICY PREEMPT", "limit 0,100,3,100 0,10,4,10 0,500,1,500")
    assert found == ["100", "110", "100", "610"]


@pytest.mark.parametrize(
    ("settings", "back_at", "start", "reason"),
    [
        ("", 100, "3600", None),
        ("DEFERTIME 0", 100, "100", None),
        ("DEFERTIME 300|DEFERCOUNT 2", 590, "600", None),
        ("DEFERTIME 300|DEFERCOUNT 2", 610, "", "deferred_too_often"),
        ("", None, "", "deferred_too_often"),
        ("DEFERCOUNT 0", None, "", "stuck"),
        ("DEFERTIME 0", None, "", "stuck"),
    ],
)
def test_a_job_is_deferred_while_nodes_are_down(gridwright, settings, back_at, start, reason):
    nodes = ONE + node("n2", state="DEFINED") + (node("n2", time=back_at) if back_at else "")
    wide, small = gridwright.simulate(*files(gridwright, settings, "user 0,10,8,a 0,10,1,a", nodes))[1]
    assert (wide["start"], wide.get("reason"), small["start"]) == (start, reason, "0")


@pytest.mark.parametrize(
    ("settings", "job", "outcome"),
    [
        ("", "user 0,9,5,a", "rejected too_wide"),
        ("", "memory 0,9,1,1001", "rejected no_suitable_nodes"),
        ("USERCFG[a] MAXPROC=1", "user 0,9,2,a", "rejected over_limit"),
        ("SYSTEMMAXJOBWALLTIME 60", "limit 0,9,1,61", "rejected over_limit"),
        ("SYSTEMMAXPROCPERJOB 1", "user 0,9,2,a", "rejected over_limit"),
        ("CLASSCFG[c] MAX.WCLIMIT=60", "queue,limit 0,9,1,c,61", "rejected over_time_limit"),
        ("SRCFG[r] HOSTLIST=ALL", "user 0,9,1,a", "rejected closed_by_reservation"),
        (PARTS + "SYSCFG[base] PLIST=", "user 0,9,1,a", "rejected no_suitable_nodes"),
        ("USERCFG[a] MAXPROC=1,2|BACKFILLPOLICY NONE", "user 0,9,2,a", "held stuck"),
        ("REJECTNEGPRIOJOBS TRUE|QUEUETIMEWEIGHT 0|PROCWEIGHT -1", "user 0,9,1,a", "held stuck"),
        ("", "groups 0,9,2,tasks=1+tasks=1", "held task_groups_not_enabled"),
    ],
)
def test_a_job_that_can_never_start_ends_with_its_reason(gridwright, settings, job, outcome):
    (row,) = gridwright.simulate(*files(gridwright, settings, job, FOUR))[1]
    assert f"{row['state']} {row['reason']}" == outcome


def test_task_groups_start_together_once_enabled(gridwright):
    assert starts(gridwright, "ENABLEMULTIREQJOBS TRUE", "groups 0,10,3, 0,9,2,tasks=1+tasks=1", FOUR) == [0, 10]


@pytest.mark.parametrize(
    ("settings", "hosts", "ends"),
    [
        ("", "n2*4 n1*4", "60 30"),
        ("NODEALLOCATIONPOLICY DATA", "n1*4 n2*4", "10 10"),
        ("NODECFG[n2] BANDWIDTH=8000bps", "n2*4 n1*4", "15 30"),
    ],
)
def test_staging_follows_bandwidth_and_the_data(gridwright, settings, hosts, ends):
    settings = "NODECFG[DEFAULT] BANDWIDTH=800bps|" + settings
    jobs = "input,data_location 0,10,4,5000,n1 0,10,4,2000,n2"
    rows = gridwright.simulate(*files(gridwright, settings, jobs, TWO))[1]
    assert [[row[name] for row in rows] for name in ("hosts", "end")] == [hosts.split(), ends.split()]


def test_the_staging_term_puts_a_job_with_its_data_at_hand_first(gridwright):
    settings = "NODECFG[DEFAULT] BANDWIDTH=800bps|ENABLENEGJOBPRIORITY TRUE|STAGETIMEWEIGHT -9"
    assert starts(gridwright, settings, "input,data_location 0,10,4,6000, 0,10,4,6000,n1") == [10, 0]


@pytest.mark.parametrize(
    ("settings", "jobs", "causes", "blockers"),
    [
        ("", "user 0,95,8,a 0,10,1,a", {"resources": 95, "poll": 5}, ["1"]),
        ("USERCFG[a] MAXJOB=1", "user 0,100,1,a 0,10,1,a", {"limit": 100}, ["1"]),
        ("", "limit 0,100,4,100 0,10,8,10 0,200,1,200", {"reservation": 100, "resources": 10}, ["2"]),
        ("BACKFILLPOLICY NONE", "limit 0,100,4,100 0,10,8,10 0,9,1,9", {"queue_order": 100, "resources": 10}, ["2"]),
        ("SRCFG[r] HOSTLIST=ALL ENDTIME=0:01:00", "user 0,10,1,a", {"reservation": 60}, []),
    ],
)
def test_explain_tells_what_held_the_last_job_back(gridwright, settings, jobs, causes, blockers):
    found = gridwright.json("explain", *files(gridwright, settings, jobs, TWO), "--job", len(jobs.split()) - 1)
    assert (found["causes"], found["periods"][0]["jobs"]) == (causes, blockers)


def test_explain_counts_every_job_ahead_in_a_long_queue(gridwright):
    jobs = "user" + " 0,10,4,a" * 200
    found = gridwright.json("explain", *files(gridwright, "", jobs, ONE), "--job", 150)
    assert (found["wait"], found["periods"][0]["jobs_ahead"]) == (1490, 148)


def test_a_large_count_of_cores_is_a_machine(gridwright):
    arguments = files(gridwright, "", "user 0,10,50000,a 0,10,1,a 0,10,1,a", "")[:3]
    assert [row["start"] for row in gridwright.simulate(*arguments, "--cores", 50001)[1]] == ["0", "0", "10"]
