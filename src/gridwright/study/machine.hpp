#pragma once

#include <string>
#include <vector>

#include <gridwright/core/scope.hpp>
#include <gridwright/study/site_plan.hpp>
#include <gridwright/study/workload.hpp>

namespace gridwright {

Setting site_setting();

/// The scenario's sites, or the one that it implies.
std::vector<SitePlan> plan_sites(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices);

}  // namespace gridwright
