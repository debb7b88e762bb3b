#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gridwright/core/scope.hpp>
#include <gridwright/engine/network/background.hpp>
#include <gridwright/grid/experiment.hpp>
#include <gridwright/grid/information.hpp>
#include <gridwright/study/grid/grid_extension.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {

/// Something that is done to a job at a set time.
struct JobControl {
  enum class Action : std::uint8_t { cancel, pause, resume, move };

  Time time;
  Row job;
  Action action;
  SiteId site = no_site;
};

/// All that a run needs beyond a batch replay's workload and sites. Runs only read it.
struct GridSetup {
  std::uint64_t seed = 0;
  Time begin;
  std::vector<GridSite> sites;
  std::vector<SiteId> pins;  ///< For each job.
  std::vector<JobControl> controls;
  InformationRules information{0};           ///< Without a broker, nobody needs its updates.
  std::vector<Experiment> experiments;       ///< None without a broker.
  std::shared_ptr<GridExtension> extension;  ///< Null unless that chooses the sites.

  Names users;
  std::vector<Endpoint> homes;               ///< By user.
  std::vector<std::uint32_t> experiment_of;  ///< By user.

  std::vector<double> port_rates;  ///< The sites', then the users'. Empty if none limits anything.
  std::shared_ptr<const Platform> platform;
  FlowRules flow_rules;
  std::vector<BackgroundSource> background;
  std::vector<Transfer> transfers;

  [[nodiscard]] std::string_view endpoint_name(Endpoint endpoint) const;
};

/// What grids add to the top of a scenario.
std::vector<Setting> grid_scenario_settings();

/// Whether the scenario asks for any of that, whatever its sites are like.
bool has_grid_settings(const Scope& scenario);

/// The platform may be null. Throws InputError, also for a job that no site can run.
GridSetup set_up_grid(const Scope& scenario, const Workload& workload, std::vector<GridSite> sites,
                      std::shared_ptr<const Platform> platform, std::vector<std::string>& notices);

/// For each of a column's names, the position of the site of that name; `no_site` for the empty name.
/// Throws InputError, naming a job, if one is for an unknown site.
std::vector<SiteId> sites_by_name(const JobTable& jobs, const NameColumn& column, std::span<const GridSite> sites);

/// If not, and jobs name sites, a notice says so.
bool has_named_sites(const JobTable& jobs, std::span<const GridSite> sites, std::vector<std::string>& notices);

/// The error for a job that could go anywhere, when there is no broker to choose.
InputError no_site_error(const JobTable& jobs, Row job);

}  // namespace gridwright
