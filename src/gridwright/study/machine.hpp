#pragma once

#include <string>
#include <vector>

#include <gridwright/core/scope.hpp>
#include <gridwright/grid/grid_site.hpp>
#include <gridwright/study/site_plan.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {

class Platform;

/// The sites of a scenario, each in two views.
struct SiteList {
  std::vector<SitePlan> plans;
  std::vector<GridSite> sites;
  bool is_grid = false;  ///< Whether any site is more than a queue.
};

Setting site_setting();

/// The scenario's sites, else the hosts of its platform if it has one, else the one site that it implies.
SiteList plan_machine(const Scope& scenario, const Workload& workload, const Platform* platform,
                      std::vector<std::string>& notices);

}  // namespace gridwright
