"""A broker's strategy."""

from pathlib import Path

import gridwright


@gridwright.register("earliest")
class Earliest(gridwright.Strategy):
    """Sends each job to the site that will have it back first."""

    def place(self, plan: gridwright.Plan) -> None:
        for job in plan.jobs:
            finishes = {site: plan.finish(job, site) for site in plan.sites if plan.allows(job, site)}
            if finishes:
                plan.assign(job, min(finishes, key=finishes.__getitem__))


if __name__ == "__main__":
    examples = Path(__file__).parents[1]
    sweep = gridwright.sweep(examples / "grid/bricks.toml", vary={"broker.strategy": ["least-load", "earliest"]})
    for row in sweep.rows:
        print(row["broker.strategy"], row["mean_response"])
