#include <algorithm>
#include <filesystem>

#include <gridwright/analysis/metrics.hpp>
#include <gridwright/core/datum_list.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/formats/file_kind.hpp>
#include <gridwright/formats/log_reader.hpp>
#include <gridwright/model/job_columns.hpp>
#include <gridwright/study/batch/configuration.hpp>
#include <gridwright/study/file_inspection.hpp>
#include <gridwright/study/grid/grid_setup.hpp>
#include <gridwright/study/grid/platform_inspection.hpp>
#include <gridwright/study/grid/platform_settings.hpp>
#include <gridwright/study/inspection.hpp>
#include <gridwright/study/model_kind.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/simulation.hpp>

namespace gridwright {
namespace {

/// What a replay would do with each job, counted.
Datum describe_jobs(const JobTable& jobs, Tally skipped, std::optional<std::int32_t> machine,
                    double speed = unknown<double>) {
  Tally adjusted;
  std::size_t usable = 0;
  std::int32_t widest = 0;
  double core_seconds = 0;
  for (Row row = 0; row < jobs.size(); ++row) {
    const std::int32_t cores = jobs.cores_asked(row);
    widest = std::max(widest, cores);
    core_seconds += known_or(jobs.runtime[row], known_or(jobs.work[row] / speed, 0)) * jobs.cores_held(row);
    std::string_view objection = unplayable(jobs, row);
    if (objection.empty() && machine && cores > *machine) objection = "too_wide";
    if (!objection.empty()) {
      skipped.add(objection);
      continue;
    }
    ++usable;
    if (!(jobs.limit[row] > 0)) adjusted.add("no_estimate");
    if (jobs.limit[row] > 0 && jobs.runtime[row] > jobs.limit[row]) adjusted.add("cut_at_limit");
  }
  Datum columns = Datum::list();
  for (const JobColumn& column : job_columns()) {
    if (column.is_in(jobs)) columns.push_back(column.name);
  }
  Datum facts;
  facts.set("jobs", usable).set("skipped", skipped.to_datum()).set("adjusted", adjusted.to_datum());
  facts.set("users", jobs.user.names().size() - 1).set("widest_job", widest).set("core_seconds", core_seconds);
  return facts.set("columns", columns);
}

Datum describe_period(const JobTable& jobs, const Zone& zone) {
  Datum facts;
  if (jobs.size() == 0) return facts;
  const auto [first, last] = std::ranges::minmax(jobs.submit.values(), std::less());
  facts.set("first_submit", first.seconds()).set("last_submit", last.seconds());
  if (!jobs.origin) return facts;
  return facts.set("origin", *jobs.origin)
      .set("period", fmt::format("{} to {} {}", zone.format(*jobs.origin + first.seconds()),
                                 zone.format(*jobs.origin + last.seconds()), zone.name()));
}

Datum describe_log(const Log& log, const ReadOptions& options, Settings& settings) {
  Datum facts;
  facts.set("format", log.format).set("records", log.jobs.size() + log.skipped.total());
  facts.merge(describe_jobs(log.jobs, log.skipped, log.cores)).merge(describe_period(log.jobs, options.zone));
  facts.set("site_zone", log.zone.empty() ? Datum() : log.zone).set("cores", log.cores ? Datum(*log.cores) : Datum());
  if (!log.jobs.start.empty()) facts.set("peak_cores", peak_cores(log.jobs));
  std::vector<std::string> notices = log.notices;
  append_all(notices, check_settings_were_used(settings));
  return facts.set("ignored", list_of(log.ignored)).set("notices", list_of(notices));
}

Datum describe_file(const std::string& path, Settings& settings, std::span<const std::string> route) {
  const ReadOptions options = read_options(Scope(settings));
  std::error_code missing;
  if (std::filesystem::is_directory(path, missing))
    return describe_log(read_logs({&path, 1}, options), options, settings);
  Input input(path);
  if (std::optional<Datum> facts = describe_other_file(path, input, options, route)) return std::move(*facts);
  // A pipe can be read only once, and a file may be part of a result.
  const bool is_file = path != "-" && std::filesystem::is_regular_file(path, missing);
  return describe_log(is_file ? read_logs({&path, 1}, options) : read_log(input, options), options, settings);
}

Datum describe_other_model(Settings& settings) {
  const Scope scenario(settings);
  const std::unique_ptr<Model> model = make_model(settings, read_model_files(scenario));
  Datum facts = Datum().set("format", "scenario").merge(describe_model(*model, scenario));
  if (const Workload* tasks = model->given_jobs()) {
    facts.merge(describe_jobs(tasks->jobs, tasks->skipped, 1, 1)).set("adjusted", {});
    facts.merge(describe_period(tasks->jobs, tasks->zone));
  }
  return facts.set("notices", list_of(model->notices()));
}

Datum describe_scenario(Settings& settings, std::span<const std::string> route) {
  const Scope scenario(settings);
  const bool has_work = scenario.has("workload") || scenario.has("workflow");
  if (!model_table(scenario).empty() && route.empty()) return describe_other_model(settings);
  if (scenario.has("platform") && (!has_work || !model_table(scenario).empty())) {
    std::vector<std::string> notices;
    const Datum platform = describe_platform(*read_platform(scenario, notices), route);
    return Datum().set("format", "scenario").merge(platform).set("notices", list_of(notices));
  }
  const Simulation simulation(settings);
  const Workload& workload = simulation.workload();
  Datum sites = Datum::list();
  std::int32_t largest = 0;
  double cores = 0;
  for (const SitePlan& site : simulation.sites()) {
    sites.push_back(Datum()
                        .set("name", site.name.empty() ? Datum() : site.name)
                        .set("cores", site.cores)
                        .set("policy", site.policy));
    largest = std::max(largest, site.cores);
    cores += site.cores;
  }
  Datum facts;
  facts.set("format", "scenario");
  if (workload.jobs.size() > 0) {
    facts.merge(describe_jobs(workload.jobs, workload.skipped, largest, simulation.speed()));
    facts.merge(describe_period(workload.jobs, workload.zone)).set("cores", cores).set("sites", sites);
  }
  if (!simulation.has_queue() || scenario.has("workflow")) facts.set("adjusted", {});
  if (const GridSetup* grid = simulation.grid(); grid != nullptr) {
    if (!grid->experiments.empty()) facts.set("brokers", grid->experiments.size());
    if (!grid->transfers.empty()) facts.set("transfers", grid->transfers.size());
    if (grid->platform) facts.merge(describe_platform(*grid->platform, route));
    if (grid->platform && !scenario.has("site")) facts.set("sites", {});
  }
  return facts.set("notices", list_of(simulation.notices()));
}

}  // namespace

Datum inspect_files(std::span<const std::string> paths, const std::function<void(Settings&)>& adjust,
                    std::span<const std::string> route) {
  Datum findings = Datum::list();
  std::vector<std::string> configuration;
  for (const std::string& path : paths) {
    if (!is_scenario_file(path) && is_configuration_file(path)) {
      configuration.push_back(path);
      continue;
    }
    const bool is_scenario = is_scenario_file(path) && kind_of_file(Input(path).head()) != FileKind::rates;
    Settings settings = is_scenario ? read_scenario({&path, 1}) : Settings(scenario_declaration());
    adjust(settings);
    findings.push_back(
        Datum()
            .set("file", path)
            .merge(is_scenario ? describe_scenario(settings, route) : describe_file(path, settings, route)));
  }
  if (!configuration.empty()) {
    Settings settings(scenario_declaration());
    adjust(settings);
    findings.push_back(describe_configuration(configuration, settings));
  }
  if (!route.empty() &&
      std::ranges::all_of(findings.items(), [](const Datum& file) { return file["route"].is_null(); })) {
    throw InputError("--route needs a platform: a SimGrid file, or a scenario with [platform]");
  }
  return findings;
}

}  // namespace gridwright
