#pragma once

#include <string_view>

#include <gridwright/formats/logs/run.hpp>

namespace gridwright::logs {

/// The values of use in the `key=value` list of a PBS record. Any may be absent.
struct PbsMessage {
  explicit PbsMessage(std::string_view text);

  /// Whether it goes on as far as the wall time used, which is the last of use.
  [[nodiscard]] bool is_whole() const;

  std::string_view user, group, account, project, name, queue, submit, eligible, start, end, exit_status, hosts, vnodes,
      gpu_slots, reservation, cpu_time, wall_time;

  /// From `Resource_List`.
  std::string_view limit, cores, node_count, nodes, gpus, memory, memory_per_core, place, features, qos, depend;
};

/// Throws InputError for junk in a value that the bill depends on.
Run pbs_run(std::string_view id, const PbsMessage& message, const WantedColumns& wanted);

}  // namespace gridwright::logs
