#include <gridwright/core/text.hpp>
#include <gridwright/study/run.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/simulation.hpp>
#include <gridwright/study/summary.hpp>

namespace gridwright {

Simulation::Simulation(Settings& settings)
    : Simulation(settings, prepare_workload(Scope(settings), gather_jobs(Scope(settings)))) {}

Simulation::Simulation(Settings& settings, Workload workload)
    : workload_(std::move(workload)),
      notices_(workload_.notices),
      sites_(plan_sites(Scope(settings), workload_, notices_)) {
  route_jobs();
  for (std::string& notice : check_settings_were_used(settings)) notices_.push_back(std::move(notice));
}

void Simulation::route_jobs() {
  const JobTable& jobs = workload_.jobs;
  if (sites_.front().name.empty()) {
    if (!jobs.site.empty()) notices_.emplace_back("the scenario has no sites, so the jobs' site column is not used");
    return;
  }
  Names sites;
  for (const SitePlan& site : sites_) sites.intern(site.name);
  site_by_name_.resize(jobs.site.names().size());
  std::vector<bool> is_routed(site_by_name_.size());
  for (Row job = 0; job < jobs.size(); ++job) {
    if (is_routed[jobs.site.id(job)]) continue;
    is_routed[jobs.site.id(job)] = true;
    const std::optional<NameId> site = sites.find(jobs.site[job]);
    if (!site) {
      throw InputError("job {} is for the unknown site {}; {}", quote(jobs.id[job]), quote(jobs.site[job]),
                       suggest(jobs.site[job], sites.all()));
    }
    if (site == 0 && sites_.size() > 1) {
      throw InputError("job {} names no site, and there are several; give it one in the 'site' column",
                       quote(jobs.id[job]));
    }
    site_by_name_[jobs.site.id(job)] = std::max(*site, 1U) - 1;
  }
}

Result Simulation::run() const {
  Run run(*this);
  JobTable jobs = run.finish();
  Datum summary = summarise(*this, jobs);
  if (sites_.size() == 1) summary.merge(run.site_of(0).figures());
  return {std::move(jobs), std::move(summary)};
}

Faults Simulation::audit(const Result& result) const {
  Faults faults = audit_jobs(workload_.jobs, result.jobs);
  for (std::string& fault : audit_dependencies(result.jobs)) faults.push_back(std::move(fault));
  std::vector<std::vector<Row>> rows(sites_.size());
  for (Row row = 0; row < result.jobs.size(); ++row) rows[site_of(result.jobs, row)].push_back(row);
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    JobTable here = result.jobs;
    if (sites_.size() > 1) here.keep(rows[site]);
    for (std::string& fault : sites_[site].audit(here)) faults.push_back(std::move(fault));
  }
  return faults;
}

}  // namespace gridwright
