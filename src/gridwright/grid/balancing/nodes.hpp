#pragma once

#include <map>
#include <memory>
#include <vector>

#include <gridwright/engine/cpu/shared_cpu.hpp>
#include <gridwright/engine/ledger.hpp>
#include <gridwright/grid/balancing/imbalance.hpp>

namespace gridwright::balancing {

/// A task's number while it is in the cluster, which the ledger keeps as its `handle`.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = UINT32_MAX;

struct Task {
  enum class Stage : std::uint8_t { away, waiting, running };

  Row row;
  NodeId node;             ///< Where it is, or is going.
  NodeId from = no_node;   ///< Where it was before.
  NodeId proxy = no_node;  ///< The origin that its balancer is told, which differs if it was sent to another group.
  Slot previous = no_slot;
  Slot next = no_slot;
  Stage stage = Stage::away;
  Step::Kind journey = Step::Kind::unstarted;
  bool is_connected = false;
  bool has_paid_traffic = false;
  bool is_work = false;
  std::int32_t losses = 0;
  double size = 0;  ///< Its run time or its work. This and the next are copies, as the ledger is long out of the cache.
  Time started = unknown<Time>;
  Time since;  ///< When its journey, or its spell on the cores, began.
  double share_left = 1;
  Seconds length = 0;        ///< Of that spell, if it runs to the end with a core to itself.
  Seconds traffic = 0;       ///< What exchanges with its team add to the whole task.
  Seconds used = 0;          ///< Core time in this attempt.
  Seconds delay = 0;         ///< Of the messages that its placement has needed so far.
  std::uint64_t ticket = 0;  ///< Its event in the engine, or its id in the shared CPU.
};

/// The nodes' queues and cores. Adding, taking or finishing a task costs O(1) besides its event.
class Nodes {
 public:
  /// `finished(slot)` is called when a task has left its node, done.
  Nodes(Engine& engine, Ledger& ledger, const Setup& setup, Record& record, Callback finished);

  [[nodiscard]] Slots<Task>& tasks() { return tasks_; }
  [[nodiscard]] ImbalanceMeter& meter() { return meter_; }

  /// The task joins its `node`.
  void add(Slot slot);

  /// Takes a task off its node, with its progress.
  void take(Slot slot);

  /// Makes `node` the task's node, whose connections it counts among until it is disconnected.
  void connect(Slot slot, NodeId node);
  void disconnect(Slot slot);
  void change_inactive(NodeId node, std::int32_t change);

  void set_up(NodeId node, bool is_up);

  /// From now on, `changed(node)` is called whenever a node's tasks, connections or state change.
  void watch(Callback changed) { changed_ = changed; }

  /// By the load index; infinite for a node that is down.
  [[nodiscard]] double load(NodeId node) const {
    if (!is_usable(node)) return forever;
    return averages_.empty() ? meter_.load(node) : average(node);
  }

  [[nodiscard]] bool is_usable(NodeId node) const { return usable_ == nodes_.size() || nodes_[node].is_usable; }
  [[nodiscard]] NodeId usable() const { return usable_; }
  [[nodiscard]] std::int32_t connections(NodeId node) const { return nodes_[node].connections; }
  [[nodiscard]] std::int32_t inactive(NodeId node) const { return nodes_[node].inactive; }

  /// A group's connections per core that is up; infinite if none is.
  [[nodiscard]] double group_load(std::uint32_t group) const;

  /// Tasks are linked from the oldest to the newest.
  [[nodiscard]] Slot first_waiting(NodeId node) const { return nodes_[node].waiting.first; }
  [[nodiscard]] Slot last_waiting(NodeId node) const { return nodes_[node].waiting.last; }
  [[nodiscard]] Slot first_running(NodeId node) const { return nodes_[node].running.first; }

  /// What a policy may believe of the time that a task needs on a node, from its start to its end.
  [[nodiscard]] Seconds estimate(Row task, NodeId node) const;

  /// How many tasks of a team have started on a node.
  [[nodiscard]] std::int32_t started(std::uint32_t team, NodeId node) const;
  void set_exchange_time(Seconds time) { exchange_time_ = time; }
  [[nodiscard]] Seconds exchange_time() const { return exchange_time_; }

 private:
  struct List {
    Slot first = no_slot;
    Slot last = no_slot;
  };

  struct Node {
    List waiting;
    List running;
    std::int32_t tasks = 0;
    std::int32_t cores = 1;
    std::int32_t connections = 0;
    std::int32_t inactive = 0;
    double speed = 1;
    bool is_usable = true;
  };

  struct Average {
    double value;
    Time at;
  };

  struct Group {
    std::int64_t connections = 0;
    std::int64_t cores = 0;
  };

  void append(List& list, Slot slot);
  void unlink(List& list, Slot slot);
  void start(Slot slot);
  void pay_traffic(Task& task);
  void leave_cores(Slot slot, Seconds used);
  void finish(std::uint64_t slot);
  void count_tasks(NodeId node, std::int32_t change);
  void count_connections(NodeId node, std::int32_t change);
  [[nodiscard]] double average(NodeId node) const;

  void notify(NodeId node) const {
    if (changed_.function != nullptr) changed_(node);
  }

  Engine& engine_;
  Ledger& ledger_;
  const Setup& setup_;
  Record& record_;
  Callback finished_;
  Callback changed_;
  ImbalanceMeter meter_;
  Slots<Task> tasks_;
  std::vector<Node> nodes_;
  std::vector<Group> groups_;
  std::vector<Average> averages_;
  std::vector<std::unique_ptr<SharedCpu>> cpus_;
  NodeId usable_ = 0;
  double finished_work_ = 0;
  double finished_tasks_ = 0;
  Seconds exchange_time_ = 0;
  std::map<std::pair<std::uint32_t, NodeId>, std::int32_t> started_;  ///< By team and node; `no_node` has the total.
};

}  // namespace gridwright::balancing
