#include <gridwright/batch/maui/preemptions.hpp>

namespace gridwright::maui {

void Preemptions::note_start(const Entry& entry, const Standing& standing, bool is_backfilled) {
  runs_.resize(state_.jobs.all().size());
  const bool is_preemptee = rules_.backfill == Backfill::preempt ? is_backfilled : standing.is_preemptee;
  // Two preemptors could otherwise take turns for ever.
  runs_[entry.id] = {entry.priority, is_preemptee && !standing.is_preemptor};
}

bool Preemptions::make_room_for(const Entry& entry, const Standing& standing) {
  if (!is_preemptor(standing)) return false;
  const std::vector<JobId> victims = state_.victims_for(
      entry.id, Level::soft,
      [&](JobId other) { return runs_[other].may_be_stopped && runs_[other].priority <= entry.priority; },
      [this](JobId other) { return runs_[other].priority / state_.jobs[other].held_cores; });
  for (const JobId victim : victims) dispatcher_.preempt(victim, rules_.preemption);
  return !victims.empty();
}

}  // namespace gridwright::maui
