#include <algorithm>
#include <memory>

#include <regex.h>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/maui/sections.hpp>

namespace gridwright::maui {
namespace {

void insert_matches(const Directive& directive, const std::string& pattern, const Cluster& cluster, NodeSet& found) {
  regex_t compiled;
  // Nested counts of repeats would take the library minutes.
  if (pattern.size() > 4096 || std::ranges::count(pattern, '{') > 1 ||
      regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    throw directive.malformed("a list of node names or regular expressions");
  }
  const std::unique_ptr<regex_t, void (*)(regex_t*)> owner(&compiled, regfree);
  for (NodeId node = 0; node < cluster.nodes.size(); ++node) {
    if (regexec(&compiled, cluster.nodes[node].name.c_str(), 0, nullptr, 0) == 0) found.insert(node);
  }
}

NodeAccess access_of(Directive& directive) {
  const std::size_t choice = directive.choice({"SHARED", "SINGLEUSER", "SINGLEJOB DEDICATED", "SINGLETASK",
                                               "SHAREDONLY SINGLEGROUP SINGLEACCOUNT SINGLECLASS UNIQUEUSER"});
  if (choice <= static_cast<std::size_t>(NodeAccess::one_task)) return static_cast<NodeAccess>(choice);
  directive.judge(Effect::not_modelled, "nodes are shared in its place");
  return NodeAccess::shared;
}

/// `'.01 * AMEM - 10 * JOBCOUNT + SPEED'`
void read_formula(Directive& directive, NodeRules& rules) {
  constexpr std::array<std::string_view, 10> facts{"ADISK",  "AMEM",     "APROCS", "CDISK",    "CMEM",
                                                   "CPROCS", "JOBCOUNT", "LOAD",   "PRIORITY", "SPEED"};
  std::string text;
  for (const char c : directive.value) text += c == '-' ? "+-" : (is_blank(c) || c == ',') ? "" : std::string(1, c);
  rules.formula.clear();
  std::vector<std::string> others;
  for (std::string_view term : split(text, "+")) {
    double weight = term.starts_with('-') ? -1 : 1;
    if (weight < 0) term.remove_prefix(1);
    std::string name;
    for (const std::string_view factor : split(term, "*")) {
      const auto number = parse_number(factor);
      if (!number && !name.empty()) throw directive.malformed("a sum of terms such as 2*APROCS");
      weight *= number.value_or(1);
      if (!number) name = to_upper(factor);
    }
    const auto* fact = std::ranges::find(facts, name);
    if (fact != facts.end()) {
      rules.formula.emplace_back(static_cast<NodeFact>(fact - facts.begin()), weight);
    } else if (!name.empty()) {
      others.push_back(name);
    }
  }
  if (!others.empty())
    directive.judge(Effect::not_modelled, fmt::format("0 stands for {}", printable(join(others, " and "))));
}

/// False if the attribute is not one of a node's own.
bool read_node_attribute(Directive& directive, Node& node) {
  const std::string& attribute = directive.attribute;
  if (attribute == "ACCESS") {
    node.access = access_of(directive);
  } else if (attribute == "SPEED") {
    node.speed = directive.number(1e-9);
  } else if (attribute == "FEATURES" || attribute == "FEATURES+") {
    for (std::string& feature : directive.list()) node.features.push_back(std::move(feature));
  } else if (attribute == "MAXPROC") {
    if (directive.count() > 0) node.size.cores = std::min(node.size.cores, directive.count());
  } else if (attribute == "MAXJOB" && directive.value == "1") {
    node.access = NodeAccess::one_job;
  } else if (attribute == "BANDWIDTH") {
    node.bandwidth = parse_bandwidth(directive.value).value_or(0);
    if (node.bandwidth <= 0) throw directive.malformed("a rate such as 1Gbps");
  } else {
    return false;
  }
  return true;
}

void read_licenses(Directive& directive, Cluster& cluster) {
  for (std::string_view count : split(directive.value, ",+")) {
    const std::string name(take_until(count, ':'));
    const std::int64_t number = count.empty() ? 1 : parse_integer(count).value_or(-1);
    if (number < 0 || number > ample) throw directive.malformed("a list such as matlab:4,ansys:2");
    std::erase_if(cluster.licenses, [&](const License& license) { return license.name == name; });
    cluster.licenses.push_back({name, static_cast<std::int32_t>(number)});
  }
}

}  // namespace

NodeSet listed_hosts(const Directive& directive, const Cluster& cluster) {
  const NodeNames names(cluster.nodes);
  NodeSet found(cluster.nodes.size(), directive.value == "ALL");
  if (is_one_of(std::string_view(directive.value).substr(0, 2), "R:")) {
    try {
      return names.known_of_list(directive.value.substr(2));
    } catch (const InputError& fault) {
      throw InputError(directive.place, "{}", fault.what());
    }
  }
  for (const std::string_view item : split(directive.value, ", ")) {
    if (const auto node = names.find(item)) {
      found.insert(*node);
    } else {
      insert_matches(directive, std::string(item), cluster, found);
    }
  }
  return found;
}

void read_nodes(Directives& directives, Rules& rules, Cluster& cluster) {
  if (Directive* policy = directives.take("NODEACCESSPOLICY")) {
    for (const NodeAccess access = access_of(*policy); Node & node : cluster.nodes) node.access = access;
  }
  if (Directive* match = directives.take("JOBNODEMATCHPOLICY")) {
    const bool is_exact = match->choice({"EXACTNODE", "EXACTPROC AUTO [NONE] NONE"}) == 0;
    match->judge(is_exact ? Effect::modelled : Effect::not_modelled,
                 "a job that gives a number of nodes always gets that many");
  }

  const NodeNames names(cluster.nodes);
  std::vector<std::string> partition_of(cluster.nodes.size(), std::string(default_name));
  std::vector<Directive*> settings = directives.all("NODECFG");
  std::ranges::stable_partition(settings, [](const Directive* directive) { return directive->index == default_name; });
  for (Directive* directive : settings) {
    directive->judge(Effect::modelled);
    const std::optional<NodeId> named = names.find(directive->index);
    const NodeId first = named.value_or(0);
    const std::size_t end = named ? first + 1 : (directive->index == default_name ? cluster.nodes.size() : 0);
    if (directive->index == "GLOBAL" && directive->attribute == "GRES") {
      read_licenses(*directive, cluster);
      continue;
    }
    if (directive->attribute == "PRIORITYF") {
      read_formula(*directive, rules.nodes[directive->index]);
    } else if (directive->attribute == "PRIORITY") {
      rules.nodes[directive->index].priority = directive->number();
    } else if (directive->attribute == "PARTITION") {
      for (std::size_t node = first; node < end; ++node) partition_of[node] = directive->value;
    } else if (Node trial; read_node_attribute(*directive, trial)) {
      for (std::size_t node = first; node < end; ++node) read_node_attribute(*directive, cluster.nodes[node]);
    } else {
      directive->judge(Effect::unknown);
    }
    if (directive->effect == Effect::modelled && end == 0 && !cluster.nodes.empty())
      directive->judge(Effect::not_modelled, "the machine has no node of this name");
  }
  read_partitions(directives, partition_of, cluster);
}

}  // namespace gridwright::maui
