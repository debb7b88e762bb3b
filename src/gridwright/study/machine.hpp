#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/core/scope.hpp>
#include <gridwright/engine/engine.hpp>
#include <gridwright/engine/ledger.hpp>
#include <gridwright/engine/site.hpp>
#include <gridwright/study/workload.hpp>

namespace gridwright {

/// A site as the scenario describes it, from which each run builds its own.
struct SitePlan {
  std::string name;  ///< Empty for a machine that the scenario only implies.
  std::string policy;
  std::int32_t cores = 0;
  std::function<std::unique_ptr<Site>(Engine&, Ledger&)> build;
  std::function<Faults(const JobTable& runs_here)> audit;
};

Setting cores_setting();
Setting site_setting();

/// The scenario's sites. Without any, one pool: of `cores`, else of the size that the log states, else of its peak use.
std::vector<SitePlan> plan_sites(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices);

}  // namespace gridwright
