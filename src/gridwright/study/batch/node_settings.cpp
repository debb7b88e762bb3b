#include <algorithm>

#include <gridwright/core/host_list.hpp>
#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/study/batch/node_settings.hpp>

namespace gridwright {
namespace {

using enum SettingType;

bool is_unnamed(const Scope& entry) { return std::ranges::all_of(entry.name(), is_digit); }

/// `n1`, `n2`, ... by position; `gpu1`, `gpu2`, ... after the entry's name; or the names of a host list.
std::vector<std::string> names_of(const Scope& entry, std::size_t nodes_before) {
  const bool is_list = entry.name().find_first_of("[,") != std::string::npos;
  const std::int64_t count = is_list && !entry.has("count") ? 0 : entry.integer("count");
  if (count + nodes_before > most_hosts)
    throw entry.error("count", "a cluster has at most " + format_count(most_hosts, "node"));
  std::vector<std::string> names;
  try {
    if (is_list) names = expand_host_list(entry.name());
  } catch (const InputError& fault) {
    throw entry.error("name", fault.what());
  }
  if (is_list && entry.has("count") && count != std::ssize(names))
    throw entry.error("count", "this is not the number of names in the list");
  if (!is_list && count == 1 && !is_unnamed(entry)) return {entry.name()};
  for (std::int64_t i = 1; !is_list && i <= count; ++i) {
    names.push_back(is_unnamed(entry) ? fmt::format("n{}", nodes_before + i) : fmt::format("{}{}", entry.name(), i));
  }
  if (std::ranges::any_of(names,
                          [](const std::string& name) { return name.find_first_of(" *+") != std::string::npos; })) {
    throw entry.error("name", "a node's name has no blank, * or +");
  }
  return names;
}

InputError name_clash(const Scope& entry, const std::string& name) {
  return entry.error(
      entry.has("count") ? "count" : "name",
      fmt::format("this adds a node named {}, and there is one already. An entry only adds nodes: to add "
                  "some like that one, use a new name, as in nodes.new.like={} and nodes.new.count=20",
                  quote(name), printable(name)));
}

Node read_node(const Scope& entry, Node node, bool is_copy) {
  if (!is_copy || entry.has("cores")) node.size.cores = static_cast<std::int32_t>(entry.integer("cores"));
  if (!is_copy || entry.has("speed")) node.speed = entry.number("speed");
  node.size.memory = whole_amount(entry.number_or("memory", node.size.memory));
  node.size.disk = whole_amount(entry.number_or("disk", node.size.disk));
  node.size.gpus = whole_amount(entry.number_or("gpus", node.size.gpus));
  node.gpu_type = entry.text_or("gpu_type", node.gpu_type);
  node.bandwidth = entry.number_or("bandwidth", node.bandwidth);
  if (entry.has("features")) node.features = entry.list("features");
  if (entry.has("access")) node.access = entry.choice<NodeAccess>("access");
  return node;
}

}  // namespace

Setting nodes_setting() {
  return entries_setting(
      "nodes", "Some equal nodes. They are named after the entry, which may be a host list such as `n[01-16]`.",
      {
          {.name = "count", .type = integer, .fallback = "1", .help = "How many.", .most = most_cores},
          positive({"speed", number, "1", "Operations a second, per core. A job's `work` is divided by it."}),
          positive({"memory", mebibytes, "", "Memory of each; ample by default."}),
          positive({"disk", mebibytes, "", "Local disk of each; ample by default."}),
          {.name = "gpus", .type = integer, .help = "GPUs of each.", .most = 1e6},
          {"gpu_type", text, "", "Their kind."},
          names_setting("features", "Words that jobs can ask for."),
          positive(
              {"bandwidth", bandwidth, "", "How fast a job's `input` is staged to them; by default it takes no time."}),
          choice_setting("access", {"shared", "one_user", "one_job", "one_task"}, "Who may be on a node together."),
          {"like", text, "",
           "A node whose hardware, partitions and Slurm `Weight` they have, where this entry does not say."},
          count_setting("cores", "1", "Cores of each.", most_cores),
      });
}

bool describes_real_nodes(const std::vector<Scope>& entries) {
  return std::ranges::any_of(entries, [&](const Scope& entry) {
    const auto has = [&](std::string_view name) { return entry.has(name); };
    return !is_unnamed(entry) || entry.number("speed") != entries.front().number("speed") ||
           std::ranges::any_of(split("memory disk gpus gpu_type features bandwidth access like", " "), has);
  });
}

void add_nodes(const std::vector<Scope>& entries, Cluster& cluster) {
  Names taken;
  if (!entries.empty()) std::ranges::for_each(cluster.nodes, [&](const Node& node) { taken.intern(node.name); });
  for (const Scope& entry : entries) {
    std::optional<NodeId> model;
    if (entry.has("like")) {
      const auto nodes_named = [&](const std::string& name) { return NodeNames(cluster.nodes).of_list(name); };
      entry.parsed("like", nodes_named).for_each([&](NodeId node) { model = node; });
    }
    const auto first = static_cast<NodeId>(cluster.nodes.size());
    Node node = read_node(entry, model ? cluster.nodes[*model] : Node(), model.has_value());
    if (!node.model) node.model = model;
    for (std::string& name : names_of(entry, first)) {
      if (taken.find(name)) throw name_clash(entry, name);
      taken.intern(name);
      node.name = std::move(name);
      cluster.nodes.push_back(node);
    }
    cluster.grow_sets();
    const auto join = [&](NodeSet& set) {
      if (model && !set.contains(*model)) return;
      for (NodeId added = first; added < cluster.nodes.size(); ++added) set.insert(added);
    };
    for (Partition& partition : cluster.partitions) join(partition.nodes);
    std::ranges::for_each(cluster.islands, join);
    if (cluster.cores() > static_cast<std::int64_t>(most_cores))
      throw entry.error("cores", "a site has at most 1,000,000,000 cores");
  }
}

std::vector<Setting> with_node_selection(std::vector<Setting> more) {
  more.insert(
      more.begin(),
      {
          {"hosts", text, "", "Its nodes, as a host list; by default all."},
          {"features", text, "", "Only the nodes that have these."},
          {"partition", text, "", "Only the nodes of this partition."},
          {.name = "count", .type = integer, .help = "Only this many nodes, from the end of the list.", .least = 1},
      });
  return more;
}

bool selects_nodes(const Scope& entry) {
  return entry.has("hosts") || entry.has("features") || entry.has("partition") || entry.has("count");
}

NodeSet selected_nodes(const Scope& entry, const Cluster& cluster) {
  NodeSet nodes = cluster.nodes_with(entry.text_or("features", ""));
  if (entry.has("hosts"))
    nodes &= entry.parsed("hosts", [&](const std::string& hosts) { return NodeNames(cluster.nodes).of_list(hosts); });
  if (entry.has("partition")) {
    const Partition* partition = cluster.find_partition(entry.text("partition"));
    std::vector<std::string_view> names(cluster.partitions.size());
    std::ranges::transform(cluster.partitions, names.begin(),
                           [](const Partition& each) -> std::string_view { return each.name; });
    if (partition == nullptr)
      throw entry.error("partition", "no such partition; " + suggest(entry.text("partition"), names));
    nodes &= partition->nodes;
  }
  if (nodes.empty()) throw entry.error("features", "no node matches");
  if (!entry.has("count")) return nodes;
  auto surplus = static_cast<std::int64_t>(nodes.count()) - entry.integer("count");
  if (surplus < 0)
    throw entry.error("count", fmt::format("only {} can be chosen from", format_count(nodes.count(), "node")));
  NodeSet(nodes).for_each([&](NodeId node) {
    if (surplus-- > 0) nodes.erase(node);
  });
  return nodes;
}

}  // namespace gridwright
