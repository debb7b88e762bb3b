#pragma once

#include <memory>
#include <optional>

#include <gridwright/engine/cpu/local_load.hpp>
#include <gridwright/engine/pace.hpp>

namespace gridwright {

/// The product of a trace of speed, what a local load leaves over, and a constant. Either of the first may be absent.
class VaryingPace final : public Pace {
 public:
  VaryingPace(std::shared_ptr<const StepTrace> trace, std::optional<LocalLoad> load, double factor = 1);

  /// `Time::never()` if the speed falls to 0 for good, or the run would last for more than a thousand years.
  [[nodiscard]] Time finish(Time start, Seconds length) const override;
  [[nodiscard]] Seconds progress(Time from, Time until) const override;

  [[nodiscard]] TraceStep at(Time time) const;

 private:
  struct Reach {
    Time time;
    Seconds progress;
  };

  /// Goes on until either bound is met.
  [[nodiscard]] Reach walk(Time from, Time until, Seconds length) const;

  std::shared_ptr<const StepTrace> trace_;
  std::optional<LocalLoad> load_;
  double factor_;
  Seconds progress_per_period_ = 0;  ///< 0 unless the pace repeats.
};

}  // namespace gridwright
