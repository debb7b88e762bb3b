"""A batch scheduler, which starts every job at the same time as the built-in EASY does."""

import math
from pathlib import Path

import gridwright


@gridwright.register("my-easy")
class Easy(gridwright.Scheduler):
    """EASY backfilling: no job may delay the first that does not fit."""

    def schedule(self, site: gridwright.Site) -> None:
        queue = iter(site.waiting)
        for head in queue:
            if not site.fits(head):
                break
            site.start(head)
        free = site.free_cores
        candidates = [job for job in queue if job.cores <= free]
        if not candidates:
            return

        # When the head will have its cores, and how many will then be left over.
        shadow, extra = math.inf, free - head.cores
        for run in site.running:
            if extra >= 0 and run.expected_end > shadow:
                break
            shadow, extra = run.expected_end, extra + run.cores
        now = site.now
        for job in candidates:
            ends_in_time = now + job.estimate <= shadow
            if (ends_in_time or job.cores <= extra) and site.fits(job):
                site.start(job)
                extra -= 0 if ends_in_time else job.cores


if __name__ == "__main__":
    examples = Path(__file__).parents[1]
    sweep = gridwright.sweep(examples / "cluster.swf", vary={"scheduler.policy": ["easy", "my-easy"]})
    for row in sweep.rows:
        print(row["scheduler.policy"], row["mean_wait"])
