#pragma once

#include <gridwright/engine/cpu/shared_cpu.hpp>
#include <gridwright/engine/cpu/varying_pace.hpp>
#include <gridwright/engine/failure/availability.hpp>
#include <gridwright/model/platform/platform.hpp>

namespace gridwright {

/// The cores of a platform's host, under its traces. While none works, its tasks stand still.
class HostCpu {
 public:
  HostCpu(Engine& engine, const Platform::Host& host, Callback done)
      : engine_(engine),
        speed_(host.speed),
        is_steady_(!host.state_trace),
        failures_{.trace = host.state_trace},
        availability_(failures_, host.cores, Random(0, "unused")),
        pace_(host.speed_trace, std::nullopt),
        cpu_(engine, CpuSharing::fair, host.cores, host.speed_trace ? &pace_ : nullptr, done),
        change_(engine, Phase::last, Callback::to<&HostCpu::follow_trace>(this)) {}

  void start(double operations, std::uint64_t tag) {
    cpu_.start(operations / speed_, 1, tag);
    if (!is_steady_) follow_trace(0);
  }

 private:
  /// A trace may repeat for ever without a working core.
  static constexpr std::size_t most_changes_while_down = 1'000'000;

  void follow_trace(std::uint64_t /*unused*/) {
    const TraceStep working = availability_.at(engine_.now());
    cpu_.resize(static_cast<std::int32_t>(working.value));
    changes_while_down_ = cpu_.cores() > 0 ? 0 : changes_while_down_ + 1;
    const bool matters = cpu_.tasks().places() > 0 && changes_while_down_ < most_changes_while_down;
    change_.set(matters ? working.until : Time::never());
  }

  Engine& engine_;
  double speed_;
  bool is_steady_;
  FailureRules failures_;
  SiteAvailability availability_;
  VaryingPace pace_;
  SharedCpu cpu_;
  Alarm change_;
  std::size_t changes_while_down_ = 0;
};

}  // namespace gridwright
