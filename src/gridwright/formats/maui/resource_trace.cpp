#include <algorithm>
#include <map>

#include <gridwright/core/host_list.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/config_text.hpp>
#include <gridwright/formats/maui/resource_trace.hpp>

namespace gridwright::maui {
namespace {

namespace field {
constexpr std::size_t type = 0, event = 1, time = 2, name = 3, memory = 6, disk = 7, cores = 8, system = 12;
constexpr std::size_t architecture = 13, features = 14, classes = 15, speed = 17;
}  // namespace field

/// `[a][b:1]` as "a" and "b".
std::vector<std::string_view> bracketed(std::string_view text) {
  std::vector<std::string_view> items = split(text, "[]");
  std::erase(items, "NONE");
  for (std::string_view& item : items) item = item.substr(0, item.find(':'));
  return items;
}

class TraceReader {
 public:
  explicit TraceReader(Cluster& cluster) : cluster_(cluster) {
    for (const Node& node : cluster.nodes) names_.intern(node.name);
  }

  void read_line(std::string_view line, const Place& place) {
    const std::vector<std::string_view> fields = split(line, " \t");
    if (equal_ignoring_case(fields.front(), "VERSION")) return;
    if (!equal_ignoring_case(fields[field::type], "COMPUTENODE") || fields.size() <= field::classes) {
      throw InputError(place, "{} is not a COMPUTENODE record of 21 fields", quote(line));
    }
    if (!is_one_of(fields[field::event], "AVAILABLE DEFINED DRAINED")) {
      throw InputError(place, "the node's state {} is not AVAILABLE, DEFINED or DRAINED", quote(fields[field::event]));
    }
    const NodeId node = names_.intern(fields[field::name]) - 1;
    const bool is_new = node == cluster_.nodes.size();
    if (is_new) add_node(fields, place);
    const auto time = parse_number(fields[field::time]);
    if (!time) throw InputError(place, "the time {} is not a number", quote(fields[field::time]));

    // A node's later records change its state at their time.
    const Time from = is_new ? Time::dawn() : Time(*time - cluster_.origin.value_or(0));
    if (const auto open = open_outages_.extract(node))
      outages_[open.mapped()].second.span.end = std::max(from, outages_[open.mapped()].second.span.start);
    if (equal_ignoring_case(fields[field::event], "AVAILABLE")) return;
    open_outages_[node] = outages_.size();
    outages_.emplace_back(node,
                          Outage{{}, {from, Time::never()}, equal_ignoring_case(fields[field::event], "DRAINED")});
  }

  void finish() {
    for (const auto& [name, members] : classes_) {
      if (cluster_.find_partition(name) == nullptr) cluster_.partitions.push_back({name});
    }
    cluster_.grow_sets();
    for (Partition& partition : cluster_.partitions) {
      for (const NodeId node : classes_[partition.name]) partition.nodes.insert(node);
      for (const NodeId node : classless_) partition.nodes.insert(node);
    }
    for (auto& [node, outage] : outages_) {
      if (outage.span.end <= outage.span.start) continue;
      (outage.nodes = NodeSet(cluster_.nodes.size())).insert(node);
      cluster_.outages.push_back(std::move(outage));
    }
  }

 private:
  void add_node(const std::vector<std::string_view>& fields, const Place& place) {
    if (cluster_.nodes.size() >= most_hosts) throw InputError(place, "more than {}", format_count(most_hosts, "node"));
    const auto size = [&](std::size_t index, std::string_view what) {
      const auto bytes = fields[index] == "[NONE]" || fields[index] == "-1" ? 0 : parse_bytes(fields[index], mebibyte);
      if (!bytes) throw InputError(place, "the node's {} is {}, not a size in MB", what, quote(fields[index]));
      return *bytes > 0 ? whole_amount(*bytes / mebibyte) : ample;
    };
    const std::int64_t cores = parse_integer(fields[field::cores]).value_or(0);
    if (cores < 1 || cores > 1'000'000)
      throw InputError(place, "the node's processors are {}, not a count", quote(fields[field::cores]));

    Node node{std::string(fields[field::name]),
              {static_cast<std::int32_t>(cores), 0, size(field::memory, "memory"), size(field::disk, "disk")}};
    const double speed = fields.size() > field::speed ? parse_number(fields[field::speed]).value_or(0) : 0;
    if (speed > 0) node.speed = speed;
    for (const std::size_t index : {field::features, field::system, field::architecture}) {
      for (const std::string_view feature : bracketed(fields[index])) node.features.emplace_back(feature);
    }
    const std::vector<std::string_view> classes = bracketed(fields[field::classes]);
    for (const std::string_view name : classes) classes_[std::string(name)].push_back(cluster_.nodes.size());
    if (classes.empty()) classless_.push_back(cluster_.nodes.size());
    cluster_.nodes.push_back(std::move(node));
  }

  Cluster& cluster_;
  Names names_;
  std::map<std::string, std::vector<NodeId>> classes_;
  std::vector<NodeId> classless_;  ///< These serve every class.
  std::vector<std::pair<NodeId, Outage>> outages_;
  std::map<NodeId, std::size_t> open_outages_;
};

}  // namespace

bool is_resource_trace(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = trim(take_until(text, '\n'));
    const std::string_view word = take_while(line, std::not_fn(is_blank));
    if (!word.empty() && !word.starts_with('#') && !equal_ignoring_case(word, "VERSION"))
      return equal_ignoring_case(word, "COMPUTENODE");
  }
  return false;
}

void read_resource_trace(const ConfigFile& file, Cluster& cluster) {
  TraceReader reader(cluster);
  for_each_config_line(file, "#INCLUDE",
                       [&](std::string_view line, const Place& place) { reader.read_line(line, place); });
  reader.finish();
}

}  // namespace gridwright::maui
