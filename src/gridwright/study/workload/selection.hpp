#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <gridwright/core/scope.hpp>
#include <gridwright/core/tally.hpp>
#include <gridwright/model/job_filter.hpp>

namespace gridwright {

std::vector<Setting> selection_settings();

/// Why no machine could replay a job, as a key of `skipped`; empty if one could.
std::string_view unplayable(const JobTable& jobs, Row row);

/// The jobs that a window and a filter let through.
class Selection {
 public:
  Selection(const Scope& workload, const JobTable& jobs, const Clock& clock);

  /// When the replay opens; `dawn` if it does so with the log.
  [[nodiscard]] Time opening() const { return opening_; }

  /// Jobs submitted before this only set the scene.
  [[nodiscard]] Time measured_from() const { return measured_from_; }

  /// A notice for each name in the filter that no job has.
  [[nodiscard]] std::vector<std::string> unknown_names(const JobTable& jobs) const {
    return filter_ ? filter_->unknown_names(jobs) : std::vector<std::string>();
  }

  /// Keeps the jobs that are let through, in the order that they become free to start, and counts the others.
  /// Those that were running at the opening become free at their logged start, and those that were waiting then.
  void apply(JobTable& jobs, Tally& skipped) const;

 private:
  [[nodiscard]] std::string_view objection(const JobTable& jobs, Row row) const;

  Time opening_;
  Time measured_from_;
  Time to_;
  std::optional<JobFilter> filter_;
};

/// Puts jobs in the order that they become free to start.
void sort_by_arrival(JobTable& jobs);

}  // namespace gridwright
