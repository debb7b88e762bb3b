#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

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
  is_uniform_ = !has_switches_ && unlike_previous_.empty();
}

void BestFit::find_blocks() {
  const auto group_of = [this](Room room) { return groups_[room.node]; };
  if (has_switches_ && !std::ranges::is_sorted(rooms_, {}, group_of)) std::ranges::stable_sort(rooms_, {}, group_of);
  blocks_.clear();
  NodeId next = 0;
  for (std::int32_t i = 0; i < std::ssize(rooms_); ++i) {
    const Room room = rooms_[i];
    if (i == 0 || (!has_switches_ && room.node != next) || group_of(rooms_[i - 1]) != group_of(room))
      blocks_.push_back({static_cast<std::uint32_t>(group_of(room) >> switch_bits), i});
    next = room.node + room.nodes;
    Block& block = blocks_.back();
    ++block.rooms;
    block.nodes += room.nodes;
    block.tasks += std::int64_t{room.nodes} * room.tasks;
    block.size += std::int64_t{room.nodes} * (has_switches_ ? 1 : room.cores);
  }
}

/// Calls `visit(first, count)` for each run of equal neighbours, until it returns false.
template <class Visitor>
void BestFit::for_each_run(const Words& words, Visitor visit) const {
  NodeId first = 0;
  std::uint64_t carry = 0;
  for (NodeId word = 0; word < words.size(); ++word) {
    const std::uint64_t members = words[word];
    if ((members | carry) == 0) continue;
    const std::uint64_t after_members = members << 1 | std::exchange(carry, members >> 63);
    const std::uint64_t joined = members & after_members & ~unlike_previous_.words()[word];
    std::uint64_t starts = members ^ joined;
    const NodeId base = word * NodeSet::word_bits;
    bool has_begun = (after_members & 1) != 0;
    for (std::uint64_t ends = after_members ^ joined; ends != 0; ends &= ends - 1) {
      if (!std::exchange(has_begun, false))
        first = base + std::countr_zero(std::exchange(starts, starts & (starts - 1)));
      if (!visit(first, static_cast<std::int32_t>(base + std::countr_zero(ends) - first))) return;
    }
    first = starts != 0 ? base + std::countr_zero(starts) : first;
  }
  if (carry != 0) visit(first, static_cast<std::int32_t>(words.size() * NodeSet::word_bits - first));
}

/// Leaves the best in `runs_`, unless there are too few nodes.
bool BestFit::choose_runs(const Words& words, std::int32_t nodes) {
  runs_.clear();
  std::int64_t offered = 0;
  for_each_run(words, [&](NodeId first, std::int32_t count) {
    runs_.push_back({first, 1, cores_[first], count});
    offered += count;
    return true;
  });
  if (offered >= nodes) choose(runs_, nodes, nodes);
  return offered >= nodes;
}

/// The same where all nodes are equal, so that a run is one number: its length, and below that its first node.
bool BestFit::choose_uniform_runs(const Words& words, std::int32_t nodes) {
  const auto length_of = [](std::uint64_t run) { return static_cast<std::int32_t>(run >> 32); };
  const auto take = [&](std::uint64_t run) { runs_.push_back({static_cast<NodeId>(run), 1, 0, length_of(run)}); };
  constexpr std::uint64_t none = ~std::uint64_t{0};
  std::uint64_t shortest = none;  // Of those that suffice.
  const auto consider = [&](std::uint64_t run) { shortest = std::min(shortest, length_of(run) >= nodes ? run : none); };
  // With these bits flipped, the first of the longest runs is the greatest number.
  constexpr std::uint64_t first_bits = ~NodeId{0};

  runs_.clear();
  packed_runs_.resize(cores_.size() / 2 + 1);
  auto end = packed_runs_.begin();
  for_each_run(words, [&](NodeId first, std::int32_t count) {
    const std::uint64_t run = static_cast<std::uint64_t>(count) << 32 | first;
    consider(run);
    *end++ = run ^ first_bits;
    return count != nodes;
  });
  if (shortest == none) {
    const auto begin = packed_runs_.begin();
    for (std::make_heap(begin, end); begin != end && length_of(*begin) < nodes; std::pop_heap(begin, end--)) {
      take(*begin ^ first_bits);
      nodes -= length_of(*begin);
    }
    std::for_each(begin, end, [&](std::uint64_t run) { consider(run ^ first_bits); });
  }
  if (shortest != none) take(shortest);
  return shortest != none;
}

bool BestFit::choose_whole(const Words& words, std::int32_t nodes, std::vector<Patch>& chosen) {
  constexpr NodeId bits = NodeSet::word_bits;
  if (!(is_uniform_ ? choose_uniform_runs(words, nodes) : choose_runs(words, nodes))) return false;
  for (auto run = runs_.begin(); nodes > 0; nodes -= run++->nodes) {
    for (NodeId node = run->node, end = node + std::min(run->nodes, nodes); node < end;) {
      const NodeId count = std::min(end - node, bits - node % bits);
      chosen.push_back({node / bits, ~std::uint64_t{0} >> (bits - count) << node % bits});
      node += count;
    }
  }
  return true;
}

void BestFit::choose(std::vector<Room>& rooms, std::int32_t tasks, std::int32_t nodes) {
  rooms_.swap(rooms);
  rooms.clear();
  find_blocks();
  std::int64_t tasks_left = tasks;
  std::int64_t nodes_left = nodes;
  const auto suffices = [&](const Block& block) { return block.tasks >= tasks_left && block.nodes >= nodes_left; };
  const auto take = [&](const Block& block) {
    rooms.insert(rooms.end(), rooms_.begin() + block.first, rooms_.begin() + block.first + block.rooms);
    tasks_left -= block.tasks;
    nodes_left -= block.nodes;
  };
  const auto comes_later = [](const Block& a, const Block& b) {
    return a.weight != b.weight ? a.weight > b.weight : (a.size << 32) - a.first < (b.size << 32) - b.first;
  };
  // Mostly one block suffices, and then nothing needs ordering.
  std::iter_swap(blocks_.begin(), std::ranges::max_element(blocks_, comes_later));
  if (!suffices(blocks_.front())) std::ranges::make_heap(blocks_, comes_later);
  for (; !blocks_.empty() && !suffices(blocks_.front()); blocks_.pop_back()) {
    take(blocks_.front());
    std::ranges::pop_heap(blocks_, comes_later);
  }
  if (!blocks_.empty()) {
    const Block* best = &blocks_.front();
    for (const Block& block : blocks_) {
      if (suffices(block) && block.weight == best->weight &&
          std::tie(block.size, block.first) < std::tie(best->size, best->first))
        best = &block;
    }
    take(*best);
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
