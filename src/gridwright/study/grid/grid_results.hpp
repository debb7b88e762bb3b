#pragma once

#include <vector>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/formats/result_folder.hpp>
#include <gridwright/study/grid/grid_run.hpp>

namespace gridwright {

/// A finished run of a grid.
struct GridResult {
  std::shared_ptr<const GridSetup> setup;
  GridRecord record;
  TextColumn ids;  ///< Of the jobs, by their rows in the workload.

  /// Money, failures and transfers, and a record for each user and each site.
  [[nodiscard]] Datum figures(const JobTable& runs) const;

  /// Those of `spending.csv`, `staging.csv`, `transfers.csv`, `links.csv` and `topology.csv` that have rows. They refer
  /// to this and to `runs`.
  [[nodiscard]] std::vector<ResultFile> files(const JobTable& runs) const;

  /// Checks budgets, data and links.
  [[nodiscard]] Faults audit(const JobTable& runs) const;

  /// The rows of the runs at each site.
  [[nodiscard]] std::vector<std::vector<Row>> rows_by_site(const JobTable& runs) const;
};

}  // namespace gridwright
