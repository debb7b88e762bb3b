#include <gridwright/engine/dependency_gate.hpp>

namespace gridwright {

DependencyGate::DependencyGate(Engine& engine, Ledger& ledger, const Dependencies& dependencies, Callback admit)
    : engine_(engine), ledger_(ledger), dependencies_(dependencies), admit_(admit), arrivals_(ledger.jobs().submit) {
  const JobTable& jobs = ledger.jobs();
  for (Row job = 0; job < jobs.eligible.size(); ++job) arrivals_.set(job, jobs.ready(job));
  const bool is_open = dependencies.links().empty();
  engine.add_arrivals(arrivals_.values(), is_open ? admit : Callback::to<&DependencyGate::arrive>(this));
  if (is_open) return;
  jobs_.resize(jobs.size());
  for (const Dependencies::Link& link : dependencies.links()) ++jobs_[link.after].unmet;
  ledger.on_end([this](Row job) { job_is_over(job); });
}

void DependencyGate::give_up() {
  for (Row job = 0; job < jobs_.size(); ++job) {
    if (holds(job) && !ledger_.is_over(job))
      ledger_.refused(job, engine_.now(), JobState::held, "dependency_never_met");
  }
}

void DependencyGate::arrive(std::uint64_t job) {
  jobs_[job].is_held = true;
  if (jobs_[job].unmet == 0) release(job);
}

void DependencyGate::release(std::uint64_t job) {
  jobs_[job].is_held = false;
  if (ledger_.is_over(job)) return;
  if (jobs_[job].has_failed) return ledger_.refused(job, engine_.now(), JobState::held, "dependency_failed");
  if (engine_.now() > ledger_.jobs().ready(job)) ledger_.set_eligible(job, engine_.now());
  admit_(job);
}

void DependencyGate::job_is_over(Row job) {
  const JobState state = ledger_.state(job);
  const bool could_not_run = state == JobState::held || state == JobState::rejected;
  for (const Dependencies::Link& link : dependencies_.links_from(job)) {
    Job& waiting = jobs_[link.after];
    waiting.has_failed |= could_not_run || (link.needs_success && state != JobState::completed);
    // By an event, so that a long chain that fails does not recurse.
    if (--waiting.unmet == 0 && waiting.is_held) {
      engine_.schedule(engine_.now(), Phase::normal, Callback::to<&DependencyGate::release>(this), link.after);
    }
  }
}

}  // namespace gridwright
