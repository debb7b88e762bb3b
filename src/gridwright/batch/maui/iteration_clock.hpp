#pragma once

#include <algorithm>
#include <cmath>

#include <gridwright/model/cluster/maui_rules.hpp>

namespace gridwright::maui {

/// When iterations fall: a poll interval apart, counted from the first job.
class IterationClock {
 public:
  explicit IterationClock(const Rules& rules) : interval_(rules.poll_interval), begins_late_(rules.begins_late) {}

  void job_arrives(Time now) {
    if (!has_begun()) first_ = now + (begins_late_ ? interval_ : 0);
  }

  void iterates(Time now) { last_ = now; }

  [[nodiscard]] bool has_begun() const { return is_known(first_); }
  [[nodiscard]] Time last() const { return last_; }

  /// The first iteration at or after a time.
  [[nodiscard]] Time from(Time time) const {
    return first_ + std::max(std::ceil((time - first_) / interval_), 0.0) * interval_;
  }

  /// The same, of those that are still to come.
  [[nodiscard]] Time next_from(Time time) const {
    const Time next = from(std::max(time, last_ + interval_ / 2));
    return next < time ? from(time + interval_ / 2) : next;
  }

  /// The last that has been, even if it was left out as quiet.
  [[nodiscard]] Time latest_by(Time now) const { return std::max(last_, from(now) - interval_); }

 private:
  Seconds interval_;
  bool begins_late_;
  Time first_ = unknown<Time>;
  Time last_ = Time::dawn();
};

}  // namespace gridwright::maui
