#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/batch/slurm/plan.hpp>

namespace gridwright::slurm {
namespace {

constexpr auto is_earlier = [](const Plan::Openings::Opening& a, const Plan::Openings::Opening& b) {
  return a.time < b.time || (a.time == b.time && a.node < b.node);
};

}  // namespace

Plan::Plan(const Rules& rules, ClusterState& state)
    : state_(state),
      resolution_(rules.backfill.resolution),
      best_fit_(rules),
      runs_(state.cluster.nodes.size()),
      changed_at_(runs_.size(), revision_),
      fences_(runs_.size()),
      allowed_(runs_.size()),
      welcome_(runs_.size()) {}

void Plan::running(const ClusterJob& job) { add_run(job.hold); }

void Plan::add_run(HoldId id) {
  const Availability::Hold& hold = state_.availability[id];
  ++revision_;
  for (const Share& share : hold.placement) {
    if (share.tasks == 0) continue;
    std::vector<Run>& runs = runs_[share.node];
    runs.insert(std::ranges::upper_bound(runs, hold.span.end, std::greater(), &Run::end),
                {hold.span.end, share.held, id});
    changed_at_[share.node] = revision_;
  }
}

void Plan::stopped(const ClusterJob& job) {
  ++revision_;
  for (const Share& share : job.placement) {
    if (share.tasks == 0) continue;
    std::erase_if(runs_[share.node], [&](const Run& run) { return run.hold == job.hold; });
    changed_at_[share.node] = revision_;
  }
}

Plan::Need Plan::need_of(const ClusterJob& job) {
  const GroupDemand& group = job.demand.groups.front();
  const std::int32_t most_per_node = std::max(group.eligible->most_cores / group.per_task.cores, 1);
  const std::int32_t nodes = group.nodes > 0 ? group.nodes : (group.tasks - 1) / most_per_node + 1;
  Need need{openings_for(group, group.held((group.tasks - 1) / nodes + 1), job.demand.is_exclusive),
            static_cast<std::size_t>(nodes)};
  if (need.openings->by_time.size() >= need.nodes) return need;

  // Too few nodes are large enough for an even share, so it gets as many whole ones as it could need.
  need = {openings_for(group, group.held(1), true), 0};
  std::vector<std::int32_t> sizes;
  sizes.reserve(need.openings->by_time.size());
  for (const Offer& offer : need.openings->by_time)
    sizes.push_back(state_.search.tasks_in(state_.availability.size(offer.node), offer.node, group, false));
  std::ranges::sort(sizes);
  for (std::int64_t tasks = 0; need.nodes < sizes.size() && tasks < group.tasks;) tasks += sizes[need.nodes++];
  need.nodes = std::max<std::size_t>(need.nodes, 1);
  return need;
}

std::shared_ptr<Plan::Openings> Plan::openings_for(const GroupDemand& group, const Resources& room,
                                                   bool needs_idle_node) {
  constexpr std::size_t most_spare = 256;
  if (openings_.size() > openings_kept_ + most_spare) {
    std::erase_if(openings_, [](const auto& entry) { return entry.second.use_count() == 1; });
    openings_kept_ = openings_.size();
  }
  std::shared_ptr<Openings>& openings =
      openings_[{group.eligible, {room.cores, room.gpus, room.memory, room.disk, needs_idle_node ? 1 : 0}}];
  if (openings) return openings;
  openings = std::make_shared<Openings>(Openings{room, needs_idle_node});
  group.eligible->nodes.for_each([&](NodeId node) {
    if (room.fits_in(state_.availability.size(node))) openings->by_time.push_back({Time::dawn(), node});
  });
  return openings;
}

Time Plan::opening_of(NodeId node, const Openings& openings) const {
  Resources free = state_.availability.size(node);
  for (const Run& run : runs_[node]) {
    if (openings.needs_idle_node || !openings.room.fits_in(free -= run.held)) return run.end;
  }
  return Time::dawn();
}

void Plan::refresh(Openings& openings) {
  if (std::exchange(ends_have_moved_, false)) {
    for (std::vector<Run>& runs : runs_) runs.clear();
    for (const Availability::End& end : state_.availability.run_ends()) add_run(end.hold);
  }
  if (openings.revision == revision_) return;
  std::vector<Offer>& all = openings.by_time;
  changed_.clear();
  std::size_t kept = 0;
  for (const Offer offer : all) {
    const Time time = changed_at_[offer.node] > openings.revision ? opening_of(offer.node, openings) : offer.time;
    if (time == offer.time) {
      all[kept++] = offer;
    } else {
      changed_.push_back({time, offer.node});
    }
  }
  std::ranges::sort(changed_, is_earlier);
  for (std::size_t place = all.size(); !changed_.empty(); changed_.pop_back()) {
    while (kept > 0 && is_earlier(changed_.back(), all[kept - 1])) all[--place] = all[--kept];
    all[--place] = changed_.back();
  }
  openings.revision = revision_;
}

void Plan::clear() {
  for (const NodeId node : fenced_) fences_[node].clear();
  fenced_.clear();
  open_fences_.clear();
}

inline Time Plan::first_gap(NodeId node, Time from, Seconds length) const {
  for (const Span& fence : fences_[node]) {
    if (fence.start >= from + length) break;
    from = std::max(from, fence.end);
  }
  return from;
}

/// Keeps the offers that come soonest, and returns the time of the last of them. No start can be earlier.
Time Plan::best_offers(const ClusterJob& job, const Need& need, Time from, Time before) {
  const bool is_restricted = !state_.closures.empty() || job.demand.reservation >= 0;
  const NodeSet& usable = state_.availability.usable();
  Time reopening = from;
  if (is_restricted) {
    state_.closures.restrict(job, {from, from + job.estimate}, allowed_ = usable, welcome_);
    reopening = state_.closures.next_opening(from);
  }
  const auto is_sooner = [](const Offer& a, const Offer& b) { return a.time < b.time; };
  offers_.clear();
  for (const Offer& opening : need.openings->by_time) {
    Time time = std::max(opening.time, from);
    if (time >= before) break;
    if (!usable.contains(opening.node)) continue;
    if (is_restricted && !allowed_.contains(opening.node)) time = std::max(time, reopening);
    if ((time = first_gap(opening.node, time, job.estimate)) >= before) continue;
    if (offers_.size() < need.nodes) {
      offers_.push_back({time, opening.node});
      if (offers_.size() < need.nodes) continue;
      std::ranges::make_heap(offers_, is_sooner);
    } else {
      std::ranges::pop_heap(offers_, is_sooner);
      offers_.back() = {time, opening.node};
      std::ranges::push_heap(offers_, is_sooner);
    }
    before = offers_.front().time;
  }
  return offers_.size() == need.nodes ? before : Time::never();
}

Time Plan::earliest(const ClusterJob& job, const Need& need, Time from, Time before) {
  refresh(*need.openings);
  const std::vector<Offer>& openings = need.openings->by_time;
  if (openings.size() < need.nodes) return Time::never();
  from = std::max(from, openings[need.nodes - 1].time);
  const bool is_restricted = !state_.closures.empty();
  while (from < before) {
    const Time start = best_offers(job, need, from, before);
    const auto still_holds = [&](const Offer& offer) { return first_gap(offer.node, start, job.estimate) == start; };
    if (start == from || start == Time::never() || (!is_restricted && std::ranges::all_of(offers_, still_holds)))
      return start;
    from = start;
  }
  return Time::never();
}

/// Slurm tries a job after each batch of releases. They end 30, 60, 120 ... s after the half-minute of the first.
Time Plan::end_of_batch(Time release) const {
  constexpr Seconds step = 30;
  if (release <= state_.now()) return state_.now();
  const Time base((std::floor(state_.availability.run_ends().front().time.seconds() / step) + 1) * step);
  Seconds width = step;
  while (base + width < release) width *= 2;
  return base + width;
}

/// Puts the start off to the last release of its batch, and chooses among all the nodes that are free by then.
Time Plan::choose_nodes(const Need& need, Time start, Seconds length) {
  const NodeSet& usable = state_.availability.usable();
  Time batch_end = Time::never();
  Time coarse_start = start;
  changed_.clear();
  for (const Offer& opening : need.openings->by_time) {
    if (opening.time > batch_end) break;
    if (!usable.contains(opening.node) || first_gap(opening.node, start, length) != start) continue;
    changed_.push_back(opening);
    coarse_start = std::max(coarse_start, opening.time);
    if (changed_.size() == need.nodes) batch_end = end_of_batch(opening.time);
  }
  std::copy_n(changed_.begin(), need.nodes, offers_.begin());
  if (changed_.size() == need.nodes) return start;
  allowed_.clear();
  for (const Offer& offer : changed_) {
    if (coarse_start == start || first_gap(offer.node, coarse_start, length) == coarse_start)
      allowed_.insert(offer.node);
  }
  rooms_.clear();
  allowed_.for_each([&](NodeId node) { rooms_.push_back({node, 1, state_.availability.size(node).cores}); });
  if (rooms_.size() < need.nodes) return start;
  best_fit_.choose(rooms_, static_cast<std::int32_t>(need.nodes), static_cast<std::int32_t>(need.nodes));
  for (std::size_t i = 0; i < need.nodes; ++i) offers_[i].node = rooms_[i].node;
  return coarse_start;
}

bool Plan::reserve(const ClusterJob& job, const Need& need, Time start) {
  if (state_.closures.empty()) start = choose_nodes(need, start, job.estimate);
  const auto rounded = [this](Time time) { return Time(std::floor(time.seconds() / resolution_) * resolution_); };
  const Span span{rounded(start), std::max(rounded(start + job.estimate), rounded(start) + resolution_)};
  bool takes_open_node = false;
  for (const Offer& offer : offers_) {
    std::vector<Span>& fences = fences_[offer.node];
    if (fences.empty()) fenced_.push_back(offer.node);
    const auto place = fences.insert(std::ranges::upper_bound(fences, span.start, std::less(), &Span::start), span);
    if (place != fences.begin() || !state_.availability.open().contains(offer.node)) continue;
    if (!std::exchange(takes_open_node, true)) open_fences_.emplace_back(span.start, runs_.size());
    open_fences_.back().second.insert(offer.node);
  }
  return takes_open_node;
}

const NodeSet& Plan::open_until(Time until) {
  allowed_ = state_.availability.open();
  for (const auto& [start, nodes] : open_fences_) {
    if (start < until) allowed_ -= nodes;
  }
  return allowed_;
}

bool Plan::leaves_alone(const Placement& placement, Time until) const {
  return std::ranges::all_of(placement, [&](const Share& share) {
    return share.tasks == 0 || fences_[share.node].empty() || fences_[share.node].front().start >= until;
  });
}

}  // namespace gridwright::slurm
