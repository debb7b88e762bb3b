#include <algorithm>
#include <cmath>
#include <numeric>

#include <gridwright/study/workload/daily_cycle.hpp>

namespace gridwright {

DailyCycle::DailyCycle(const std::vector<double>& rates) : steady_ends_{0} {
  std::partial_sum(rates.begin(), rates.end(), std::back_inserter(steady_ends_));
  for (const double total = steady_ends_.back(); Seconds & end : steady_ends_) end = end / total * day;
}

Seconds DailyCycle::warp(Seconds steady) const {
  const Seconds of_day = std::fmod(steady, day);
  const auto end = std::ranges::upper_bound(steady_ends_, of_day);
  const double parts = static_cast<double>(end - steady_ends_.begin() - 1) + (of_day - end[-1]) / (*end - end[-1]);
  return steady - of_day + parts * day / static_cast<double>(steady_ends_.size() - 1);
}

Seconds DailyCycle::unwarp(Seconds time) const {
  const Seconds of_day = std::fmod(time, day);
  const double parts = of_day / day * static_cast<double>(steady_ends_.size() - 1);
  const std::size_t part = std::min(static_cast<std::size_t>(parts), steady_ends_.size() - 2);
  return time - of_day + std::lerp(steady_ends_[part], steady_ends_[part + 1], parts - static_cast<double>(part));
}

}  // namespace gridwright
