#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv_numbers.hpp>
#include <gridwright/formats/job_arrays.hpp>
#include <gridwright/formats/job_rows.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {
namespace {

class ArrayReader {
 public:
  ArrayReader(const JobArrays& arrays, const ReadOptions& options)
      : arrays_(arrays), options_(options), clock_{options.zone, options.date_order, arrays.origin.value_or(0)} {}

  Log read() {
    std::vector<std::string> names;
    std::ranges::transform(arrays_.columns, std::back_inserter(names), &JobArray::name);
    columns_ = job_fields().map(names, {"the jobs"}, options_.ignore_columns, log_.ignored);
    require_job_length(columns_, {"the jobs"});
    log_.format = "arrays";
    log_.cores = arrays_.cores;
    for (Row row = 0; row < arrays_.rows; ++row) {
      try {
        add_job(row);
      } catch (const InputError& fault) {
        if (!options_.skip_bad) throw InputError("row {} of the jobs: {}", row, fault.what());
        log_.jobs.truncate(log_.jobs.size());
        log_.skipped.add("damaged", 1);
      }
    }
    log_.jobs.origin = has_dates_ || has_unix_times(log_.jobs) ? clock_.origin : arrays_.origin;
    return std::move(log_);
  }

 private:
  void add_job(Row from) {
    JobTable& jobs = log_.jobs;
    const auto row = static_cast<Row>(jobs.size());
    Time submit = unknown<Time>;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].field == TableColumn::passed_over) continue;
      const JobColumn* column = &job_columns()[columns_[i].field];
      const double given = arrays_.columns[i].numbers[from];
      const std::string_view text = trim(arrays_.columns[i].texts[from]);
      if (!is_known(given) && text.empty()) continue;
      if (column->is_textual()) {
        set_job_text(*column, jobs, row, is_known(given) ? fmt::format("{}", given) : text);
      } else if (const double value = number(*column, columns_[i].unit, given, text); column == submit_) {
        submit = Time(value);
      } else if (is_known(value)) {
        column->set_number(jobs, row, value);
      }
    }
    finish_job(jobs, row, submit);
  }

  double number(const JobColumn& column, double unit, double given, std::string_view text) {
    if (const double bare = unit > 0 ? known_or(given, parse_number(text).value_or(-1)) : -1; bare >= 0)
      given = bare * unit;
    if (is_valid_cell(column.type, given)) return given;
    const std::string typed = is_known(given) ? fmt::format("{}", given) : std::string(text);
    if (const std::optional<double> limit = column.name == "limit" ? special_limit(typed) : std::nullopt) return *limit;
    if (is_missing_cell(typed)) return unknown<double>;
    if (column.type == CellType::instant && !has_dates_)
      has_dates_ = parse_date(typed, clock_.zone, clock_.date_order).has_value();
    try {
      return parse_cell(column.type, typed, clock_);
    } catch (const InputError& fault) {
      throw InputError("{}: {}", column.name, fault.what());
    }
  }

  const JobArrays& arrays_;
  const ReadOptions& options_;
  Clock clock_;
  std::vector<TableColumn> columns_;
  const JobColumn* submit_ = find_job_column("submit");
  bool has_dates_ = false;
  Log log_;
};

}  // namespace

Log read_job_arrays(const JobArrays& arrays, const ReadOptions& options) { return ArrayReader(arrays, options).read(); }

}  // namespace gridwright
