#pragma once

#include <span>
#include <vector>

#include <gridwright/core/column.hpp>
#include <gridwright/grid/balancing/setup.hpp>

namespace gridwright::balancing {

class BalancedCluster;

/// What a balancer can see of its group of nodes, numbered from 0, and what it can do to them. Whatever would need
/// messages counts them. An illegal argument throws InputError, which names the balancer.
class View {
 public:
  /// Lower is better. It may depend only on what this view tells about that node.
  using Rank = double (*)(View&, NodeId);

  View(BalancedCluster& cluster, std::uint32_t group);

  [[nodiscard]] NodeId size() const { return topology_.size(); }
  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const NodeSpec& node(NodeId node) const;
  [[nodiscard]] Time now() const;
  [[nodiscard]] Random& random() { return random_; }

  /// Up to `count` of a node's neighbours, all different, at random. Valid until the next call.
  std::span<const NodeId> random_peers(NodeId node, std::size_t count) { return draw(node, count, false); }

  /// The same, but the node itself may be among them.
  std::span<const NodeId> random_nodes(NodeId node, std::size_t count) { return draw(node, count, true); }

  /// What a node knows of itself: fresh and free. Infinite if it is down.
  [[nodiscard]] double own_load(NodeId node) const;

  /// A node's load as others know it: from its last report, or else by a probe, which costs two messages.
  /// The probes of one decision go out together, and delay what it moves by one round trip.
  double load(NodeId node);

  /// Counts the messages of every node telling something to its neighbours, or to its balancer.
  void tell_neighbours();

  /// Counts the messages of asking every node something.
  void ask_everyone();

  /// The node of least `load`; ties go to any of them.
  NodeId least_loaded();

  /// A central balancer's own books, which cost nothing: the tasks that it has sent to a node and that are not over,
  /// the connections that were closed lately, and the node's weight, which is 0 while it is down.
  [[nodiscard]] std::int32_t connections(NodeId node) const;
  [[nodiscard]] std::int32_t inactive(NodeId node) const;
  [[nodiscard]] std::int32_t weight(NodeId node) const;

  /// The node of least rank, by those books; ties go to the first. O(log n) while the rank stays the same function.
  NodeId least(Rank rank);

  /// A node's waiting tasks, from the first to the last.
  [[nodiscard]] std::vector<Row> waiting(NodeId node) const;

  /// Estimates, which are true only under `workload.estimates = "exact"`: of a whole task on a node, of what a node's
  /// running tasks have left, and of moving a task.
  [[nodiscard]] Seconds estimate(Row task, NodeId node) const;
  [[nodiscard]] Seconds running_work(NodeId node) const;
  [[nodiscard]] Seconds move_time(Row task) const;

  /// A task's team, or 0; how many of a team have started on a node; and what each pair that is split costs.
  [[nodiscard]] std::uint32_t team(Row task) const;
  [[nodiscard]] std::int32_t started(std::uint32_t team, NodeId node) const;
  [[nodiscard]] Seconds exchange_time() const;

  /// Moves the last waiting task, or else, if moves are preemptive, the one that has run there for longest.
  /// False if the node has none that may move.
  bool move(NodeId from, NodeId to);

  /// Moves a task that is waiting at a node of this group, or running there if moves are preemptive.
  void move_task(Row task, NodeId to);

 private:
  friend class BalancedCluster;

  /// A tournament of ranks, in which the leaves are the nodes.
  struct Ranking {
    Rank rank = nullptr;
    std::uint64_t version = 0;
    std::vector<std::pair<double, NodeId>> tree;
  };

  /// Begins a decision about a node of the cluster, which need not probe itself; or about `no_node`.
  View& deciding(NodeId node) {
    subject_ = node;
    delay_ = 0;
    return *this;
  }

  [[nodiscard]] NodeId in_cluster(NodeId node) const;
  void check(Row task) const;
  [[noreturn]] void refuse(std::string_view what) const;
  std::span<const NodeId> draw(NodeId node, std::size_t count, bool with_itself);
  NodeId best(Ranking& ranking, Rank rank, std::uint64_t version, bool is_watched);
  void changed(NodeId node);

  BalancedCluster& cluster_;
  const Topology& topology_;
  NodeId first_;
  Random random_;
  NodeId subject_ = no_node;
  Seconds delay_ = 0;
  std::vector<NodeId> pool_;
  Ranking by_load_;
  Ranking by_books_;
};

}  // namespace gridwright::balancing
