#pragma once

#include <gridwright/core/scope.hpp>
#include <gridwright/model/cluster/cluster.hpp>

// The rules of a cluster that hold under any scheduler, as a scenario gives them.
namespace gridwright {

/// Partitions, QoS, licences, limits, reservations and outages.
std::vector<Setting> rule_settings();

bool has_rules(const Scope& site);

/// Whether any of the rules picks out some nodes.
bool has_rules_on_nodes(const Scope& site);

/// Adds the rules to a cluster that has all its nodes. An entry with the name of an existing one changes that.
void add_rules(const Scope& site, Cluster& cluster);

/// A list of days and ranges of days, with 0 for Monday.
std::vector<int> read_weekdays(const Scope& entry, std::string_view name);

}  // namespace gridwright
