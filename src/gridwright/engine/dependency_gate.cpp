#include <algorithm>
#include <utility>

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
  targets_.resize(dependencies.target_count());
  for (Row job = 0; job < jobs_.size(); ++job) {
    for (const Dependencies::Target target : dependencies.targets_of(job)) ++targets_[target].rows_left;
  }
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
  for (const Dependencies::Target id : dependencies_.targets_of(job)) {
    Target& target = targets_[id];
    target.could_all_run &= state != JobState::held && state != JobState::rejected;
    target.did_all_complete &= state == JobState::completed;
    if (id == 0 || --target.rows_left > 0) continue;
    for (const Dependencies::Link& link : dependencies_.links_from(id)) {
      Job& waiting = jobs_[link.after];
      waiting.has_failed |= !target.could_all_run || (link.needs_success && !target.did_all_complete);
      if (--waiting.unmet == 0 && waiting.is_held) freed_.push_back(link.after);
    }
  }
  std::ranges::sort(freed_);
  // By an event, so that a long chain that fails does not recurse.
  for (const Row freed : freed_)
    engine_.schedule(engine_.now(), Phase::normal, Callback::to<&DependencyGate::release>(this), freed);
  freed_.clear();
}

std::vector<Row> DependencyGate::awaited_by(Row job, std::size_t most) {
  if (std::exchange(asked_about_, job) != job) {
    std::vector<bool> is_awaited(targets_.size());
    for (const Dependencies::Link& link : dependencies_.links()) {
      if (link.after == job) is_awaited[link.before] = true;
    }
    awaited_.clear();
    for (Row other = jobs_.size(); other-- > 0;) {
      const auto [own, array] = dependencies_.targets_of(other);
      if (is_awaited[own] || is_awaited[array]) awaited_.push_back(other);
    }
  }
  std::vector<Row> first;
  for (; !awaited_.empty() && first.size() < most; awaited_.pop_back()) {
    if (!ledger_.is_over(awaited_.back())) first.push_back(awaited_.back());
  }
  awaited_.insert(awaited_.end(), first.rbegin(), first.rend());
  return first;
}

}  // namespace gridwright
