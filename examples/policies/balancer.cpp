// own-balancer simulate examples/balancing/sender-receiver.toml --set balancing.policy=neighbourly

#include <gridwright/program.hpp>

using namespace gridwright;

using balancing::View;

/// A busy node offers a new task to one other, and a node that falls idle asks one other for work.
class Neighbourly final : public balancing::Balancer {
 public:
  balancing::NodeId place(View& nodes, Row /*task*/, balancing::NodeId origin) override {
    if (nodes.own_load(origin) == 0) return origin;
    for (const auto peer : nodes.random_peers(origin, 1)) {
      if (nodes.load(peer) < nodes.own_load(origin)) return peer;
    }
    return origin;
  }

  void finished(View& nodes, balancing::NodeId node) override {
    if (nodes.own_load(node) > 0) return;
    for (const auto peer : nodes.random_peers(node, 1)) {
      if (nodes.load(peer) > 1) nodes.move(peer, node);
    }
  }
};

int main(int argc, char** argv) {
  Extensions extensions;
  extensions.add<Neighbourly>("neighbourly");
  return run_program(argc, argv, extensions);
}
