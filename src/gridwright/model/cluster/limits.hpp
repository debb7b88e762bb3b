#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include <gridwright/model/cluster/credentials.hpp>

namespace gridwright {

/// What a limit counts.
enum class Measure : std::uint8_t {
  jobs,
  cores,
  nodes,
  memory,
  gpus,
  equivalents,   ///< Cores, or as many as would be the same share of the cluster as the job's memory or disk.
  core_seconds,  ///< Cores times what is left of the job's limit, so it falls as a job runs.
  wall_seconds,  ///< The same without the cores.
  billing,       ///< By the weights of the job's partition.
};

inline constexpr std::size_t measure_count = static_cast<std::size_t>(Measure::billing) + 1;

constexpr bool falls_with_time(Measure measure) {
  return measure == Measure::core_seconds || measure == Measure::wall_seconds;
}

/// Which jobs a limit counts, and so what happens to one that would pass it.
enum class Stage : std::uint8_t {
  running,    ///< It waits.
  idle,       ///< It is not yet considered.
  submitted,  ///< Of waiting and running jobs. It is rejected.
  single,     ///< Of the job alone. It is rejected.
};

inline constexpr double no_limit = std::numeric_limits<double>::infinity();

/// A limit on the jobs that match a pattern. A job above the soft limit starts only where no other job can.
struct LimitRule {
  std::string counter;  ///< What people call it. Rules of the same counter share their totals.
  Credentials pattern;
  ByCredential<bool> per;  ///< There is a total for each name of these credentials.
  Measure measure = Measure::jobs;
  Stage stage = Stage::running;
  double soft = no_limit;
  double hard = no_limit;
  std::string family;  ///< Of the rules of one family, only the first that matches applies. By default, the counter.
  bool is_times_seconds = false;  ///< The measure is multiplied by what is left of the job's limit.

  [[nodiscard]] bool falls() const { return is_times_seconds || falls_with_time(measure); }

  /// The total that a job of these names counts towards, in words: "MAXJOB of user alice".
  [[nodiscard]] std::string total_for(const Credentials& names) const;
};

/// The rules that apply to a job of these names.
std::vector<const LimitRule*> limits_for(std::span<const LimitRule> rules, const Credentials& names);

}  // namespace gridwright
