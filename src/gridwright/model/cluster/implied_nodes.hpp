#pragma once

#include <gridwright/model/cluster/cluster.hpp>

namespace gridwright {

/// Where nodes of one core only stand for a count of cores, and no rule tells them apart or counts them, joins them
/// into at most 256. A search then costs the same on a machine of any size.
void join_implied_nodes(Cluster& cluster);

}  // namespace gridwright
