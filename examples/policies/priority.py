"""A priority function with a parameter, which is swept like any setting."""

import math
from pathlib import Path

import gridwright


@gridwright.register("wfp")
def wfp(job: gridwright.Job, now: float, power: float = 3) -> float:
    """Favours wide jobs that have waited long for their length."""
    return math.pow((now - job.queued) / job.estimate, power) * job.cores


if __name__ == "__main__":
    examples = Path(__file__).parents[1]
    sweep = gridwright.sweep(
        examples / "cluster.swf", set={"scheduler.order": "wfp"}, vary={"scheduler.wfp.power": [1, 2, 3]}
    )
    for row in sweep.rows:
        print(row["scheduler.wfp.power"], row["mean_wait"])
