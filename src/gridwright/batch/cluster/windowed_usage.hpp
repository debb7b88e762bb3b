#pragma once

#include <functional>
#include <vector>

#include <gridwright/batch/cluster/cluster_job.hpp>
#include <gridwright/model/scheduler_rules.hpp>

namespace gridwright {

/// Past usage for fair share, by credential, in windows of time that count for less the older they are.
/// Running jobs are rates, so the passing of time costs nothing until a window ends.
class WindowedUsage {
 public:
  /// Windows begin at multiples of their length in Unix time. `tick`, if set, moves each beginning on to the first time
  /// at which the scheduler looks.
  WindowedUsage(const UsageWindows& windows, double origin, std::function<Time(Time)> tick = {});

  /// From `time` on, a job of this identity uses `rate` more, or less if negative. Not before the current window.
  void change_rate(const Identity& identity, Time time, double rate);

  /// Call before asking about a time.
  void advance(Time time);

  /// Of the credential of that kind, or of everyone, at the time last advanced to.
  [[nodiscard]] double usage(Credential kind, const Identity& identity) const;
  [[nodiscard]] double total() const { return usage_of(everyone_); }
  [[nodiscard]] double percent(Credential kind, const Identity& identity) const {
    return total() > 0 ? 100 * usage(kind, identity) / total() : 0;
  }

  /// The most that any `percent` can change in a second, until a job starts or stops or the window ends.
  [[nodiscard]] double fastest_drift() const { return everyone_.rate > 0 ? 100 * everyone_.rate / total() : 0; }
  [[nodiscard]] Time window_end() const { return window_.end; }

 private:
  struct Account {
    double rate = 0;
    double offset = 0;  ///< Usage in this window is this, plus the rate times the window's age.
    double past = 0;    ///< The earlier windows, decayed.
    std::vector<double> windows;
  };

  [[nodiscard]] double usage_of(const Account& account) const {
    return account.past + account.offset + account.rate * (now_ - window_.start);
  }
  [[nodiscard]] Time beginning_of(double window) const;
  void close_window(Account& account) const;

  UsageWindows rules_;
  double origin_;
  std::function<Time(Time)> tick_;
  Span window_{Time::dawn(), Time::dawn()};
  double window_number_ = 0;
  Time now_;
  Account everyone_;
  ByCredential<std::vector<Account>> accounts_;
};

}  // namespace gridwright
