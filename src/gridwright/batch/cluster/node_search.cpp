#include <algorithm>

#include <gridwright/batch/cluster/node_search.hpp>

namespace gridwright {
namespace {

/// Calls `visit` for the members in [low, high) until it returns true, and tells whether it did.
template <class Visitor>
bool walk(const NodeSet& nodes, std::size_t low, std::size_t high, bool is_backwards, Visitor visit) {
  constexpr std::size_t bits = NodeSet::word_bits;
  if (low >= high) return false;
  const std::size_t first = low / bits;
  const std::size_t last = (high - 1) / bits;
  for (std::size_t step = 0; step <= last - first; ++step) {
    const std::size_t index = is_backwards ? last - step : first + step;
    std::uint64_t word = nodes.words()[index];
    if (index == first) word &= ~std::uint64_t{0} << (low % bits);
    if (index == last) word &= ~std::uint64_t{0} >> (bits - 1 - (high - 1) % bits);
    while (word != 0) {
      const int bit = is_backwards ? 63 - std::countl_zero(word) : std::countr_zero(word);
      word ^= std::uint64_t{1} << bit;
      if (visit(static_cast<NodeId>(index * bits + bit))) return true;
    }
  }
  return false;
}

}  // namespace

NodeSearch::NodeSearch(const Cluster& cluster, const Availability& availability, Closures& closures)
    : cluster_(cluster), availability_(availability), closures_(closures), welcome_(cluster.nodes.size()) {
  for (const Node& node : cluster.nodes) access_.push_back(node.access);
}

void NodeSearch::set_order(NodeOrder order) {
  order_ = std::move(order);
  if (order_.tiers.size() == 1) order_.tiers.clear();
  cursor_ = order_.is_backwards ? access_.size() - 1 : 0;
}

bool NodeSearch::place(const ClusterJob& job, Time start, Time now, Placement& placement, const NodeSet* within) {
  if (start == now && job.demand.cores > availability_.free_cores()) return false;
  Attempt attempt{job, {start, start + job.estimate}, now, false, placement};
  allowed_ = start != now              ? availability_.usable()
             : job.demand.is_exclusive ? availability_.idle()
                                       : availability_.open();
  if (within != nullptr) allowed_ &= *within;
  if (!cluster_.reservations.empty()) closures_.restrict(job, attempt.span, allowed_, welcome_);
  return place_within_islands(attempt);
}

bool NodeSearch::place_anyhow(const ClusterJob& job, Time now, Placement& placement, const NodeSet& within) {
  takes_any_ = true;
  const bool fits = place(job, now, now, placement, &within);
  takes_any_ = false;
  return fits;
}

bool NodeSearch::place_on_empty(const ClusterJob& job, Placement& placement, Time start) {
  Attempt attempt{job, {start, start + job.estimate}, start, true, placement};
  allowed_ = job.demand.groups.front().eligible->nodes;
  for (const GroupDemand& group : job.demand.groups) allowed_ |= group.eligible->nodes;
  if (is_known(start)) closures_.restrict(job, attempt.span, allowed_, welcome_);
  return place_within_islands(attempt);
}

bool NodeSearch::is_free(const ClusterJob& job, const Placement& placement, Time now, Seconds length) {
  const Span span{now, now + length};
  allowed_ = availability_.usable();
  closures_.restrict(job, span, allowed_, welcome_);
  return std::ranges::all_of(placement, [&](const Share& share) {
    return (share.node >= access_.size() || allowed_.contains(share.node)) &&
           share.held.fits_in(availability_.free_during(share.node, span, now, job.identity->ids[Credential::user]));
  });
}

bool NodeSearch::place_within_islands(Attempt& attempt) {
  if (cluster_.islands.empty()) return place_groups(attempt, allowed_);
  return std::ranges::any_of(attempt.job.identity->islands, [&](std::size_t island) {
    return place_groups(attempt, (island_ = allowed_) &= cluster_.islands[island]);
  });
}

bool NodeSearch::place_groups(Attempt& attempt, const NodeSet& nodes) {
  const std::vector<GroupDemand>& groups = attempt.job.demand.groups;
  attempt.placement.clear();
  if (!place_licenses(attempt)) return false;
  for (const GroupDemand& group : groups) {
    attempt.group = &group - groups.data();
    (candidates_ = nodes) &= group.eligible->nodes;
    for (const Share& taken : attempt.placement) {
      if (taken.node < access_.size()) candidates_.erase(taken.node);
    }
    if (!place_group(attempt, candidates_)) return false;
  }
  return true;
}

bool NodeSearch::place_licenses(Attempt& attempt) const {
  for (const auto& [license, count] : attempt.job.demand.licenses) {
    const auto node = static_cast<NodeId>(access_.size() + license);
    const Resources free =
        attempt.is_on_empty ? availability_.size(node) : availability_.free_during(node, attempt.span, attempt.now, 0);
    if (free.cores < count) return false;
    attempt.placement.push_back({node, 0, 0, {count}});
  }
  return true;
}

bool NodeSearch::place_group(Attempt& attempt, const NodeSet& nodes) {
  const GroupDemand& group = attempt.job.demand.groups[attempt.group];
  const std::size_t placed_before = attempt.placement.size();
  attempt.tasks_left = group.tasks;
  attempt.nodes_taken = 0;
  find_preferences(attempt);

  // Each preference splits the nodes in two, the first preference most weightily, and then come the tiers.
  const bool has_tiers = !order_.tiers.empty() && !attempt.is_on_empty;
  for (std::size_t spurned = 0; spurned < std::size_t{1} << preferences_.size(); ++spurned) {
    for (std::size_t tier = 0; tier < (has_tiers ? order_.tiers.size() : 1); ++tier) {
      tier_ = nodes;
      if (has_tiers) tier_ &= order_.tiers[tier];
      for (std::size_t i = 0; i < preferences_.size(); ++i) {
        const bool is_spurned = (spurned >> (preferences_.size() - 1 - i) & 1) != 0;
        is_spurned != preferences_[i].is_inverted ? tier_ -= *preferences_[i].nodes : tier_ &= *preferences_[i].nodes;
      }
      if (offer_all(attempt, tier_)) return true;
    }
  }
  attempt.placement.resize(placed_before);
  const bool may_be_uneven = group.nodes > 1 && static_cast<double>(group.nodes) * group.most_per_node > group.tasks;
  return may_be_uneven && attempt.nodes_taken > 0 && place_on_largest(attempt, nodes);
}

/// Taking nodes as they come may pass over a small one that would have done beside a large one.
bool NodeSearch::place_on_largest(Attempt& attempt, const NodeSet& nodes) {
  attempt.tasks_left = attempt.job.demand.groups[attempt.group].tasks;
  attempt.nodes_taken = 0;
  gathered_.clear();
  nodes.for_each([&](NodeId node) { gathered_.push_back({node, tasks_on(attempt, node)}); });
  std::ranges::stable_sort(gathered_, std::greater(), &NodeCandidate::tasks);
  return std::ranges::any_of(gathered_, [&](NodeCandidate candidate) { return offer(attempt, candidate); });
}

void NodeSearch::find_preferences(const Attempt& attempt) {
  const Demand& demand = attempt.job.demand;
  preferences_.clear();
  if (attempt.group + 1U < demand.groups.size()) {
    wanted_later_ = demand.groups.back().eligible->nodes;
    for (std::size_t later = attempt.group + 1; later < demand.groups.size(); ++later)
      wanted_later_ |= demand.groups[later].eligible->nodes;
    preferences_.push_back({&wanted_later_, true});
  }
  if (attempt.is_on_empty) return;
  if (order_.follows_data && demand.data != nullptr) preferences_.push_back({demand.data, false});
  if (!closures_.empty() && !welcome_.empty()) preferences_.push_back({&welcome_, false});
  if (attempt.span.start > attempt.now) {
    if (order_.planned == NodeOrder::Planned::fill) preferences_.push_back({&availability_.open(), true});
  } else if (order_.planned != NodeOrder::Planned::ignore && !availability_.plan_ends().empty()) {
    preferences_.push_back({&availability_.planned(), order_.planned != NodeOrder::Planned::fill});
  }
}

inline std::int32_t NodeSearch::tasks_on(const Attempt& attempt, NodeId node) const {
  const ClusterJob& job = attempt.job;
  const Resources room = attempt.is_on_empty ? availability_.size(node)
                                             : availability_.free_during(node, attempt.span, attempt.now,
                                                                         job.identity->ids[Credential::user]);
  return tasks_in(room, node, job.demand.groups[attempt.group], job.demand.is_exclusive);
}

std::int32_t NodeSearch::tasks_in(const Resources& room, NodeId node, const GroupDemand& group,
                                  bool is_exclusive) const {
  const bool takes_all = is_exclusive || access_[node] >= NodeAccess::one_job;
  if (!(takes_all ? availability_.size(node) : group.held(1)).fits_in(room) ||
      (takes_all && !group.held(1).fits_in(room)))
    return 0;
  const Resources& each = group.per_task;
  std::int32_t tasks = each.cores == 1 ? room.cores : room.cores / each.cores;
  if (each.memory > 0) tasks = std::min(tasks, (room.memory - group.per_node.memory) / each.memory);
  if (each.disk > 0) tasks = std::min(tasks, (room.disk - group.per_node.disk) / each.disk);
  return std::min(tasks, access_[node] == NodeAccess::one_task ? 1 : group.most_per_node);
}

inline bool NodeSearch::offer(Attempt& attempt, NodeCandidate candidate) const {
  const GroupDemand& group = attempt.job.demand.groups[attempt.group];
  std::int32_t tasks = std::min(candidate.tasks, attempt.tasks_left);
  if (group.nodes > 0) {
    // It must take its share of what is left, and leave a task for each node still to come.
    const std::int32_t nodes_left = group.nodes - attempt.nodes_taken;
    if (std::int64_t{tasks} * nodes_left < attempt.tasks_left) return false;
    tasks = std::min(tasks, attempt.tasks_left - (nodes_left - 1));
  }
  if (tasks == 0) return false;
  const bool takes_all = attempt.job.demand.is_exclusive || access_[candidate.node] >= NodeAccess::one_job;
  Share& share = attempt.placement.emplace_back();
  share.node = candidate.node;
  share.tasks = tasks;
  share.group = attempt.group;
  share.held = takes_all ? availability_.size(candidate.node) : group.held(tasks);
  ++attempt.nodes_taken;
  return (attempt.tasks_left -= tasks) == 0;
}

[[gnu::noinline]] void NodeSearch::arrange_gathered(const Attempt& attempt, bool is_by_time) {
  const auto free_until = [now = attempt.now](const Availability& all, NodeId node) {
    return all.full_from(node, now).seconds();
  };
  const GroupDemand& group = attempt.job.demand.groups[attempt.group];
  is_by_time ? highest_first(free_until)(availability_, group, gathered_)
             : order_.arrange(availability_, group, gathered_);
}

[[gnu::flatten]] bool NodeSearch::offer_all(Attempt& attempt, const NodeSet& nodes) {
  const bool is_by_time = order_.planned == NodeOrder::Planned::longest_free && !attempt.is_on_empty &&
                          attempt.span.start == attempt.now && availability_.plan_ends().size() > 1 &&
                          nodes.intersects(availability_.planned());
  const bool gathers = is_by_time || (order_.arrange && !attempt.is_on_empty && !takes_any_);
  gathered_.clear();
  const auto visit = [&](NodeId node) {
    const NodeCandidate candidate{node, tasks_on(attempt, node)};
    if (!gathers) return offer(attempt, candidate);
    if (candidate.tasks > 0) gathered_.push_back(candidate);
    return false;
  };
  const bool is_backwards = order_.is_backwards;
  const std::size_t split = is_backwards ? cursor_ + 1 : cursor_;
  const auto walk_part = [&](bool is_low) {
    return walk(nodes, is_low ? 0 : split, is_low ? split : access_.size(), is_backwards, visit);
  };
  if (walk_part(is_backwards) || walk_part(!is_backwards)) return true;
  if (gathered_.empty()) return false;
  arrange_gathered(attempt, is_by_time);
  return std::ranges::any_of(gathered_, [&](NodeCandidate candidate) { return offer(attempt, candidate); });
}

std::size_t NodeSearch::note_start(const Placement& placement) {
  const std::size_t count = access_.size();
  std::size_t farthest = 0;
  for (const Share& share : placement) {
    if (share.node >= count) continue;
    const std::size_t distance =
        count + (order_.is_backwards ? std::size_t{cursor_} - share.node : std::size_t{share.node} - cursor_);
    farthest = std::max(farthest, distance < count ? distance : distance - count);
  }
  if (order_.resumes) cursor_ = (order_.is_backwards ? cursor_ + count - farthest - 1 : cursor_ + farthest + 1) % count;
  return order_.arrange ? count : farthest + 1;
}

}  // namespace gridwright
