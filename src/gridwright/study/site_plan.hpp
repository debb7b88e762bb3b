#pragma once

#include <functional>
#include <memory>
#include <string>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/engine/site.hpp>

namespace gridwright {

/// A site as the scenario describes it, from which each run builds its own.
struct SitePlan {
  std::string name;  ///< Empty for a machine that the scenario only implies.
  std::string policy;
  std::int32_t cores = 0;
  std::function<std::unique_ptr<Site>(Engine&, Ledger&)> build;
  std::function<Faults(const JobTable& runs_here)> audit;
  bool has_rules = false;  ///< Whether it may refuse a job that is not too wide.
};

}  // namespace gridwright
