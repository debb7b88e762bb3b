#include <algorithm>

#include <gridwright/batch/cluster/throttles.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright {
namespace {

/// For a measure that falls with time, the amount for each second of the job's limit.
double amount_of(const ClusterJob& job, Measure measure, Stage stage) {
  const Demand& demand = job.demand;
  const bool is_placed = stage == Stage::running && job.held_nodes > 0;
  switch (measure) {
    case Measure::cores:
    case Measure::core_seconds:
      return is_placed ? job.held_cores : demand.cores;
    case Measure::nodes:
      return is_placed ? job.held_nodes : demand.nodes;
    case Measure::memory:
      return is_placed ? job.held(&Resources::memory) : demand.memory;
    case Measure::gpus:
      return is_placed ? job.held(&Resources::gpus) : demand.gpus;
    case Measure::equivalents:
      return demand.equivalents;
    case Measure::billing:
      return billing_of(job.identity->partition, amount_of(job, Measure::cores, stage),
                        amount_of(job, Measure::nodes, stage), amount_of(job, Measure::memory, stage),
                        amount_of(job, Measure::gpus, stage));
    default:
      return 1;
  }
}

}  // namespace

std::vector<Throttle> Throttles::for_names(const Credentials& names) {
  std::vector<Throttle> throttles;
  for (const LimitRule* rule : limits_for(rules_, names)) {
    throttles.push_back({rule, names_.intern(rule->total_for(names))});
    totals_.resize(names_.size(), {rule->stage});
  }
  return throttles;
}

const Throttle* Throttles::find_passed(const ClusterJob& job, Stage stage, Level level, std::optional<Time> now) const {
  for (const Throttle& throttle : job.identity->throttles) {
    const LimitRule& rule = *throttle.rule;
    if (rule.stage != stage) continue;
    const Total& total = totals_[throttle.total];
    const double own = amount_of(job, rule.measure, stage) * (rule.falls() ? job.wall_time() : 1);
    const double limit = level == Level::soft ? std::min(rule.soft, rule.hard) : rule.hard;
    const double others = now ? total.fixed - total.rate * now->seconds() : 0;
    if (others + own > limit * (1 + 1e-12)) return &throttle;
  }
  return nullptr;
}

void Throttles::count(const ClusterJob& job, Stage stage, int sign) {
  for (const Throttle& throttle : job.identity->throttles) {
    if (throttle.rule->stage != stage) continue;
    Total& total = totals_[throttle.total];
    const double amount = sign * amount_of(job, throttle.rule->measure, stage);
    if (!throttle.rule->falls()) {
      total.fixed += amount;
    } else if (stage != Stage::running) {
      total.fixed += amount * job.wall_time();
    } else {
      total.fixed += amount * (job.start + job.wall_time()).seconds();
      total.rate += amount;
    }
    // Rounding must not leave anything behind.
    if ((total.jobs += sign) == 0) total = {stage};
  }
}

void Throttles::reset(Stage stage) {
  for (Total& total : totals_) {
    if (total.stage == stage) total = {stage};
  }
}

bool Throttles::has(Stage stage) const { return contains(rules_, stage, &LimitRule::stage); }

}  // namespace gridwright
