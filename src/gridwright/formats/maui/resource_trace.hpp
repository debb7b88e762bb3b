#pragma once

#include <string_view>

#include <gridwright/model/cluster/cluster.hpp>
#include <gridwright/model/cluster/setting_report.hpp>

// The list of nodes that Maui's simulator reads.
namespace gridwright::maui {

bool is_resource_trace(std::string_view text);

/// Adds the nodes, a partition for each class, and an outage for each node that is down or drained.
void read_resource_trace(const ConfigFile& file, Cluster& cluster);

}  // namespace gridwright::maui
