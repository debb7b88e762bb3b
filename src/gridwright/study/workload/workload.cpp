#include <algorithm>
#include <array>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/own_choice.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/formats/log_reader.hpp>
#include <gridwright/model/cluster/task_group.hpp>
#include <gridwright/study/batch/configuration.hpp>
#include <gridwright/study/workload/generators.hpp>
#include <gridwright/study/workload/workload.hpp>
#include <gridwright/study/workload/workload_edits.hpp>

namespace gridwright {
namespace {

using enum SettingType;

/// Gives the jobs without an id their position, and those without cores their default.
void fill_in_defaults(JobTable& jobs) {
  bool has_all_ids = true;
  for (Row row = 0; row < jobs.size(); ++row) {
    has_all_ids = has_all_ids && !jobs.id[row].empty();
    if (!is_known(jobs.cores[row])) jobs.cores.set(row, std::max(jobs.cores_asked(row), jobs.nodes[row]));
  }
  if (has_all_ids) return;
  TextColumn ids;
  for (Row row = 0; row < jobs.size(); ++row)
    ids.set(row, jobs.id[row].empty() ? std::to_string(row + 1) : jobs.id[row]);
  jobs.id = std::move(ids);
}

void count_cores_of_groups(JobTable& jobs) {
  std::vector<std::int32_t> cores(jobs.groups.names().size());
  for (Row row = 0; row < jobs.groups.size(); ++row) {
    if (jobs.groups.id(row) == 0) continue;
    try {
      std::int32_t& total = cores[jobs.groups.id(row)];
      for (const TaskGroup& group : total == 0 ? parse_task_groups(jobs.groups[row]) : std::vector<TaskGroup>())
        total += group.tasks * group.per_task.cores;
      jobs.cores.set(row, total);
    } catch (const InputError& fault) {
      throw InputError("job {}: {}", quote(jobs.id[row]), fault.what());
    }
  }
}

/// The jobs that are measured, as the log has them.
JobTable logged_part(JobTable jobs, Time measured_from) {
  jobs.state = {};
  if (measured_from == Time::dawn()) return jobs;
  std::vector<Row> rows;
  for (Row row = 0; row < jobs.size(); ++row) {
    if (jobs.submit[row] >= measured_from) rows.push_back(row);
  }
  jobs.keep(rows);
  return jobs;
}

void apply_what_ifs(const Scope& scenario, const Clock& clock, Workload& workload) {
  const Scope settings = scenario.table("workload");
  JobTable& jobs = workload.jobs;
  const auto seed = static_cast<std::uint64_t>(scenario.integer("seed"));
  edit_jobs(settings, clock, seed, workload.opening, jobs, workload.notices);
  if (const double load = settings.number("load"); load != 1) {
    const Time anchor = std::max(workload.opening, std::ranges::min(jobs.submit.values(), std::less()));
    scale_load(jobs, load, anchor);
    if (workload.measured_from > anchor) workload.measured_from = anchor + (workload.measured_from - anchor) / load;
  }
  if (settings.has("jitter")) jitter_arrivals(jobs, settings.number("jitter"), seed, workload.opening);
  if (settings.has("edit") || settings.has("job") || settings.has("jitter")) sort_by_arrival(jobs);
}

Log read_given_logs(const std::vector<std::string>& paths, const ReadOptions& options) {
  try {
    return read_logs(paths, options);
  } catch (const InputError& fault) {
    const auto is_at_fault = [&](const std::string& path) { return std::string_view(fault.what()).starts_with(path); };
    const auto path = std::ranges::find_if(paths, is_at_fault);
    if (path == paths.end() || !is_configuration_file(*path)) throw;
    throw InputError(Place{*path},
                     "this is a scheduler's configuration, not a log; put --config before each such file");
  }
}

}  // namespace

Setting workload_setting() {
  std::vector<Setting> members{
      {.name = "file", .type = path, .help = "Logs or job tables.", .is_list = true},
      {"skip_bad", flag, "false", "Count damaged records and go on."},
      names_setting("columns", "The columns of a log that has no header."),
      names_setting("ignore_columns", "Columns of a job table to leave out."),
      choice_setting("date_order", {"auto", "dmy", "mdy"}, "How to read a date such as 01/02/2025."),
      choice_setting("decimal_mark", {"auto", "point", "comma"}, "How to read a number such as 1.234 or 1,234."),
      {.name = "load",
       .type = number,
       .fallback = "1",
       .help = "Multiplies the load, by dividing the gaps between arrivals.",
       .least = 1e-3,
       .most = 1e9},
      choice_setting("estimates", {"given", "exact", "predicted"},
                     "What the scheduler plans with: each job's limit, its true run time, or the mean of its "
                     "user's last two jobs."),
      time_setting("jitter", "",
                   "Delays each submission at random by up to this, to see how much of a result is chance."),
      generator_setting(),
  };
  for (const std::vector<Setting>& more : {selection_settings(), edit_settings()}) append_all(members, more);
  return table_setting("workload", "The jobs, and what-ifs on them.", std::move(members));
}

Zone zone_of(const Scope& scenario) {
  return scenario.parsed("tz", [](const std::string& name) { return Zone(name); });
}

ReadOptions read_options(const Scope& scenario) {
  const Scope workload = scenario.table("workload");
  return {workload.flag("skip_bad"),
          zone_of(scenario),
          workload.list("columns"),
          workload.list("ignore_columns"),
          workload.choice<DateOrder>("date_order"),
          std::array{'\0', '.', ','}[workload.choice<std::size_t>("decimal_mark")],
          {.hosts = workload.has("from")}};
}

std::optional<Log> jobs_in_memory(const Scope& scenario) {
  const std::any* supplied = scenario.table("workload").supplied("file");
  return supplied == nullptr ? std::nullopt : std::optional(std::any_cast<const OwnChoice<Log>&>(*supplied)(scenario));
}

Log read_workload_files(const Scope& scenario) {
  const Scope workload = scenario.table("workload");
  if (std::optional<Log> in_memory = jobs_in_memory(scenario)) return std::move(*in_memory);
  if (workload.has("file")) return read_given_logs(workload.list("file"), read_options(scenario));
  if (workload.has("generator")) return {};
  const std::string named = configured_workload(scenario);
  if (named.empty() && workload.has("job")) return {};
  if (named.empty())
    throw InputError("there are no jobs; give a log, or a scenario with workload.file or a workload.generator");
  return read_logs({&named, 1}, read_options(scenario));
}

Log with_generated_jobs(const Scope& scenario, Log files) {
  const Scope workload = scenario.table("workload");
  // The files may have been read through another copy of the scenario, and these settings have had their effect.
  if (!files.format.empty()) static_cast<void>(std::pair(workload.list("file"), read_options(scenario)));
  const auto seed = static_cast<std::uint64_t>(scenario.integer("seed"));
  auto jobs = static_cast<double>(files.jobs.size());
  for (const Scope& generator : workload.entries("generator")) {
    if ((jobs += generator.number_or("jobs", 0)) > most_jobs)
      throw generator.error("jobs", "a run may have at most " + format_count(most_jobs, "job"));
  }
  for (const Scope& generator : workload.entries("generator")) generate_jobs(generator, seed, files);
  return files;
}

Log gather_jobs(const Scope& scenario) { return with_generated_jobs(scenario, read_workload_files(scenario)); }

Workload prepare_workload(const Scope& scenario, Log log) {
  const Scope settings = scenario.table("workload");
  Workload workload{std::move(log.jobs), {}, log.skipped, log.cores, zone_of(scenario), std::move(log.notices)};
  JobTable& jobs = workload.jobs;
  if (!jobs.logged_start.empty()) {
    jobs.start = std::move(jobs.logged_start);
    jobs.end = std::move(jobs.logged_end);
  }
  fill_in_defaults(jobs);
  count_cores_of_groups(jobs);
  const Clock clock{workload.zone, settings.choice<DateOrder>("date_order"), jobs.origin};
  const Selection selection(settings, jobs, clock);
  append_all(workload.notices, selection.unknown_names(jobs));
  selection.apply(jobs, workload.skipped);
  workload.measured_from = selection.measured_from();
  workload.opening = selection.opening();
  workload.logged = logged_part(jobs, workload.measured_from);
  workload.skipped.add("not_measured", jobs.size() - workload.logged.size());
  if (workload.logged.size() == 0 && !settings.has("job")) {
    const std::string why = workload.skipped.total() > 0 ? "; skipped: " + workload.skipped.to_words() : "";
    throw InputError(Place{join(settings.list("file"), ", ")}, "there is no job to simulate{}", why);
  }
  apply_what_ifs(scenario, clock, workload);
  workload.dependencies = std::make_shared<Dependencies>(jobs, workload.notices);
  return workload;
}

}  // namespace gridwright
