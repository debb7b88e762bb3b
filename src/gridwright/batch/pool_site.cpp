#include <utility>

#include <gridwright/batch/pool_site.hpp>

namespace gridwright {

PoolSite::PoolSite(Engine& engine, Ledger& ledger, Pool pool, const SchedulerRules& rules,
                   std::shared_ptr<const Pace> pace, OwnRules own)
    : Site(engine, ledger),
      pool_(pool),
      rules_(rules),
      own_(std::move(own)),
      usable_cores_(pool.cores),
      times_(ledger, rules, std::move(pace)),
      policy_(own_.pool_policy(rules, pool.cores, ledger.jobs())),
      alarm_(engine, Phase::last, Callback::to<&PoolSite::wake>(this)) {}

inline void PoolSite::carry_out_decisions() {
  if (!decisions_.starts.empty()) start_jobs();
  alarm_.set(decisions_.wake);
}

inline void PoolSite::watch_booking(std::uint32_t slot) {
  Run& run = runs_[slot];
  if (const Time booked_until = run.start + run.estimate; booked_until < run.end) {
    run.overdue_event = engine_.schedule(booked_until, Phase::first, Callback::to<&PoolSite::overdue>(this), slot);
  }
}

inline void PoolSite::release(std::uint32_t slot) {
  Run& run = runs_[slot];
  policy_->ended(engine_.now(), run.job, std::exchange(run.cores, 0), run.start + run.estimate, decisions_);
  runs_.remove(slot);
  carry_out_decisions();
}

void PoolSite::submit(Row job) {
  const std::int32_t cores = ledger_.jobs().cores_asked(job);
  if (cores > pool_.cores) return ledger_.refused(job, engine_.now(), JobState::rejected, "too_wide");
  ledger_.set_state(job, JobState::pending);
  const Seconds estimate = times_.estimate(job, times_.needed(job, pool_.speed), times_.limit(job));
  ledger_.handle(job) = policy_->arrived(engine_.now(), {job, cores, estimate}, decisions_);
  carry_out_decisions();
}

double PoolSite::withdraw(Row job) {
  const std::uint32_t handle = ledger_.handle(job);
  if (ledger_.state(job) != JobState::running) {
    policy_->withdrawn(engine_.now(), handle, decisions_);
    carry_out_decisions();
    return ledger_.share_left(job);
  }
  const double left = times_.share_left(job, pool_.speed, runs_[handle].start, engine_.now());
  engine_.cancel(runs_[handle].finish_event);
  engine_.cancel(runs_[handle].overdue_event);
  release(handle);
  return left;
}

void PoolSite::capacity_changed(std::int32_t cores) {
  cores = std::clamp(cores, 0, pool_.cores);
  policy_->resized(engine_.now(), cores - std::exchange(usable_cores_, cores), decisions_);
  carry_out_decisions();
}

std::vector<PoolSite::Run> PoolSite::running() const {
  std::vector<Run> runs;
  std::ranges::copy_if(runs_.all(), std::back_inserter(runs), [](const Run& run) { return run.cores > 0; });
  std::ranges::sort(runs, {}, [](const Run& run) { return std::pair(run.start.seconds(), run.job); });
  return runs;
}

std::vector<Row> PoolSite::jobs_beyond_capacity() const {
  std::vector<Row> jobs;
  std::int32_t in_use = 0;
  for (const Run& run : running()) {
    if ((in_use += run.cores) > usable_cores_) jobs.push_back(run.job);
  }
  return jobs;
}

void PoolSite::finished(std::uint64_t slot) {
  const Run& run = runs_[slot];
  const Row job = run.job;
  const JobState state = run.is_cut ? JobState::timeout : JobState::completed;
  times_.learn(job, run.end - run.start);
  release(slot);
  ledger_.ended(job, engine_.now(), state);
}

void PoolSite::overdue(std::uint64_t slot) {
  Run& run = runs_[slot];
  run.estimate = times_.extended(run.estimate, times_.limit(run.job), run.start, engine_.now());
  policy_->overdue(engine_.now(), run.job, run.cores, run.start + run.estimate, decisions_);
  watch_booking(slot);
  carry_out_decisions();
}

void PoolSite::wake(std::uint64_t /*unused*/) {
  decisions_.wake = Time::never();
  policy_->wake(engine_.now(), decisions_);
  carry_out_decisions();
}

void PoolSite::start_jobs() {
  const Time now = engine_.now();
  for (const Request& request : decisions_.starts) {
    const Row job = request.job;
    const RunTimes::Course course = times_.course(now, times_.needed(job, pool_.speed), times_.limit(job));
    const std::uint32_t slot = runs_.acquire();
    Run& run = runs_[slot];
    run.job = job;
    run.cores = request.cores;
    run.estimate = request.estimate;
    run.start = now;
    run.end = course.end;
    run.is_cut = course.is_cut;
    run.finish_event = engine_.schedule(run.end, Phase::normal, Callback::to<&PoolSite::finished>(this), slot);
    watch_booking(slot);
    ledger_.started(job, now);
    ledger_.handle(job) = slot;
  }
  decisions_.starts.clear();
}

}  // namespace gridwright
