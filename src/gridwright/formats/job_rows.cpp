#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/job_rows.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {

const TableFields& job_fields() {
  static const TableFields fields = [] {
    std::vector<TableField> all;
    for (const JobColumn& column : job_columns())
      all.push_back({column.name, column.type, column.aliases, column.name == "submit"});
    return TableFields("a job table", std::move(all));
  }();
  return fields;
}

void require_job_length(std::span<const TableColumn> columns, const Place& place) {
  const auto has = [&](std::string_view name) {
    return contains(columns, static_cast<std::size_t>(find_job_column(name) - job_columns().data()),
                    &TableColumn::field);
  };
  if (!has("runtime") && !has("work") && !(has("start") && has("end")))
    throw InputError(place, "a job table needs a 'runtime' or 'work' column, or 'start' and 'end'");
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
  return cell == "-1" || cell == "-1.0" ? std::optional(unknown<double>) : std::nullopt;
}

bool has_unix_times(const JobTable& jobs) {
  constexpr Seconds earliest = 5e8;
  return jobs.size() > 0 &&
         std::ranges::all_of(jobs.submit.values(), [](Time submit) { return submit.seconds() >= earliest; });
}

}  // namespace gridwright
