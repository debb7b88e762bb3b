#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <gridwright/core/distribution.hpp>
#include <gridwright/model/step_trace.hpp>

namespace gridwright {

/// How a site fails, and what becomes of its jobs.
struct FailureRules {
  struct Cycle {
    Distribution uptime;
    Distribution downtime;
    std::int32_t cores;  ///< Lost in each failure.
  };

  std::optional<Cycle> cycle;
  std::shared_ptr<const StepTrace> trace;  ///< The share of the cores that work.
  Seconds checkpoint = 0;                  ///< Of computing between checkpoints; 0 for none.
  std::int32_t retries = 100;

  [[nodiscard]] bool can_fail() const { return cycle || trace; }
};

/// How many of a site's cores work, as time goes by.
class SiteAvailability {
 public:
  /// The rules must outlive this.
  SiteAvailability(const FailureRules& rules, std::int32_t cores, Random random)
      : rules_(rules), cores_(cores), random_(random) {}

  /// Times must not fall from call to call. The first spell of uptime begins with the first call, and a spell that
  /// was not asked about in time lasts until it is.
  TraceStep at(Time time);

 private:
  const FailureRules& rules_;
  std::int32_t cores_;
  Random random_;
  bool is_up_ = false;
  Time spell_end_ = Time::dawn();
};

}  // namespace gridwright
