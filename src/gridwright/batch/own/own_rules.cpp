#include <gridwright/batch/own/own_queue.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>

namespace gridwright {

QueueScore OwnRules::score(const JobTable& jobs) const {
  if (!priority) return {};
  return [&jobs, name = priority->name, function = std::shared_ptr(priority->make())](const Request& request,
                                                                                      Time queued, Time now) {
    const BatchJob job(jobs, request.job, request.cores, request.estimate, queued);
    const double value = function->priority(job, now);
    if (std::isnan(value))
      throw InputError("the priority function {} gave job {} a priority of NaN", quote(name), quote(job.id()));
    return value;
  };
}

std::unique_ptr<PoolPolicy> OwnRules::pool_policy(const SchedulerRules& rules, std::int32_t cores,
                                                  const JobTable& jobs) const {
  if (scheduler) return make_own_pool_policy(*this, rules.passes, cores, jobs);
  return rules.policy == BatchPolicy::conservative ? make_conservative_policy(rules, cores, score(jobs))
                                                   : make_backfill_policy(rules, cores, score(jobs));
}

}  // namespace gridwright
