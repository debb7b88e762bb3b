#include <algorithm>
#include <cmath>

#include <gridwright/engine/failure/availability.hpp>

namespace gridwright {

TraceStep SiteAvailability::at(Time time) {
  constexpr Seconds shortest_spell = 1e-3;
  TraceStep working = rules_.trace ? rules_.trace->at(time, 1) : TraceStep{1, Time::never()};
  working.value = std::round(working.value * cores_);
  if (!rules_.cycle) return working;
  if (time >= spell_end_) {
    is_up_ = !is_up_;
    spell_end_ = time + std::max((is_up_ ? rules_.cycle->uptime : rules_.cycle->downtime)(random_), shortest_spell);
  }
  return {std::max(working.value - (is_up_ ? 0 : rules_.cycle->cores), 0.0), std::min(working.until, spell_end_)};
}

}  // namespace gridwright
