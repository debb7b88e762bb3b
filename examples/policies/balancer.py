"""A load balancer."""

from pathlib import Path

import gridwright


@gridwright.register("neighbourly")
class Neighbourly(gridwright.Balancer):
    """A busy node offers a new task to one other, and a node that falls idle asks one other for work."""

    def place(self, nodes: gridwright.Nodes, task: int, origin: int) -> int:
        if nodes.own_load(origin) > 0:
            for peer in nodes.random_peers(origin, 1):
                if nodes.load(peer) < nodes.own_load(origin):
                    return peer
        return origin

    def finished(self, nodes: gridwright.Nodes, node: int) -> None:
        if nodes.own_load(node) == 0:
            for peer in nodes.random_peers(node, 1):
                if nodes.load(peer) > 1:
                    nodes.move(peer, node)


if __name__ == "__main__":
    examples = Path(__file__).parents[1]
    sweep = gridwright.sweep(
        examples / "balancing/sender-receiver.toml", vary={"balancing.policy": ["none", "neighbourly"]}
    )
    for row in sweep.rows:
        print(row["balancing.policy"], row["mean_response"])
