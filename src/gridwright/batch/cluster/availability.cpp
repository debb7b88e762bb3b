#include <algorithm>
#include <span>

#include <gridwright/batch/cluster/availability.hpp>
#include <gridwright/core/bisect.hpp>

namespace gridwright {
namespace {

using End = Availability::End;

void insert_end(std::vector<End>& ends, End added) {
  const std::size_t at = count_before(ends.data(), ends.size(), [&](const End& end) { return end.time <= added.time; });
  ends.insert(ends.begin() + static_cast<std::ptrdiff_t>(at), added);
}

void erase_end(std::vector<End>& ends, HoldId hold, Time time) {
  const std::size_t at = count_before(ends.data(), ends.size(), [time](const End& end) { return end.time < time; });
  ends.erase(std::find_if(ends.begin() + static_cast<std::ptrdiff_t>(at), ends.end(),
                          [hold](const End& end) { return end.hold == hold; }));
}

}  // namespace

Availability::Availability(const Cluster& cluster)
    : node_count_(cluster.nodes.size()),
      usable_(node_count_, true),
      open_(usable_),
      idle_(usable_),
      planned_(node_count_),
      free_cores_(cluster.cores()) {
  for (const Node& node : cluster.nodes) {
    nodes_.push_back({.size = node.size, .free = node.size, .is_for_one_user = node.access == NodeAccess::one_user});
  }
  for (const License& license : cluster.licenses) nodes_.push_back({.size = {license.count}, .free = {license.count}});
}

HoldId Availability::new_hold(JobId id, const ClusterJob& job, const Placement& placement, Span span,
                              std::vector<End>& ends) {
  const HoldId slot = holds_.acquire();
  Hold& hold = holds_[slot];
  hold.job = id;
  hold.user = job.identity->ids[Credential::user];
  hold.span = span;
  hold.placement = placement;
  hold.cores = 0;
  for (const Share& share : placement) hold.cores += share.node < node_count_ ? share.held.cores : 0;
  insert_end(ends, {span.end, slot, hold.cores});
  return slot;
}

void Availability::drop_hold(HoldId hold, std::vector<End>& ends) {
  erase_end(ends, hold, holds_[hold].span.end);
  holds_.remove(hold);
}

inline void Availability::set_free(NodeId node, const Resources& free) {
  NodeState& state = nodes_[node];
  if (node < node_count_ && state.taken_out == 0) {
    free_cores_ += free.cores - state.free.cores;
    open_.set(node, free.cores > 0);
    idle_.set(node, state.runs.empty());
  }
  state.free = free;
}

HoldId Availability::occupy(JobId id, const ClusterJob& job, Time until) {
  const HoldId hold = new_hold(id, job, job.placement, {Time::dawn(), until}, run_ends_);
  restore(hold);
  return hold;
}

void Availability::extend(HoldId hold, Time until) {
  lift(hold);
  erase_end(run_ends_, hold, holds_[hold].span.end);
  holds_[hold].span.end = until;
  insert_end(run_ends_, {until, hold, holds_[hold].cores});
  restore(hold);
}

void Availability::release(HoldId hold) {
  lift(hold);
  drop_hold(hold, run_ends_);
}

void Availability::lift(HoldId hold) {
  for (const Share& share : holds_[hold].placement) {
    std::vector<Claim>& runs = nodes_[share.node].runs;
    *std::ranges::find(runs, hold, &Claim::hold) = runs.back();
    runs.pop_back();
    set_free(share.node, nodes_[share.node].free + share.held);
  }
}

void Availability::restore(HoldId hold) {
  const Hold& held = holds_[hold];
  for (const Share& share : held.placement) {
    nodes_[share.node].runs.push_back({held.span, share.held, hold, held.user});
    set_free(share.node, nodes_[share.node].free - share.held);
  }
}

HoldId Availability::plan(JobId id, const ClusterJob& job, const Placement& placement, Span span) {
  const HoldId hold = new_hold(id, job, placement, span, plan_ends_);
  for (const Share& share : placement) {
    NodeState& state = nodes_[share.node];
    state.longest_plan = std::max(state.plans.empty() ? 0 : state.longest_plan, span.end - span.start);
    state.plans.emplace_back();
    auto claim = state.plans.end() - 1;
    for (; claim != state.plans.begin() && claim[-1].span.start > span.start; --claim) *claim = claim[-1];
    *claim = {span, share.held, hold, holds_[hold].user};
    if (share.node < node_count_) planned_.insert(share.node);
  }
  return hold;
}

void Availability::unplan(HoldId hold) {
  for (const Share& share : holds_[hold].placement) {
    std::vector<Claim>& plans = nodes_[share.node].plans;
    plans.erase(std::ranges::find(plans, hold, &Claim::hold));
    if (share.node < node_count_ && plans.empty()) planned_.erase(share.node);
  }
  drop_hold(hold, plan_ends_);
}

void Availability::clear_plans() {
  if (plan_ends_.empty()) return;
  for (const End& end : plan_ends_) {
    for (const Share& share : holds_[end.hold].placement) nodes_[share.node].plans.clear();
    holds_.remove(end.hold);
  }
  plan_ends_.clear();
  planned_.clear();
}

void Availability::take_out(NodeId node) {
  ++taken_out_;
  if (nodes_[node].taken_out++ > 0) return;
  free_cores_ -= nodes_[node].free.cores;
  for (NodeSet* set : {&usable_, &open_, &idle_}) set->erase(node);
}

void Availability::put_back(NodeId node) {
  --taken_out_;
  if (--nodes_[node].taken_out > 0) return;
  free_cores_ += nodes_[node].free.cores;
  usable_.insert(node);
  set_free(node, nodes_[node].free);
}

Resources Availability::free_around_plans(const NodeState& state, Span span, Time now, NameId user) {
  const auto overlaps = [&](const Claim& claim) { return claim.span.start < span.end && claim.span.end > span.start; };
  // A second to spare keeps rounding from leaving one out.
  const Time too_early = span.start - state.longest_plan - 1;
  const auto is_over = [too_early](const Claim& plan) { return plan.span.start < too_early; };
  const std::span plans = std::span(state.plans).subspan(count_before(state.plans.data(), state.plans.size(), is_over));
  if (state.is_for_one_user) {
    const auto runs_for_another = [&](const Claim& run) {
      return run.user != user && (span.start == now || overlaps(run));
    };
    const auto is_planned_for_another = [&](const Claim& plan) { return plan.user != user && overlaps(plan); };
    if (std::ranges::any_of(state.runs, runs_for_another) || std::ranges::any_of(plans, is_planned_for_another))
      return {};
  }

  // Use only rises where a plan begins, so those are the moments to look at.
  const auto unplanned_at = [&](Time time) {
    Resources free = time == now ? state.free : free_at(state, time);
    for (auto plan = plans.begin(); plan != plans.end() && plan->span.start <= time; ++plan) {
      if (time < plan->span.end) free -= plan->held;
    }
    return free;
  };
  Resources least = unplanned_at(span.start);
  for (auto plan = plans.begin(); plan != plans.end() && plan->span.start < span.end && least.cores > 0; ++plan) {
    if (plan->span.start > span.start) least = least_of(least, unplanned_at(plan->span.start));
  }
  return least;
}

std::int64_t Availability::cores_beside(HoldId plan) const {
  std::int64_t cores = free_cores_;
  for (const Share& share : holds_[plan].placement) {
    if (share.node >= node_count_ || !open_.contains(share.node)) continue;
    const NodeState& state = nodes_[share.node];
    cores -= std::max(state.free.cores - (free_at(state, holds_[plan].span.start).cores - share.held.cores), 0);
  }
  return cores;
}

Time Availability::full_from(NodeId node, Time now) const {
  const NodeState& state = nodes_[node];
  Time full = Time::never();
  for (const Claim& plan : state.plans) {
    const Time from = std::max(plan.span.start, now);
    if (from < full && free_around_plans(state, {from, from}, now, plan.user).cores <= 0) full = from;
  }
  return full;
}

}  // namespace gridwright
