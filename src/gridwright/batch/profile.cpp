#include <algorithm>
#include <limits>

#include <gridwright/batch/profile.hpp>
#include <gridwright/core/bisect.hpp>

namespace gridwright {
namespace {

constexpr std::int32_t all_cores = std::numeric_limits<std::int32_t>::max();

}  // namespace

void Profile::reset(Time now, std::int32_t cores) {
  times_ = {now, Time::never()};
  free_ = {cores, all_cores};
}

void Profile::append_release(Time time, std::int32_t cores) {
  const std::size_t index = times_.size() - 1;
  insert_step(index, time);
  free_[index] += cores;
}

void Profile::advance(Time now) {
  if (times_[1] <= now) {
    const auto past = static_cast<std::ptrdiff_t>(step_at(now));
    times_.erase(times_.begin(), times_.begin() + past);
    free_.erase(free_.begin(), free_.begin() + past);
  }
  times_.front() = now;
}

Profile::Levels Profile::change(Time from, Time until, std::int32_t cores) {
  Levels before{all_cores, -all_cores};
  if (from >= until) return before;
  std::size_t first = step_at(from);
  if (times_[first] < from) insert_step(++first, from);
  std::size_t step = first;
  for (; times_[step] < until; ++step) {
    before = {std::min(before.least, free_[step]), std::max(before.most, free_[step])};
    free_[step] += cores;
  }
  if (times_[step] > until) {
    insert_step(step, until);
    free_[step] -= cores;
  } else if (free_[step] == free_[step - 1] && until < Time::never()) {
    erase_step(step);
  }
  if (first > 0 && free_[first] == free_[first - 1]) erase_step(first);
  return before;
}

Profile::Fit Profile::earliest_fit(std::int32_t cores, Seconds length, Time from, Time held_from) const {
  const Time* const times = times_.data();
  const std::int32_t* const free = free_.data();
  std::size_t step = from <= times[0] ? 0 : step_at(from);
  while (step > 0 && free[step] >= cores && free[step - 1] >= cores) --step;
  while (true) {
    while (free[step] < cores && times[step] < held_from) ++step;
    const Time start = times[step];
    if (start >= held_from) return {held_from, 0};
    const Time end = std::min(start + length, held_from);
    std::int32_t least = all_cores;
    for (; times[step] < end && free[step] >= cores; ++step) least = std::min(least, free[step]);
    if (times[step] >= end) return {start, least};
  }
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
  return count_before(times_.begin() + 1, times_.size() - 2, [time](Time start) { return start <= time; });
}

void Profile::insert_step(std::size_t index, Time time) {
  const std::int32_t cores = free_[index - 1];
  times_.insert(times_.begin() + static_cast<std::ptrdiff_t>(index), time);
  free_.insert(free_.begin() + static_cast<std::ptrdiff_t>(index), cores);
}

void Profile::erase_step(std::size_t index) {
  times_.erase(times_.begin() + static_cast<std::ptrdiff_t>(index));
  free_.erase(free_.begin() + static_cast<std::ptrdiff_t>(index));
}

}  // namespace gridwright
