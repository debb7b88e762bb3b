#include <algorithm>

#include <gridwright/core/error.hpp>
#include <gridwright/core/host_list.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/cluster/cluster.hpp>

namespace gridwright {
namespace {

/// Evaluates a feature expression for all nodes at once. Slurm's brackets count as parentheses, and its `*n` is
/// skipped.
class FeatureExpression {
 public:
  FeatureExpression(const std::vector<Node>& nodes, std::string_view text) : nodes_(nodes), rest_(text) {}

  NodeSet any_of(int depth = 0) {
    NodeSet either = all_of(depth);
    while (take("|")) either |= all_of(depth);
    return either;
  }

 private:
  NodeSet all_of(int depth) {
    constexpr int deepest = 32;
    NodeSet both(nodes_.size(), true);
    while (true) {
      while (take("&,: +")) {
      }
      if (take("([")) {
        if (depth == deepest) throw InputError("a request for features may nest brackets at most {} deep", deepest);
        both &= any_of(depth + 1);
        take(")]");
      } else if (const std::string_view word = take_word(); !word.empty()) {
        both &= having(word.substr(0, word.find('*')));
      } else {
        return both;
      }
    }
  }

  [[nodiscard]] NodeSet having(std::string_view feature) const {
    NodeSet found(nodes_.size(), feature.empty());
    for (NodeId node = 0; node < nodes_.size(); ++node) {
      if (contains(nodes_[node].features, feature)) found.insert(node);
    }
    return found;
  }

  bool take(std::string_view any) {
    if (rest_.empty() || any.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string_view take_word() {
    return take_while(rest_, [](char c) { return std::string_view("&,: +|()[]").find(c) == std::string_view::npos; });
  }

  const std::vector<Node>& nodes_;
  std::string_view rest_;
};

template <class Named>
const Named* find_named(const std::vector<Named>& all, std::string_view name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  return found == all.end() ? nullptr : &*found;
}

}  // namespace

bool Node::has_gpu_type(std::string_view type) const {
  return type.empty() || std::ranges::any_of(split(gpu_type, ","),
                                             [type](std::string_view own) { return equal_ignoring_case(type, own); });
}

double ResourceWeights::of(double cores, double nodes, double memory, double gpus) const {
  if (takes_largest) return std::max({per_core * cores, per_node * nodes, per_mebibyte * memory, per_gpu * gpus});
  return per_core * cores + per_node * nodes + per_mebibyte * memory + per_gpu * gpus;
}

Seconds time_limit_of(Seconds asked, const Partition* partition, const Qos* qos) {
  if (!(asked > 0)) asked = unknown<double>;
  if (partition == nullptr || asked < forever) return asked;
  const Seconds limit = asked == forever ? partition->max_time : partition->default_time;
  return qos != nullptr && qos->default_time < limit ? qos->default_time : limit;
}

bool is_over_max_time(Seconds limit, const Partition* partition, const Qos* qos) {
  return partition != nullptr && limit > partition->max_time && (qos == nullptr || !qos->lifts_max_time);
}

std::int64_t Cluster::cores() const { return cores_of(NodeSet(nodes.size(), true)); }

std::int64_t Cluster::cores_of(const NodeSet& some) const {
  std::int64_t total = 0;
  some.for_each([&](NodeId node) { total += nodes[node].size.cores; });
  return total;
}

const Partition* Cluster::find_partition(std::string_view name) const { return find_named(partitions, name); }
const Qos* Cluster::find_qos(std::string_view name) const { return find_named(qos, name); }

const Partition* Cluster::partition_of_queue(std::string_view queue) const {
  for (const std::string_view name : split(queue, ",")) {
    if (const Partition* partition = find_partition(name)) return partition;
  }
  return nullptr;
}

Credentials Cluster::credentials_of(const JobTable& jobs, Row row) const {
  Credentials names;
  for (const Credential kind : all_credentials) names[kind] = column_of(jobs, kind)[row];
  for (const DefaultName& rule : default_names) {
    if (names[rule.kind].empty() && matches(rule.pattern, names)) names[rule.kind] = rule.name;
  }
  return names;
}

NodeSet Cluster::nodes_of_queue(std::string_view queue) const {
  NodeSet usable(nodes.size());
  bool is_known_queue = false;
  for (const std::string_view name : split(queue, ",")) {
    if (const Partition* partition = find_partition(name)) {
      usable |= partition->nodes;
      is_known_queue = true;
    }
  }
  return is_known_queue ? usable : NodeSet(nodes.size(), true);
}

NodeSet Cluster::nodes_with(std::string_view features) const { return FeatureExpression(nodes, features).any_of(); }

void Cluster::grow_sets() {
  for (Partition& partition : partitions) partition.nodes.grow(nodes.size());
  for (NodeSet& island : islands) island.grow(nodes.size());
  for (Reservation& reservation : reservations) reservation.nodes.grow(nodes.size());
  for (Outage& outage : outages) outage.nodes.grow(nodes.size());
}

NodeNames::NodeNames(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    if (const std::size_t next = names_.size(); names_.intern(node.name) != next) {
      throw InputError("there are two nodes named {}", quote(node.name));
    }
  }
}

std::optional<NodeId> NodeNames::find(std::string_view name) const {
  const NameId id = names_.find(name).value_or(0);
  return id == 0 ? std::nullopt : std::optional(id - 1);
}

NodeSet NodeNames::of_list(std::string_view hosts) const {
  for (const std::string& name : expand_host_list(hosts)) {
    if (!find(name)) throw InputError("unknown node {}; {}", quote(name), suggest(name, names_.all()));
  }
  return known_of_list(hosts);
}

NodeSet NodeNames::known_of_list(std::string_view hosts) const {
  NodeSet found(names_.size() - 1);
  for (const std::string& name : expand_host_list(hosts)) {
    if (const auto node = find(name)) found.insert(*node);
  }
  return found;
}

const NameColumn& column_of(const JobTable& jobs, Credential kind) {
  constexpr ByCredential<NameColumn JobTable::*> columns{
      {&JobTable::user, &JobTable::group, &JobTable::account, &JobTable::queue, &JobTable::qos}};
  return jobs.*columns[kind];
}

}  // namespace gridwright
