#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/study/sweep/outcome.hpp>

namespace gridwright {

struct TuneRequest {
  Settings scenario;                 ///< The baseline. Its seed is also the search's.
  std::vector<std::string> vary;     ///< Each as `Axis` reads it; if none, the scheduler's priority weights.
  Criterion objective;               ///< A metric, or a key that is varied.
  std::vector<std::string> require;  ///< Each as `Requirement` reads it.

  /// The search ends at the first of these. Without a limit on time, 0 evaluations are 500.
  std::size_t evaluations = 0;
  Seconds time = forever;

  double train = 0.5;      ///< The share of the jobs to train on; the rest are the test.
  std::size_t slices = 4;  ///< Of the training jobs, each scored besides the whole.
  std::size_t seeds = 10;  ///< For the noise of the test; at least 2.
  bool is_audited = false;
  std::optional<std::string> folder;  ///< For `summary.json`, and the tuned `scenario.toml`.
};

/// Searches for better settings, and tests them on jobs that the search did not see. docs/sweep-and-tune.md describes
/// the result. Being stopped ends the search, and tests the best so far. Bad input throws InputError.
/// Under MPI every rank calls this, and only the leader's result is whole.
Datum tune(const TuneRequest& request, Executor& executor, const Watch& watch = {});

}  // namespace gridwright
