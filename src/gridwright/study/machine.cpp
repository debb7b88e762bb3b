#include <gridwright/study/batch_site.hpp>
#include <gridwright/study/machine.hpp>

namespace gridwright {

Setting site_setting() {
  return entries_setting("site", "A machine. With several, each job goes to the one in its `site` column.",
                         batch_site_settings());
}

std::vector<SitePlan> plan_sites(const Scope& scenario, const Workload& workload, std::vector<std::string>& notices) {
  std::vector<SitePlan> plans;
  for (const Scope& site : scenario.entries("site"))
    plans.push_back(plan_batch_site(scenario, site, workload, notices));
  if (plans.empty()) plans.push_back(plan_implied_site(scenario, workload, notices));
  return plans;
}

}  // namespace gridwright
