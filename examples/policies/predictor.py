"""A predictor of load and bandwidth."""

from collections import deque
from pathlib import Path

import gridwright


@gridwright.register("median")
class Median(gridwright.Predictor):
    """The median of the last few values, which a single spike does not move."""

    def __init__(self, length: int = 5) -> None:
        self.memory = max(length, 1)
        self.values: deque[float] = deque(maxlen=self.memory)

    def observe(self, value: float) -> None:
        self.values.append(value)

    def predict(self) -> float:
        return sorted(self.values)[len(self.values) // 2]


if __name__ == "__main__":
    examples = Path(__file__).parents[1]
    sweep = gridwright.sweep(examples / "grid/bricks.toml", vary={"information.predictor": ["last", "median"]})
    for row in sweep.rows:
        print(row["information.predictor"], row["mean_response"])
