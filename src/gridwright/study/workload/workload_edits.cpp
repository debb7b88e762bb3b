#include <algorithm>

#include <gridwright/core/random.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/model/job_filter.hpp>
#include <gridwright/study/workload/workload_edits.hpp>

namespace gridwright {
namespace {

using enum SettingType;

constexpr std::string_view editable =
    "eligible runtime limit cores nodes memory gpus gpu_type features licenses exclusive reservation user group "
    "account queue qos site";

std::vector<Setting> with_columns(std::string_view names, std::vector<Setting> settings) {
  for (const std::string_view name : split(names, " "))
    settings.push_back({name, text, "", "As that column of the job table."});
  return settings;
}

/// Gives some rows the values that an entry has for columns. Returns whether it has any.
bool assign_columns(const Scope& entry, const Clock& clock, std::span<const Row> rows, JobTable& jobs) {
  bool has_any = false;
  for (const std::string_view name : split(editable, " ")) {
    if (!entry.has(name)) continue;
    has_any = true;
    const JobColumn& column = *find_job_column(name);
    if (const auto* names = std::get_if<NameColumn JobTable::*>(&column.member)) {
      for (const std::string& value = entry.text(name); const Row row : rows) (jobs.**names).set(row, value);
      continue;
    }
    const double value =
        entry.parsed(name, [&](const std::string& cell) { return parse_cell(column.type, cell, clock); });
    for (const Row row : rows) column.set_number(jobs, row, value);
    // A job's size is no longer what its log describes in detail.
    for (const Row row : name == "cores" || name == "nodes" ? rows : std::span<const Row>()) jobs.groups.set(row, "");
  }
  return has_any;
}

std::vector<Row> rows_to_edit(const Scope& edit, const Clock& clock, std::uint64_t seed, const JobTable& jobs) {
  std::optional<JobFilter> filter;
  if (edit.has("filter"))
    filter = edit.parsed("filter", [&](const std::string& expression) { return JobFilter(expression, jobs, clock); });
  const double share = edit.number("share");
  Random random(seed, "edit " + edit.name());
  std::vector<Row> rows;
  for (Row row = 0; row < jobs.size(); ++row) {
    // Every job has its draw, so a larger share holds the jobs of a smaller one.
    if (random.chance(share) && (!filter || filter->matches(jobs, row))) rows.push_back(row);
  }
  return rows;
}

void apply_edit(const Scope& edit, const Clock& clock, std::uint64_t seed, Time opening, JobTable& jobs,
                std::vector<std::string>& notices) {
  std::vector<Row> rows = rows_to_edit(edit, clock, seed, jobs);
  std::erase_if(rows, [&](Row row) { return jobs.start[row] < opening; });
  if (rows.empty()) throw edit.error("filter", "this edit matches no job");
  if (!assign_columns(edit, clock, rows, jobs) && !edit.has("max_limit"))
    throw edit.error("queue", "an edit must set some column, such as this one");
  if (edit.has("max_limit")) {
    for (const Seconds most = edit.number("max_limit"); const Row row : rows) {
      if (known_or(jobs.limit[row], jobs.runtime[row]) > most) jobs.limit.set(row, most);
    }
  }
  notices.push_back(fmt::format("the edit {} applies to {}", quote(edit.name()), format_count(rows.size(), "job")));
}

void add_job(const Scope& entry, const Clock& clock, JobTable& jobs) {
  const auto row = static_cast<Row>(jobs.size());
  jobs.id.set(row, entry.name());
  jobs.cores.set(row, 1);
  assign_columns(entry, clock, {&row, 1}, jobs);
  if (!is_known(jobs.runtime[row])) throw entry.error("runtime", "a job needs one");
  jobs.cores.set(row, std::max(jobs.cores[row], jobs.nodes[row]));
  jobs.submit.set(row, Time(entry.parsed("submit", [&](const std::string& cell) {
                    return parse_cell(CellType::instant, cell, clock);
                  })));
}

}  // namespace

std::vector<Setting> edit_settings() {
  return {
      entries_setting(
          "edit", "Changes the jobs that match a filter, or a share of them.",
          with_columns(editable, {{"filter", text, "", "Which jobs; by default all."},
                                  number_setting("share", "1", "Of those, drawn at random.", 1),
                                  positive({"max_limit", duration, "", "Lowers any longer limit to this."})})),
      entries_setting("job", "One more job, with the entry's name as its id.",
                      with_columns(editable, {{"submit", text, "", "A date, or a time on the workload's clock."}})),
  };
}

void edit_jobs(const Scope& workload, const Clock& clock, std::uint64_t seed, Time opening, JobTable& jobs,
               std::vector<std::string>& notices) {
  for (const Scope& edit : workload.entries("edit")) apply_edit(edit, clock, seed, opening, jobs, notices);
  const std::vector<Scope> added = workload.entries("job");
  Names ids;
  for (const Scope& entry : added) ids.intern(entry.name());
  for (Row row = 0; row < jobs.size() && !added.empty(); ++row) {
    if (const NameId id = ids.find(jobs.id[row]).value_or(0); id != 0)
      throw added[id - 1].error("name", "the workload already has a job of this id");
  }
  for (const Scope& entry : added) add_job(entry, clock, jobs);
}

void jitter_arrivals(JobTable& jobs, Seconds most, std::uint64_t seed, Time opening) {
  Random random(seed, "jitter");
  for (Row row = 0; row < jobs.size(); ++row) {
    const Seconds delay = random.uniform(0, most);
    if (jobs.start[row] < opening) continue;
    jobs.submit.set(row, jobs.submit[row] + delay);
    if (is_known(jobs.eligible[row])) jobs.eligible.set(row, jobs.eligible[row] + delay);
  }
}

void scale_load(JobTable& jobs, double load, Time anchor) {
  for (Column<Time>* column : {&jobs.submit, &jobs.eligible}) {
    for (Time& time : column->edit()) {
      if (time > anchor) time = anchor + (time - anchor) / load;
    }
  }
}

}  // namespace gridwright
