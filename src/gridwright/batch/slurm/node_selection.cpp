#include <algorithm>
#include <bit>
#include <tuple>

#include <gridwright/batch/slurm/node_selection.hpp>

namespace gridwright::slurm {
namespace {

constexpr int switch_bits = 24;

/// A `NodeOrder::arrange` for jobs that start now.
class Arranger {
 public:
  Arranger(const Rules& rules, const Cluster& cluster) : best_fit_(rules, cluster) {}

  void operator()(const Availability& availability, const GroupDemand& group, std::vector<NodeCandidate>& candidates) {
    const std::int32_t even_share = group.nodes > 0 ? group.tasks / group.nodes : 1;
    rooms_.clear();
    for (const auto [node, tasks] : candidates) {
      if (tasks >= even_share) rooms_.push_back({node, tasks, availability.free_now(node).cores});
    }
    if (rooms_.empty() || std::ssize(rooms_) < group.nodes) return;
    best_fit_.choose(rooms_, group.tasks, group.nodes);
    // Nodes with less than an even share come last: they can only make up a remainder.
    std::erase_if(candidates, [even_share](NodeCandidate candidate) { return candidate.tasks >= even_share; });
    candidates.insert(candidates.begin(), rooms_.size(), {});
    std::ranges::transform(rooms_, candidates.begin(),
                           [](BestFit::Room room) { return NodeCandidate{room.node, room.tasks}; });
  }

 private:
  BestFit best_fit_;
  std::vector<BestFit::Room> rooms_;
};

/// A scenario can add nodes to those of Slurm's files. A copy weighs what its model does.
double node_weight(const Rules& rules, const Cluster& cluster, NodeId node) {
  const NodeId configured = cluster.nodes[node].model.value_or(node);
  return configured < rules.node_weights.size() ? rules.node_weights[configured] : 1;
}

}  // namespace

BestFit::BestFit(const Rules& rules, const Cluster& cluster)
    : has_switches_(!rules.node_switches.empty()),
      groups_(cluster.nodes.size()),
      unlike_previous_(cluster.nodes.size()) {
  for (NodeId node = 0; node < cluster.nodes.size(); ++node) {
    groups_[node] = static_cast<std::uint64_t>(node_weight(rules, cluster, node)) << switch_bits |
                    (node < rules.node_switches.size() ? rules.node_switches[node] : 0);
    cores_.push_back(cluster.nodes[node].size.cores);
    unlike_previous_.set(node, node > 0 && (groups_[node] != groups_[node - 1] || cores_[node] != cores_[node - 1]));
  }
}

void BestFit::find_blocks() {
  const auto group_of = [this](Room room) { return groups_[room.node]; };
  if (has_switches_ && !std::ranges::is_sorted(rooms_, {}, group_of)) std::ranges::stable_sort(rooms_, {}, group_of);
  blocks_.clear();
  NodeId next = 0;
  for (std::ptrdiff_t i = 0; i < std::ssize(rooms_); ++i) {
    const Room room = rooms_[i];
    if (i == 0 || blocks_.back().group != group_of(room) || (!has_switches_ && room.node != next))
      blocks_.push_back({group_of(room), i});
    next = room.node + room.nodes;
    Block& block = blocks_.back();
    ++block.rooms;
    block.nodes += room.nodes;
    block.tasks += std::int64_t{room.nodes} * room.tasks;
    block.size += std::int64_t{room.nodes} * (has_switches_ ? 1 : room.cores);
  }
}

bool BestFit::choose_whole(const std::vector<std::uint64_t>& words, std::int32_t nodes, std::vector<Patch>& chosen) {
  constexpr std::size_t bits = NodeSet::word_bits;
  const auto lowest = [](std::int32_t count) { return ~std::uint64_t{0} >> (bits - count); };
  runs_.clear();
  std::int64_t offered = 0;
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (std::uint64_t rest = words[word]; rest != 0;) {
      const int first = std::countr_zero(rest);
      const int length = std::countr_one((rest & ~unlike_previous_.words()[word]) >> first | 1);
      const auto node = static_cast<NodeId>(word * bits + first);
      runs_.push_back({node, 1, cores_[node], length});
      offered += length;
      rest ^= lowest(length) << first;
    }
  }
  if (offered < nodes) return false;
  choose(runs_, nodes, nodes);
  for (auto run = runs_.begin(); nodes > 0; nodes -= run++->nodes)
    chosen.push_back(
        {static_cast<std::uint32_t>(run->node / bits), lowest(std::min(run->nodes, nodes)) << run->node % bits});
  return true;
}

void BestFit::choose(std::vector<Room>& rooms, std::int32_t tasks, std::int32_t nodes) {
  rooms_.swap(rooms);
  rooms.clear();
  find_blocks();
  std::int64_t tasks_left = tasks;
  std::int64_t nodes_left = nodes;
  const auto suffices = [&](const Block& block) { return block.tasks >= tasks_left && block.nodes >= nodes_left; };
  const auto weight_of = [](const Block& block) { return block.group >> switch_bits; };
  const auto rank = [&](const Block& block) { return std::tuple(weight_of(block), -block.size, block.first); };
  // Mostly one block suffices, and then nothing needs sorting.
  auto first = blocks_.begin();
  for (auto block = first; block != blocks_.end(); ++block) {
    if (weight_of(*block) != weight_of(*first) ? weight_of(*block) < weight_of(*first) : block->size > first->size)
      first = block;
  }
  std::iter_swap(blocks_.begin(), first);
  if (!suffices(blocks_.front())) std::ranges::sort(blocks_, {}, rank);
  for (auto largest = blocks_.begin(); largest != blocks_.end() && (tasks_left > 0 || nodes_left > 0); ++largest) {
    auto best = largest;
    for (auto block = suffices(*largest) ? largest : blocks_.end(); block != blocks_.end(); ++block) {
      const bool is_smaller = block->size < best->size || (block->size == best->size && block->first < best->first);
      if (is_smaller && suffices(*block) && weight_of(*block) == weight_of(*largest)) best = block;
    }
    rooms.insert(rooms.end(), rooms_.begin() + best->first, rooms_.begin() + best->first + best->rooms);
    tasks_left -= best->tasks;
    nodes_left -= best->nodes;
  }
  if (nodes > 1) return;
  const auto tightest =
      std::ranges::min_element(rooms, {}, [tasks](Room room) { return std::pair(room.tasks < tasks, room.cores); });
  if (tightest->tasks >= tasks) std::iter_swap(rooms.begin(), tightest);
}

NodeOrder selection_order(const Rules& rules, const Cluster& cluster) {
  if (rules.node_choice) return node_order(*rules.node_choice, cluster);
  if (cluster.counts_cores_only) return {};
  NodeOrder order = node_order(rules.takes_least_loaded ? NodeChoice::emptiest : NodeChoice::first, cluster);
  if (!rules.takes_least_loaded) order.arrange = Arranger(rules, cluster);
  order.tiers = tiers_by(cluster, [&](NodeId node) { return node_weight(rules, cluster, node); });
  return order;
}

}  // namespace gridwright::slurm
