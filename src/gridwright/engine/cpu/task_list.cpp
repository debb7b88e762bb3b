#include <algorithm>
#include <bit>

#include <gridwright/engine/cpu/task_list.hpp>

namespace gridwright {

TaskId TaskList::push_back(Seconds length, std::int32_t places, std::uint64_t tag) {
  if (task_at_.size() == first_leaf()) compact();
  const std::size_t leaf = first_leaf() + task_at_.size();
  task_at_.push_back(tasks_.add({tag, leaf}));
  nodes_[leaf] = {length - shift_above(leaf), 0, places};
  combine_above(leaf);
  return TaskId{task_at_.back()};
}

Seconds TaskList::remove(TaskId task) {
  const std::size_t leaf = tasks_[static_cast<std::uint32_t>(task)].leaf;
  const Seconds left = nodes_[leaf].least + shift_above(leaf);
  tasks_.remove(static_cast<std::uint32_t>(task));
  nodes_[leaf] = {};
  combine_above(leaf);
  // Shifts that are forgotten cannot cost later tasks their precision.
  if (tasks_.size() == 0) compact();
  return std::max(left, 0.0);
}

void TaskList::advance(const Rates& rates, Seconds time) {
  shift(1, -rates.back * time);
  std::size_t node = 1;
  for (std::int64_t ahead = rates.places; ahead > 0 && node < first_leaf();) {
    node *= 2;
    if (nodes_[node].places > ahead) continue;
    ahead -= nodes_[node].places;
    shift(node++, (rates.back - rates.front) * time);
  }
  combine_above(node);
}

TaskList::Due TaskList::next_due(const Rates& rates) const {
  std::size_t best = 1;
  Seconds soonest = forever;
  Seconds above = 0;
  const auto consider = [&](std::size_t node, double rate) {
    const Seconds after = (nodes_[node].least + above) / rate;
    if (after >= soonest) return;
    soonest = after;
    best = node;
  };
  std::size_t node = 1;
  for (std::int64_t ahead = rates.places; ahead > 0 && node < first_leaf();) {
    above += nodes_[node].shift;
    node *= 2;
    if (nodes_[node].places > ahead) {
      consider(node + 1, rates.back);
    } else {
      ahead -= nodes_[node].places;
      consider(node++, rates.front);
    }
  }
  consider(node, rates.back);
  while (best < first_leaf()) best = 2 * best + (nodes_[2 * best + 1].least < nodes_[2 * best].least ? 1 : 0);
  return {TaskId{task_at_[best - first_leaf()]}, std::max(soonest, 0.0)};
}

std::vector<std::uint64_t> TaskList::tags_beyond(std::int64_t places) const {
  std::vector<std::uint64_t> tags;
  for (std::size_t i = 0; i < task_at_.size(); ++i) {
    const std::int64_t taken = nodes_[first_leaf() + i].places;
    places -= taken;
    if (taken > 0 && places < 0) tags.push_back(tasks_[task_at_[i]].tag);
  }
  return tags;
}

Seconds TaskList::shift_above(std::size_t node) const {
  Seconds sum = 0;
  while ((node /= 2) > 0) sum += nodes_[node].shift;
  return sum;
}

void TaskList::shift(std::size_t node, Seconds by) {
  nodes_[node].least += by;
  nodes_[node].shift += by;
}

void TaskList::combine(std::size_t node) {
  const Node& left = nodes_[2 * node];
  const Node& right = nodes_[2 * node + 1];
  nodes_[node].least = std::min(left.least, right.least) + nodes_[node].shift;
  nodes_[node].places = left.places + right.places;
}

void TaskList::combine_above(std::size_t node) {
  while ((node /= 2) > 0) combine(node);
}

void TaskList::compact() {
  std::vector<Node> kept;
  kept.reserve(tasks_.size());
  for (std::size_t i = 0; i < task_at_.size(); ++i) {
    const std::size_t leaf = first_leaf() + i;
    if (nodes_[leaf].places == 0) continue;
    task_at_[kept.size()] = task_at_[i];
    kept.push_back({nodes_[leaf].least + shift_above(leaf), 0, nodes_[leaf].places});
  }
  task_at_.resize(kept.size());
  nodes_.assign(2 * std::bit_ceil(2 * kept.size() + 4), {});
  for (std::size_t i = 0; i < kept.size(); ++i) {
    tasks_[task_at_[i]].leaf = first_leaf() + i;
    nodes_[first_leaf() + i] = kept[i];
  }
  for (std::size_t node = first_leaf() - 1; node > 0; --node) combine(node);
}

}  // namespace gridwright
