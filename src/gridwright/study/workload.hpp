#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/core/calendar.hpp>
#include <gridwright/core/scope.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/dependencies.hpp>
#include <gridwright/model/log.hpp>

namespace gridwright {

/// The jobs that a simulation is given. Copies share the jobs, so one workload serves any number of runs.
struct Workload {
  JobTable jobs;    ///< In the order that they become free to start. Each has an id, cores, and a run time or work.
  JobTable logged;  ///< The same jobs before any what-if moved them; `start` is empty if the log has no schedule.
  Tally skipped;
  std::optional<std::int32_t> cores;  ///< The size of the machine that they come from, if known.
  Zone zone;
  std::vector<std::string> notices;
  std::shared_ptr<const Dependencies> dependencies = std::make_shared<Dependencies>();
};

Setting workload_setting();

/// Why no machine could replay a job, as a key of `skipped`; empty if one could.
std::string_view unplayable(const JobTable& jobs, Row row);

ReadOptions read_options(const Scope& scenario);

/// Reads the scenario's files, and runs its generators.
Log gather_jobs(const Scope& scenario);

/// Leaves out the jobs that cannot be replayed, and applies the scenario's what-ifs.
Workload prepare_workload(const Scope& scenario, Log log);

}  // namespace gridwright
