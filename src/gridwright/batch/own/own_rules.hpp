#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include <gridwright/batch/own/scheduler.hpp>
#include <gridwright/batch/pool_policy.hpp>

namespace gridwright {

struct SchedulerKind {
  std::string name;
  std::function<std::unique_ptr<BatchScheduler>()> make;
};

struct PriorityKind {
  std::string name;
  std::function<std::unique_ptr<PriorityFunction>()> make;
};

/// What a site has in place of the built-in scheduler, or of its priority.
struct OwnRules {
  std::optional<SchedulerKind> scheduler;
  std::optional<PriorityKind> priority;
  Random random{0, "scheduler"};

  /// A fresh priority function, which throws InputError rather than give NaN. Empty if there is none.
  [[nodiscard]] QueueScore score(const JobTable& jobs) const;

  /// Whichever policy these and the built-in rules call for.
  [[nodiscard]] std::unique_ptr<PoolPolicy> pool_policy(const SchedulerRules& rules, std::int32_t cores,
                                                        const JobTable& jobs) const;
};

}  // namespace gridwright
