// MaxMin's search for the levels.
#include <algorithm>
#include <cmath>

#include <gridwright/engine/network/max_min.hpp>

namespace gridwright {
namespace {

/// A smaller group tells every link that it crosses of every change.
constexpr std::size_t large_group = 4;

}  // namespace

void MaxMin::settle() {
  for (std::size_t round = 1; !unsettled_.empty(); ++round) {
    // Each sweep fixes a bottleneck for good. If there are more sweeps than that, rounding has outgrown the tolerance.
    if (round % (constraints_.size() + 64) == 0) tolerance_ *= 10;
    // A level depends only on lower ones, so in this order most links need one visit.
    ++sweeps_;
    is_sweeping_ = true;
    for (const Id id : unsettled_) add_to_sweep(id);
    unsettled_.clear();
    while (!sweep_.empty()) {
      std::ranges::pop_heap(sweep_, std::greater());
      const Id id = sweep_.back().second;
      sweep_.pop_back();
      constraints_[id].is_fat_pipe ? relax_fat_pipe(id) : relax(id);
      constraints_[id].is_unsettled = false;
    }
  }
  is_sweeping_ = false;
  tolerance_ = usual_tolerance;
  for (const Id id : retimed_) {
    constraints_[id].is_retimed = false;
    update_due(id);
  }
  retimed_.clear();
}

void MaxMin::unsettle(Id constraint) {
  if (std::exchange(constraints_[constraint].is_unsettled, true)) return;
  if (is_sweeping_ && constraints_[constraint].last_sweep != sweeps_) return add_to_sweep(constraint);
  unsettled_.push_back(constraint);
}

void MaxMin::add_to_sweep(Id id) {
  Constraint& link = constraints_[id];
  link.last_sweep = sweeps_;
  sweep_.emplace_back(link.own != none || link.visitors.empty() ? link.level : -link.visitors.top().key, id);
  std::ranges::push_heap(sweep_, std::greater());
}

void MaxMin::check(Id id) {
  const Crossing& crossing = crossings_[id];
  const Constraint& crossed = constraints_[crossing.constraint];
  const double load = crossed.is_fat_pipe ? crossing.booking * crossing.peak : static_cast<double>(crossed.booked_load);
  if (crossed.own != none || load > crossed.capacity * (1 + tolerance_)) unsettle(crossing.constraint);
}

void MaxMin::book(Id id, double booking) {
  Crossing& crossing = crossings_[id];
  Constraint& crossed = constraints_[crossing.constraint];
  crossed.booked_load += (static_cast<long double>(booking) - crossing.booking) * crossing.weight;
  crossing.booking = booking;
  crossed.visitors.change(id, -booking, among_visitors_);
  if (crossing.is_loose) constraints_[crossing.bottleneck].loose_visits.change(id, booking, among_visits_);
}

void MaxMin::set_loose(Id id, bool is_loose) {
  Crossing& crossing = crossings_[id];
  Constraint& group = constraints_[crossing.bottleneck];
  IndexedHeap& loose_visitors = constraints_[crossing.constraint].loose_visitors;
  crossing.is_loose = is_loose;
  if (is_loose) {
    group.tight_visits.erase(id, among_visits_);
    group.loose_visits.push(id, crossing.booking, among_visits_);
    loose_visitors.push(id, 0, among_loose_visitors_);
  } else {
    group.loose_visits.erase(id, among_visits_);
    group.tight_visits.push(id, 0, among_visits_);
    loose_visitors.erase(id, among_loose_visitors_);
  }
}

void MaxMin::relax(Id id) {
  Constraint& link = constraints_[id];
  for (const IndexedHeap::Entry& loose : link.loose_visitors.entries()) {
    book(loose.id, constraints_[crossings_[loose.id].bottleneck].level);
  }
  const auto filling_level = [&] {
    const auto room = static_cast<double>(link.capacity - link.booked_load);
    if (link.own != none) return room / crossings_[link.own].weight;
    return room < -tolerance_ * link.capacity ? 0 : forever;
  };
  while (!link.visitors.empty() && -link.visitors.top().key > filling_level() * (1 + tolerance_)) {
    take_over(link.visitors.top().id);
  }
  if (link.own == none) return share_out_room(id);
  while (!link.loose_visitors.empty()) set_loose(link.loose_visitors.top().id, false);
  set_level(id, filling_level());
}

void MaxMin::relax_fat_pipe(Id id) {
  Constraint& pipe = constraints_[id];
  double level = pipe.own != none ? pipe.capacity / peak_of(pipe.own) : forever;
  for (const IndexedHeap::Entry& visitor : pipe.visitors.entries()) {
    const double limit = pipe.capacity / peak_of(visitor.id);
    if (-visitor.key > limit * (1 + tolerance_)) level = std::min(level, limit);
  }
  while (!pipe.visitors.empty() && -pipe.visitors.top().key > level * (1 + tolerance_)) {
    take_over(pipe.visitors.top().id);
  }
  if (pipe.own != none) set_level(id, level);
}

void MaxMin::take_over(Id crossing) {
  const Id taker = crossings_[crossing].constraint;
  const double level = crossings_[crossing].booking;
  for (Id use = crossings_[crossing].first_use; use != none;) {
    const FlowId flow = uses_[use].flow;
    use = uses_[use].next;
    const double amount = amount_left(flow, now_);
    leave(flow);
    join(flow, taker, amount, level);
  }
}

void MaxMin::set_level(Id id, double level) {
  Constraint& group = constraints_[id];
  if (std::abs(level - group.level) <= tolerance_ / 100 * level) return;
  group.clock = group.clock_at(now_);
  group.clock_read = now_;
  group.level = level;
  retime(id);
  for (std::size_t i = group.tight_visits.size(); i-- > 0;) {
    const Id visit = group.tight_visits.entries()[i].id;
    book(visit, level);
    check(visit);
    const Constraint& crossed = constraints_[crossings_[visit].constraint];
    const bool has_room = crossed.own == none && !crossed.is_fat_pipe;
    if (has_room && group.members.size() > std::max(large_group, crossed.visitors.size())) set_loose(visit, true);
  }
  while (!group.loose_visits.empty() && group.loose_visits.top().key < level) {
    const Id visit = group.loose_visits.top().id;
    book(visit, level);
    unsettle(crossings_[visit].constraint);
  }
}

void MaxMin::share_out_room(Id id) {
  const Constraint& link = constraints_[id];
  double weight = 0;
  for (const IndexedHeap::Entry& loose : link.loose_visitors.entries()) weight += crossings_[loose.id].weight;
  const double room = std::max(static_cast<double>(link.capacity - link.booked_load), 0.0);
  const double for_loose = link.loose_visitors.size() < link.visitors.size() ? room / 2 : room;
  for (const IndexedHeap::Entry& loose : link.loose_visitors.entries()) {
    book(loose.id, crossings_[loose.id].booking + for_loose / weight);
  }
}

}  // namespace gridwright
