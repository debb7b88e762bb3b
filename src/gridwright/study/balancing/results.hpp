#pragma once

#include <gridwright/formats/result_folder.hpp>
#include <gridwright/grid/balancing/record.hpp>
#include <gridwright/grid/balancing/setup.hpp>

namespace gridwright::balancing {

/// What a run leaves besides its job table.
struct Outcome {
  std::shared_ptr<const Setup> setup;
  Record record;
  TextColumn ids;  ///< Of the workload's rows.

  /// For the summary.
  [[nodiscard]] Datum figures() const;
};

/// `imbalance.csv`, and if there were any, `moves.csv` and `outages.csv`.
std::vector<ResultFile> files_of(const std::shared_ptr<const Outcome>& outcome);

}  // namespace gridwright::balancing
