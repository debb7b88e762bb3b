#include <algorithm>
#include <array>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/cell.hpp>
#include <gridwright/model/cluster/task_group.hpp>

namespace gridwright {
namespace {

constexpr std::array<std::string_view, 9> keys{"tasks",  "cores", "nodes",       "per_node", "gpus",
                                               "memory", "disk",  "node_memory", "features"};

TaskGroup parse_group(std::string_view text) {
  TaskGroup group;
  std::int32_t tasks = 0;
  const std::array fields{&tasks,
                          &group.per_task.cores,
                          &group.nodes,
                          &group.most_per_node,
                          &group.per_node.gpus,
                          &group.per_task.memory,
                          &group.per_task.disk,
                          &group.node_memory};
  for (std::string_view value : split(text, " ")) {
    const std::string key = to_lower(take_until(value, '='));
    const auto index = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
    if (index == keys.size()) throw InputError("a task group has no key {}; {}", quote(key), suggest(key, keys));
    if (key == "features") {
      group.features = value;
      continue;
    }
    const bool is_size = key.ends_with("memory") || key == "disk";
    *fields[index] = whole_amount(parse_cell(is_size ? CellType::mebibytes : CellType::count, value, {}));
  }
  const bool has_per_node = group.most_per_node != any_number;
  const double all = tasks > 0 ? tasks : std::max(group.nodes, 1) * (has_per_node ? group.most_per_node : 1.0);
  if (group.per_task.cores == 0 || group.most_per_node == 0 || all < group.nodes ||
      all * group.per_task.cores >= ample ||
      (group.nodes > 0 && all > static_cast<double>(group.nodes) * group.most_per_node)) {
    throw InputError("the numbers of the task group {} do not fit together", quote(text));
  }
  group.tasks = static_cast<std::int32_t>(all);
  if (has_per_node && group.nodes == 0) group.nodes = (group.tasks - 1) / group.most_per_node + 1;
  return group;
}

void add_memory(double per_node, double per_core, const Partition& partition, TaskGroup& group) {
  if (!is_known(per_node) && !is_known(per_core)) {
    const double for_gpus = 1.0 * partition.default_memory_per_gpu * group.per_node.gpus;
    if (for_gpus > 0 || partition.default_memory_per_node > 0)
      per_node = for_gpus > 0 ? for_gpus : partition.default_memory_per_node;
    per_core = partition.default_memory_per_core;
  }
  if (is_known(per_node)) {
    group.per_node.memory = whole_amount(per_node);
  } else {
    group.per_task.memory = whole_amount(per_core * group.per_task.cores);
  }
}

/// For a group whose tasks are one core each.
void round_cores_up(const Partition& partition, TaskGroup& group) {
  const double nodes = std::max(group.nodes, 1);
  const double most = partition.most_memory_per_core > 0 ? partition.most_memory_per_core : ample;
  const double cores_per_task = std::max(std::ceil(group.per_task.memory / most), 1.0);
  const double step = partition.core_step;
  const double cores = std::max(group.tasks * cores_per_task, nodes * std::ceil(group.per_node.memory / most));
  group.tasks = whole_amount(std::max(std::min(cores, 1.0 * ample) / step, nodes));
  group.per_task.cores = partition.core_step;
  group.per_task.memory = whole_amount(std::floor(group.per_task.memory / cores_per_task) * step);
}

}  // namespace

std::vector<TaskGroup> parse_task_groups(std::string_view text) {
  constexpr std::size_t most_groups = 128;
  std::vector<TaskGroup> groups;
  double cores = 0;
  for (const std::string_view group : split(text, "+")) {
    groups.push_back(parse_group(group));
    cores += groups.back().tasks * groups.back().per_task.cores;
  }
  if (groups.empty() || groups.size() > most_groups || cores >= ample) {
    throw InputError("a job has from 1 to {} task groups, of under a billion cores in all", most_groups);
  }
  return groups;
}

void add_job_requests(const JobTable& jobs, Row row, const Partition* partition, TaskGroup& group) {
  static const Partition plain;
  const Partition& rules = partition != nullptr ? *partition : plain;
  const bool is_one_group = jobs.groups.id(row) == 0;
  if (is_one_group) {
    group.tasks = jobs.cores_asked(row);
    group.nodes = std::clamp(jobs.nodes[row], 0, group.tasks);
  }
  if (group.per_node.gpus == 0) group.per_node.gpus = std::max(jobs.gpus[row], 0);
  if (group.per_task.disk == 0) group.per_node.disk = whole_amount(known_or(jobs.disk[row], 0));
  if (group.per_task.memory == 0) add_memory(jobs.memory[row], jobs.memory_per_core[row], rules, group);
  if (is_one_group && (rules.most_memory_per_core > 0 || rules.core_step > 1)) round_cores_up(rules, group);
}

std::vector<std::pair<std::int32_t, std::int32_t>> parse_licenses(std::string_view text, const Cluster& cluster) {
  std::vector<std::pair<std::int32_t, std::int32_t>> wanted;
  for (const std::string_view item : split(text, ",; ")) {
    const std::size_t sign = item.find_first_of(":*=");
    const auto found = std::ranges::find(cluster.licenses, item.substr(0, sign), &License::name);
    const auto position =
        found == cluster.licenses.end() ? -1 : static_cast<std::int32_t>(found - cluster.licenses.begin());
    const double count = sign == std::string_view::npos ? 1 : parse_cell(CellType::count, item.substr(sign + 1), {});
    auto same = std::ranges::find(wanted, position, &std::pair<std::int32_t, std::int32_t>::first);
    if (same == wanted.end()) same = wanted.emplace(same, position, 0);
    same->second = whole_amount(same->second + count);
  }
  return wanted;
}

}  // namespace gridwright
