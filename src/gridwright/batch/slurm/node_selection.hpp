#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/batch/cluster/node_order.hpp>
#include <gridwright/batch/slurm/openings.hpp>
#include <gridwright/model/cluster/slurm_rules.hpp>

namespace gridwright::slurm {

/// Slurm's choice among nodes: the lowest Weight first; within a weight, the smallest leaf switch or run of adjacent
/// nodes that suffices, and until one does, the largest.
class BestFit {
 public:
  /// A node or several equal neighbours, with the tasks that each could take and the cores that it has to offer.
  struct Room {
    NodeId node;
    std::int32_t tasks;
    std::int32_t cores;
    std::int32_t nodes = 1;
  };

  BestFit(const Rules& rules, const Cluster& cluster);

  /// Keeps enough of `rooms`, which come in order of node, for so many tasks on at least so many nodes. The best
  /// come first.
  void choose(std::vector<Room>& rooms, std::int32_t tasks, std::int32_t nodes);

  /// Appends so many whole nodes of a set to `chosen`, unless it has too few.
  bool choose_whole(const Words& words, std::int32_t nodes, std::vector<Patch>& chosen);

 private:
  struct Block {
    std::uint32_t weight = 0;
    std::int32_t first = 0;
    std::int32_t rooms = 0;
    std::int32_t nodes = 0;
    std::int64_t tasks = 0;
    std::int64_t size = 0;  ///< Of a switch, its nodes; of a run, its cores.
  };

  void find_blocks();
  template <class Visitor>
  void for_each_run(const Words& words, Visitor visit) const;
  bool choose_runs(const Words& words, std::int32_t nodes);
  bool choose_uniform_runs(const Words& words, std::int32_t nodes);

  bool has_switches_;
  std::vector<std::uint64_t> groups_;  ///< Each node's weight, and below it its switch.
  std::vector<std::int32_t> cores_;
  NodeSet unlike_previous_;  ///< In group or cores.
  bool is_uniform_;
  std::vector<Room> rooms_;
  std::vector<Room> runs_;
  std::vector<Block> blocks_;
  std::vector<std::uint64_t> packed_runs_;
};

NodeOrder selection_order(const Rules& rules, const Cluster& cluster);

}  // namespace gridwright::slurm
