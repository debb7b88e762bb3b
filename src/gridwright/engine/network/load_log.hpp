#pragma once

#include <gridwright/model/platform/transfers.hpp>

namespace gridwright {

/// Counts the bytes on each link, interval by interval. The intervals double in length as often as their number needs.
class LoadLog {
 public:
  /// With no intervals it keeps nothing.
  LoadLog(std::size_t links, std::size_t most_intervals);

  /// Makes the intervals long enough to reach this time. The first time is where they begin.
  void reach(Time time);

  /// When the current interval is over.
  [[nodiscard]] Time interval_end() const { return interval_end_; }
  void next_interval();

  /// Notes bytes that a link is yet to carry. The time that they will take shows early how long intervals will have
  /// to be, which saves counting short ones only to merge them.
  void expect(LinkId link, double bytes, double bandwidth, Time now);

  void add(LinkId link, double bytes);

  [[nodiscard]] LinkLoads take() { return std::move(loads_); }

 private:
  struct Count {
    std::uint32_t position = 0;  ///< In the current interval, if the link is there.
    double expected = 0;
  };

  void put(LinkId link, double bytes);

  std::size_t most_intervals_;
  LinkLoads loads_;
  Time interval_end_;
  Time earliest_end_ = Time::dawn();
  std::vector<Count> counts_;
};

}  // namespace gridwright
