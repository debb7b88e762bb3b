"""Slurm's files as people write them, bad ones, and the commands that export them."""

import os
import subprocess

import pytest

HEAD = "PriorityType=priority/basic\nSelectType=select/cons_tres\n"
MACHINE = "NodeName=n[1-2] CPUs=4\nPartitionName=batch Nodes=ALL Default=YES\n"
JOBS = "submit,runtime,limit,cores,user,account,queue,qos\n0,10,60,1,x,y,z,w\n"


@pytest.fixture
def example(gridwright):
    folder = gridwright.root / "examples/slurm"
    files = [word for name in ("slurm.conf", "associations.cfg", "qos.txt") for word in ("--config", folder / name)]
    return [folder / "jobs.sacct", *files]


def test_syntax(gridwright):
    gridwright.write(
        "nodes.conf", "nodename=DEFAULT Sockets=2\nNodeName=r[1-2]n[08-10] \\\n  CoresPerSocket = 3 Feature=a\n"
    )
    text = (
        "\ufeffSchedulerParameters==bf_window=60, bf_intervall=5 # comment\r\nInclude /etc/slurm/nodes.conf\r\n"
        'NodeName=big Procs=5\r\nNodeSet=fast Feature=a\r\nPartitionName=DEFAULT MaxTime="1-2"\r\n'
        "PartitionName=std.q Nodes=fast\r\nPartitionName=all Nodes=ALL MaxTime=1:30\r\n"
    )
    found = gridwright.json("inspect", gridwright.write("slurm.conf", text))
    assert [[*part.values()] for part in found["partitions"]] == [["std.q", 6, 36, 93600], ["all", 7, 41, 120]]
    assert "1 h ahead" in found["backfill"]
    assert found["unknown"] == ["SchedulerParameters.bf_intervall 5  (did you mean 'bf_interval'?)"]


def test_tables_without_bars_and_other_files(gridwright):
    files = {
        "slurm.conf": HEAD + MACHINE + "AccountingStorageEnforce=limits\n",
        "qos.txt": "  Name Priority MaxJobsPU \n------ -------- --------- \n short       10         3 \n",
        "dump.cfg": "Parent - 'root'\nUser - 'a':MaxWall=1-02:00:00:GrpTRES=gres/gpu:big=1,mem=2G:GrpWall=5\n",
        "gres.conf": "AutoDetect=off\nNodeName=n1 Name=gpu File=/dev/nvidia0\n",
        "switches.conf": "SwitchName=s Nodes=n[1-2]\n",
    }
    found = gridwright.json("inspect", *(gridwright.write(name, text) for name, text in files.items()))
    assert found["qos"] == ["short"]
    assert found["unknown"] == []
    assert [limit.split(" for ")[0] for limit in found["limits"]] == [
        "MaxJobs in QoS short: 3",
        "GrpTRES mem: 2,048",
        "MaxWall: 93,600",
    ]
    assert [line.split()[0] for line in found["not_modelled"]] == ["user.a.GrpTRES", "user.a.GrpWall"]
    assert {"gres.Name", "switch.s.Nodes"} <= {line.split()[0] for line in found["irrelevant"]}


@pytest.mark.parametrize(
    "text",
    [
        "$ sacctmgr -P show qos\nName|Priority|GrpTRES\nlow|1|cpu=4,node=2\n||\n",
        "Name;Priority;GrpTRES\r\nlow;1;cpu=4,node=2\r\n",
        'QoS in March\n\nName,Priority,GrpTRES\nlow,1,"cpu=4,node=2"\n',
        '"Name"\t"Priority"\t"GrpTRES"\n"low"\t"1"\t"cpu=4,node=2"\n',
    ],
)
def test_a_table_as_people_save_it(gridwright, text):
    conf = gridwright.write("slurm.conf", HEAD + MACHINE + "AccountingStorageEnforce=limits\n")
    found = gridwright.json("inspect", conf, gridwright.write("qos", text))
    assert [limit.split(" for ")[0] for limit in found["limits"]] == [
        "GrpTRES cpu in QoS low: 4",
        "GrpTRES node in QoS low: 2",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "NodeName=n[1-1000000000]\n", "bad:3:"),
        (HEAD + "NodeName=n[1-2]\nNodeName=n2\n", "bad:4: the node 'n2' is defined twice"),
        (HEAD + "NodeName=n1 CPUs=four\n", "bad:3: node.n1.CPUs: 'four' is not a number"),
        (HEAD + "NodeName=n1 CPUs 4\n", "bad:3: 'CPUs' is not written Key=value"),
        (HEAD + MACHINE + "PartitionName=p Nodes=n3\n", "bad:5: partition.p.Nodes: no NodeName line defines 'n3'"),
        (
            HEAD + MACHINE + "PartitionName=p Nodes=n1 MaxTime=soon\n",
            "bad:5: partition.p.MaxTime: 'soon' is not a time",
        ),
        ("NodeName|TimeStart|TimeEnd\nn1|06/03/2025 03:00|Unknown\n", "bad:2: event.n1.TimeStart"),
        (HEAD + "Include bad\n", "bad:3: including 'bad' makes a loop"),
        (HEAD + "ClusterName={{ name }}\n", "bad:3: this is an unrendered template"),
        ("Cluster - 'c'\nParent - 'nobody'\n", "bad:2: the parent 'nobody'"),
        ("Cluster - 'c'\nUser - 'a:Fairshare=1\n", "bad:2: a quotation mark is not closed"),
        ("Name|Priority\nnormal|1\nhigh\n", "bad:3: this row has 1 columns"),
        ("  Name Priority\n------ --------\nscave+        1\n", "bad:3: 'scave+' was cut short"),
        ("Cluster|Name|TRES|TimeStart|TimeEnd\n", "bad:1: the columns NodeName and TimeEnd are needed"),
    ],
)
def test_bad_files(gridwright, text, message):
    assert message in gridwright.error("inspect", gridwright.write("bad", text))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("PriorityWieghtAge=1", "did you mean 'PriorityWeightAge'?"),
        ("PriorityWeightAge=high", "'high' is not a number"),
        ("SchedulerParameters.bf_windw=1", "did you mean 'bf_window'?"),
        ("partitoin.batch.MaxTime=1", "did you mean 'partition'?"),
        ("partition.bacth.MaxTime=1", "did you mean 'batch'?"),
        ("user.user9.MaxJobs=1", "there is no user 'user9'"),
        ("account.physics.MaxJob=1", "did you mean 'MaxJobs'?"),
        ("qos.nromal.Priority=1", "did you mean 'normal'?"),
        ("node.n9.RealMemory=1", "there is no node 'n9'"),
        ("node.n9.CPUs=1", "these nodes are in no partition"),
        ("FairShareDampeningFactor=2", "only with PriorityFlags=NO_FAIR_TREE"),
        ("PreemptMode=CANCEL", "has no effect"),
        ("SlurmUser=root", "has no effect"),
        ("account.physics.GrpWall=5", "not modelled"),
    ],
)
def test_a_change_never_passes_without_effect(gridwright, example, change, message):
    assert message in gridwright.error("simulate", *example, "--set", f"config.{change}")


def test_a_default_that_depends_on_the_version(gridwright):
    conf = gridwright.write("slurm.conf", "SelectType=select/cons_tres\nPriorityWeightJobSize=10\n" + MACHINE)
    jobs = gridwright.write("jobs.csv", "submit,runtime,limit,cores\n0,99,120,8\n9,9,60,7\n19,9,60,8\n")
    assert "config.version" in gridwright.error("simulate", jobs, "--config", conf)
    for version, first in ("22.05.8", "2"), ("23.11", "3"):
        _, rows = gridwright.simulate(jobs, "--config", conf, "--set", f"config.version={version}")
        assert min(rows[1:], key=lambda job: float(job["start"]))["id"] == first


def test_names_that_the_configuration_lacks(gridwright, example):
    notices = gridwright.run("simulate", gridwright.write("jobs.csv", JOBS), *example[1:], "--audit").stderr
    for outcome in "user 'x', so each gets 1 share", "account 'y', so each is put", "'z', so those", "QoS 'w', so each":
        assert outcome in notices


def test_another_policy_on_the_same_machine(gridwright, example):
    summary, _ = gridwright.simulate(*example, "--policy", "easy")
    assert summary["completed"] == len(example[0].read_text().splitlines()) - 1


@pytest.mark.parametrize("system", ["slurm", "lsf", "pbs"])
def test_collect_prints_a_shell_script(gridwright, system):
    script = gridwright.run("collect", system, "--from", "2025-01-01", "--to", "2025-02-01").stdout
    assert "from=2025-01-01T00:00:00" in script
    subprocess.run(["sh", "-n"], input=script, text=True, check=True)


def test_collect_asks_slurm_for_what_a_replay_needs(gridwright):
    script = gridwright.run("collect", "slurm").stdout
    assert all(word in script for word in ("TZ=UTC", "--duplicates", "Eligible", "Constraints", "sacctmgr dump"))
    assert "slurm, lsf or pbs" in gridwright.error("collect", "condor")


def test_what_collect_exports_can_be_simulated(gridwright):
    """Stand-ins for Slurm's commands print the bundled site."""
    site = gridwright.root / "examples/slurm"
    commands = {
        "scontrol": f"printf 'Configuration data as of\\nClusterName = example\\nSLURM_CONF = {site}/slurm.conf\\n'",
        "sacct": f"cat {site}/jobs.sacct",
        "sshare": "echo 'Account|User|Partition|RawShares|RawUsage'",
        "sacctmgr": f"""case "$*" in
            "dump example file="*) cp {site}/associations.cfg "${{3#file=}}" ;;
            *"show qos"*) cat {site}/qos.txt ;;
            *"show event"*) cat {site}/events.txt ;;
            *"show reservation"*) head -1 {site}/reservations.txt ;;
            esac""",
    }
    for name, body in commands.items():
        (gridwright.folder / gridwright.write(f"bin/{name}", f"#!/bin/sh\n{body}\n")).chmod(0o755)
    script = gridwright.run("collect", "slurm", "--from", "2025-03-01", "--to", "2025-04-01").stdout
    environment = os.environ | {"PATH": f"{gridwright.folder}/bin{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(["sh", "-e"], input=script, text=True, check=True, cwd=gridwright.folder, env=environment)
    summary, _ = gridwright.simulate("site.toml")
    assert summary["mean_wait"] == pytest.approx(summary["logged"]["mean_wait"], rel=0.25)
    assert summary["skipped"]["not_measured"] > 0
