#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/batch/room.hpp>
#include <gridwright/core/time.hpp>

namespace gridwright {

/// Free cores over time, from now on, as a step function. Every operation is linear in the steps at worst.
class Profile {
 public:
  /// The fewest and the most cores that were free during a span.
  struct Levels {
    std::int32_t least;
    std::int32_t most;
  };

  /// A start, and the cores that are free throughout the job's length from there.
  struct Fit {
    Time start;
    std::int32_t cores;
  };

  explicit Profile(std::int32_t cores) { reset(Time::dawn(), cores); }

  void reset(Time now, std::int32_t cores);

  /// Frees cores for good at a time after every step so far.
  void append_release(Time time, std::int32_t cores);

  /// Forgets the past.
  void advance(Time now);

  /// Frees cores during [from, until), or books them if negative. Returns the levels there before the change.
  Levels change(Time from, Time until, std::int32_t cores);

  /// The earliest start that has `cores` free for `length`, or else up to `held_from`, where the job has a booking of
  /// its own. Holes that end by `from` are not considered. Returns `held_from` if there is nothing earlier.
  [[nodiscard]] Fit earliest_fit(std::int32_t cores, Seconds length, Time from = Time::dawn(),
                                 Time held_from = Time::never()) const;

  void describe_room(Room& room) const;

 private:
  [[nodiscard]] std::size_t step_at(Time time) const;
  void insert_step(std::size_t index, Time time);
  void erase_step(std::size_t index);

  // Step i has free_[i] cores from times_[i] on. A last step at `never`, with all cores free, ends every search.
  std::vector<Time> times_;
  std::vector<std::int32_t> free_;
};

}  // namespace gridwright
