#include <algorithm>
#include <cmath>

#include <gridwright/batch/cluster/misfits.hpp>

namespace gridwright {

void Misfits::clear() {
  for (const ShapeId shape : added_) too_late_[shape] = Time::never();
  added_.clear();
}

bool Misfits::contains(JobId id) {
  if (added_.empty()) return false;
  const ShapeId shape = shapes_.of(id);
  return shape < too_late_.size() && state_.now() + state_.jobs[id].estimate >= too_late_[shape];
}

void Misfits::add(JobId id, Time last_plan) {
  const ShapeId shape = shapes_.of(id);
  if (shape == shapeless) return;
  if (shape >= too_late_.size()) too_late_.resize(shape + 1, Time::never());
  too_late_[shape] = state_.closures.empty() ? Time(std::nextafter(last_plan.seconds(), forever))
                                             : state_.now() + state_.jobs[id].estimate;
  added_.push_back(shape);
}

Fit Misfits::place_now(JobId id, Level level, const NodeSet* within) {
  ClusterJob& job = state_.jobs[id];
  const Availability& availability = state_.availability;
  const Time now = state_.now();
  if (job.demand.cores > availability.free_cores() || contains(id)) return Fit::no_nodes;
  if (state_.limit_on(id, level) != nullptr) return Fit::over_limit;
  if (state_.search.place(job, now, now, job.placement, within))
    return state_.placement_keeps_limits(id, level) ? Fit::placed : Fit::over_limit_there;

  Time last_plan = Time::dawn();
  for (const Availability::End& plan : availability.plan_ends()) {
    const Time start = availability[plan.hold].span.start;
    if (start < now + job.estimate) last_plan = std::max(last_plan, start);
  }
  add(id, last_plan);
  return Fit::no_nodes;
}

}  // namespace gridwright
