#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include <gridwright/batch/pool_policy.hpp>
#include <gridwright/batch/room.hpp>
#include <gridwright/core/bisect.hpp>

namespace gridwright {

inline constexpr Ticket no_ticket = std::numeric_limits<Ticket>::max();

/// A job of this length is still in its lane, but no search finds it.
inline constexpr Seconds hidden_length = 1e300;

/// A queue's jobs sorted into one lane per width. Within a lane only a job's length decides whether it fits, so the
/// search for the next job that fits costs the number of widths, not of jobs.
template <class Jobs>
class Lanes {
 public:
  struct Lane {
    std::int32_t cores;
    Jobs jobs;
    Seconds shortest;  ///< The queue keeps this up to date.
  };

  [[nodiscard]] bool has_job_within(std::int32_t cores) const { return !lanes_.empty() && lanes_[0].cores <= cores; }
  [[nodiscard]] const std::vector<Lane>& all() const { return lanes_; }

  /// The lane of that width, which is opened with `open()` as its jobs if there is none.
  template <class Open>
  Lane& of_width(std::int32_t cores, Open open) {
    const auto at = position(cores);
    return at != lanes_.end() && at->cores == cores ? *at : *lanes_.insert(at, {cores, open(), forever});
  }

  Lane& of_width(std::int32_t cores) { return *position(cores); }
  void close(const Lane& lane) { lanes_.erase(lanes_.begin() + (&lane - lanes_.data())); }

  /// The job to backfill next, or `no_ticket`.
  /// `first(jobs, longest, until)` is a lane's first job in queue order that is no longer than `longest` and ends by
  /// `until`; there is one. `precedes(a, b)` is the queue order.
  template <class First, class Precedes>
  Ticket next_that_fits(const Room& room, Time now, BackfillOrder order, First first, Precedes precedes) const {
    Ticket best = no_ticket;
    Seconds best_length = hidden_length / 2;
    auto lane = lanes_.begin();
    for (const Room::Step step : room.steps) {
      for (; lane != lanes_.end() && lane->cores <= step.cores; ++lane) {
        if (now + lane->shortest > step.until || lane->shortest > best_length) continue;
        if (order == BackfillOrder::shortest && lane->shortest < best_length) {
          best = no_ticket;
          best_length = lane->shortest;
        }
        const Ticket candidate = first(lane->jobs, best_length, step.until);
        if (best == no_ticket || precedes(candidate, best)) best = candidate;
      }
    }
    return best;
  }

 private:
  auto position(std::int32_t cores) {
    return lanes_.begin() +
           count_before(lanes_.begin(), lanes_.size(), [cores](const Lane& l) { return l.cores < cores; });
  }

  std::vector<Lane> lanes_;  ///< Narrowest first; none is empty.
};

}  // namespace gridwright
