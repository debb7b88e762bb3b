"""Input past each limit of docs/limits.md is refused as bad input, long before it has cost what it asks for."""

import functools
import gzip
import http.client
import lzma
import os
import resource
import shlex
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
MIB = 1 << 20
DEEP = 200_000
SLURM = "ClusterName=c\nPriorityType=priority/basic\nSelectType=select/cons_tres\n"
ONE_NODE = SLURM + "NodeName=n1\nPartitionName=p Nodes=ALL Default=YES\n"


def cap():
    # Unlike the address space, data leaves out what the threads of a large machine only reserve.
    resource.setrlimit(resource.RLIMIT_DATA, (2048 * MIB, 2048 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def lines(count, line):
    return "".join(line.format(n=n, next=n + 1) + "\n" for n in range(count))


@functools.cache
def packed(unit, level):
    return gzip.compress(unit * (4 * MIB // len(unit)), level)


def repeated(head, unit, mebibytes, level=1):
    """Level 1 packs repetition some 200 times, and level 9 over 1,000 times."""
    return lambda: gzip.compress(head) + packed(unit, level) * (mebibytes // 4)


def platform(inner):
    return f'<?xml version="1.0"?><platform version="4.1"><zone id="top" routing="Full">{inner}</zone></platform>'


def cluster(radical, more=""):
    return platform(f'<cluster id="c" prefix="n" suffix="" radical="{radical}" speed="1f" bw="1Bps" lat="0s" {more}/>')


def account_chain(depth):
    return "Cluster - 'c'\nParent - 'root'\nAccount - 'a0'\n" + lines(depth, "Parent - 'a{n}'\nAccount - 'a{next}'")


def case(name, command, expected, **files):
    """A file `a_csv` is written as a.csv; a function gives a large one when it is needed."""
    return pytest.param(command, expected, files, id=name)


SIZES = [
    case("record", "usage a.gz", "longer than 64 MiB", a_gz=repeated(b"submit,runtime\n", b"7", 8192)),
    case("columns", "usage a.csv", "1,000 columns", a_csv="submit,runtime" + ",x" * 5000 + "\n1,1\n"),
    case("packed configuration", "simulate jobs.csv --config a.gz", "256 MiB", a_gz=repeated(b"", b"#\n", 8192)),
    case("gz bomb", "usage a.gz", "1,000 times its size", a_gz=repeated(b"submit,runtime\n", b"\n", 8192, 9)),
    case("gz bomb read whole", "place a.gz", "1,000 times its size", a_gz=repeated(b"{", b" ", 8192, 9)),
    case(
        "xz bomb of jobs",
        "simulate a.xz --cores 1",
        "1,000 times its size",
        a_xz=lambda: lzma.compress(b"submit,runtime\n") + lzma.compress(b"100000,100000\n" * 300_000, preset=1) * 9000,
    ),
    case(
        "archives in archives",
        "usage a.gz",
        "too many filters",
        a_gz=lambda: functools.reduce(lambda inner, _: gzip.compress(inner), range(60), b"submit,runtime\n1,1\n"),
    ),
]

NESTING = [
    case("TOML arrays", "simulate a.toml", "nested value depth", a_toml="a=" + "[" * DEEP),
    case("TOML tables", "simulate a.toml", "nested value depth", a_toml="a=" + "{a=" * DEEP),
    case("TOML key", "simulate a.toml", "more than 100 parts", a_toml="config" + ".a" * DEEP + "=1"),
    case("TOML heading", "simulate a.toml", "more than 100 parts", a_toml="[config" + '."=\\","' * DEEP + "]"),
    case(
        "TOML keys in tables",
        "simulate a.toml",
        "more than 100 parts",
        a_toml="config=" + ("{a" + ".a" * 99 + "=") * 250 + "1" + "}" * 250,
    ),
    case("--set key", "simulate jobs.csv --set config" + ".a" * 50_000 + "=1", "more than 100 parts"),
    case("JSON", "place a.json", "more than 100 deep", a_json='{"modules":' + "[" * DEEP + "]" * DEEP + "}"),
    case("summary", "report . --out a.html", "more than 100 deep", summary_json="[" * DEEP),
    case(
        "zones",
        "inspect a.xml",
        "100 deep",
        a_xml=lambda: platform(lines(DEEP, '<zone id="z{n}" routing="Full">') + "</zone>" * DEEP),
    ),
    case("include loop", "simulate jobs.csv --config a.conf", "makes a loop", a_conf=ONE_NODE + "Include a.conf"),
    case(
        "includes",
        "simulate jobs.csv --config a.conf",
        "more than 1000 files",
        a_conf=ONE_NODE + "Include b.conf\n" * 900,
        b_conf="Include c.conf\n" * 900,
        c_conf="\n",
    ),
    case(
        "accounts",
        "simulate jobs.csv --config a.conf --config a.cfg",
        "more than 100 deep",
        a_conf=ONE_NODE,
        a_cfg=account_chain(5000),
    ),
    case(
        "features",
        "simulate a.csv --set nodes.n.features=a",
        "32 deep",
        a_csv="submit,runtime,features\n0,1," + "(" * DEEP + "a" + ")" * DEEP + "\n",
    ),
]

MACHINES = [
    case(
        "host range", "simulate jobs.csv --config a.conf", "2,000,000 hosts", a_conf=SLURM + "NodeName=n[1-999999999]"
    ),
    case("host ranges", "simulate jobs.csv --set nodes.n[1-9999][1-9999].cores=1", "2,000,000 hosts"),
    case("host name", "simulate jobs.csv --config a.conf", "too long", a_conf=SLURM + "NodeName=n" + "[1]" * 17),
    case("nodes", "simulate jobs.csv --set nodes.n.count=1e9", "2,000,000 nodes"),
    case("cores", "simulate jobs.csv --cores 1e10", "1,000,000,000"),
    case(
        "nodes of all sites",
        "simulate jobs.csv a.toml",
        "5,000,000 nodes",
        a_toml=lines(1000, "[[site]]\nnodes = [{{ count = 1000000 }}]"),
    ),
    case(
        "partitions",
        "simulate jobs.csv --config a.conf",
        "10,000 partitions",
        a_conf=SLURM + "NodeName=n[1-100000]\n" + lines(20_000, "PartitionName=p{n} Nodes=ALL"),
    ),
    case("radical", "inspect a.xml", "5,000,000 nodes", a_xml=cluster("0-999999999")),
    case(
        "fat tree",
        "inspect a.xml",
        "20,000,000 links",
        a_xml=cluster("0-3", 'topology="FAT_TREE" topo_parameters="2;2,2;100000,100000;1000,1000"'),
    ),
    case(
        "torus",
        "simulate jobs.csv a.toml",
        "5,000,000 nodes",
        a_toml="[[platform.cluster]]\ntopology = 'torus'\ndimensions = [9999, 9999]\nbandwidth = 1",
    ),
    case("files", "simulate examples/data/chicsim.toml --set data.file.f.count=1e9", "10,000,000"),
    case("pools", "simulate examples/volumes.toml --set volumes.pool.node.count=1e9", "1,000,000"),
]

AGES = "submit,runtime,limit,user\n0,9e11,9e11,a\n1,9e11,9e11,b\n"
MILLENNIA = "submit,start,end,user\n" + lines(2000, "1970-01-02,1970-01-02,9999-01-01,u{n}")
WORK = [
    case("generator", "simulate examples/generated.toml --set workload.generator.0.jobs=1e12", "100,000,000"),
    case(
        "generators",
        "simulate a.toml --cores 1",
        "1,000,000,000 jobs",
        a_toml=lines(100, "[[workload.generator]]\njobs = 100000000\ninterval = 1\nruntime = 1"),
    ),
    case("volumes", "simulate examples/volumes.toml --set volumes.requests.count=1e9", "10,000,000"),
    case(
        "task groups",
        "simulate a.csv --set nodes.n.count=1",
        "128 task groups",
        a_csv="submit,runtime,groups\n0,1," + "+".join(["cores=1"] * 1000) + "\n",
    ),
    case("duration", "simulate a.csv --cores 1", "1e13", a_csv="submit,runtime\n0,1e13\n"),
    case("clock", "simulate examples/data/chicsim.toml --set data.dataset.analysis.work_per_file=1e18", "9e15 s"),
    case("periods", "usage a.csv --by day", "100,000 days", a_csv=MILLENNIA),
    case("pieces", "usage a.csv --by user,month", "the most is 100,000,000", a_csv=MILLENNIA),
    case("pieces in a report", "usage a.csv --report a.html", "the most is 100,000,000", a_csv=MILLENNIA),
    case(
        "repeating reservation",
        "simulate a.csv --cores 1 --config a.cfg",
        "10,000 weeks",
        a_csv=AGES,
        a_cfg="RMPOLLINTERVAL 00:00:30\nSRCFG[r] PERIOD=DAY STARTTIME=1:00:00 ENDTIME=2:00:00 TASKCOUNT=1 USERLIST=a,b",
    ),
    case("short rounds", "simulate examples/balancing/diffusion.toml --set balancing.period=1e-9", "rounds"),
    case("rounds during a move", "simulate examples/balancing/adaptive.toml --set balancing.move_cost=1e12", "rounds"),
    case("samples", "simulate examples/balancing/stale.toml --set balancing.sample_interval=1e-9", "million rows"),
]

GRAPH = "place examples/placement/grid.graph --as metis --processors"
STUDIES = [
    case("sweep", "sweep jobs.csv --vary cores=1..1e9:1", "the most is 1,000,000"),
    case("report of a sweep", "sweep jobs.csv --vary cores=1..900000:1 --report a.html", "up to 50,000 combinations"),
    case("seeds of a sweep", "sweep jobs.csv --vary cores=1,2 --seeds 1e9", "the most is 1,000,000"),
    case("seeds of a comparison", "simulate jobs.csv --cores 1 --set cores=2 --seeds 1e9", "the most is 1000"),
    case("slices", "tune jobs.csv --cores 1 --minimize mean_wait --slices 1e9", "the most is 100"),
    case("threads", "sweep jobs.csv --vary cores=1,2 --threads 1e6", "the most is 1024"),
    case("population", "place examples/placement/solver.json --population 1e9", "the most is 10000"),
    case("results in a report", "report" + " ." * 9, "1 to 8 results"),
    case("etc", "place a.txt --as etc", "the most is 4,096", a_txt="999999999 999999999\n1 2"),
    case("costs", "place a.txt --as etc", "50,000,000 costs", a_txt="999999999 4000\n1 2"),
    case("qaplib", "place a.txt --as qaplib", "the most is 4,096", a_txt="999999999\n1"),
    case("ctap", "place a.txt --as ctap", "the most is 4,096", a_txt="999999999 999999999 1"),
    case("metis", "place a.txt --as metis --processors complete:2", "50,000,000", a_txt="999999999 999999999\n2\n1\n"),
    case("items", "place a.txt --as bpp", "10000000", a_txt="9999999999\n10\n1"),
    case("dimensions", "place a.txt --as vbp", "from 1 to 100", a_txt="999999999\n1"),
    case("mesh", f"{GRAPH} mesh:4000x4000", "the most is 4,096"),
]


@pytest.fixture
def gridwright(gridwright):
    (gridwright.folder / "examples").symlink_to(EXAMPLES)
    gridwright.write("jobs.csv", "submit,runtime\n0,10\n5,10\n")
    return gridwright


@pytest.mark.parametrize(("command", "expected", "files"), SIZES + NESTING + MACHINES + WORK + STUDIES)
def test_a_refusal(gridwright, command, expected, files):
    for name, content in files.items():
        gridwright.write(name.replace("_", "."), content() if callable(content) else content)
    message = gridwright.error(*shlex.split(command), preexec_fn=cap)
    assert expected in message
    assert len(message) < 1000


@pytest.mark.parametrize(
    ("command", "name", "head", "mebibytes"),
    [
        ("simulate a.toml", "a.toml", "#", 256),
        ("usage jobs.csv --rates a.toml", "a.toml", "#", 256),
        ("inspect a.xml", "a.xml", "<?xml version='1.0'?><platform version='4.1'>", 1024),
        ("place a.json", "a.json", "{", 1024),
        ("place a.csv --pools examples/volumes/pools.json", "a.csv", "id,size_gb\n", 4096),
    ],
)
def test_a_file_that_is_too_large_is_refused_unread(gridwright, command, name, head, mebibytes):
    gridwright.write(name, head + "\n" * MIB)
    os.truncate(gridwright.folder / name, mebibytes * MIB + 1)
    assert f"the {mebibytes:,} MiB allowed" in gridwright.error(*command.split(), preexec_fn=cap)


def test_the_modeller_refuses_a_request_that_is_too_large(gridwright):
    command = [gridwright.program, "ui"]
    with subprocess.Popen(command, cwd=gridwright.folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = urlsplit(server.stdout.readline().strip())
            connection = http.client.HTTPConnection(address.netloc, timeout=60)
            connection.request("POST", f"/api/check?{address.query}", b" " * (32 * MIB + 1))
            assert connection.getresponse().status == 413
        finally:
            server.kill()


@pytest.mark.parametrize("policy", ["easy", "conservative", "slurm", "maui"])
def test_timers_skip_the_ages_in_which_nothing_can_happen(gridwright, policy):
    ages = gridwright.write("a.csv", AGES)
    summary = gridwright.json("simulate", ages, "--cores", 1, "--policy", policy, "--report", "a.html", preexec_fn=cap)
    assert summary["makespan"] == pytest.approx(1.8e12)


def test_a_pending_job_array_is_not_expanded(gridwright):
    row = "1_[1-999999999]|u|2025-01-01T00:00:00|Unknown|Unknown|1|PENDING"
    gridwright.write("a.sacct", f"JobID|User|Submit|Start|End|AllocCPUS|State\n{row}\n")
    assert gridwright.json("usage", "a.sacct", preexec_fn=cap)["total"]["core_seconds"] == 0


def test_dots_in_text_and_comments_are_no_parts_of_a_key(gridwright):
    dots = "." * 300
    gridwright.write("a.toml", f"# it's {dots}\n[[nodes]]\nfeatures = ['{dots}', \"\\\"{dots}\"]\n")
    assert gridwright.json("simulate", "jobs.csv", "a.toml")["completed"] == 2
