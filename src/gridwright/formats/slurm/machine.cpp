#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <numeric>

#include <gridwright/core/host_list.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/config_text.hpp>
#include <gridwright/formats/slurm/sections.hpp>

namespace gridwright::slurm {
namespace {

enum class Unit : std::uint8_t { thread, core, socket };

/// What a line of nodes says of each.
struct NodeType {
  Node node;
  NodeFacts facts;
  double weight = 1;
  bool is_off = false;
};

std::int32_t count_or(const Record& record, std::string_view keys, std::int32_t otherwise) {
  const Entry* entry = record.take(keys);
  return entry != nullptr ? entry->count(1, 1e6) : otherwise;
}

bool is_off(const Entry& state) {
  return state.choice({"UNKNOWN IDLE CLOUD UP RESUME", "DOWN DRAIN DRAINED FAIL FAILING FUTURE"}) == 1;
}

void read_gres(Entry& entry, Node& node) {
  std::vector<std::string_view> types;
  std::vector<std::string_view> others;
  for (std::string_view item : split(entry.value, ",")) {
    std::vector<std::string_view> parts = split(take_until(item, '('), ":");
    if (parts.empty() || !is_letter(parts.front().front())) continue;
    if (!equal_ignoring_case(parts.front(), "gpu")) {
      others.push_back(parts.front());
      continue;
    }
    const bool has_count =
        parts.size() > 2 || (parts.size() == 2 && (parse_number(parts[1]) || !is_letter(parts[1].front())));
    node.size.gpus = whole_amount(node.size.gpus + (has_count ? entry.number_of(parts.back(), 0, 1e6) : 1));
    if (parts.size() > (has_count ? 2 : 1)) types.push_back(parts[1]);
  }
  node.gpu_type = join(types, ",");
  if (types.size() > 1) entry.remark = "the node's types of GPU are counted together";
  if (!others.empty())
    entry.judge(Effect::not_modelled, fmt::format("only GPUs are counted, and {} is not", quote(join(others, ","))));
}

NodeType type_of(const Record& record, const Reading& reading, Unit unit) {
  NodeType type;
  const double threads = count_or(record, "ThreadsPerCore", 1);
  const double cores = count_or(record, "CoresPerSocket", 1);
  const double boards = count_or(record, "Boards", 1);
  const Entry* per_board = record.take("SocketsPerBoard");
  const double sockets = per_board != nullptr ? boards * per_board->count(1, 1e6)
                                              : count_or(record, "Sockets", static_cast<std::int32_t>(boards));
  const bool has_sockets = per_board != nullptr || record.find("Sockets") != nullptr;
  const std::int32_t cpus = count_or(record, "CPUs Procs", whole_amount(sockets * cores * threads));
  type.node.size.cores = cpus;

  // CPUs may count the cores of a node that has threads.
  const double per_core = has_sockets && cpus == sockets * cores ? 1 : threads;
  const double step = std::array{1.0, per_core, per_core * cores}[static_cast<std::size_t>(unit)];
  type.facts.core_step = std::gcd(whole_amount(step), cpus);

  if (const Entry* memory = record.take("RealMemory")) {
    const Entry* kept = record.take("MemSpecLimit");
    type.facts.memory =
        std::max(memory->mebibytes_of(memory->value) - (kept != nullptr ? kept->mebibytes_of(kept->value) : 0), 0.0);
    if (reading.schedules_memory) type.node.size.memory = whole_amount(type.facts.memory);
  }
  if (const Entry* disk = record.take("TmpDisk")) type.node.size.disk = whole_amount(disk->mebibytes_of(disk->value));
  if (const Entry* features = record.take("Feature Features")) type.node.features = features->list();
  if (Entry* gres = record.take("Gres")) read_gres(*gres, type.node);
  if (const Entry* weight = record.take("Weight")) type.weight = weight->number();
  if (const Entry* state = record.take("State")) type.is_off = is_off(*state);
  if (!reading.shares_nodes) type.node.access = NodeAccess::one_job;
  return type;
}

Unit read_selection(Reading& reading) {
  const Record& global = reading.records.global;
  if (const Entry* type = global.take("SelectType")) {
    reading.shares_nodes = type->choice({"select/cons_tres select/cons_res select/cray_aries cons_tres cons_res",
                                         "select/linear linear"}) == 0;
  } else if (const Entry* given = global.find("SelectTypeParameters"); given == nullptr || given->has("CR_Memory")) {
    reading.shares_nodes = reading.has_new_default("SelectType", "select/linear", "select/cons_tres");
  }
  Entry* parameters = global.take("SelectTypeParameters");
  if (parameters == nullptr) {
    reading.schedules_memory = reading.shares_nodes;
    return reading.shares_nodes ? Unit::core : Unit::thread;
  }
  parameters->expect_only(
      "CR_CPU CR_CPU_Memory CR_Core CR_Core_Memory CR_Socket CR_Socket_Memory CR_Memory CR_LLN CR_Pack_Nodes "
      "CR_CORE_DEFAULT_DIST_BLOCK CR_ONE_TASK_PER_CORE OTHER_CONS_RES OTHER_CONS_TRES NONE");
  reading.schedules_memory = parameters->has("CR_CPU_Memory CR_Core_Memory CR_Socket_Memory CR_Memory");
  reading.config.rules.takes_least_loaded = parameters->has("CR_LLN");
  reading.cluster.spreads_evenly = !parameters->has("CR_Pack_Nodes");
  if (!reading.shares_nodes) return Unit::thread;
  if (parameters->has("CR_Socket CR_Socket_Memory")) return Unit::socket;
  return parameters->has("CR_Core CR_Core_Memory") ? Unit::core : Unit::thread;
}

std::vector<std::string> hosts_of(const Record& record) {
  return Entry{.value = record.name, .place = record.place}.hosts();
}

/// Each node's line, with the overrides on top.
class NodeLines {
 public:
  explicit NodeLines(Records& records) : records_(records) {
    for (Record& record : records.all(Kind::node)) {
      for (const std::string& name : hosts_of(record)) {
        if (names.find(name)) throw InputError(record.place, "the node {} is defined twice", quote(name));
        add(name, &record, record.place);
      }
    }
    for (const Record& change : records.overrides(Kind::node)) apply(change);
  }

  Names names;
  std::vector<const Record*> lines{nullptr};  ///< By the id of the name.

 private:
  void add(const std::string& name, const Record* line, const Place& place) {
    if (lines.size() > most_hosts)
      throw InputError(place, "a cluster has at most {}", format_count(most_hosts, "node"));
    names.intern(name);
    lines.push_back(line);
  }

  void apply(const Record& change) {
    std::vector<std::string> hosts = hosts_of(change);
    if (change.name == "ALL") {
      const std::vector<std::string_view> all = names.all();
      hosts.assign(all.begin(), all.end());
    }
    std::map<const Record*, Record*> changed;
    for (const std::string& name : hosts) {
      if (!names.find(name)) {
        if (change.find("CPUs Procs Sockets CoresPerSocket") == nullptr) {
          throw InputError(change.place, "config.{}: there is no node {}, and a new one needs CPUs; {}",
                           printable(change.entries.front()->name()), quote(name), suggest(name, names.all()));
        }
        add(name, nullptr, change.place);
      }
      const Record*& line = lines[names.intern(name)];
      Record*& merged = changed[line];
      if (merged == nullptr) {
        merged = &records_.add(Kind::node, change.name, change.place);
        if (line != nullptr) merged->entries = line->entries;
        drop_stale_cpus(*merged, change);
        append_all(merged->entries, change.entries);
      }
      line = merged;
    }
  }

  /// CPUs would otherwise hide a change in sockets, cores or threads.
  static void drop_stale_cpus(Record& line, const Record& change) {
    if (change.find("Boards Sockets SocketsPerBoard CoresPerSocket ThreadsPerCore") != nullptr)
      std::erase_if(line.entries, [](const Entry* entry) { return is_one_of(entry->key, "CPUs Procs"); });
  }

  Records& records_;
};

void read_topology(Reading& reading) {
  Records& records = reading.records;
  Entry* plugin = records.global.take("TopologyPlugin");
  if (plugin == nullptr || is_one_of(plugin->value, "topology/none topology/default topology/flat")) return;
  if (!is_one_of(plugin->value, "topology/tree"))
    return plugin->judge(Effect::not_modelled, "nodes are chosen as without a topology");
  // Slurm itself looks for it beside slurm.conf.
  const Entry* in_file = records.global.entries.front();
  const std::string beside = path_named_in(in_file->place.source, "topology.conf");
  if (std::error_code missing; records.all(Kind::network_switch).empty() && !in_file->is_override() &&
                               std::filesystem::is_regular_file(beside, missing)) {
    read_slurm_conf(read_config_file(beside), records);
    plugin->remark = "with " + printable(beside);
  }
  if (records.all(Kind::network_switch).empty())
    return plugin->judge(Effect::not_modelled, "without topology.conf, nodes are chosen as if there were no switches");
  const NodeNames names(reading.cluster.nodes);
  std::vector<std::uint32_t>& switches = reading.config.rules.node_switches;
  switches.resize(reading.cluster.nodes.size());
  std::uint32_t leaf = 0;
  for (const Record& record : records.all(Kind::network_switch)) {
    record.judge("Switches", Effect::irrelevant, "only leaf switches are looked at");
    const Entry* nodes = record.take("Nodes");
    if (nodes == nullptr) continue;
    ++leaf;
    for (const std::string& name : nodes->hosts()) {
      if (const std::optional<NodeId> node = names.find(name)) switches[*node] = leaf;
    }
  }
}

void read_licenses(Reading& reading) {
  const Entry* licenses = reading.records.global.take("Licenses");
  if (licenses == nullptr) return;
  for (const std::string_view item : split(licenses->value, ",;")) {
    const std::size_t sign = item.find_first_of(":*=");
    const double count = sign == std::string_view::npos ? 1 : licenses->number_of(item.substr(sign + 1), 0, 1e9);
    reading.cluster.licenses.push_back({std::string(item.substr(0, sign)), whole_amount(count)});
  }
}

}  // namespace

void read_nodes(Reading& reading) {
  Records& records = reading.records;
  const Unit unit = read_selection(reading);
  const NodeLines nodes(records);
  for (const Record& record : records.all(Kind::down_nodes)) {
    if (const Entry* state = record.take("State"); state != nullptr && !is_off(*state)) continue;
    for (const std::string& name : hosts_of(record)) reading.switched_off.intern(name);
  }

  std::vector<NameId> order(nodes.lines.size() - 1);
  std::iota(order.begin(), order.end(), 1);
  std::ranges::sort(order, [&](NameId a, NameId b) { return natural_less(nodes.names[a], nodes.names[b]); });
  std::map<const Record*, NodeType> types;
  for (const NameId id : order) {
    const auto [found, is_new] = types.try_emplace(nodes.lines[id]);
    NodeType& type = found->second;
    if (is_new) type = type_of(*nodes.lines[id], reading, unit);
    if (type.is_off) reading.switched_off.intern(nodes.names[id]);
    if (reading.switched_off.find(nodes.names[id])) continue;
    reading.cluster.nodes.emplace_back(type.node).name = nodes.names[id];
    reading.node_facts.push_back(type.facts);
    reading.config.rules.node_weights.push_back(type.weight);
  }
  if (!order.empty() && reading.cluster.nodes.empty()) throw InputError("every node is DOWN, so no job could run");
  if (reading.switched_off.size() > 1) {
    reading.config.traps.push_back(fmt::format("DOWN, DRAIN or FUTURE, and so left out of the cluster: {}",
                                               format_count(reading.switched_off.size() - 1, "node")));
  }
  if (order.empty()) reading.sources.supply_nodes(reading.cluster);
  reading.node_facts.resize(reading.cluster.nodes.size());
  read_topology(reading);
  read_licenses(reading);
}

}  // namespace gridwright::slurm
