#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gridwright/core/scope.hpp>
#include <gridwright/engine/pace.hpp>
#include <gridwright/study/site_plan.hpp>
#include <gridwright/study/workload/workload.hpp>

// From settings to space-shared sites.
namespace gridwright {

/// What these sites add to the top of a scenario, and to each of its `site` entries.
std::vector<Setting> batch_scenario_settings();
std::vector<Setting> batch_site_settings();

/// The machine of a scenario without sites: of `cores`, else of the size that the log states, else of its peak use.
SitePlan plan_implied_site(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices);

/// A `site` entry, slowed by `pace` if there is one.
SitePlan plan_batch_site(const Scope& scenario, const Scope& site, const Workload& workload,
                         std::vector<std::string>& notices, const std::shared_ptr<const Pace>& pace = nullptr);

}  // namespace gridwright
