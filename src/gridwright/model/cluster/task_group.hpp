#pragma once

#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include <gridwright/model/cluster/cluster.hpp>

namespace gridwright {

inline constexpr std::int32_t any_number = std::numeric_limits<std::int32_t>::max();

/// Equal tasks of one job. A task never spans nodes, and a job's groups start together on different nodes.
struct TaskGroup {
  std::int32_t tasks = 1;
  Resources per_task{1, 0, 0, 0};
  Resources per_node;      ///< Besides its tasks', on each of its nodes.
  std::int32_t nodes = 0;  ///< Exactly this many; 0 for any number.
  std::int32_t most_per_node = any_number;
  std::int32_t node_memory = 0;  ///< The least that its nodes must have installed, which it does not take.
  std::string_view features;     ///< Points into the job table.

  [[nodiscard]] Resources held(std::int32_t tasks_here) const { return per_task * tasks_here + per_node; }
};

/// The `groups` column: `tasks=1 node_memory=512 + tasks=24 per_node=1 node_memory=128`. Throws InputError.
std::vector<TaskGroup> parse_task_groups(std::string_view text);

/// What a job's other columns ask for, as one group, or as additions to each of its `groups`.
void add_job_requests(const JobTable& jobs, Row row, const Partition* partition, TaskGroup& group);

/// The `licenses` column, as positions in the cluster's list and counts. An unknown licence is at position -1.
std::vector<std::pair<std::int32_t, std::int32_t>> parse_licenses(std::string_view text, const Cluster& cluster);

}  // namespace gridwright
