#include <map>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/maui/sections.hpp>

namespace gridwright::maui {
namespace {

using Rule = IslandAccess::Rule;

/// The sets of nodes that a job should lie within; one of all nodes comes last if they are optional.
std::vector<NodeSet> read_node_sets(Directives& directives, const Cluster& cluster) {
  std::vector<NodeSet> sets;
  Directive* policy = directives.take("NODESETPOLICY");
  Directive* attribute = directives.take("NODESETATTRIBUTE");
  Directive* list = directives.take("NODESETLIST");
  if (policy != nullptr && attribute != nullptr && list != nullptr && is_one_of(policy->value, "ONEOF FIRSTOF") &&
      is_one_of(attribute->value, "FEATURE")) {
    for (const std::string& feature : list->list()) sets.push_back(cluster.nodes_with(feature));
    std::erase_if(sets, [](const NodeSet& set) { return set.empty(); });
    const Directive* delay = directives.take("NODESETDELAY");
    const Directive* is_optional = directives.take("NODESETISOPTIONAL");
    if (is_optional != nullptr ? is_optional->flag() : delay == nullptr || delay->duration() == 0)
      sets.emplace_back(cluster.nodes.size(), true);
  } else {
    for (Directive* directive : {policy, attribute, list}) {
      if (directive != nullptr)
        directive->judge(Effect::not_modelled, "only ONEOF and FIRSTOF with a list of features are");
    }
  }
  if (sets.empty()) sets.emplace_back(cluster.nodes.size(), true);
  return sets;
}

/// Reads PLIST or PDEF. A `&` in the list narrows what a job may use, and a `^` replaces it.
void read_rule(Directive& directive, const std::map<std::string, NodeSet>& partitions, Rule& rule) {
  directive.judge(Effect::modelled);
  const std::vector<std::string_view> names = split(directive.value, ",: \t&^");
  if (directive.attribute == "PDEF") {
    if (names.size() != 1) throw directive.malformed("the name of a partition");
    rule.preferred = names.front();
  } else {
    append_all(rule.allowed, names);
  }
  if (directive.value.find('^') != std::string::npos) rule.mode = IslandAccess::Mode::replaces;
  if (directive.value.find('&') != std::string::npos) rule.mode = IslandAccess::Mode::narrows;
  for (const std::string_view name : names) {
    if (!partitions.empty() && !partitions.contains(std::string(name)))
      directive.judge(Effect::not_modelled, fmt::format("no node is in the partition {}", quote(name)));
  }
}

void read_access(Directives& directives, const std::map<std::string, NodeSet>& partitions, IslandAccess& access) {
  const auto is_about_partitions = [](const Directive* each) { return is_one_of(each->attribute, "PLIST PDEF"); };
  Rule system{};
  for (Directive* directive : directives.all("SYSCFG")) {
    if (!is_about_partitions(directive)) continue;
    read_rule(*directive, partitions, system);
    if (directive->attribute == "PLIST") access.everyone = system.allowed;
  }
  access.preferred = system.preferred;
  if (access.everyone) access.everyone->push_back(system.preferred);

  for (const Credential kind : all_credentials) {
    std::map<std::string, Rule> by_name;
    for (Directive* directive : directives.all(credential_directives[kind])) {
      if (!is_about_partitions(directive)) continue;
      const std::string name = directive->index == default_name ? "" : directive->index;
      read_rule(*directive, partitions, by_name.try_emplace(name, Rule{kind, name}).first->second);
    }
    for (auto& [name, rule] : by_name) access.rules.push_back(std::move(rule));
  }
}

}  // namespace

void read_partitions(Directives& directives, const std::vector<std::string>& partition_of, Cluster& cluster) {
  std::map<std::string, NodeSet> partitions;
  for (NodeId node = 0; node < partition_of.size(); ++node)
    partitions.try_emplace(partition_of[node], partition_of.size()).first->second.insert(node);
  const std::vector<NodeSet> sets = read_node_sets(directives, cluster);

  // Where the machine does not say which nodes are in which partition, a list would only shut jobs out.
  IslandAccess access;
  read_access(directives, partitions, access);
  if (partitions.size() > 1) cluster.island_access = std::move(access);
  if (sets.size() * partitions.size() <= 1) return;
  for (const NodeSet& set : sets) {
    for (const auto& [name, nodes] : partitions) {
      cluster.islands.push_back(NodeSet(set) &= nodes);
      cluster.island_access.names.push_back(name);
    }
  }
}

}  // namespace gridwright::maui
