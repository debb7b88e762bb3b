#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include <gridwright/engine/ledger.hpp>
#include <gridwright/engine/pace.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

/// What a space-shared site knows of how long jobs really run, and what it tells its scheduler instead.
class RunTimes {
 public:
  struct Course {
    Time end;
    bool is_cut;
  };

  RunTimes(const Ledger& ledger, const SchedulerRules& rules, std::shared_ptr<const Pace> pace)
      : ledger_(ledger),
        jobs_(ledger.jobs()),
        kind_(rules.estimates),
        overrun_(rules.overrun),
        pace_(std::move(pace)) {}

  /// How long what is left of a job takes on cores of that speed. A logged run time is the same on any.
  [[nodiscard]] Seconds needed(Row job, double speed) const {
    const Seconds runtime = jobs_.runtime[job];
    return ledger_.share_left(job) * (is_known(runtime) ? runtime : jobs_.work[job] / speed);
  }

  /// The job's own limit: unknown if it has none, `forever` if it asked for none.
  [[nodiscard]] Seconds limit(Row job) const { return jobs_.limit[job] > 0 ? jobs_.limit[job] : unknown<double>; }

  /// When a run ends: it is cut at its limit plus the overrun allowed.
  [[nodiscard]] Course course(Time start, Seconds needed, Seconds limit) const {
    const Time done = pace_ ? pace_->finish(start, needed) : start + needed;
    const Time cut = start + (limit + overrun_);
    return cut < done ? Course{cut, true} : Course{done, false};
  }

  /// The share of a job that is left after it has run, at that speed, between two times.
  [[nodiscard]] double share_left(Row job, double speed, Time from, Time until) const {
    const Seconds done = pace_ ? pace_->progress(from, until) : until - from;
    return done < needed(job, speed) ? ledger_.share_left(job) * (1 - done / needed(job, speed)) : 0;
  }

  [[nodiscard]] Seconds estimate(Row job, Seconds needed, Seconds limit) const {
    Seconds estimate = std::min(known_or(limit, needed), limit == forever ? estimate_without_limit : forever);
    if (kind_ == Estimates::exact) estimate = std::min(needed, known_or(limit, forever) + overrun_);
    if (const NameId user = jobs_.user.id(job); user < history_.size() && history_[user][1] >= 0) {
      estimate = std::min(known_or(limit, forever), std::ceil((history_[user][0] + history_[user][1]) / 2));
    }
    // A booking of no length would hold no cores.
    return estimate > 0 ? std::max(estimate, 1e-3) : 1;
  }

  /// The estimate for a job that is still running at `now`: its limit, then the limit plus the overrun, then doubled.
  [[nodiscard]] Seconds extended(Seconds estimate, Seconds limit, Time start, Time now) const {
    for (const Seconds bound : {limit, limit + overrun_}) {
      if (bound < forever && start + bound > now) return bound;
    }
    while (start + estimate <= now) estimate *= 2;
    return estimate;
  }

  void learn(Row job, Seconds ran) {
    if (kind_ != Estimates::predicted || jobs_.user.id(job) == 0) return;
    const NameId user = jobs_.user.id(job);
    if (user >= history_.size()) history_.resize(user + 1, {-1, -1});
    history_[user] = {ran, history_[user][0]};
  }

 private:
  /// What Slurm plans with for an unlimited job.
  static constexpr Seconds estimate_without_limit = 365 * day;

  const Ledger& ledger_;
  const JobTable& jobs_;
  Estimates kind_;
  Seconds overrun_;
  std::shared_ptr<const Pace> pace_;
  std::vector<std::array<Seconds, 2>> history_;  ///< Each user's last two run times, the latest first.
};

}  // namespace gridwright
