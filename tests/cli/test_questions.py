"""Each of the twelve questions in docs/slurm.md gets the answer that the page tells."""

import re
import shlex

import pytest

HOUR = 3600


@pytest.fixture
def ask(gridwright):
    page = (gridwright.root / "docs/slurm.md").read_text().split("## Twelve questions")[1].replace("\\\n", " ")
    commands = [shlex.split(line)[1:] for line in re.findall(r"^```sh\n(.*)\n```", page, re.MULTILINE)]
    assert len(commands) == 12
    (gridwright.folder / "examples").symlink_to(gridwright.root / "examples")

    def answer(number, *more):
        command = [*commands[number - 1], *more]
        if command[0] != "simulate":
            return gridwright.json(*command)
        comparison = gridwright.json(*command, "--seeds", 5, "--audit")["comparison"]
        assert comparison["changed"]["lost_jobs"] == 0
        assert comparison["match"]["verdict"] == "good"
        return comparison

    return answer


def group(comparison, key, name):
    [row] = [row for row in comparison[f"by_{key}"] if row[key] == name]
    return row


def gains(row):
    return row["difference"] < -row["noise"]


def loses(row):
    return row["difference"] > row["noise"]


def test_a_long_queue(ask):
    assert loses(group(ask(1), "queue", "long"))


def test_fair_share(ask):
    answer = ask(2)
    chemistry = group(answer, "account", "chemistry")
    assert chemistry["changed_p95"] < 0.7 * chemistry["baseline_p95"]
    assert loses(group(answer, "size", "257-512"))


def test_limits(ask):
    answer = ask(3)
    assert gains(group(answer, "account", "chemistry"))
    assert loses(group(answer, "account", "physics"))
    assert answer["difference"]["mean_wait"] > answer["noise"]["mean_wait"]


def test_a_debug_node(ask):
    answer = ask(4)
    debug = group(answer, "queue", "debug")
    assert debug["changed"] < 60 < 600 < debug["baseline"]
    assert loses(group(answer, "queue", "batch"))


def test_a_preemptible_queue(ask):
    answer = ask(5)
    assert answer["changed"]["preemptions"] > 0
    assert gains(group(answer, "qos", "normal"))
    assert loses(group(answer, "qos", "scavenge"))


def test_lending_nodes(ask):
    answer = ask(6)
    assert gains(group(answer, "queue", "batch"))
    assert group(answer, "queue", "chem")["difference"] > 2 * HOUR
    preempting = ask(6, "--set=config.PreemptType=preempt/partition_prio", "--set=config.PreemptMode=REQUEUE")
    assert abs(group(preempting, "queue", "chem")["difference"]) < 60


def test_billing(ask):
    answer = ask(7)
    assert loses(group(answer, "account", "vision"))
    assert gains(group(answer, "account", "biology"))


def test_a_high_priority(ask):
    answer = ask(8)
    assert gains(group(answer, "qos", "high"))
    assert group(answer, "qos", "normal")["difference"] > 0
    few = group(ask(8, "--set", "workload.edit.urgent.share=0.05"), "qos", "high")
    assert gains(few)


def test_other_nodes(ask):
    answer = ask(9)
    assert answer["difference"]["cores"] == -32
    assert 0 < -group(answer, "queue", "gpu")["difference"] < group(answer, "queue", "batch")["difference"]


def test_exclusive_nodes(ask):
    answer = ask(10)
    assert loses(group(answer, "account", "biology"))
    assert answer["changed"]["mean_wait"] > 2 * answer["baseline"]["mean_wait"]
    assert answer["difference"]["utilization"] > 0


def test_large_jobs_at_weekends(ask, gridwright):
    answer = ask(11, "--out", "out")
    assert group(answer, "size", "257-512")["changed"] > 48 * HOUR
    assert answer["difference"]["cut_at_limit"] > 0
    # The Unix clock began on a Thursday.
    days = {float(job["start"]) // (24 * HOUR) % 7 for job in gridwright.rows("out/jobs.csv") if job["nodes"] == "16"}
    assert days == {2, 3}


def test_one_more_job(ask):
    answer = ask(12)
    assert sum(answer["causes"].values()) == answer["wait"] > 0
    assert max(answer["causes"], key=answer["causes"].get) == "resources"
    assert {"age", "fair_share", "job_size"} <= {term["name"] for term in answer["priority"]["terms"]}
