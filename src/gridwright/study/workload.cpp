#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/log_reader.hpp>
#include <gridwright/model/cluster/task_group.hpp>
#include <gridwright/model/job_filter.hpp>
#include <gridwright/study/configuration.hpp>
#include <gridwright/study/generators.hpp>
#include <gridwright/study/workload.hpp>

namespace gridwright {
namespace {

using enum SettingType;

Zone zone_of(const Scope& scenario) {
  return scenario.parsed("tz", [](const std::string& name) { return Zone(name); });
}

/// The jobs that the window and the filter let through.
class Selection {
 public:
  Selection(const Scope& workload, const JobTable& jobs, const Clock& clock)
      : from_(read_bound(workload, "from", clock, Time::dawn())),
        to_(read_bound(workload, "to", clock, Time::never())) {
    if (from_ >= to_) throw workload.error("to", "the window must end after it begins");
    if (!workload.has("filter")) return;
    filter_ =
        workload.parsed("filter", [&](const std::string& expression) { return JobFilter(expression, jobs, clock); });
  }

  /// Why a job is left out; empty if it is not.
  [[nodiscard]] std::string_view objection(const JobTable& jobs, Row row) const {
    if (jobs.submit[row] < from_ || jobs.submit[row] >= to_) return "outside_window";
    if (filter_ && !filter_->matches(jobs, row)) return "filtered_out";
    return unplayable(jobs, row);
  }

 private:
  static Time read_bound(const Scope& workload, std::string_view name, const Clock& clock, Time otherwise) {
    if (!workload.has(name)) return otherwise;
    return workload.parsed(name, [&](const std::string& bound) {
      // On a clock of Unix seconds, "2025" is a year and not a moment in 1970.
      const bool is_year = clock.origin == 0.0 && bound.size() == 4 && std::ranges::all_of(bound, is_digit);
      return Time(parse_cell(CellType::instant, is_year ? bound + "-01" : bound, clock));
    });
  }

  Time from_;
  Time to_;
  std::optional<JobFilter> filter_;
};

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

/// A file in order keeps its order. In any other, such as a log of ends, job numbers break the ties if there are any.
void sort_by_arrival(const JobTable& jobs, std::vector<Row>& rows) {
  const bool is_numbered = std::ranges::all_of(rows, [&](Row row) { return is_digit(jobs.id[row].front()); });
  const bool was_in_order = std::ranges::is_sorted(rows, std::less(), [&](Row row) { return jobs.submit[row]; });
  std::ranges::stable_sort(rows, [&](Row a, Row b) {
    if (jobs.ready(a) != jobs.ready(b)) return jobs.ready(a) < jobs.ready(b);
    return is_numbered && !was_in_order && natural_less(jobs.id[a], jobs.id[b]);
  });
}

void select_jobs(const Selection& selection, JobTable& jobs, Tally& skipped) {
  std::vector<Row> rows;
  bool keeps_all = true;
  bool is_sorted = true;
  Time latest = Time::dawn();
  const auto list_rows_before = [&](Row end) {
    rows.resize(end);
    std::iota(rows.begin(), rows.end(), 0);
  };
  for (Row row = 0; row < jobs.size(); ++row) {
    if (const std::string_view objection = selection.objection(jobs, row); !objection.empty()) {
      skipped.add(objection);
      if (std::exchange(keeps_all, false)) list_rows_before(row);
      continue;
    }
    is_sorted = is_sorted && std::exchange(latest, jobs.ready(row)) <= jobs.ready(row);
    if (!keeps_all) rows.push_back(row);
  }
  if (keeps_all && is_sorted) return;
  if (keeps_all) list_rows_before(jobs.size());
  if (!is_sorted) sort_by_arrival(jobs, rows);
  jobs.keep(rows);
}

/// Packs the arrivals closer together, from the first on.
void scale_load(JobTable& jobs, double load) {
  const Time first = std::ranges::min(jobs.submit.values(), std::less());
  for (Column<Time>* column : {&jobs.submit, &jobs.eligible}) {
    for (Time& time : column->edit()) time = first + (time - first) / load;
  }
}

}  // namespace

Setting workload_setting() {
  return table_setting(
      "workload", "The jobs, and what-ifs on them.",
      {
          {.name = "file", .type = path, .help = "Logs or job tables.", .is_list = true},
          {"skip_bad", flag, "false", "Count damaged records and go on."},
          {.name = "columns", .type = text, .help = "The columns of a log that has no header.", .is_list = true},
          {.name = "ignore_columns", .type = text, .help = "Columns of a job table to leave out.", .is_list = true},
          choice_setting("date_order", {"auto", "dmy", "mdy"}, "How to read a date such as 01/02/2025."),
          choice_setting("decimal_mark", {"auto", "point", "comma"}, "How to read a number such as 1.234 or 1,234."),
          {"from", text, "", "Keep the jobs submitted at or after this date, or time on the log's clock (`30d`)."},
          {"to", text, "", "Keep the jobs submitted before this date or time."},
          {"filter", text, "", "Keep the jobs that match, such as `user = alice,bob and cores >= 64`."},
          {.name = "load",
           .type = number,
           .fallback = "1",
           .help = "Multiplies the load, by dividing the gaps between arrivals.",
           .least = 1e-3,
           .most = 1e9},
          choice_setting("estimates", {"given", "exact", "predicted"},
                         "What the scheduler plans with: each job's limit, its true run time, or the mean of its "
                         "user's last two jobs."),
          generator_setting(),
      });
}

std::string_view unplayable(const JobTable& jobs, Row row) {
  if (!is_known(jobs.runtime[row]) && !is_known(jobs.work[row])) return "never_ran";
  return jobs.cores_asked(row) == 0 ? "no_size" : "";
}

ReadOptions read_options(const Scope& scenario) {
  const Scope workload = scenario.table("workload");
  return {workload.flag("skip_bad"),
          zone_of(scenario),
          workload.list("columns"),
          workload.list("ignore_columns"),
          workload.choice<DateOrder>("date_order"),
          std::array{'\0', '.', ','}[workload.choice<std::size_t>("decimal_mark")]};
}

Log gather_jobs(const Scope& scenario) {
  const Scope workload = scenario.table("workload");
  if (!workload.has("file") && !workload.has("generator")) {
    if (const std::string named = configured_workload(scenario); !named.empty())
      return read_logs({&named, 1}, read_options(scenario));
    throw InputError("there are no jobs; give a log, or a scenario with workload.file or a workload.generator");
  }
  Log log = workload.has("file") ? read_logs(workload.list("file"), read_options(scenario)) : Log();
  const auto seed = static_cast<std::uint64_t>(scenario.integer("seed"));
  for (const Scope& generator : workload.entries("generator")) generate_jobs(generator, seed, log);
  return log;
}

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
  select_jobs(Selection(settings, jobs, clock), jobs, workload.skipped);
  if (jobs.size() == 0) {
    const std::string why = workload.skipped.total() > 0 ? "; skipped: " + workload.skipped.to_words() : "";
    throw InputError(Place{join(settings.list("file"), ", ")}, "there is no job to simulate{}", why);
  }

  workload.dependencies = std::make_shared<Dependencies>(jobs, workload.notices);
  workload.logged = jobs;
  workload.logged.state = {};
  if (const double load = settings.number("load"); load != 1) scale_load(jobs, load);
  return workload;
}

}  // namespace gridwright
