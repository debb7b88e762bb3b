#include <gridwright/batch/pool_site.hpp>

namespace gridwright {

PoolSite::PoolSite(Engine& engine, Ledger& ledger, Pool pool, const SchedulerRules& rules)
    : engine_(engine),
      ledger_(ledger),
      jobs_(ledger.jobs()),
      pool_(pool),
      usable_cores_(pool.cores),
      estimator_(rules),
      policy_(rules.policy == BatchPolicy::conservative ? make_conservative_policy(rules, pool.cores)
                                                        : make_backfill_policy(rules, pool.cores)),
      alarm_(engine, Phase::last, Callback::to<&PoolSite::wake>(this)) {}

Seconds PoolSite::time_needed(Row job) const {
  const Seconds runtime = jobs_.runtime[job];
  return is_known(runtime) ? runtime : jobs_.work[job] / pool_.speed;
}

Seconds PoolSite::limit_of(Row job) const { return jobs_.limit[job] > 0 ? jobs_.limit[job] : time_needed(job); }

void PoolSite::submit(Row job) {
  const std::int32_t cores = jobs_.cores_asked(job);
  if (cores > pool_.cores) return ledger_.refused(job, engine_.now(), JobState::rejected, "too_wide");
  ledger_.set_state(job, JobState::pending);
  const Request request{job, cores, estimator_.estimate(jobs_.user.id(job), time_needed(job), limit_of(job))};
  ledger_.handle(job) = policy_->arrived(engine_.now(), request, decisions_);
  carry_out_decisions();
}

void PoolSite::cancel(Row job) {
  const std::uint32_t handle = ledger_.handle(job);
  if (ledger_.state(job) == JobState::running) {
    engine_.cancel(runs_[handle].finish_event);
    engine_.cancel(runs_[handle].overdue_event);
    end_run(handle, JobState::cancelled);
  } else if (ledger_.state(job) == JobState::pending) {
    policy_->withdrawn(engine_.now(), handle, decisions_);
    carry_out_decisions();
    ledger_.ended(job, engine_.now(), JobState::cancelled);
  }
}

void PoolSite::capacity_changed(std::int32_t cores) {
  cores = std::clamp(cores, 0, pool_.cores);
  policy_->resized(engine_.now(), cores - std::exchange(usable_cores_, cores), decisions_);
  carry_out_decisions();
}

void PoolSite::finished(std::uint64_t slot) {
  const Run& run = runs_[slot];
  estimator_.learn(jobs_.user.id(run.request.job), run.end - run.start);
  end_run(slot, run.is_cut ? JobState::timeout : JobState::completed);
}

void PoolSite::overdue(std::uint64_t slot) {
  Run& run = runs_[slot];
  Seconds& estimate = run.request.estimate;
  while (run.start + estimate <= engine_.now()) estimate = estimator_.extended(estimate, limit_of(run.request.job));
  policy_->overdue(engine_.now(), run.request.cores, run.start + estimate, decisions_);
  watch_booking(slot);
  carry_out_decisions();
}

void PoolSite::wake(std::uint64_t /*unused*/) {
  decisions_.wake = Time::never();
  policy_->wake(engine_.now(), decisions_);
  carry_out_decisions();
}

void PoolSite::carry_out_decisions() {
  const Time now = engine_.now();
  for (const Request& request : decisions_.starts) {
    const Seconds needed = time_needed(request.job);
    const Seconds length = estimator_.run_length(needed, limit_of(request.job));
    const std::uint32_t slot = runs_.add({request, now, now + length, length < needed});
    runs_[slot].finish_event =
        engine_.schedule(now + length, Phase::normal, Callback::to<&PoolSite::finished>(this), slot);
    watch_booking(slot);
    ledger_.started(request.job, now);
    ledger_.handle(request.job) = slot;
  }
  decisions_.starts.clear();
  alarm_.set(decisions_.wake);
}

void PoolSite::watch_booking(std::uint32_t slot) {
  Run& run = runs_[slot];
  if (const Time booked_until = run.start + run.request.estimate; booked_until < run.end) {
    run.overdue_event = engine_.schedule(booked_until, Phase::first, Callback::to<&PoolSite::overdue>(this), slot);
  }
}

void PoolSite::end_run(std::uint32_t slot, JobState state) {
  const Run& run = runs_[slot];
  const Row job = run.request.job;
  policy_->ended(engine_.now(), run.request.cores, run.start + run.request.estimate, decisions_);
  runs_.remove(slot);
  carry_out_decisions();
  ledger_.ended(job, engine_.now(), state);
}

}  // namespace gridwright
