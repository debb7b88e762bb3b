#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/batch/room.hpp>
#include <gridwright/core/time.hpp>

namespace gridwright {

/// Free cores over time, from now on, as a step function. Every operation is linear in the steps at worst.
class Profile {
 public:
  /// A time, with the step that it lies in.
  struct Point {
    Time time;
    std::size_t step = 0;
  };

  /// The fewest and the most cores that were free during a span.
  struct Levels {
    std::int32_t least;
    std::int32_t most;
  };

  explicit Profile(std::int32_t cores) { reset(Time::dawn(), cores); }

  void reset(Time now, std::int32_t cores);

  /// Frees cores for good at a time after every step so far.
  void append_release(Time time, std::int32_t cores);

  /// Forgets the past, and the steps that no longer change anything. Until then they stay: when jobs move up, each
  /// tends to need the steps that the one before it left.
  void advance(Time now);

  /// Frees cores during [from, until), or books them if negative. Returns the levels there before.
  Levels change(Time from, Time until, std::int32_t cores) { return change(Point{from, step_at(from)}, until, cores); }
  Levels change(Point from, Time until, std::int32_t cores);

  /// The earliest start, from step `first` on, that has `cores` free for `length`. A job that is booked from
  /// `held_from` needs room only until then, and gets that time back, with no useful step, if there is nothing earlier.
  [[nodiscard]] Point earliest_fit(std::int32_t cores, Seconds length, Time held_from = Time::never(),
                                   std::size_t first = 0) const;

  [[nodiscard]] std::int32_t least_free(Point from, Time until) const;

  /// The step that a time lies in. The nearer that is to step `from`, the quicker.
  [[nodiscard]] std::size_t step_near(Time time, std::size_t from) const;

  void describe_room(Room& room) const;

 private:
  [[nodiscard]] std::size_t step_at(Time time) const;
  std::size_t insert_step(std::size_t index, Time time);

  // Step i has free_[i] cores from times_[i] on. Steps at `never`, with all cores free, end every search.
  std::vector<Time> times_;
  std::vector<std::int32_t> free_;
  std::size_t inserted_ = 0;
};

}  // namespace gridwright
