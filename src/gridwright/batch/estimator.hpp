#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include <gridwright/core/names.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

/// Decides what a scheduler is told of a job's length, and what it is told when the job outlasts that.
class Estimator {
 public:
  explicit Estimator(const SchedulerRules& rules) : kind_(rules.estimates), overrun_(rules.overrun) {}

  /// How long the job will really run: it is cut at its limit plus the overrun allowed.
  [[nodiscard]] Seconds run_length(Seconds needed, Seconds limit) const { return std::min(needed, limit + overrun_); }

  [[nodiscard]] Seconds estimate(NameId user, Seconds needed, Seconds limit) const {
    Seconds estimate = kind_ == Estimates::exact ? run_length(needed, limit) : limit;
    if (kind_ == Estimates::predicted && user < history_.size() && history_[user][1] >= 0) {
      estimate = std::min(limit, std::ceil((history_[user][0] + history_[user][1]) / 2));
    }
    // A booking of no length would hold no cores.
    return estimate > 0 ? std::max(estimate, 1e-3) : 1;
  }

  /// The next estimate for a job that has run for all of `estimate`: its limit, then the limit plus the overrun.
  [[nodiscard]] Seconds extended(Seconds estimate, Seconds limit) const {
    if (estimate < limit) return limit;
    return overrun_ < forever ? limit + overrun_ : 2 * estimate;
  }

  void learn(NameId user, Seconds ran) {
    if (kind_ != Estimates::predicted || user == 0) return;
    if (user >= history_.size()) history_.resize(user + 1, {-1, -1});
    history_[user] = {ran, history_[user][0]};
  }

 private:
  Estimates kind_;
  Seconds overrun_;
  std::vector<std::array<Seconds, 2>> history_;  ///< Each user's last two run times, the latest first.
};

}  // namespace gridwright
