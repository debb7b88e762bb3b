#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gridwright/grid/strategy.hpp>

namespace gridwright {

enum class Pricing : std::uint8_t { posted, tender };

/// A deadline or a budget: an amount, or a factor from 0 for the least that could do to 1 for the most it could take.
struct Allowance {
  double value = forever;
  bool is_factor = false;
};

/// One user's jobs, and the terms on which a broker is to get them done.
struct Experiment {
  std::string user;
  std::vector<Row> jobs;      ///< In order of arrival.
  std::vector<SiteId> sites;  ///< Those that meet the user's requirements, in order.
  Endpoint home = 0;
  Time start;
  StrategyKind strategy = strategy_kinds().front();
  Allowance deadline;  ///< From the start.
  Allowance budget;
  double jobs_per_core = 1;  ///< How many may be under way at a site.
  Pricing pricing = Pricing::posted;
};

struct ExperimentLimits {
  Seconds deadline;
  double budget;
};

/// The deadline and budget as amounts. Factors go by `rated`, a plan with the offers of idle sites.
ExperimentLimits resolve_limits(const Experiment& experiment, std::vector<JobNeed> needs, Seconds arrivals_last,
                                Plan& rated);

/// The order in which strategies that plan ahead take jobs.
void sort_shortest_first(std::vector<JobNeed>& needs, double speed);

}  // namespace gridwright
