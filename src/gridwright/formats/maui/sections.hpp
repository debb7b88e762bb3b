#pragma once

#include <gridwright/formats/maui/directives.hpp>
#include <gridwright/model/cluster/cluster.hpp>
#include <gridwright/model/cluster/maui_rules.hpp>

// The parts of a configuration. Each reads its own directives, and judges them.
namespace gridwright::maui {

void read_scheduling(Directives& directives, Rules& rules);
void read_priority(Directives& directives, Rules& rules);
void read_nodes(Directives& directives, Rules& rules, Cluster& cluster);
void read_credentials(Directives& directives, Rules& rules, Cluster& cluster);
void read_limits(Directives& directives, Cluster& cluster);
void read_standing_reservations(Directives& directives, Cluster& cluster);

/// Partitions and node sets, given each node's partition. A job lies within one of each.
void read_partitions(Directives& directives, const std::vector<std::string>& partition_of, Cluster& cluster);

/// The nodes of a HOSTLIST: names, `ALL`, ranges as `R:n[1-4]`, or regular expressions.
NodeSet listed_hosts(const Directive& directive, const Cluster& cluster);

/// Whether a QoS flag lifts some limits.
bool is_exemption(std::string_view flag);

/// The directive that sets each kind of credential.
inline constexpr ByCredential<std::string_view> credential_directives{
    {"USERCFG", "GROUPCFG", "ACCOUNTCFG", "CLASSCFG", "QOSCFG"}};

/// Judges the directives that no section has read.
void judge_the_rest(Directives& directives);

/// Whether Maui or Moab has a setting of this name.
bool is_setting_name(std::string_view name);

/// Marks what has no effect under the rest of the configuration, and returns the traps that it has fallen into.
std::vector<std::string> find_traps(Directives& directives, const Rules& rules, const Cluster& cluster);

}  // namespace gridwright::maui
