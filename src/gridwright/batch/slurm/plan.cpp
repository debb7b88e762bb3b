#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <gridwright/batch/slurm/plan.hpp>
#include <gridwright/core/bisect.hpp>

namespace gridwright::slurm {
namespace {

void intersect(const Words& a, const Words& b, Words& both) {
  both.resize(a.size());
  std::ranges::transform(a, b, both.begin(), std::bit_and());
}

}  // namespace

Plan::Plan(const Rules& rules, ClusterState& state)
    : state_(state),
      resolution_(rules.backfill.resolution),
      best_fit_(rules, state.cluster),
      welcome_(state.cluster.nodes.size()) {}

void Plan::clear() {
  ++number_;
  last_tried_ = {Time::never(), Time::never()};
  fences_.clear();
  patches_.clear();
  open_fences_.clear();
}

/// The nodes that are large enough and up, and that no reservation keeps the job from.
const Words& Plan::allowed_nodes(const ClusterJob& job, const Need& need, Time start) {
  const bool is_restricted = !state_.closures.empty() || job.demand.reservation >= 0;
  if (!is_restricted && state_.availability.all_are_usable()) return need.openings->nodes.words();
  (allowed_ = need.openings->nodes) &= state_.availability.usable();
  if (is_restricted) state_.closures.restrict(job, {start, start + job.estimate}, allowed_, welcome_);
  return allowed_.words();
}

void Plan::withdraw_fenced(Span span, Words& nodes) const {
  for (auto fence = fences_.rbegin(); fence != fences_.rend() && fence->span.end > span.start; ++fence) {
    if (fence->span.start >= span.end) continue;
    for (const Patch& patch : patches_of(*fence)) nodes[patch.word] &= ~patch.nodes;
  }
}

bool Plan::fits_at(const ClusterJob& job, const Need& need, Time start) {
  if (const Time end = start + job.estimate; start != last_tried_.start || end != last_tried_.end) {
    unfenced_then_.assign(welcome_.words().size(), ~std::uint64_t{0});
    withdraw_fenced(last_tried_ = {start, end}, unfenced_then_);
  }
  intersect(allowed_nodes(job, need, start), unfenced_then_, offered_);
  enough_at_ = need.openings->time_with(need.nodes, offered_, start);
  return enough_at_ <= start;
}

/// `start` if the job fits then, and otherwise a time before which it cannot. Runs and fences in its way take their
/// nodes from the offer, the one that ends last first; the job must outwait the one that leaves too few.
Time Plan::first_chance(const ClusterJob& job, const Need& need, Time start) {
  offered_ = allowed_nodes(job, need, start);
  auto spare = -static_cast<std::int64_t>(need.nodes);
  for (const std::uint64_t word : offered_) spare += std::popcount(word);
  const Time reopening = state_.closures.empty() ? Time::never() : state_.closures.next_opening(start);
  if (spare < 0) return reopening;
  const auto take = [&spare, offered = offered_.data()](Patch patch) {
    patch.nodes &= offered[patch.word];
    offered[patch.word] ^= patch.nodes;
    spare -= patch.count();
  };
  const std::vector<Openings::Opening>& openings = need.openings->by_time;
  const Time end = start + job.estimate;
  auto opening = openings.rbegin();
  for (auto fence = fences_.rbegin();; ++fence) {
    while (fence != fences_.rend() && fence->span.start >= end) ++fence;
    const Time until = fence == fences_.rend() ? start : std::max(fence->span.end, start);
    for (; opening != openings.rend() && opening->time > until; ++opening) {
      take(opening->patch);
      if (spare < 0) return std::min(opening->time, reopening);
    }
    if (until == start) return start;
    for (const Patch& patch : patches_of(*fence)) take(patch);
    if (spare < 0) return std::min(until, reopening);
  }
}

Time Plan::earliest(const ClusterJob& job, const Need& need, Time from, Time before) {
  const std::vector<Openings::Opening>& openings = need.openings->by_time;
  const auto are_too_few = [&](const Openings::Opening& opening) { return opening.nodes_so_far < need.nodes; };
  const std::size_t enough = count_before(openings.data(), openings.size(), are_too_few);
  if (enough == openings.size()) return Time::never();
  from = std::max(from, openings[enough].time);

  std::vector<Openings::Bound>& bounds = need.openings->bounds;
  if (std::exchange(need.openings->plan, number_) != number_) bounds.clear();
  for (const Openings::Bound& bound : bounds)
    from = std::max(from, bound.nodes <= need.nodes && bound.length <= job.estimate ? bound.time : from);
  const Time known = from;
  while (from < before && !fits_at(job, need, from)) from = first_chance(job, need, from);
  // A reservation may shut out this job and not another.
  if (from > known && state_.closures.empty() && job.demand.reservation < 0) {
    std::erase_if(bounds, [&](const Openings::Bound& bound) {
      return bound.nodes >= need.nodes && bound.length >= job.estimate && bound.time <= from;
    });
    bounds.push_back({need.nodes, job.estimate, from});
  }
  return from < before ? from : Time::never();
}

/// Slurm tries a job after each batch of releases. They end 30, 60, 120 ... s after the half-minute of the first.
Time Plan::end_of_batch(Time release) const {
  constexpr Seconds step = 30;
  if (release <= state_.now()) return state_.now();
  const Time base((std::floor(state_.availability.run_ends().front().time.seconds() / step) + 1) * step);
  const auto steps = static_cast<std::uint64_t>(std::max(std::ceil((release - base) / step), 1.0));
  return base + step * static_cast<double>(std::bit_ceil(steps));
}

Time Plan::latest_start(Time start) const {
  const std::vector<Availability::End>& ends = state_.availability.run_ends();
  return ends.empty() ? start : std::max(start, std::min(end_of_batch(start), ends.back().time));
}

void Plan::take_soonest(const Need& need) {
  std::size_t missing = need.nodes;
  for (auto opening = need.openings->by_time.begin(); missing > 0; ++opening) {
    const std::uint64_t nodes = offered_[opening->patch.word] & opening->patch.nodes;
    std::uint64_t rest = nodes;
    for (; rest != 0 && missing > 0; --missing) rest &= rest - 1;
    if (nodes != 0) patches_.push_back({opening->patch.word, nodes ^ rest});
  }
}

/// Puts the start off to the last release of its batch, and chooses among all the nodes that are free by then.
Time Plan::choose_nodes(const ClusterJob& job, const Need& need, Time start) {
  const Time coarse_start = need.openings->gather(offered_, start, end_of_batch(enough_at_), batch_);
  if (coarse_start > start) {
    if (!state_.closures.empty()) intersect(allowed_nodes(job, need, coarse_start), batch_, batch_);
    // Up to its end as it was first found, these nodes are known to have no fence.
    withdraw_fenced({std::max(coarse_start, start + job.estimate), coarse_start + job.estimate}, batch_);
  }
  if (best_fit_.choose_whole(batch_, static_cast<std::int32_t>(need.nodes), patches_)) return coarse_start;
  take_soonest(need);
  return start;
}

bool Plan::reserve(const ClusterJob& job, const Need& need, Time start) {
  const auto first_patch = static_cast<std::uint32_t>(patches_.size());
  start = choose_nodes(job, need, start);
  const auto rounded = [this](Time time) { return Time(std::floor(time.seconds() / resolution_) * resolution_); };
  const Span span{rounded(start), std::max(rounded(start + job.estimate), rounded(start) + resolution_)};
  const Fence fence{span, first_patch, static_cast<std::uint32_t>(patches_.size() - first_patch)};
  fences_.insert(std::ranges::upper_bound(fences_, span.end, std::less(), [](const Fence& f) { return f.span.end; }),
                 fence);
  if (span.start < last_tried_.end && last_tried_.start < span.end) {
    for (const Patch& patch : patches_of(fence)) unfenced_then_[patch.word] &= ~patch.nodes;
  }
  return fence_open_nodes(fence);
}

/// Notes the nodes with a core free now that no earlier fence has.
bool Plan::fence_open_nodes(const Fence& fence) {
  NodeSet* taken = nullptr;
  const std::size_t others = open_fences_.size();
  for (const Patch& patch : patches_of(fence)) {
    std::uint64_t nodes = patch.nodes & state_.availability.open().words()[patch.word];
    for (std::size_t i = 0; i < others && nodes != 0; ++i) {
      if (open_fences_[i].first <= fence.span.start) nodes &= ~open_fences_[i].second.words()[patch.word];
    }
    if (nodes != 0 && taken == nullptr)
      taken = &open_fences_.emplace_back(fence.span.start, state_.cluster.nodes.size()).second;
    for (; nodes != 0; nodes &= nodes - 1) taken->insert(patch.word * NodeSet::word_bits + std::countr_zero(nodes));
  }
  return taken != nullptr;
}

void Plan::nodes_were_freed() {
  open_fences_.clear();
  for (const Fence& fence : fences_) fence_open_nodes(fence);
}

const NodeSet& Plan::open_until(Time until) {
  allowed_ = state_.availability.open();
  for (const auto& [start, nodes] : open_fences_) {
    if (start < until) allowed_ -= nodes;
  }
  return allowed_;
}

Time Plan::last_fence_before(Time until) const {
  Time last = Time::dawn();
  for (const auto& [start, nodes] : open_fences_) last = start < until ? std::max(last, start) : last;
  return last;
}

bool Plan::leaves_alone(const Placement& placement, Time until) {
  offered_.assign(welcome_.words().size(), ~std::uint64_t{0});
  withdraw_fenced({Time::dawn(), until}, offered_);
  return std::ranges::all_of(placement, [this](const Share& share) {
    return share.tasks == 0 || (offered_[share.node / NodeSet::word_bits] >> share.node % NodeSet::word_bits & 1) != 0;
  });
}

}  // namespace gridwright::slurm
