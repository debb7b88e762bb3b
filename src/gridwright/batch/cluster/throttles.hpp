#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/batch/cluster/cluster_job.hpp>

namespace gridwright {

/// Which of a limit's two values to hold a job to.
enum class Level : std::uint8_t { soft, hard };

/// The totals that the cluster's limits are on.
class Throttles {
 public:
  explicit Throttles(const Cluster& cluster) : rules_(cluster.limits) {}

  [[nodiscard]] std::vector<Throttle> for_names(const Credentials& names);

  /// The first limit of a stage that the job would pass; null if it would pass none. Until a job is placed, it is
  /// taken to need the fewest nodes and cores that it could.
  [[nodiscard]] const Throttle* passed_by(const ClusterJob& job, Stage stage, Level level, Time now) const {
    return job.identity->throttles.empty() ? nullptr : find_passed(job, stage, level, now);
  }

  /// The first hard limit of a stage that the job passes all by itself.
  [[nodiscard]] const Throttle* passed_alone_by(const ClusterJob& job, Stage stage) const {
    return find_passed(job, stage, Level::hard, {});
  }

  /// Counts a job in the totals of a stage, or with a `sign` of -1 takes it out again.
  void count(const ClusterJob& job, Stage stage, int sign = 1);

  /// Empties the totals of a stage.
  void reset(Stage stage);

  /// "MAXJOB of user alice"
  [[nodiscard]] std::string_view name_of(const Throttle& throttle) const { return names_[throttle.total]; }

  [[nodiscard]] bool has(Stage stage) const;

 private:
  /// At time t the total is `fixed - rate * t`.
  struct Total {
    Stage stage;
    double fixed = 0;
    double rate = 0;
    std::int64_t jobs = 0;
  };

  [[nodiscard]] const Throttle* find_passed(const ClusterJob& job, Stage stage, Level level,
                                            std::optional<Time> now) const;

  const std::vector<LimitRule>& rules_;
  Names names_;
  std::vector<Total> totals_{1};
};

}  // namespace gridwright
