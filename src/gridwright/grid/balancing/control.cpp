#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/grid/balancing/control.hpp>

namespace gridwright::balancing {

Desk::Desk(Engine& engine, Seconds decision_time, Callback decide)
    : engine_(engine),
      decision_time_(decision_time),
      decide_(decide),
      time_left_(decision_time),
      alarm_(engine, Phase::normal, Callback::to<&Desk::next>(this)) {}

void Desk::submit(std::uint32_t tag) {
  const bool is_free = is_open_ && queue_.empty();
  if (is_free && decision_time_ == 0) return decide_(tag);
  queue_.push_back(tag);
  if (is_free) alarm_.set(engine_.now() + decision_time_);
}

void Desk::next(std::uint64_t /*unused*/) {
  const std::uint32_t tag = queue_.front();
  queue_.pop_front();
  if (!queue_.empty()) alarm_.set(engine_.now() + decision_time_);
  decide_(tag);
}

void Desk::close() {
  is_open_ = false;
  time_left_ = queue_.empty() ? decision_time_ : alarm_.time() - engine_.now();
  alarm_.set(Time::never());
}

void Desk::open() {
  is_open_ = true;
  if (!queue_.empty()) alarm_.set(engine_.now() + time_left_);
}

Failover::Failover(Engine& engine, const Setup& setup, const FailureRules::Cycle& cycle, Desk& desk, Record& record,
                   std::function<bool()> goes_on)
    : engine_(engine),
      setup_(setup),
      cycle_(cycle),
      desk_(desk),
      record_(record),
      goes_on_(std::move(goes_on)),
      random_(setup.seed, "balancer failures") {
  await_failure(setup.begin);
}

void Failover::await_failure(Time from) {
  constexpr Seconds shortest_uptime = 1e-3;
  engine_.schedule(from + std::max(cycle_.uptime(random_), shortest_uptime), Phase::first,
                   Callback::to<&Failover::fail>(this));
}

void Failover::fail(std::uint64_t /*unused*/) {
  if (!goes_on_()) return;
  desk_.close();
  Outage outage{engine_.now(), engine_.now() + cycle_.downtime(random_), false};
  if (setup_.control.standby) {
    const auto [heartbeat, misses, takeover] = *setup_.control.standby;
    const Time noticed = setup_.begin + (std::floor((outage.start - setup_.begin) / heartbeat) + misses) * heartbeat;
    const Time taken_over = std::max({noticed, standby_ready_, outage.start}) + takeover;
    outage.is_taken_over = taken_over < outage.end;
    // The one that failed becomes the standby, once it is repaired.
    if (outage.is_taken_over) standby_ready_ = std::exchange(outage.end, taken_over);
  }
  record_.outages.push_back(outage);
  engine_.schedule(outage.end, Phase::first, Callback::to<&Failover::resume>(this));
}

void Failover::resume(std::uint64_t /*unused*/) {
  desk_.open();
  await_failure(engine_.now());
}

}  // namespace gridwright::balancing
