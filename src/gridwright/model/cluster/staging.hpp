#pragma once

#include <gridwright/model/cluster/cluster.hpp>

namespace gridwright {

/// How long a job's input takes to reach a node. Its nodes fetch it side by side, so the job waits for the slowest.
inline Seconds staging_time(double bytes, const Node& node, bool holds_data) {
  return bytes > 0 && node.bandwidth > 0 && !holds_data ? bytes / node.bandwidth : 0;
}

}  // namespace gridwright
