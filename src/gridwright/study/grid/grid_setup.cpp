#include <algorithm>
#include <map>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/cell.hpp>
#include <gridwright/study/grid/broker_settings.hpp>
#include <gridwright/study/grid/grid_setup.hpp>
#include <gridwright/study/grid/network_settings.hpp>
#include <gridwright/study/grid/platform_settings.hpp>
#include <gridwright/study/grid/site_conditions.hpp>

namespace gridwright {
namespace {

using enum SettingType;

Names names_of(std::span<const GridSite> sites) {
  Names names;
  for (const GridSite& site : sites) names.intern(site.name);
  return names;
}

/// Hosts of a platform are its sites, so either column may name one.
void pin_jobs(const JobTable& jobs, bool hosts_are_sites, GridSetup& setup, std::vector<std::string>& notices) {
  setup.pins.assign(jobs.size(), no_site);
  if (!has_named_sites(jobs, setup.sites, notices)) return;
  const std::vector<SiteId> by_site = sites_by_name(jobs, jobs.site, setup.sites);
  const std::vector<SiteId> by_host =
      hosts_are_sites ? sites_by_name(jobs, jobs.host, setup.sites) : std::vector<SiteId>();
  for (Row job = 0; job < jobs.size(); ++job) {
    setup.pins[job] =
        hosts_are_sites && jobs.host.id(job) != 0 ? by_host[jobs.host.id(job)] : by_site[jobs.site.id(job)];
  }
}

InputError unfit_error(const JobTable& jobs, Row job, std::string_view where) {
  std::string request = format_count(jobs.cores_asked(job), "core");
  if (jobs.memory[job] > 0) request += fmt::format(", {} MiB", format_number(jobs.memory[job]));
  if (jobs.gpus[job] > 0) request += ", " + format_count(jobs.gpus[job], "GPU");
  if (jobs.features.id(job) != 0) request += ", and the features " + quote(jobs.features[job]);
  return InputError("job {} asks for {}, which {}; change the sites, or leave it out with --filter",
                    quote(jobs.id[job]), request, where);
}

void check_fit(const JobTable& jobs, Row job, const GridSite& site) {
  if (!site.can_run(jobs, job))
    throw unfit_error(jobs, job, fmt::format("site {} cannot give one job", quote(site.name)));
}

/// Asks idle copies of the sites what their rules make of a job.
class Trial {
 public:
  Trial(const JobTable& jobs, const GridSetup& setup) : plans_(setup.sites), ledger_(jobs), sites_(plans_.size()) {
    engine_.run_until(setup.begin);
  }

  std::string_view refusal(Row job, SiteId site) {
    if (plans_[site].lacks_reservation(ledger_.jobs(), job)) return "no_such_reservation";
    if (!plans_[site].has_rules) return {};
    if (!sites_[site]) sites_[site] = plans_[site].build(engine_, ledger_);
    return sites_[site]->refusal(job);
  }

 private:
  std::span<const GridSite> plans_;
  Engine engine_;
  Ledger ledger_;
  std::vector<std::unique_ptr<Site>> sites_;
};

void check_experiment(const JobTable& jobs, const Experiment& experiment, const GridSetup& setup, Trial& trial) {
  SiteId last_fit = no_site;
  for (const Row job : experiment.jobs) {
    if (const SiteId pin = setup.pins[job]; pin != no_site) {
      if (std::ranges::binary_search(experiment.sites, pin)) continue;
      throw InputError("job {} is for site {}, which does not meet its broker's requirements", quote(jobs.id[job]),
                       quote(setup.sites[pin].name));
    }
    const auto is_equipped = [&](SiteId site) { return setup.sites[site].can_run(jobs, job); };
    const auto can_run = [&](SiteId site) { return is_equipped(site) && trial.refusal(job, site).empty(); };
    if (last_fit != no_site && can_run(last_fit)) continue;
    if (const auto fit = std::ranges::find_if(experiment.sites, can_run); fit != experiment.sites.end()) {
      last_fit = *fit;
      continue;
    }
    const auto equipped = std::ranges::find_if(experiment.sites, is_equipped);
    if (equipped == experiment.sites.end()) {
      throw unfit_error(jobs, job, "no site that its broker may use can give one job");
    }
    std::string reason(trial.refusal(job, *equipped));
    std::ranges::replace(reason, '_', ' ');
    throw InputError(
        "no site that its broker may use takes job {} (site {}: {}); change the sites, or leave it out with --filter",
        quote(jobs.id[job]), quote(setup.sites[*equipped].name), reason);
  }
}

void check_jobs(const JobTable& jobs, bool is_extended, GridSetup& setup, std::vector<std::string>& notices) {
  if (!setup.experiments.empty()) {
    Trial trial(jobs, setup);
    for (const Experiment& experiment : setup.experiments) check_experiment(jobs, experiment, setup, trial);
  }
  for (Row job = 0; job < jobs.size(); ++job) {
    SiteId& pin = setup.pins[job];
    if (pin == no_site && setup.experiments.empty() && !is_extended) {
      if (setup.sites.size() > 1) throw no_site_error(jobs, job);
      pin = 0;
    }
    // One machine with a queue counts the jobs that are too wide for it as lost work.
    const bool is_replay = setup.sites.size() == 1 && setup.sites.front().has_queue && setup.experiments.empty();
    if (pin != no_site && !is_replay) check_fit(jobs, job, setup.sites[pin]);
  }
  if (!jobs.limit.empty() && !std::ranges::all_of(setup.sites, &GridSite::has_queue)) {
    notices.emplace_back("sites that share their cores do not stop a job at its limit");
  }
}

void read_controls(const Scope& scenario, const Workload& workload, GridSetup& setup) {
  const std::vector<Scope> entries = scenario.entries("control");
  if (entries.empty()) return;
  const JobTable& jobs = workload.jobs;
  std::map<std::string_view, std::vector<Row>> rows;
  for (const Scope& entry : entries) rows[entry.text("job")];
  for (Row job = 0; job < jobs.size(); ++job) {
    if (const auto found = rows.find(jobs.id[job]); found != rows.end()) found->second.push_back(job);
  }
  const Names sites = names_of(setup.sites);
  const Clock clock{workload.zone, DateOrder::unknown, jobs.origin};
  for (const Scope& entry : entries) {
    const Time time(
        entry.parsed("at", [&](const std::string& at) { return parse_cell(CellType::instant, at, clock); }));
    const auto action = entry.choice<JobControl::Action>("action");
    const std::vector<Row>& named = rows[entry.text("job")];
    if (named.empty()) throw entry.error("job", fmt::format("no job has the id {}", quote(entry.text("job"))));
    const auto find_site = [&](const std::string& name) {
      const NameId found = sites.find(name).value_or(0);
      if (found == 0) throw InputError("unknown site {}; {}", quote(name), suggest(name, sites.all()));
      for (const Row job : named) check_fit(jobs, job, setup.sites[found - 1]);
      return found - 1;
    };
    const SiteId site = action == JobControl::Action::move ? entry.parsed("site", find_site) : no_site;
    for (const Row job : named) setup.controls.push_back({time, job, action, site});
  }
}

}  // namespace

std::string_view GridSetup::endpoint_name(Endpoint endpoint) const {
  if (platform) return platform->node_name(endpoint);
  return endpoint < sites.size() ? sites[endpoint].name : users[endpoint - sites.size()];
}

std::vector<Setting> grid_scenario_settings() {
  Setting action =
      choice_setting("action", {"cancel", "pause", "resume", "move"}, "A paused or moved job keeps its progress.");
  action.fallback = {};
  return {start_date_setting(),
          failure_setting(),
          broker_setting(),
          information_setting(),
          entries_setting("control", "Something that is done to a job during the run.",
                          {
                              {"at", text, "", "When: a time on the jobs' clock, or a date if they have dates."},
                              {"job", text, "", "The job's id."},
                              action,
                              {"site", text, "", "Where a job is moved to."},
                          }),
          platform_setting(),
          network_setting()};
}

bool has_grid_settings(const Scope& scenario) {
  return scenario.has("broker") || scenario.has("control") || scenario.has("platform") ||
         scenario.table("workload").has("transfers");
}

bool has_named_sites(const JobTable& jobs, std::span<const GridSite> sites, std::vector<std::string>& notices) {
  if (!sites.empty() && !sites.front().name.empty()) return true;
  if (!jobs.site.empty()) notices.emplace_back("the scenario has no sites, so the jobs' site column is not used");
  return false;
}

InputError no_site_error(const JobTable& jobs, Row job) {
  return InputError("job {} names no site, and there are several; give it one in the 'site' column, or add a [broker]",
                    quote(jobs.id[job]));
}

std::vector<SiteId> sites_by_name(const JobTable& jobs, const NameColumn& column, std::span<const GridSite> sites) {
  const Names known = names_of(sites);
  std::vector<SiteId> found(column.names().size(), no_site);
  for (Row job = 0; job < column.size(); ++job) {
    if (column.id(job) == 0 || found[column.id(job)] != no_site) continue;
    const std::optional<NameId> site = known.find(column[job]);
    if (!site) {
      throw InputError("job {} is for the unknown {} {}; {}", quote(jobs.id[job]),
                       &column == &jobs.host ? "host" : "site", quote(column[job]), suggest(column[job], known.all()));
    }
    found[column.id(job)] = *site - 1;
  }
  return found;
}

GridSetup set_up_grid(const Scope& scenario, const Workload& workload, std::vector<GridSite> sites,
                      std::shared_ptr<const Platform> platform, std::vector<std::string>& notices) {
  const JobTable& jobs = workload.jobs;
  GridSetup setup;
  setup.seed = static_cast<std::uint64_t>(scenario.integer("seed"));
  setup.begin = jobs.size() > 0 ? jobs.ready(0) : Time::never();
  setup.sites = std::move(sites);
  setup.platform = std::move(platform);
  setup.users = jobs.user.names();
  pin_jobs(jobs, setup.platform && !scenario.has("site"), setup, notices);
  if (scenario.has("broker") && jobs.size() > 0) read_brokers(scenario, jobs, setup);
  check_jobs(jobs, workload.extend != nullptr, setup, notices);
  read_controls(scenario, workload, setup);
  read_network(scenario, jobs, setup, notices);
  if (workload.extend) workload.extend(scenario, jobs, setup, notices);
  return setup;
}

}  // namespace gridwright
