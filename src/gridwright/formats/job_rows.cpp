#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/job_rows.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {

std::vector<const JobColumn*> map_job_columns(std::span<const std::string> names, const Place& place,
                                              const ReadOptions& options, Log& log) {
  std::vector<const JobColumn*> columns;
  for (const std::string& name : names) {
    const bool is_ignored = std::ranges::any_of(
        options.ignore_columns, [&](const std::string& ignored) { return equal_ignoring_case(ignored, name); });
    const JobColumn* column = is_ignored ? nullptr : find_job_column(name);
    if (is_ignored) log.ignored.push_back(fmt::format("column {}: named in workload.ignore_columns", quote(name)));
    if (column == nullptr && !is_ignored && !name.empty()) {
      throw InputError(place, "unknown column {}; {} (to leave it out, name it in workload.ignore_columns)",
                       quote(name), suggest_job_column(name));
    }
    if (const auto twin = std::ranges::find(columns, column); column != nullptr && twin != columns.end()) {
      throw InputError(place, "columns {} and {} both mean '{}'; name one in workload.ignore_columns",
                       quote(names[twin - columns.begin()]), quote(name), column->name);
    }
    columns.push_back(column);
  }
  const auto has = [&](std::string_view name) { return contains(columns, find_job_column(name)); };
  if (!has("submit")) throw InputError(place, "a job table needs a 'submit' column");
  if (!has("runtime") && !has("work") && !(has("start") && has("end"))) {
    throw InputError(place, "a job table needs a 'runtime' or 'work' column, or 'start' and 'end'");
  }
  return columns;
}

void finish_job(JobTable& jobs, Row row, Time submit) {
  if (!is_known(submit)) throw InputError("submit is empty");
  if (jobs.end[row] < jobs.start[row]) throw InputError("the job ends before it starts");
  if (!is_known(jobs.runtime[row]) && !is_known(jobs.work[row]) && is_known(jobs.end[row] - jobs.start[row])) {
    jobs.runtime.set(row, std::max(0.0, jobs.end[row] - jobs.start[row] - known_or(jobs.suspended[row], 0)));
  }
  if (jobs.nodes[row] > 1 && !is_known(jobs.cores[row]) && !is_known(jobs.allocated_cores[row]))
    jobs.cores.set(row, jobs.nodes[row]);
  jobs.submit.set(row, submit);
}

void set_job_text(const JobColumn& column, JobTable& jobs, Row row, std::string_view cell) {
  if (const auto* names = std::get_if<NameColumn JobTable::*>(&column.member)) {
    (jobs.**names).set(row, cell);
  } else if (const auto* texts = std::get_if<TextColumn JobTable::*>(&column.member)) {
    (jobs.**texts).set(row, cell);
  } else {
    jobs.state.set(row, parse_state_cell(cell));
  }
}

std::optional<Seconds> special_limit(std::string_view cell) {
  if (is_one_of(cell, "unlimited infinite inf partition_limit")) return forever;
  return cell == "-1" ? std::optional(unknown<double>) : std::nullopt;
}

bool has_unix_times(const JobTable& jobs) {
  constexpr Seconds earliest = 5e8;
  return jobs.size() > 0 &&
         std::ranges::all_of(jobs.submit.values(), [](Time submit) { return submit.seconds() >= earliest; });
}

}  // namespace gridwright
