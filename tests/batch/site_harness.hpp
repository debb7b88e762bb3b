#pragma once

#include <cmath>
#include <string>

#include <gridwright/core/random.hpp>
#include <gridwright/engine/site.hpp>

namespace gridwright {

/// Jobs with small whole times, many of them equal, and runs of equal jobs as arrays have.
inline JobTable random_jobs(Random& random, int count, int machine_cores) {
  JobTable jobs;
  double submit = 0;
  const std::int64_t longest = random.between(2, 12);
  for (Row row = 0; row < static_cast<Row>(count); ++row) {
    const bool is_like_last = row > 0 && random.chance(0.4);
    const double limit = is_like_last ? jobs.limit[row - 1] : static_cast<double>(random.between(1, longest));
    const auto width = static_cast<std::int32_t>(random.between(1, random.chance(0.5) ? 2 : machine_cores));
    submit += random.chance(0.6) ? 0 : static_cast<double>(random.between(1, 4));
    jobs.id.set(row, std::to_string(row));
    jobs.cores.set(row, is_like_last ? jobs.cores[row - 1] : width);
    jobs.limit.set(row, limit);
    jobs.runtime.set(row, random.chance(0.3) ? limit : std::floor(random.uniform(0, limit + 1)));
    jobs.user.set(row, "u" + std::to_string(random.between(1, 3)));
    jobs.submit.set(row, Time(submit));
  }
  return jobs;
}

/// An engine and a ledger that feed a workload to one site.
struct SiteHarness {
  explicit SiteHarness(const JobTable& jobs) : workload(jobs), ledger(jobs) {}

  void feed(Site& fed) {
    site = &fed;
    engine.add_arrivals(workload.submit.values(), Callback::to<&SiteHarness::arrive>(this));
  }

  void arrive(std::uint64_t job) const { site->submit(job); }

  JobTable finish() {
    engine.run();
    return std::move(ledger).close();
  }

  JobTable workload;
  Engine engine;
  Ledger ledger;
  Site* site = nullptr;
};

}  // namespace gridwright
