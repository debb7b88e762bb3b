#include <algorithm>

#include <gridwright/engine/cpu/shared_site.hpp>

namespace gridwright {

SharedSite::SharedSite(Engine& engine, Ledger& ledger, CpuSharing sharing, std::span<const Pool> pools,
                       std::shared_ptr<const Pace> pace)
    : Site(engine, ledger), pace_(std::move(pace)) {
  const Callback done = Callback::to<&SharedSite::finished>(this);
  for (const Pool& pool : pools) {
    machines_.push_back(
        {pool, std::make_unique<SharedCpu>(engine, sharing, pool.cores, pace_.get(), done), pool.cores});
  }
}

void SharedSite::submit(Row job) {
  const JobTable& jobs = ledger_.jobs();
  const std::int32_t cores = jobs.cores_asked(job);
  const Machine* best = nullptr;
  double fastest = -1;
  for (const Machine& machine : machines_) {
    const double share = machine.cpu->cores() / static_cast<double>(machine.cpu->tasks().places() + cores);
    const double rate = std::min(share, 1.0) * (is_known(jobs.runtime[job]) ? 1 : machine.pool.speed);
    if (cores > machine.pool.cores || rate <= fastest) continue;
    best = &machine;
    fastest = rate;
  }
  if (best == nullptr) return ledger_.refused(job, engine_.now(), JobState::rejected, "too_wide");
  const Seconds length = ledger_.share_left(job) * known_or(jobs.runtime[job], jobs.work[job] / best->pool.speed);
  const std::uint32_t slot = runs_.acquire();
  runs_[slot] = {job, best->cpu.get(), best->cpu->start(length, cores, slot), length};
  ledger_.handle(job) = slot;
  ledger_.started(job, engine_.now());
}

double SharedSite::withdraw(Row job) {
  const Run run = runs_[ledger_.handle(job)];
  const Seconds left = std::min(run.cpu->stop(run.task), run.length);
  close(ledger_.handle(job), run.length - left);
  return left > 0 ? ledger_.share_left(job) * left / run.length : 0;
}

void SharedSite::capacity_changed(std::int32_t cores) {
  for (Machine& machine : machines_) {
    machine.cores_before = machine.cpu->cores();
    machine.cpu->resize(std::clamp(cores, 0, machine.pool.cores));
    cores -= machine.cpu->cores();
  }
}

std::vector<Row> SharedSite::jobs_beyond_capacity() const {
  std::vector<Row> jobs;
  for (const Machine& machine : machines_) {
    if (machine.cpu->cores() >= machine.cores_before) continue;
    // The cores that are lost take their part of the list with them, from its end.
    const std::int64_t places = std::max<std::int64_t>(machine.cpu->tasks().places(), machine.cores_before);
    const auto kept = static_cast<double>(places) * machine.cpu->cores() / machine.cores_before;
    for (const std::uint64_t slot : machine.cpu->tasks().tags_beyond(static_cast<std::int64_t>(kept))) {
      jobs.push_back(runs_[slot].job);
    }
  }
  return jobs;
}

void SharedSite::finished(std::uint64_t slot) {
  const Row job = runs_[slot].job;
  close(slot, runs_[slot].length);
  ledger_.ended(job, engine_.now(), JobState::completed);
}

void SharedSite::close(std::uint32_t slot, Seconds used) {
  const Row job = runs_[slot].job;
  const Seconds without_cores = engine_.now() - ledger_.start(job) - used;
  const Seconds rounding = 1e-13 * (std::abs(engine_.now().seconds()) + used);
  if (without_cores > rounding) ledger_.add_suspended(job, without_cores);
  ledger_.set_used(job, used);
  runs_.remove(slot);
}

}  // namespace gridwright
