#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numeric>

#include <gridwright/analysis/core_ranges.hpp>
#include <gridwright/analysis/timeline.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/result_folder.hpp>
#include <gridwright/model/cell.hpp>
#include <gridwright/study/export.hpp>
#include <gridwright/study/result_files.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> columns_left_out(const JobTable& jobs, std::string_view format, std::string_view kept) {
  std::vector<std::string_view> names;
  for (const JobColumn& column : job_columns()) {
    if (column.is_in(jobs) && !is_one_of(column.name, kept)) names.push_back(column.name);
  }
  if (names.empty()) return {};
  return {fmt::format("{} has no place for {}", format, join(names, ", "))};
}

/// The machine's size, if the input is one result's folder.
std::optional<std::int32_t> cores_of_result(const std::vector<std::string>& inputs) {
  if (inputs.size() != 1) return {};
  const double cores = summary_in(inputs.front())["cores"].number();
  if (!(cores > 0) || !is_valid_cell(CellType::count, cores)) return {};
  return static_cast<std::int32_t>(cores);
}

/// A name that is a plain whole number; -1 for any other.
std::int64_t number_named(std::string_view name) {
  const std::int64_t number = parse_integer(name).value_or(-1);
  return number >= 0 && std::to_string(number) == name ? number : -1;
}

/// SWF's number for each name of a column: its own if all are numbers, else its place in order of appearance.
std::vector<std::int64_t> swf_numbers(const NameColumn& column, std::string_view name,
                                      std::vector<std::string_view>& renumbered) {
  std::vector<std::int64_t> numbers{-1};
  std::ranges::transform(column.names().all(), std::back_inserter(numbers), number_named);
  if (std::ranges::count(numbers, -1) == 1) return numbers;
  std::iota(numbers.begin() + 1, numbers.end(), 1);
  renumbered.push_back(name);
  return numbers;
}

int swf_status(JobState state) {
  using enum JobState;
  if (state == unstated || state == pending || state == running || state == suspended) return -1;
  if (state == cancelled || state == rejected || state == held) return 5;
  return state == completed ? 1 : 0;
}

std::string_view batsim_state(const JobTable& jobs, Row row) {
  const JobState state = jobs.state[row];
  if (!has_run(jobs, row)) return "REJECTED";
  if (state == JobState::completed || state == JobState::unstated) return "COMPLETED_SUCCESSFULLY";
  if (state == JobState::timeout) return "COMPLETED_WALLTIME_REACHED";
  return state == JobState::failed ? "COMPLETED_FAILED" : "COMPLETED_KILLED";
}

/// By row. Each of several sites has numbers of its own.
CoreRanges numbered_cores(const Log& log) {
  const JobTable& jobs = log.jobs;
  std::vector<std::vector<Row>> by_site(jobs.site.names().size());
  for (Row row = 0; row < jobs.size(); ++row) {
    if (has_run(jobs, row)) by_site[jobs.site.id(row)].push_back(row);
  }
  std::erase_if(by_site, [](const std::vector<Row>& rows) { return rows.empty(); });
  CoreRanges all{std::vector<std::string>(jobs.size())};
  for (const std::vector<Row>& rows : by_site) {
    CoreRanges here = assign_core_ranges(jobs, rows, by_site.size() == 1 ? log.cores.value_or(0) : 0, all.end);
    for (std::size_t i = 0; i < rows.size(); ++i) all.of_run[rows[i]] = std::move(here.of_run[i]);
    all.end = here.end;
  }
  return all;
}

}  // namespace

std::vector<std::string> write_swf(const Log& log, Output& output) {
  const JobTable& jobs = log.jobs;
  if (jobs.size() == 0) throw InputError("there is no job to export");
  if (!jobs.work.empty() && jobs.start.empty())
    throw InputError("SWF needs run times, and these jobs state their work; simulate them, and export the result");
  std::vector rows = indices_below<Row>(jobs.size());
  std::ranges::stable_sort(rows, std::less(), [&](Row row) { return jobs.submit[row]; });
  const double first = std::round(jobs.submit[rows.front()].seconds());
  const double shift = jobs.origin == 0.0 || first < 0 ? first : 0;

  std::vector<std::string_view> renumbered;
  std::int64_t last_id = 0;
  const bool keeps_ids = std::ranges::all_of(rows, [&](Row row) {
    const std::int64_t before = std::exchange(last_id, number_named(jobs.id[row]));
    return last_id > before;
  });
  if (!keeps_ids && !jobs.id.empty()) renumbered.emplace_back("id");
  const std::vector users = swf_numbers(jobs.user, "user", renumbered);
  const std::vector groups = swf_numbers(jobs.group, "group", renumbered);
  const std::vector queues = swf_numbers(jobs.queue, "queue", renumbered);
  const std::vector sites = swf_numbers(jobs.site, "site", renumbered);

  output.write(fmt::format("; Version: 2.2\n; MaxJobs: {0}\n; MaxRecords: {0}\n", jobs.size()));
  if (log.cores) output.write(fmt::format("; MaxProcs: {}\n", *log.cores));
  if (jobs.origin) output.write(fmt::format("; UnixStartTime: {:.0f}\n", *jobs.origin + shift));
  if (!log.zone.empty()) output.write(fmt::format("; TimeZoneString: {}\n", printable(log.zone)));
  const auto whole = [](double value) { return std::isfinite(value) ? std::llround(value) : -1; };
  std::size_t rounded = 0;
  std::size_t vanished = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row row = rows[i];
    // Instants are rounded, not lengths, so that a job still starts no sooner than the one before it ends.
    const double submit = std::round(jobs.submit[row].seconds());
    const double start = std::round(jobs.start[row].seconds());
    const Seconds exact = known_or(jobs.end[row] - jobs.start[row], jobs.runtime[row]);
    const Seconds length = known_or(std::round(jobs.end[row].seconds()) - start, std::round(exact));
    rounded += submit != jobs.submit[row].seconds() || std::abs(length - exact) > 0 ? 1 : 0;
    vanished += exact > 0 && length == 0 ? 1 : 0;
    output.write(fmt::format(
        "{} {} {} {} {} {} -1 {} {} {} {} {} {} -1 {} {} -1 -1\n",
        keeps_ids ? number_named(jobs.id[row]) : static_cast<std::int64_t>(i) + 1, whole(submit - shift),
        whole(start - submit), whole(length), is_known(length) ? jobs.cores_held(row) : -1,
        whole(jobs.cpu_seconds[row] / jobs.cores_held(row)), jobs.cores_asked(row), whole(std::ceil(jobs.limit[row])),
        whole(1024 * jobs.memory_per_core[row]), swf_status(jobs.state[row]), users[jobs.user.id(row)],
        groups[jobs.group.id(row)], queues[jobs.queue.id(row)], sites[jobs.site.id(row)]));
  }

  std::vector<std::string> notices = columns_left_out(jobs, "SWF",
                                                      "id submit runtime limit cores memory_per_core user group queue "
                                                      "site start end state allocated_cores cpu_seconds");
  if (!renumbered.empty()) notices.push_back(fmt::format("numbered from 1: {}", join(renumbered, ", ")));
  if (rounded > 0)
    notices.push_back(fmt::format("the times of {} are rounded to seconds", format_count(rounded, "job")));
  if (vanished > 0) notices.back() += fmt::format(", which leaves {} with a run time of 0", vanished);
  return notices;
}

std::vector<std::string> write_batsim_jobs(const Log& log, Output& output) {
  const JobTable& jobs = log.jobs;
  if (jobs.start.empty())
    throw InputError("no job here has a start, so there is no schedule; simulate with --out, and export that folder");
  const CoreRanges ranges = numbered_cores(log);
  CsvWriter table(output,
                  "job_id,workload_name,profile,submission_time,requested_number_of_resources,requested_time,success,"
                  "final_state,starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch,"
                  "allocated_resources,consumed_energy,metadata");
  std::size_t not_run = 0;
  for (Row row = 0; row < jobs.size(); ++row) {
    std::string id = jobs.id[row].empty() ? std::to_string(row + 1) : std::string(jobs.id[row]);
    if (jobs.attempt[row] > 1) id += fmt::format("#{}", jobs.attempt[row]);
    const std::string_view state = batsim_state(jobs, row);
    const Time start = has_run(jobs, row) ? jobs.start[row] : unknown<Time>;
    const Seconds length = jobs.end[row] - start;
    const Time end = has_run(jobs, row) ? jobs.end[row] : unknown<Time>;
    not_run += has_run(jobs, row) ? 0 : 1;
    table.row(id, jobs.cluster[row].empty() ? "w0" : jobs.cluster[row], "", jobs.submit[row], jobs.cores_asked(row),
              std::isfinite(jobs.limit[row]) ? jobs.limit[row] : -1, state == "COMPLETED_SUCCESSFULLY" ? 1 : 0, state,
              start, length, end, start - jobs.submit[row], end - jobs.submit[row],
              length > 0 ? (end - jobs.submit[row]) / length : unknown<double>, ranges.of_run[row], -1, "");
  }

  std::vector<std::string> notices = columns_left_out(
      jobs, "Batsim's table", "id cluster attempt submit runtime limit cores start end state allocated_cores");
  if (not_run > 0) notices.push_back(fmt::format("{} that never ran: marked REJECTED", format_count(not_run, "job")));
  if (log.cores && ranges.end > *log.cores) {
    notices.push_back(fmt::format("jobs hold up to {} cores at once, so the numbers go past the machine's {}",
                                  ranges.end, *log.cores));
  }
  return notices;
}

std::vector<std::string> export_jobs(Settings& settings, ExportFormat format, Output& output) {
  const Scope scenario(settings);
  Log log = gather_jobs(scenario);
  if (!log.cores) log.cores = cores_of_result(scenario.table("workload").list("file"));
  if (scenario.has("cores")) log.cores = static_cast<std::int32_t>(scenario.integer("cores"));
  std::vector<std::string> notices = std::move(log.notices);
  if (log.skipped.total() > 0) notices.push_back("skipped: " + log.skipped.to_words());
  append_all(notices, check_settings_were_used(settings));
  append_all(notices, (format == ExportFormat::swf ? write_swf : write_batsim_jobs)(log, output));
  output.flush();
  return notices;
}

std::vector<std::string> export_jobs(Settings& settings, ExportFormat format, const std::string& path) {
  const std::vector<std::string> inputs = inputs_of(settings, WithScenario::always);
  std::error_code missing;
  const bool is_in_a_given_folder = fs::exists(path, missing) && std::ranges::any_of(inputs, [&](const auto& input) {
                                      const fs::path way = fs::relative(path, input, missing);
                                      return !way.empty() && *way.begin() != "..";
                                    });
  if (is_in_a_given_folder || is_among(path, inputs))
    throw InputError(Place{printable(path)}, "this is part of the input; give --out another name");
  OutputFile file(path);
  std::vector<std::string> notices = export_jobs(settings, format, file);
  file.commit();
  return notices;
}

}  // namespace gridwright
