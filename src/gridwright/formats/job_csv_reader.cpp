#include <algorithm>
#include <atomic>
#include <cmath>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/chunks.hpp>
#include <gridwright/formats/file_kind.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/formats/job_rows.hpp>
#include <gridwright/formats/logs/scanning.hpp>
#include <gridwright/formats/table_reader.hpp>

namespace gridwright {
namespace {

/// Among dates, a small number is a spreadsheet's count of days or the like, and no moment of 1970.
void check_dates(const Input& input, const JobTable& jobs) {
  const auto is_early = [](Time time) { return time.seconds() < 365 * day; };
  if (std::ranges::all_of(jobs.submit.values(), is_early)) return;
  for (const auto& [name, column] : {std::pair("submit", &jobs.submit), {"start", &jobs.start}, {"end", &jobs.end}}) {
    const auto times = column->values();
    const auto early = std::ranges::find_if(times, is_early);
    if (early == times.end()) continue;
    throw InputError(Place{input.name()}, "{} is {} in row {} below the header, but others are dates; write a date",
                     name, early->seconds(), early - times.begin() + 1);
  }
}

/// A sum of each column makes a valid job, and a costly one.
void check_for_totals(const Input& input, const JobTable& jobs, Row last) {
  for (const JobColumn& column : job_columns()) {
    const std::string_view label = column.type == CellType::text ? column.text(jobs, last) : "";
    if (!is_total_label(label) && (column.name != "id" || !is_average_label(label))) continue;
    const auto length = [&](Row row) { return known_or(jobs.runtime[row], known_or(jobs.work[row], 0)); };
    double sum = 0;
    bool is_known_name = false;
    for (Row row = 0; row < last; ++row) {
      sum += length(row);
      is_known_name |= column.name != "id" && column.text(jobs, row) == label;
    }
    constexpr double rounding = 0.01;
    const bool could_be_a_name = column.name != "id" || equal_ignoring_case(label, "sum");
    const bool has_length = is_known(jobs.runtime[last]) || is_known(jobs.work[last]);
    if (could_be_a_name && has_length && (is_known_name || std::abs(length(last) - sum) > rounding * sum)) return;
    throw InputError(Place{input.name()}, "a row at the end, {}, holds totals; remove it, or rename it if it is a job",
                     quote(label));
  }
}

/// Each step would be billed beside its job.
void check_for_steps(const Input& input, const JobTable& jobs) {
  constexpr std::size_t rows_tried = 1000;
  for (Row row = 1; row < std::min(jobs.size(), rows_tried); ++row) {
    std::string_view step = jobs.id[row];
    if (take_until(step, '.') != jobs.id[row - 1] || (step != "batch" && step != "extern")) continue;
    throw InputError(Place{input.name()}, "{} is a step of a Slurm job; keep sacct's own header, or remove the steps",
                     quote(jobs.id[row]));
  }
}

class JobRows {
 public:
  explicit JobRows(const TableReader& table) : table_(table) {
    const std::vector<std::string>& names = table.header().names;
    least_cells_ = names.rend() - std::find_if_not(names.rbegin(), names.rend(), std::mem_fn(&std::string::empty));
  }

  void parse(Chunk& chunk) {
    for (CsvRows rows(chunk.text, table_.header().style); rows.next();) {
      try {
        if (table_.holds_data(rows)) add_job(rows.cells(), chunk.jobs);
      } catch (const InputError& fault) {
        chunk.damaged(rows.position(), TableReader::cause_of(fault, rows));
      }
    }
  }

  [[nodiscard]] bool has_dates() const { return has_dates_; }
  [[nodiscard]] bool has_partly_exclusive() const { return has_partly_exclusive_; }

 private:
  void add_job(std::span<const std::string_view> cells, JobTable& jobs) {
    if (cells.size() < least_cells_)
      throw InputError("this row has {} cells and the header {}", cells.size(), table_.columns().size());
    const auto row = static_cast<Row>(jobs.size());
    Time submit = unknown<Time>;
    for (std::size_t i = 0; i < least_cells_; ++i) {
      const TableColumn& heading = table_.columns()[i];
      if (cells[i].empty() || heading.field == TableColumn::passed_over) continue;
      const JobColumn& column = columns_[heading.field];
      if (column.is_textual()) {
        if (const std::string_view text = table_.text(heading.field, cells[i]); !text.empty())
          set_job_text(column, jobs, row, text);
      } else if (const double value = number(column, heading, cells[i]); &column == submit_) {
        submit = Time(value);
      } else if (is_known(value)) {
        column.set_number(jobs, row, value);
      }
    }
    finish_job(jobs, row, submit);
  }

  double number(const JobColumn& column, const TableColumn& heading, std::string_view cell) {
    // Most cells are a short run of digits.
    if (const double value = logs::digits_value(cell); heading.unit == 0 && is_valid_cell(column.type, value))
      return value;
    if (!is_digit(cell.front())) {
      if (const auto limit = column.name == "limit" ? special_limit(cell) : std::nullopt) return *limit;
      if (column.name == "exclusive" && is_one_of(cell, "user mcs topo")) {
        has_partly_exclusive_ = true;
        return 1;
      }
      if (is_missing_cell(cell)) return unknown<double>;
    }
    bool is_date = false;
    const double value = table_.number(heading.field, cell, &is_date);
    if (is_date && !has_dates_) has_dates_ = true;
    return value;
  }

  const TableReader& table_;
  std::span<const JobColumn> columns_ = job_columns();
  const JobColumn* submit_ = find_job_column("submit");
  std::size_t least_cells_;
  std::atomic<bool> has_dates_ = false;
  std::atomic<bool> has_partly_exclusive_ = false;
};

void check_times(const TableReader& table, const JobTable& jobs) {
  const auto field = [](std::string_view name) { return job_fields().find(name).value_or(TableColumn()).field; };
  if (jobs.origin) {
    table.refuse_days(field("runtime"), jobs.runtime.values());
    table.refuse_days(field("limit"), jobs.limit.values());
    return;
  }
  for (Row row = 0; table.has(field("runtime")) && !jobs.end.empty() && row < jobs.size(); ++row) {
    // The run time is in seconds, and so are stamps that agree with it.
    if (jobs.runtime[row] >= minute && std::abs(jobs.end[row] - jobs.start[row] - jobs.runtime[row]) <= 1) return;
  }
  table.refuse_lost_dates(field("submit"), jobs.size(), [&](std::size_t row) { return jobs.submit[row].seconds(); });
}

Log read_table(Input& input, const ReadOptions& options, bool is_result) {
  TableReader table(input, job_fields(), options);
  if (is_result) table.take_names_as_written();
  require_job_length(table.columns(), {input.name(), table.header().line});
  Log log;
  log.ignored = table.ignored();
  JobRows rows(table);
  read_chunks(
      input,
      {.parse = [&](Chunk& chunk) { rows.parse(chunk); },
       .whole_records = [&](std::string_view text) { return whole_csv_rows(text, table.header().style.separator); }},
      options.skip_bad, log);
  if (rows.has_dates()) {
    check_dates(input, log.jobs);
    log.jobs.origin = 0;
  }
  if (!is_result) {
    constexpr std::size_t last_rows = 3;
    for (Row row = std::max(log.jobs.size(), last_rows + 1) - last_rows; row < log.jobs.size(); ++row)
      check_for_totals(input, log.jobs, row);
    check_for_steps(input, log.jobs);
    check_times(table, log.jobs);
  }
  if (rows.has_partly_exclusive())
    log.notices.emplace_back("jobs whose `exclusive` is user, mcs or topo are taken to share their nodes with nobody");
  return log;
}

}  // namespace

bool is_job_csv(std::string_view head, const ReadOptions& /*options*/) {
  // A table that lacks `submit` is still told so, unless it is plainly something else.
  return job_fields().fit(head) || (job_fields().find_header(head) && kind_of_file(head) == FileKind::unknown);
}

Log read_job_csv(Input& input, const ReadOptions& options) { return read_table(input, options, false); }

Log read_result_jobs(Input& input, const ReadOptions& options) { return read_table(input, options, true); }

}  // namespace gridwright
