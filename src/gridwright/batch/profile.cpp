#include <algorithm>
#include <bit>
#include <limits>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <gridwright/batch/profile.hpp>
#include <gridwright/core/bisect.hpp>

namespace gridwright {
namespace {

constexpr std::int32_t all_cores = std::numeric_limits<std::int32_t>::max();

/// Steps are compared this many at a time, and as many follow the last real one.
constexpr std::size_t batch = 32;

/// A bit for each step of a batch that has fewer than `cores` free.
std::uint32_t blocked_steps(const std::int32_t* free, std::int32_t cores) {
#ifdef __SSE2__
  const auto four = [&](int at) {
    return _mm_cmplt_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(free + at)), _mm_set1_epi32(cores));
  };
  const auto eight = [&](int at) { return _mm_packs_epi32(four(at), four(at + 4)); };
  const auto sixteen = [&](int at) -> std::uint32_t {
    return _mm_movemask_epi8(_mm_packs_epi16(eight(at), eight(at + 8)));
  };
  return sixteen(0) | sixteen(16) << 16;
#else
  std::uint32_t bits = 0;
  for (std::size_t i = 0; i < batch; ++i) bits |= (free[i] < cores ? 1U : 0U) << i;
  return bits;
#endif
}

}  // namespace

void Profile::reset(Time now, std::int32_t cores) {
  times_.assign(1 + batch, Time::never());
  free_.assign(1 + batch, all_cores);
  times_[0] = now;
  free_[0] = cores;
}

void Profile::append_release(Time time, std::int32_t cores) {
  const std::size_t index = times_.size() - batch;
  times_[index] = time;
  free_[index] = free_[index - 1] + cores;
  times_.push_back(Time::never());
  free_.push_back(all_cores);
}

void Profile::advance(Time now) {
  constexpr std::size_t inserts_between_sweeps = 8;
  if (times_[1] <= now || inserted_ >= inserts_between_sweeps) {
    const std::size_t end = times_.size() - batch;
    std::size_t step = step_at(now);
    std::size_t kept = 1;
    free_[0] = free_[step];
    for (std::int32_t before = free_[0]; ++step < end;) {
      times_[kept] = times_[step];
      free_[kept] = free_[step];
      kept += free_[step] != before ? 1 : 0;
      before = free_[step];
    }
    times_.resize(kept + batch);
    free_.resize(kept + batch);
    std::fill_n(&times_[kept], batch, Time::never());
    std::fill_n(&free_[kept], batch, all_cores);
    inserted_ = 0;
  }
  times_.front() = now;
}

Profile::Levels Profile::change(Point from, Time until, std::int32_t cores) {
  Levels before{all_cores, -all_cores};
  if (from.time >= until) return before;
  std::size_t first = from.step;
  if (times_[first] < from.time) first = insert_step(first + 1, from.time);
  std::size_t step = first;
  for (; times_[step] < until; ++step) {
    before.least = std::min(before.least, free_[step]);
    before.most = std::max(before.most, free_[step]);
    free_[step] += cores;
  }
  if (times_[step] > until) free_[insert_step(step, until)] -= cores;
  return before;
}

Profile::Point Profile::earliest_fit(std::int32_t cores, Seconds length, Time held_from, std::size_t first) const {
  const Time* const times = times_.data();
  const auto fit_at = [=](std::size_t step) { return Point{times[step] < held_from ? times[step] : held_from, step}; };
  std::size_t hole = first;  // Where the hole began that is still open.
  for (; times[first] < held_from; first += batch) {
    const std::uint32_t blocked = blocked_steps(&free_[first], cores);
    // Each blocked step that follows a free one closes a hole.
    std::uint32_t closes = blocked & ~(blocked << 1 | (hole == first ? 1 : 0));
    // Where steps are dense, a whole batch is over before any job could end.
    if (times[first + batch - 1] < std::min(times[hole] + length, held_from)) closes = 0;
    for (; closes != 0; closes &= closes - 1) {
      const int close = std::countr_zero(closes);
      const std::uint32_t before = blocked & ((1U << close) - 1);
      const std::size_t open = before == 0 ? hole : first + std::bit_width(before);
      const Time end = times[first + close];
      if (end >= held_from || end >= times[open] + length) return fit_at(open);
    }
    if (blocked != 0) hole = first + std::bit_width(blocked);
  }
  return fit_at(hole);
}

std::int32_t Profile::least_free(Point from, Time until) const {
  std::int32_t least = all_cores;
  for (std::size_t step = from.step; times_[step] < until; ++step) least = std::min(least, free_[step]);
  return least;
}

void Profile::describe_room(Room& room) const {
  room.steps = {{free_.front(), Time::never()}};
  for (std::size_t step = 1; step < times_.size() && room.steps.back().cores > 0; ++step) {
    if (free_[step] >= room.steps.back().cores) continue;
    room.steps.back().until = times_[step];
    room.steps.push_back({free_[step], Time::never()});
  }
  std::ranges::reverse(room.steps);
}

std::size_t Profile::step_at(Time time) const {
  return count_before(&times_[1], times_.size() - batch - 1, [time](Time start) { return start <= time; });
}

std::size_t Profile::step_near(Time time, std::size_t from) const {
  constexpr std::size_t near = 8;
  const std::size_t low = from - std::min(from, near);
  if (low + 2 * near >= times_.size() || times_[low] > time || times_[low + 2 * near] <= time) return step_at(time);
  std::size_t step = low;
  for (std::size_t i = 1; i < 2 * near; ++i) step += times_[low + i] <= time ? 1 : 0;
  return step;
}

/// Splits the step before `index`, and returns where the new one is. If a step nearby no longer changes anything, it
/// makes way, so that the rest stay where they are.
std::size_t Profile::insert_step(std::size_t index, Time time) {
  constexpr std::size_t near = 24;
  const std::int32_t cores = free_[index - 1];
  const std::size_t end = times_.size() - batch;
  for (std::size_t distance = 0; distance < near; ++distance) {
    // The step at `index` may seem spare only because the caller is not yet done.
    if (const std::size_t later = index + 1 + distance; later < end && free_[later] == free_[later - 1]) {
      std::copy_backward(&times_[index], &times_[later], &times_[later + 1]);
      std::copy_backward(&free_[index], &free_[later], &free_[later + 1]);
      times_[index] = time;
      free_[index] = cores;
      return index;
    }
    if (const std::size_t earlier = index - 1 - distance;
        distance + 1 < index && free_[earlier] == free_[earlier - 1]) {
      std::copy(&times_[earlier + 1], &times_[index], &times_[earlier]);
      std::copy(&free_[earlier + 1], &free_[index], &free_[earlier]);
      times_[index - 1] = time;
      free_[index - 1] = cores;
      return index - 1;
    }
  }
  ++inserted_;
  times_.insert(times_.begin() + static_cast<std::ptrdiff_t>(index), time);
  free_.insert(free_.begin() + static_cast<std::ptrdiff_t>(index), cores);
  return index;
}

}  // namespace gridwright
