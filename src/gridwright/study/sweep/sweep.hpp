#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/study/sweep/sweep_result.hpp>

namespace gridwright {

/// Combinations times seeds.
inline constexpr std::size_t most_sweep_runs = 1'000'000;

struct SweepRequest {
  Settings scenario;              ///< The baseline.
  std::vector<std::string> vary;  ///< Each as `Axis` reads it.
  std::size_t seeds = 1;
  Criterion objective;             ///< What to rank by; if it has no metric, what suits the model.
  std::vector<std::string> shown;  ///< Other metrics for a table to show; if none, a few that suit the model.
  bool is_audited = false;

  /// Keeps each run as it ends, and then the result. A sweep that was stopped goes on from there.
  std::optional<std::string> folder;
};

/// Runs the baseline and every combination with each seed. Bad input throws InputError before the runs; a run that
/// fails is part of the result; being stopped throws std::runtime_error.
/// Under MPI every rank calls this, and only the leader gets a result.
std::optional<SweepResult> sweep(const SweepRequest& request, Executor& executor, const Watch& watch = {});

}  // namespace gridwright
