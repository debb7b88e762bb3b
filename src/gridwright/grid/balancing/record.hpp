#pragma once

#include <vector>

#include <gridwright/core/column.hpp>
#include <gridwright/core/datum.hpp>
#include <gridwright/grid/balancing/topology.hpp>

namespace gridwright::balancing {

/// A spell on a node's cores, or a journey to a node.
struct Step {
  enum class Kind : std::uint8_t {
    run,
    unstarted,   ///< A move of a task that has no progress.
    preemptive,  ///< A move with the task's state.
    dispatch,    ///< A request reaches its server.
    diverted,    ///< Its node was down.
  };

  Row task;
  Kind kind;
  NodeId from;
  NodeId node;
  Time start;
  Time end;
  Seconds used;  ///< The core time of a run.
};

/// The nodes' queue lengths per core at one time, and the counts up to then.
struct Sample {
  Time time;
  double mean;
  double least;
  double most;
  double imbalance;  ///< Their standard deviation.
  std::uint64_t moves;
  std::uint64_t messages;
};

/// A time without a central balancer.
struct Outage {
  Time start;
  Time end;
  bool is_taken_over;  ///< By the standby, as opposed to ended by a repair.
};

/// What happened in a run, beyond the job table.
struct Record {
  Column<Step> steps;              ///< In the order that they ended.
  std::vector<NodeId> last_nodes;  ///< By task, if it ran. Naming each to the ledger would take a sixth of a run.
  std::vector<Sample> samples;
  std::vector<Outage> outages;
  double mean_imbalance = 0;
  double max_imbalance = 0;
  std::uint64_t moves = 0;
  std::uint64_t preemptive_moves = 0;
  std::uint64_t messages = 0;
  double moved_bytes = 0;
  double traffic_bytes = 0;
  double director_bytes = 0;
  std::uint64_t node_failures = 0;
  std::uint64_t lost_runs = 0;
  Datum counts;  ///< The balancers' own.
};

}  // namespace gridwright::balancing
