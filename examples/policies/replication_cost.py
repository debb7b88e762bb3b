"""A replication cost function."""

from pathlib import Path

import gridwright


@gridwright.register("rent")
class Rent(gridwright.ReplicationCost):
    """A copy saves transfers, and pays rent for its room."""

    def __init__(self, seconds_per_gb: float = 100) -> None:
        self.seconds_per_gb = seconds_per_gb

    def gain(self, traffic: gridwright.Traffic) -> float:
        return (traffic.reads - traffic.writes) * traffic.distance - self.seconds_per_gb * traffic.bytes / 1e9

    def cost(self, traffic: gridwright.Traffic) -> float:
        return traffic.distance


if __name__ == "__main__":
    examples = Path(__file__).parents[1]
    sweep = gridwright.sweep(examples / "data/gridnet.toml", vary={"data.cost": ["transfer-time", "rent"]})
    for row in sweep.rows:
        print(row["data.cost"], row["mean_response"])
