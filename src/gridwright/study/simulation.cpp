#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/study/data/data_study.hpp>
#include <gridwright/study/data/workflow_study.hpp>
#include <gridwright/study/grid/grid_results.hpp>
#include <gridwright/study/grid/platform_settings.hpp>
#include <gridwright/study/machine.hpp>
#include <gridwright/study/model_kind.hpp>
#include <gridwright/study/run.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/simulation.hpp>
#include <gridwright/study/summary.hpp>

namespace gridwright {
namespace {

Workload jobs_at_sites(const Scope& scenario) {
  if (const std::string_view table = model_table(scenario); !table.empty())
    throw scenario.error(table,
                         "this command is for jobs at sites; 'simulate --out' writes what happens in this model");
  return workload_of(scenario, read_model_files(scenario));
}

bool has_only_transfers(const Scope& scenario) {
  const Scope workload = scenario.table("workload");
  return workload.has("transfers") && !workload.has("file") && !workload.has("generator");
}

}  // namespace

bool has_no_submissions(const Scope& scenario) { return scenario.has("workflow") || has_only_transfers(scenario); }

Workload workload_of(const Scope& scenario, Log files) {
  if (scenario.has("workflow")) return workflow_workload(scenario);
  if (has_only_transfers(scenario)) return {};
  return prepare_workload(scenario, with_generated_jobs(scenario, std::move(files)));
}

Simulation::Simulation(Settings& settings) : Simulation(settings, jobs_at_sites(Scope(settings))) {}

Simulation::Simulation(Settings& settings, Workload workload)
    : workload_(with_files(settings, std::move(workload))), notices_(workload_.notices) {
  const Scope scenario(settings);
  std::shared_ptr<const Platform> platform = read_platform(scenario, notices_, workload_.other_files.get());
  SiteList machine = plan_machine(scenario, workload_, platform.get(), notices_);
  sites_ = std::move(machine.plans);
  has_queue_ = std::ranges::any_of(machine.sites, &GridSite::has_queue);
  double cores = 0;
  for (const GridSite& site : machine.sites) speed_ += (site.speed - speed_) * site.cores / (cores += site.cores);
  if (machine.is_grid || workload_.extend || has_grid_settings(scenario)) {
    grid_ = std::make_shared<GridSetup>(
        set_up_grid(scenario, workload_, std::move(machine.sites), std::move(platform), notices_));
    if (grid_->extension && grid_->extension->replaces_sites()) has_queue_ = false;
  } else {
    route_jobs(machine.sites);
  }
  append_all(notices_, check_settings_were_used(settings));
}

void Simulation::route_jobs(std::span<const GridSite> sites) {
  const JobTable& jobs = workload_.jobs;
  if (!has_named_sites(jobs, sites, notices_)) return;
  site_by_name_ = sites_by_name(jobs, jobs.site, sites);
  site_by_name_.front() = 0;
  bool has_named_misfit = false;
  for (Row job = 0; job < jobs.size(); ++job) {
    if (sites.size() > 1 && jobs.site.id(job) == 0) throw no_site_error(jobs, job);
    const GridSite& site = sites[site_of(jobs, job)];
    if (jobs.cores_asked(job) <= site.cores || std::exchange(has_named_misfit, true)) continue;
    notices_.push_back(fmt::format("job {} is the first that is too wide for its site: it asks for {}, and {} has {}",
                                   quote(jobs.id[job]), format_count(jobs.cores_asked(job), "core"), quote(site.name),
                                   format_number(site.cores)));
  }
}

Result Simulation::run() const {
  Run run(*this);
  Result result{run.finish()};
  result.summary = summarise(*this, result.jobs);
  if (sites_.size() == 1) result.summary.merge(run.site(0).figures());
  if (!run.stuck().is_null()) result.summary.set("stuck", run.stuck());
  if (!grid_) return result;
  result.grid = std::make_shared<GridResult>(GridResult{grid_, run.grid()->close(), workload_.jobs.id});
  result.summary.merge(result.grid->figures(result.jobs));
  return result;
}

Faults Simulation::audit(const Result& result) const {
  Faults faults = audit_jobs(workload_.jobs, result.jobs);
  append_all(faults, audit_dependencies(result.jobs));
  std::vector<std::vector<Row>> rows(sites_.size());
  if (result.grid) {
    append_all(faults, result.grid->audit(result.jobs));
    if (grid_->extension && grid_->extension->replaces_sites()) return faults;
    rows = result.grid->rows_by_site(result.jobs);
  } else {
    for (Row row = 0; row < result.jobs.size(); ++row) rows[site_of(result.jobs, row)].push_back(row);
  }
  for (std::size_t site = 0; site < sites_.size(); ++site) {
    if (rows[site].empty()) continue;
    JobTable here = result.jobs;
    if (sites_.size() > 1) here.keep(rows[site]);
    append_all(faults, sites_[site].audit(here));
  }
  return faults;
}

Result Simulation::measured(Result result) const {
  if (drop_warm_up(workload_, result.jobs)) result.summary.merge(summarise(*this, result.jobs));
  return result;
}

}  // namespace gridwright
