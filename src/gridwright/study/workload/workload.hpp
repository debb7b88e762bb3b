#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/core/calendar.hpp>
#include <gridwright/core/scope.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/dependencies.hpp>
#include <gridwright/model/log.hpp>
#include <gridwright/study/file_cache.hpp>
#include <gridwright/study/workload/selection.hpp>

namespace gridwright {

struct GridSetup;

/// The jobs that a simulation is given. Copies share the jobs, so one workload serves any number of runs.
struct Workload {
  JobTable jobs;    ///< In the order that they become free to start. Each has an id, cores, and a run time or work.
  JobTable logged;  ///< The measured jobs, before any what-if; `start` is empty if the log has no schedule.
  Tally skipped;
  std::optional<std::int32_t> cores;  ///< The size of the machine that they come from, if known.
  Zone zone;
  std::vector<std::string> notices;
  std::shared_ptr<const Dependencies> dependencies = std::make_shared<Dependencies>();
  Time measured_from = Time::dawn();  ///< Jobs submitted earlier only set the scene.
  Time opening = Time::dawn();        ///< Jobs that the log started earlier keep their logged place.
  std::shared_ptr<FileCache> other_files = std::make_shared<FileCache>();

  /// Set if the jobs need a GridExtension, which it adds to the grid. The last argument takes notices.
  std::function<void(const Scope&, const JobTable&, GridSetup&, std::vector<std::string>&)> extend;
};

Setting workload_setting();

Zone zone_of(const Scope& scenario);
ReadOptions read_options(const Scope& scenario);

/// Nothing unless `workload.file` stands for jobs that the program has supplied.
std::optional<Log> jobs_in_memory(const Scope& scenario);

Log read_workload_files(const Scope& scenario);
Log with_generated_jobs(const Scope& scenario, Log files);

/// Both of those.
Log gather_jobs(const Scope& scenario);

/// Leaves out the jobs that cannot be replayed, and applies the scenario's what-ifs.
Workload prepare_workload(const Scope& scenario, Log log);

}  // namespace gridwright
