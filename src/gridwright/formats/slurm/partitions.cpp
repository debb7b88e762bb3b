#include <algorithm>
#include <cmath>
#include <numeric>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/slurm/sections.hpp>

namespace gridwright::slurm {
namespace {

/// Slurm rounds limits up to whole minutes.
Seconds limit_of(const Entry& entry) { return std::ceil(entry.duration() / minute) * minute; }

/// A partition's own value, else the cluster's.
const Entry* memory_setting(const Record& record, const Record& global, std::string_view keys) {
  const Entry* general = global.take(keys);
  const Entry* own = record.take(keys);
  return own != nullptr ? own : general;
}

std::int32_t memory_of(const Entry* entry) {
  return entry == nullptr || is_unlimited(entry->value) ? 0 : whole_amount(entry->mebibytes_of(entry->value));
}

void read_memory(const Record& record, const Record& global, Partition& partition) {
  if (const Entry* given = memory_setting(record, global, "DefMemPerCPU DefMemPerNode"))
    (is_one_of(given->key, "DefMemPerCPU") ? partition.default_memory_per_core : partition.default_memory_per_node) =
        memory_of(given);
  partition.default_memory_per_gpu = memory_of(memory_setting(record, global, "DefMemPerGPU"));
  partition.most_memory_per_core = memory_of(memory_setting(record, global, "MaxMemPerCPU"));
}

void read_sharing(const Record& record, Partition& partition) {
  if (Entry* sharing = record.take("OverSubscribe Shared")) {
    const std::string_view mode = std::string_view(sharing->value).substr(0, sharing->value.find(':'));
    if (!is_one_of(mode, "NO EXCLUSIVE YES FORCE")) throw sharing->malformed("one of NO, EXCLUSIVE, YES, FORCE");
    partition.is_exclusive = is_one_of(mode, "EXCLUSIVE");
    if (is_one_of(mode, "YES FORCE") && !sharing->value.ends_with(":1"))
      sharing->judge(Effect::not_modelled, "a core runs one job at a time");
  }
  if (Entry* state = record.take("State"); state != nullptr && state->choice({"UP", "DOWN", "DRAIN", "INACTIVE"}) > 0)
    state->judge(Effect::irrelevant, "the jobs of the log are replayed whatever the state of their partition is now");
}

void read_access(const Record& record, Partition& partition) {
  const auto names_of = [&](std::string_view key) {
    const Entry* entry = record.take(key);
    return entry == nullptr || entry->has("ALL") ? std::vector<std::string>() : entry->list();
  };
  partition.allowed[Credential::account] = names_of("AllowAccounts");
  partition.allowed[Credential::qos] = names_of("AllowQos");
  if (partition.allowed[Credential::account].empty()) partition.denied[Credential::account] = names_of("DenyAccounts");
  if (partition.allowed[Credential::qos].empty()) partition.denied[Credential::qos] = names_of("DenyQos");
}

/// An override may begin with + or -, to add nodes to those before it or take some away.
NodeSet partition_nodes(const Record& record, Reading& reading, const NodeNames& names) {
  NodeSet nodes(reading.cluster.nodes.size(), reading.cluster.counts_cores_only);
  for (const Entry* entry : record.take_all("Nodes")) {
    if (reading.cluster.counts_cores_only) break;
    const char sign = entry->value.empty() ? '=' : entry->value.front();
    Entry list = *entry;
    list.value.erase(0, sign == '+' || sign == '-' ? 1 : 0);
    if (sign != '+' && sign != '-') nodes.clear();
    sign == '-' ? nodes -= nodes_named(list, reading, names) : nodes |= nodes_named(list, reading, names);
  }
  return nodes;
}

void read_partition(const Record& record, Reading& reading, const NodeNames& names) {
  const Record& global = reading.records.global;
  Partition partition{record.name, partition_nodes(record, reading, names)};
  PartitionRules& rules = reading.config.rules.partitions.emplace_back();
  std::int32_t step = 0;
  partition.nodes.for_each([&](NodeId node) {
    rules.memory += reading.node_facts[node].memory;
    step = std::gcd(step, reading.node_facts[node].core_step);
  });
  partition.core_step = std::max(step, 1);
  if (const Entry* longest = record.take("MaxTime")) partition.max_time = limit_of(*longest);
  const Entry* usual = record.take("DefaultTime");
  partition.default_time =
      std::min(usual != nullptr && !usual->has("NONE") ? limit_of(*usual) : forever, partition.max_time);
  const Entry* factor = record.take("PriorityJobFactor Priority");
  partition.priority = factor != nullptr ? factor->count(0, 65533) : 1;
  if (const Entry* tier = record.take("PriorityTier Priority")) rules.tier = tier->count(0, 65533);
  if (Entry* weights = record.take("TRESBillingWeights"); weights != nullptr && !weights->value.empty()) {
    partition.billing = read_weights(*weights);
    const Entry* flags = global.find("PriorityFlags");
    partition.billing.takes_largest = flags != nullptr && flags->has("MAX_TRES");
  }
  if (reading.schedules_memory) read_memory(record, global, partition);
  read_sharing(record, partition);
  read_access(record, partition);
  reading.cluster.partitions.push_back(std::move(partition));
}

void check_new_nodes_are_used(Reading& reading, const NodeNames& names) {
  const Cluster& cluster = reading.cluster;
  NodeSet used(cluster.nodes.size(), cluster.partitions.empty());
  for (const Partition& partition : cluster.partitions) used |= partition.nodes;
  for (const Record& change : reading.records.overrides(Kind::node)) {
    const NodeSet changed = names.known_of_list(change.name);
    if (changed.empty() || changed.intersects(used)) continue;
    throw InputError(change.place,
                     "config.node.{0}: these nodes are in no partition; add config.partition.NAME.Nodes=+{0}",
                     printable(change.name));
  }
}

}  // namespace

NodeSet nodes_named(const Entry& entry, Reading& reading, const NodeNames& names) {
  const Cluster& cluster = reading.cluster;
  NodeSet nodes(cluster.nodes.size());
  for (const std::string& name : entry.hosts()) {
    if (const std::optional<NodeId> node = names.find(name)) {
      nodes.insert(*node);
    } else if (equal_ignoring_case(name, "ALL")) {
      nodes = NodeSet(cluster.nodes.size(), true);
    } else if (entry.kind != Kind::node_set && reading.records.has(Kind::node_set, name)) {
      const Record& set = reading.records.named(Kind::node_set, name, entry.place);
      if (const Entry* feature = set.take("Feature")) nodes |= cluster.nodes_with(feature->value);
      if (const Entry* members = set.take("Nodes")) nodes |= nodes_named(*members, reading, names);
    } else if (!reading.switched_off.find(name)) {
      std::vector<std::string_view> known;
      known.reserve(cluster.nodes.size());
      for (const Node& each : cluster.nodes) known.emplace_back(each.name);
      throw InputError(entry.place, "{}: no NodeName line defines {}; {}", printable(entry.name()), quote(name),
                       suggest(name, known));
    }
  }
  return nodes;
}

ResourceWeights read_weights(Entry& entry) {
  ResourceWeights weights;
  std::vector<std::string_view> left_out;
  std::vector<std::pair<std::string_view, double>> by_gpu_type;
  for (std::string_view amount : split(entry.value, ",")) {
    const std::string_view name = trim(take_until(amount, '='));
    const std::size_t unit =
        amount.empty() ? std::string_view::npos : std::string_view("kmgtp").find(to_lower(amount.back()));
    const bool has_unit = unit != std::string_view::npos;
    const double weight = entry.number_of(amount.substr(0, amount.size() - (has_unit ? 1 : 0)),
                                          entry.kind == Kind::global ? -1e10 : 0, 1e10);
    if (is_one_of(name, "cpu")) {
      weights.per_core = weight;
    } else if (is_one_of(name, "node")) {
      weights.per_node = weight;
    } else if (is_one_of(name, "mem")) {
      weights.per_mebibyte = has_unit ? weight / std::pow(1024, static_cast<double>(unit) - 1) : weight;
    } else if (is_one_of(name, "gres/gpu")) {
      weights.per_gpu = weight;
    } else if (to_lower(name).starts_with("gres/gpu:")) {
      by_gpu_type.emplace_back(name, weight);
    } else if (weight != 0) {
      left_out.push_back(name);
    }
  }
  // The only type that a partition prices is taken to be the one that it has.
  if (by_gpu_type.size() == 1 && weights.per_gpu == 0 && entry.kind == Kind::partition) {
    weights.per_gpu = by_gpu_type.front().second;
    by_gpu_type.clear();
  }
  for (const auto& [name, weight] : by_gpu_type) left_out.push_back(name);
  if (!left_out.empty())
    entry.judge(Effect::not_modelled,
                fmt::format("only CPU, Mem, Node and GRES/gpu count, and {} does not", quote(join(left_out, ","))));
  return weights;
}

void read_partitions(Reading& reading) {
  Records& records = reading.records;
  records.apply_overrides(Kind::partition, "Nodes");
  const NodeNames names(reading.cluster.nodes);
  const Entry* chosen = nullptr;
  std::string default_name;
  constexpr std::size_t most_partitions = 10'000;
  if (records.all(Kind::partition).size() > most_partitions) {
    throw InputError(records.all(Kind::partition)[most_partitions].place, "a cluster has at most {}",
                     format_count(most_partitions, "partition"));
  }
  for (const Record& record : records.all(Kind::partition)) {
    read_partition(record, reading, names);
    const Entry* is_default = record.take("Default");
    if (is_default == nullptr || !is_default->flag() ||
        (chosen != nullptr && chosen->is_override() && !is_default->is_override()))
      continue;
    chosen = is_default;
    default_name = record.name;
  }
  if (chosen != nullptr) reading.cluster.default_names.push_back({{}, Credential::queue, default_name});
  check_new_nodes_are_used(reading, names);
}

}  // namespace gridwright::slurm
