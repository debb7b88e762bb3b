"""A replica optimiser."""

from pathlib import Path

import gridwright


def density(file: gridwright.File) -> float:
    return file.reads / file.bytes


@gridwright.register("density")
class Density(gridwright.ReplicaOptimiser):
    """Keeps the files that are read most for their size."""

    def decide(self, request: gridwright.CopyRequest) -> list[gridwright.File] | None:
        victims = request.lowest(density)
        return None if any(density(victim) > density(request.file) for victim in victims) else victims


if __name__ == "__main__":
    examples = Path(__file__).parents[1]
    sweep = gridwright.sweep(examples / "data/edgsim.toml", vary={"data.optimiser": ["lru", "density"]})
    for row in sweep.rows:
        print(row["data.optimiser"], row["mean_response"])
