#include <algorithm>
#include <tuple>

#include <gridwright/batch/slurm/node_selection.hpp>

namespace gridwright::slurm {
namespace {

constexpr int switch_bits = 24;

/// A `NodeOrder::arrange` for jobs that start now.
class Arranger {
 public:
  explicit Arranger(const Rules& rules) : best_fit_(rules) {}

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

}  // namespace

BestFit::BestFit(const Rules& rules) : has_switches_(!rules.node_switches.empty()) {
  for (std::size_t node = 0; node < rules.node_weights.size(); ++node) {
    groups_.push_back(static_cast<std::uint64_t>(rules.node_weights[node]) << switch_bits |
                      (has_switches_ ? rules.node_switches[node] : 0));
  }
}

void BestFit::find_blocks() {
  const auto group_of = [this](Room room) { return room.node < groups_.size() ? groups_[room.node] : 0; };
  if (has_switches_ && !std::ranges::is_sorted(rooms_, {}, group_of)) std::ranges::stable_sort(rooms_, {}, group_of);
  blocks_.clear();
  for (std::ptrdiff_t i = 0; i < std::ssize(rooms_); ++i) {
    const Room room = rooms_[i];
    if (i == 0 || blocks_.back().group != group_of(room) || (!has_switches_ && rooms_[i - 1].node + 1 != room.node))
      blocks_.push_back({group_of(room), i});
    ++blocks_.back().nodes;
    blocks_.back().tasks += room.tasks;
    blocks_.back().size += has_switches_ ? 1 : room.cores;
  }
}

void BestFit::choose(std::vector<Room>& rooms, std::int32_t tasks, std::int32_t nodes) {
  rooms_.swap(rooms);
  rooms.clear();
  find_blocks();
  const auto weight_of = [](const Block& block) { return block.group >> switch_bits; };
  std::ranges::sort(blocks_, {},
                    [&](const Block& block) { return std::tuple(weight_of(block), -block.size, block.first); });
  std::int64_t tasks_left = tasks;
  std::int64_t nodes_left = nodes;
  const auto suffices = [&](const Block& block) { return block.tasks >= tasks_left && block.nodes >= nodes_left; };
  for (auto largest = blocks_.begin(); largest != blocks_.end() && (tasks_left > 0 || nodes_left > 0); ++largest) {
    auto best = largest;
    for (auto block = largest; suffices(*largest) && block != blocks_.end() && weight_of(*block) == weight_of(*largest);
         ++block) {
      if (suffices(*block) && block->size < best->size) best = block;
    }
    rooms.insert(rooms.end(), rooms_.begin() + best->first, rooms_.begin() + best->first + best->nodes);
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
  if (!rules.takes_least_loaded) order.arrange = Arranger(rules);
  order.tiers =
      tiers_by(cluster, [&](NodeId node) { return node < rules.node_weights.size() ? rules.node_weights[node] : 1; });
  return order;
}

}  // namespace gridwright::slurm
