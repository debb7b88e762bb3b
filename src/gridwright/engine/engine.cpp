#include <algorithm>
#include <cassert>

#include <gridwright/core/error.hpp>
#include <gridwright/core/interruption.hpp>
#include <gridwright/engine/engine.hpp>
#include <gridwright/engine/progress.hpp>

namespace gridwright {
namespace {

constexpr int slot_bits = 26;
constexpr int sequence_bits = 36;
constexpr std::uint64_t events_between_checks = 64;
constexpr std::uint64_t slot_mask = (std::uint64_t{1} << slot_bits) - 1;

constexpr std::uint64_t rank_of(Phase phase, std::uint64_t sequence, std::uint64_t slot) {
  return (static_cast<std::uint64_t>(phase) << sequence_bits | sequence) << slot_bits | slot;
}

constexpr std::uint32_t slot_of(auto key) { return static_cast<std::uint64_t>(key) & slot_mask; }

constexpr std::uint64_t events_between_reports = 256;
thread_local std::function<void(const EngineProgress&)> thread_watcher;

/// Beyond this a double no longer tells one second from the next.
constexpr Time last_time(0x1p53);

[[noreturn, gnu::cold, gnu::noinline]] void refuse(const char* limit) { throw InputError("{}", limit); }

[[gnu::noinline]] void pass_milestone(EngineProgress progress, const auto& cursors) {
  if (progress.events >> sequence_bits != 0) refuse("a run may have at most 68 billion events");
  if (!thread_watcher) return;
  for (const auto& cursor : cursors) {
    progress.arrived += cursor.next;
    progress.arrivals += cursor.times.size();
  }
  thread_watcher(progress);
}

}  // namespace

void watch_engines_of_this_thread(std::function<void(const EngineProgress&)> watcher) {
  thread_watcher = std::move(watcher);
}

EventId Engine::schedule(Time time, Phase phase, Callback callback, std::uint64_t argument) {
  assert(time >= now_);
  if (free_slots_.empty()) {
    if (slots_.size() > slot_mask) refuse("a run may have at most 67 million events pending at once");
    free_slots_.push_back(slots_.size());
    slots_.emplace_back();
  }
  if (++scheduled_ % events_between_checks == 0) [[unlikely]] {
    check_interruption();
    if (scheduled_ % events_between_reports == 0) pass_milestone({now_, scheduled_}, cursors_);
  }
  const std::uint32_t slot = free_slots_.back();
  free_slots_.pop_back();
  const std::uint64_t rank = rank_of(phase, scheduled_, slot);
  slots_[slot].callback = callback;
  slots_[slot].argument = argument;
  slots_[slot].event = EventId{rank};
  heap_.emplace_back();
  sift_up(heap_.size() - 1, key_of(time, rank));
  return EventId{rank};
}

void Engine::cancel(EventId event) {
  if (event == EventId{} || slots_[slot_of(event)].event != event) return;
  slots_[slot_of(event)].event = {};
  if (++cancelled_ > heap_.size() / 2 + 16) purge_cancelled();
}

void Engine::add_arrivals(std::span<const Time> times, Callback callback) {
  assert(std::is_sorted(times.begin(), times.end()) && (times.empty() || times.front() >= now_));
  cursors_.push_back({times, 0, callback});
  find_next_arrival();
}

Time Engine::next_time() {
  drop_cancelled_top();
  const Key next = heap_.empty() ? next_arrival_ : std::min(next_arrival_, heap_.front());
  return next == ~Key{0} ? Time::never() : time_of(next);
}

bool Engine::step() {
  if (cancelled_ > 0) drop_cancelled_top();
  if (heap_.empty() || next_arrival_ < heap_.front()) {
    if (next_arrival_ == ~Key{0}) return false;
    Cursor& cursor = cursors_[next_cursor_];
    const std::size_t index = cursor.next++;
    if (index % events_between_checks == 0) [[unlikely]]
      check_interruption();
    now_ = cursor.times[index];
    find_next_arrival();
    if (index % events_between_reports == 0) pass_milestone({now_, scheduled_}, cursors_);
    cursor.callback(index);
    return true;
  }
  now_ = time_of(heap_.front());
  if (now_ > last_time) [[unlikely]]
    refuse("the run's clock would pass 9e15 s; check the units of work, speeds, sizes and bandwidths");
  Slot& slot = slots_[slot_of(heap_.front())];
  slot.event = {};
  pop();
  slot.callback(slot.argument);
  return true;
}

void Engine::run_until(Time time) {
  while (next_time() <= time && step()) {
  }
  now_ = std::max(now_, time);
}

inline void Engine::find_next_arrival() {
  next_arrival_ = ~Key{0};
  for (std::size_t i = 0; i < cursors_.size(); ++i) {
    const Cursor& cursor = cursors_[i];
    if (cursor.next == cursor.times.size()) continue;
    const Key key = key_of(cursor.times[cursor.next], rank_of(Phase::arrival, 0, 0));
    if (key < next_arrival_) {
      next_arrival_ = key;
      next_cursor_ = i;
    }
  }
}

void Engine::drop_cancelled_top() {
  for (; !heap_.empty() && slots_[slot_of(heap_.front())].event == EventId{}; --cancelled_) pop();
}

inline void Engine::pop() {
  free_slots_.push_back(slot_of(heap_.front()));
  // The hole sinks to a leaf without a branch on the keys, and the last key rises from there: seldom far.
  Key* const keys = heap_.data();
  const std::size_t last = heap_.size() - 1;
  std::size_t hole = 0;
  for (std::size_t child = 1; child < last; child = 2 * hole + 1) {
    child += keys[child + 1] < keys[child] ? 1 : 0;
    keys[hole] = keys[child];
    hole = child;
  }
  if (hole != last) sift_up(hole, keys[last]);
  heap_.pop_back();
}

inline void Engine::sift_up(std::size_t hole, Key key) {
  Key* const keys = heap_.data();
  for (; hole > 0 && key < keys[(hole - 1) / 2]; hole = (hole - 1) / 2) keys[hole] = keys[(hole - 1) / 2];
  keys[hole] = key;
}

void Engine::purge_cancelled() {
  std::erase_if(heap_, [this](Key key) {
    const bool is_cancelled = slots_[slot_of(key)].event == EventId{};
    if (is_cancelled) free_slots_.push_back(slot_of(key));
    return is_cancelled;
  });
  std::make_heap(heap_.begin(), heap_.end(), std::greater());
  cancelled_ = 0;
}

}  // namespace gridwright
