#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/core/settings.hpp>
#include <gridwright/study/machine.hpp>

namespace gridwright {

struct Result {
  JobTable jobs;  ///< A row per run.
  Datum summary;
};

/// A workload and the sites that it runs on, checked and ready to run any number of times, on any threads.
class Simulation {
 public:
  /// Reads every setting that the model needs, and so resolves `settings`. Throws InputError.
  Simulation(Settings& settings, Workload workload);

  /// Also reads or generates the workload.
  explicit Simulation(Settings& settings);

  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] const std::vector<SitePlan>& sites() const { return sites_; }
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }

  /// Where a job runs, as a position in `sites()`.
  [[nodiscard]] std::size_t site_of(const JobTable& jobs, Row job) const {
    return site_by_name_.empty() ? 0 : site_by_name_[jobs.site.id(job)];
  }

  [[nodiscard]] Result run() const;

  /// What is wrong with a result of this simulation: nothing, unless Gridwright has a bug.
  [[nodiscard]] Faults audit(const Result& result) const;

 private:
  void route_jobs();

  Workload workload_;
  std::vector<std::string> notices_;
  std::vector<SitePlan> sites_;
  std::vector<std::uint32_t> site_by_name_;
};

}  // namespace gridwright
