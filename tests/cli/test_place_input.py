"""What `place` reads, and what it says of input that it cannot."""

import json

import pytest

COSTS = "module,n1,n2\na,1.5,4\nb,6,2\nc,3,\n"


@pytest.mark.parametrize(
    "text",
    [
        COSTS,
        "1.5,4\n6,2\n3,\n",
        "n1,n2\n1.5,4\n6,2\n3,x\n",
        "a,1.5,4\nb,6,2\nc,3,-\n",
        ",0,1\n0,1.5,4\n1,6,2\n2,3,\n",
        "\ufeffRun times;;;\r\n;;;\r\n;n1;n2;\r\na;1,5;4;\r\nb;6;2;\r\nc;3;;\r\n;;;\r\n",
        'task\tn1\tn2\n"a, the first"\t1.5\t4\nb\t6\t2\nc\t3\tn/a',
        ",,n1,n2\n,a,1.5,4\n,b,6,2\n,c,3,\n",
    ],
)
def test_a_matrix_as_spreadsheets_save_it(gridwright, text):
    result = gridwright.json("place", gridwright.write("costs.csv", text))
    assert (result["objective"], result["assignment"]) == (4.5, [0, 1, 0])


def test_a_column_that_counts_the_rows_is_no_machine(gridwright):
    done = gridwright.run("place", gridwright.write("t.csv", "Nr,a,b\n1,9,7\n2,9,7\n3,7,9\n4,7,9\n"))
    assert "4 tasks on 2 processors" in done.stdout
    assert "'Nr' only counts the rows" in done.stderr


def test_further_matrices_are_matched_by_name(gridwright):
    costs = gridwright.write("costs.csv", COSTS)
    traffic = gridwright.write("traffic.csv", ",c,b,a\nc,,1,\nb,1,,\na,,,\n")
    distance = gridwright.write("distance.csv", ",n1,n2\nn1,0,1.5\nn2,,0\n")
    arguments = ("place", costs, "--traffic", traffic, "--distance", distance)
    assert gridwright.json(*arguments)["objective"] == 6.5 + 1.5
    assert "each pair counts once" in gridwright.run(*arguments).stderr
    assert gridwright.json(*arguments, "--directed")["objective"] == 6.5 + 3
    assert gridwright.json(*arguments, "--comm-weight", 10)["assignment"] == [0, 0, 0]
    assert gridwright.json(*arguments, "--minimize", "bottleneck")["objective"] == 4.5 + 1.5


def test_limits_in_the_margins_of_a_matrix(gridwright):
    costs = gridwright.write("costs.csv", "module,n1,n2,Memory\na,1,4,0.1\nb,1,2,0.2\nc,1,9,0.1\nMemory limit,0.3,,\n")
    assert gridwright.json("place", costs, "--minimize", "total")["assignment"] == [0, 1, 0]


def test_a_weighted_graph(gridwright):
    graph = gridwright.write("g", "% a path\n4 3 11\n3 2 5\n1 1 5 3 7\n1 2 7 4 1\n1 3 1\n")
    assert gridwright.json("place", graph, "--as", "metis", "--processors", "complete:2")["objective"] == 5


def workflow(parents=("a",), runtime=10):
    tasks = [{"id": "a", "outputFiles": ["f", "unread"]}, {"id": "c", "parents": ["a"]}]
    tasks.append({"id": "b", "parents": list(parents), "inputFiles": ["f"]})
    files = [{"id": "f", "sizeInBytes": 300}, {"id": "unread", "sizeInBytes": 9000}]
    runs = [{"id": name, "runtimeInSeconds": runtime} for name in "abc"]
    return json.dumps({"workflow": {"specification": {"tasks": tasks, "files": files}, "execution": {"tasks": runs}}})


PLATFORM = """
[platform]
host = [{ name = "slow", speed = 10 }, { name = "fast", speed = 40, cores = 2 }]
router = [{ name = "hub" }]
link = [
  { name = "a", from = "slow", to = "hub", bandwidth = 100, latency = 1 },
  { name = "b", from = "hub", to = "fast", bandwidth = 50, latency = 2 },
]
"""


def test_a_workflow_on_a_scenarios_platform(gridwright):
    children = ["b", "c", "d"]
    tasks = [{"id": "a", "children": children, "outputFiles": ["f"]}]
    tasks += [{"id": child, "inputFiles": ["f"]} for child in children]
    runs = [{"id": task["id"], "runtimeInSeconds": 40} for task in tasks]
    body = {"specification": {"tasks": tasks, "files": [{"id": "f", "sizeInBytes": 100}]}, "execution": {"tasks": runs}}
    command = ["place", gridwright.write("w.json", json.dumps({"workflow": body})), "--method", "heft"]
    command += ["--processors", gridwright.write("p.toml", PLATFORM)]
    result = gridwright.json(*command)
    assert [processor["name"] for processor in result["processors"]] == ["slow", "fast:0", "fast:1"]
    assert (result["start"], result["end"]) == ([0, 10, 10, 20], [10, 20, 20, 30])

    # The third child now gains by leaving: 3 s of latency, and 100 bytes at 50 a second.
    gridwright.write("p.toml", PLATFORM.replace("speed = 10", "speed = 32"))
    result = gridwright.json(*command, "--recorded-speed", 40)
    assert (result["assignment"][3], result["start"][3], result["objective"]) == (0, 45, 95)
    assert {"from": 1, "to": 0, "volume": 100, "cost": 5} in result["traffic"]

    gridwright.write("p.toml", PLATFORM.replace('to = "fast"', 'to = "slow"'))
    assert "p.toml: " in gridwright.error(*command)
    gridwright.write("p.toml", "seed = 1")
    assert "there is no host" in gridwright.error(*command)


def test_the_processors_of_a_workflow(gridwright):
    file = gridwright.write("w.json", workflow())
    assert (
        gridwright.json("place", file, "--processors", "2x2", "--latency", "1s", "--evaluations", 30)["objective"] == 11
    )
    processors = gridwright.write("p.json", '{"speed": [1, 1], "bandwidth": 100, "latency": [[0, 2], [4, 0]]}')
    table = gridwright.run("place", file, "--processors", processors, "--method", "heft", "--format", "csv").stdout
    assert table == "task,processor,start,end\na,0,0,10\nc,0,10,20\nb,1,15,25\n"


TWO = '{"exec_cost": [[1, 2], [3, 4]], %s}'


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", "", "bad: this file is empty"),
        ("a,b\n1,2\n3\n", "", "bad:3: this row has 1 cell, but line 1 has 2"),
        ("1,2\n3,-4\n", "", "bad:2: column 2: '-4' is negative"),
        ("1,2\nnan,4\n", "", "bad:2: column 1: 'nan' is not a finite number"),
        ("task,m,n\na,1,2\na,3,4\n", "", "bad:3: the label 'a' is empty or stands twice"),
        ("task,m,n\na,1,2\nTotal,1,2\n", "", "bad:3: 'Total' is not part of the matrix"),
        ("2 2\n1 2\n3 4\n", "", "add --as etc"),
        ("2 2\n1 2\n3\n", "--as etc", "bad:3: the numbers end too soon"),
        ("2 2\n1 2\n3 4\n5\n", "--as etc", "bad:4: there are more numbers"),
        ("1\ninf\n0\n", "--as qaplib", "bad:2: expected an entry of the first matrix, but 'inf' is not a finite"),
        ("2000000000 4000\n", "--as etc", "which is the most"),
        ("3 2\n2\n1 3\n\n", "--as metis --processors complete:2", "bad:3: the edge from vertex 2 to 3 must"),
        ("2 1\n3\n1\n", "--as metis --processors complete:2", "bad:2: expected a vertex from 1 to 2, not '3'"),
        ("2 1\n2\n1\n", "--as metis", "a graph needs --processors"),
        ("2 1\n2\n1\n", "--as metis --processors mesh:99x99", "the most is 4,096"),
        ('{"exec_cost": [[1, 2], [3]]}', "", "exec_cost[1] has 1 item, but needs 2: one for each processor"),
        ('{"exec_cost": [[1, 2], [3, -1]]}', "", "exec_cost[1][1] is negative"),
        ('{"exec_cost":\n[[1, NaN]]}', "", "bad:2: this is not valid JSON"),
        (TWO % '"trafic": []', "", "did you mean 'traffic'?"),
        (TWO % '"traffic": [[0, 2, 1]]', "", "traffic[0][1] is 2, but modules are numbered from 0 to 1"),
        (TWO % '"memory_limit": 3', "", "needs 'memory'"),
        (TWO % '"edges": [[0, 1, 1], [1, 0, 1]]', "", "bad: these tasks form a cycle: 0 -> 1 -> 0"),
        (TWO % '"memory": [3, 3], "memory_limit": [4, 1]', "", "memory limit cannot be met: the modules need 6"),
        (TWO % '"time": [1, 9], "time_limit": 8', "", "module 1 breaks the time limit (it needs 9)"),
        (TWO % '"together": [[0, 1]], "apart": [[0, 1]]', "", "must be both together and apart"),
        (TWO % '"apart": [[0, 1]]', "--method mincut", "Choose from exact, merge, local, ga"),
        (TWO % '"name": ""', "--imbalance 3%", "--imbalance does not apply"),
        (TWO % '"name": ""', "--time soon", "--time: expected a duration"),
        (TWO % '"name": ""', "--threads 0", "--threads: expected a whole number of at least 1"),
        (workflow(parents="b"), "--processors 1", "cycle: 'b' -> 'b'"),
        (workflow(parents="z"), "--processors 1", "tasks[2].parents[0] names the unknown task 'z'"),
        (workflow(runtime=-1), "--processors 1", "runtimeInSeconds is negative"),
        (workflow(), "--processors 1,0", "needs positive speeds"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_input_is_named_with_its_place(gridwright, text, options, message):
    assert message in gridwright.error("place", gridwright.write("bad", text), *options.split())
