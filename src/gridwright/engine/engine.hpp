#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// Orders what happens at one instant. Within a phase, events run in the order they were scheduled.
enum class Phase : std::uint8_t {
  first,    ///< Bookkeeping that must precede every decision. Starts no job.
  arrival,  ///< The workload's arrivals, in their order.
  normal,   ///< Completions and most else.
  last,     ///< Decisions that wait for all that the instant brings.
};

/// A member function to call with one number. Unlike std::function it never allocates.
struct Callback {
  template <auto Method, class Object>
  static Callback to(Object* object) {
    return {[](void* self, std::uint64_t argument) { (static_cast<Object*>(self)->*Method)(argument); }, object};
  }

  void operator()(std::uint64_t argument) const { function(object, argument); }

  void (*function)(void*, std::uint64_t) = nullptr;
  void* object = nullptr;
};

/// Names a scheduled event. The default names none.
enum class EventId : std::uint64_t {};

/// The clock and the events to come. An ordinary object: a process may run any number side by side.
class Engine {
 public:
  /// The time of the event being handled, or of the last one. Before any, `Time::dawn()`.
  [[nodiscard]] Time now() const { return now_; }

  /// Calls `callback(argument)` at a time that is not in the past. O(log n).
  EventId schedule(Time time, Phase phase, Callback callback, std::uint64_t argument = 0);

  /// Does nothing if the event has run or was cancelled. Amortised O(1).
  void cancel(EventId event);

  /// Calls `callback(i)` at `times[i]`. The times must be sorted and outlive the run; they never enter the heap.
  void add_arrivals(std::span<const Time> times, Callback callback);

  /// When the next event is due; `Time::never()` if there is none.
  [[nodiscard]] Time next_time();

  /// Handles one event. False if there is none.
  bool step();

  /// Handles every event up to and including `time`, and leaves the clock there.
  void run_until(Time time);

  void run() {
    while (step()) {
    }
  }

 private:
  /// Time, phase, sequence number and slot, from the top bit down: one comparison orders two events.
  __extension__ using Key = unsigned __int128;

  struct Slot {
    Callback callback;
    std::uint64_t argument = 0;
    EventId event{};
  };

  struct Cursor {
    std::span<const Time> times;
    std::size_t next = 0;
    Callback callback;
  };

  static Key key_of(Time time, std::uint64_t rank) { return Key{time.ordinal()} << 64 | rank; }
  static Time time_of(Key key) { return Time::of_ordinal(static_cast<std::uint64_t>(key >> 64)); }

  void find_next_arrival();
  void drop_cancelled_top();
  void pop();
  void sift_up(std::size_t hole, Key key);
  void purge_cancelled();

  Time now_ = Time::dawn();
  std::vector<Key> heap_;
  std::vector<Slot> slots_;
  std::vector<std::uint32_t> free_slots_;
  std::uint64_t scheduled_ = 0;
  std::size_t cancelled_ = 0;  ///< Of the events still in the heap.

  std::vector<Cursor> cursors_;
  std::size_t next_cursor_ = 0;
  Key next_arrival_ = ~Key{0};
};

}  // namespace gridwright
