#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <gridwright/model/cluster/task_group.hpp>

// What the schedulers of a cluster know of a job. They never see its true run time.
namespace gridwright {

/// A job's number while it is at a site. Numbers are reused.
using JobId = std::uint32_t;

/// One limit as it applies to a job.
struct Throttle {
  const LimitRule* rule;
  std::uint32_t total;  ///< Which of the site's totals it counts towards.
};

/// What follows from a job's credentials. Jobs with the same ones share it.
struct Identity {
  std::uint32_t index;  ///< From 0, in order of first appearance: a policy can keep its own data by it.
  Credentials names;
  ByCredential<NameId> ids;              ///< Small numbers for the names, by kind.
  const Partition* partition = nullptr;  ///< The first, if the job lists several.
  const Qos* qos = nullptr;
  std::vector<Throttle> throttles;
  std::vector<bool> is_admitted;     ///< By each of the cluster's reservations.
  std::vector<std::size_t> islands;  ///< Those that it may use, in the order to try them.
};

/// The nodes that a group could ever run on.
struct Eligible {
  NodeSet nodes;
  std::size_t count = 0;
  std::int32_t most_cores = 0;
  double least_speed = forever;
  const Node* narrowest = nullptr;  ///< The one that stages most slowly, if any takes time.
};

struct GroupDemand : TaskGroup {
  const Eligible* eligible = nullptr;
  std::uint8_t position = 0;  ///< Among the job's groups as they were written.
};

/// What a job asks of the cluster.
struct Demand {
  std::vector<GroupDemand> groups;  ///< The hardest to place first.
  std::vector<std::pair<std::int32_t, std::int32_t>> licenses;
  bool is_exclusive = false;
  std::int32_t reservation = -1;  ///< The one that it names.

  // Totals, on the fewest nodes that could do.
  std::int32_t cores = 0;
  std::int32_t nodes = 0;
  double gpus = 0;
  double memory = 0;
  double disk = 0;
  double equivalents = 0;
  double busy_cores = 0;  ///< How many it keeps busy on average, as a node would report while it runs.

  double input = 0;
  const NodeSet* data = nullptr;  ///< The nodes that hold its input already.
};

/// A job's part of one node. A licence counts as a node beyond the real ones, with a core for each and no tasks.
struct Share {
  NodeId node;
  std::int32_t tasks;
  std::uint8_t group;  ///< A position in `Demand::groups`.
  Resources held;
};

using Placement = std::vector<Share>;

/// Names a job's claim on nodes: its run, or a plan for it.
using HoldId = std::uint32_t;

struct ClusterJob {
  enum class Status : std::uint8_t { gone, waiting, running, suspended };

  Row row = 0;
  Status status = Status::gone;
  std::uint32_t arrival = 0;  ///< Counts the site's arrivals.
  Time queued;                ///< When it first arrived.
  const Identity* identity = nullptr;
  Demand demand;
  Seconds limit = 0;         ///< With its queue's default and maximum applied; unknown if it has none.
  Seconds estimate = 0;      ///< How long to book it for, with the slowest staging that it might need. Above 0.
  Seconds staging = 0;       ///< That staging.
  std::uint32_t ticket = 0;  ///< For the policy's own use.

  // Once it has started.
  Time start;
  Placement placement;
  std::int32_t held_cores = 0;
  std::int32_t held_nodes = 0;
  HoldId hold = 0;

  /// The wall time that limits and priorities go by.
  [[nodiscard]] Seconds wall_time() const { return limit < forever ? limit : estimate; }

  [[nodiscard]] bool is_on(const NodeSet& nodes) const {
    return std::ranges::any_of(placement,
                               [&](const Share& share) { return share.tasks > 0 && nodes.contains(share.node); });
  }

  /// How much it asks for on the nodes of its placement.
  [[nodiscard]] double held(std::int32_t Resources::* field) const {
    double sum = 0;
    for (const Share& share : placement)
      sum += share.tasks > 0 ? demand.groups[share.group].held(share.tasks).*field : 0;
    return sum;
  }

  void count_what_is_held() {
    held_cores = held_nodes = 0;
    for (const Share& share : placement) {
      held_cores += share.tasks > 0 ? share.held.cores : 0;
      held_nodes += share.tasks > 0 ? 1 : 0;
    }
  }
};

}  // namespace gridwright
