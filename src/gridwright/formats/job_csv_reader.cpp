#include <algorithm>
#include <atomic>
#include <cmath>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/chunks.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/formats/job_rows.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {
namespace {

std::optional<CsvHeader> find_header(std::string_view head) {
  return find_csv_header(head, [](std::string_view name) { return find_job_column(name) != nullptr; });
}

/// A title may stand above the header, but jobs there would be lost: the file was sorted, or joined to another.
void check_title(Input& input, const CsvHeader& header) {
  const std::string_view head = input.head();
  const auto is_figure = [](std::string_view cell) { return !cell.empty() && is_digit(cell.front()); };
  for (CsvRows rows(head.substr(0, header.length), header.separator); rows.next() && !rows.rest().empty();) {
    if (std::ranges::count_if(rows.cells(), is_figure) < 2) continue;
    throw InputError(
        Place{input.name(), 1 + count_lines({head.data(), rows.position()})},
        "this looks like a job, but stands above the header on line {}; a table has one header, at its top",
        header.line);
  }
}

/// Among dates, a small number is a spreadsheet's count of days or the like, and no moment of 1970.
void check_dates(const Input& input, const JobTable& jobs) {
  const auto is_early = [](Time time) { return time.seconds() < 365 * day; };
  const auto submits = jobs.submit.values();
  const auto early = std::ranges::find_if(submits, is_early);
  if (early == submits.end() || std::ranges::all_of(submits, is_early)) return;
  throw InputError(Place{input.name()}, "submit is {} in row {} below the header, but a date in others; write a date",
                   early->seconds(), early - submits.begin() + 1);
}

/// A spreadsheet writes the dates of 2000 to 2050 as such counts of days once their cells have lost their format.
bool look_like_day_counts(std::span<const Time> submits) {
  const auto is_in_range = [](Time time) { return time >= Time(36'526) && time < Time(55'000); };
  const auto has_fraction = [](Time time) { return time.seconds() != std::floor(time.seconds()); };
  return std::ranges::all_of(submits, is_in_range) && std::ranges::any_of(submits, has_fraction);
}

/// The value of a short run of digits, which is what most cells are; -1 for anything else.
double plain_digits(std::string_view cell) {
  if (cell.size() > 15) return -1;
  std::int64_t value = 0;
  for (const char c : cell) {
    if (!is_digit(c)) return -1;
    value = value * 10 + (c - '0');
  }
  return static_cast<double>(value);
}

class JobRows {
 public:
  JobRows(CsvHeader header, std::vector<const JobColumn*> columns, std::string_view sample, const ReadOptions& options)
      : header_(std::move(header)),
        columns_(std::move(columns)),
        numbers_(sample, header_.separator, options.decimal_mark),
        clock_{options.zone, options.date_order, 0} {}

  void parse(Chunk& chunk) {
    std::string scratch;
    for (CsvRows rows(chunk.text, header_.separator); rows.next();) {
      try {
        if (rows.has_open_quote()) throw InputError("a quote is not closed");
        // Files that were joined repeat their header.
        if (!std::ranges::equal(rows.cells(), header_.names)) add_job(rows.cells(), chunk.jobs, scratch);
      } catch (const InputError& fault) {
        chunk.damaged(rows.position(), fault.what());
      }
    }
  }

  [[nodiscard]] bool has_dates() const { return has_dates_; }
  [[nodiscard]] bool has_partly_exclusive() const { return has_partly_exclusive_; }

 private:
  void add_job(std::span<const std::string_view> cells, JobTable& jobs, std::string& scratch) {
    if (cells.size() < columns_.size() &&
        !std::ranges::all_of(std::span(header_.names).subspan(cells.size()), &std::string::empty)) {
      throw InputError("this row has {} cells and the header {}", cells.size(), columns_.size());
    }
    const auto row = static_cast<Row>(jobs.size());
    Time submit = unknown<Time>;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (cells[i].empty()) continue;
      const JobColumn* column = i < columns_.size() ? columns_[i] : nullptr;
      if (column == nullptr) {
        // An unnamed first column is a data frame's row numbers.
        if (i == 0 || (i < columns_.size() && !header_.names[i].empty())) continue;
        throw InputError("cell {} ({}) has no column in the header", i + 1, quote(cells[i]));
      }
      if (column->is_textual()) {
        set_job_text(*column, jobs, row, unguarded_csv_text(cells[i]));
      } else if (const double value = number(*column, cells[i], scratch); column == submit_) {
        submit = Time(value);
      } else if (is_known(value)) {
        column->set_number(jobs, row, value);
      }
    }
    finish_job(jobs, row, submit);
  }

  double number(const JobColumn& column, std::string_view cell, std::string& scratch) {
    if (const double value = plain_digits(cell); value >= 0 && is_valid_cell(column.type, value)) return value;
    if (!is_digit(cell.front())) {
      if (const auto limit = column.name == "limit" ? special_limit(cell) : std::nullopt) return *limit;
      if (column.name == "exclusive" && is_one_of(cell, "user mcs topo")) {
        has_partly_exclusive_ = true;
        return 1;
      }
      if (is_missing_cell(cell)) return unknown<double>;
    }
    try {
      if (column.type == CellType::instant) {
        if (const auto date = parse_date(cell, clock_.zone, clock_.date_order)) {
          has_dates_ = true;
          return *date;
        }
      }
      return parse_cell(column.type, numbers_.plain(cell, scratch), clock_);
    } catch (const InputError& fault) {
      throw InputError("{}: {}", column.name, fault.what());
    }
  }

  CsvHeader header_;
  std::vector<const JobColumn*> columns_;
  const JobColumn* submit_ = find_job_column("submit");
  CsvNumbers numbers_;
  Clock clock_;
  std::atomic<bool> has_dates_ = false;
  std::atomic<bool> has_partly_exclusive_ = false;
};

}  // namespace

bool is_job_csv(std::string_view head, const ReadOptions& /*options*/) { return find_header(head).has_value(); }

Log read_job_csv(Input& input, const ReadOptions& options) {
  std::optional<CsvHeader> header = find_header(input.head());
  if (!header) throw InputError(Place{input.name(), 1}, "a job table needs a header such as 'submit,runtime,cores'");
  check_title(input, *header);
  Log log;
  const char separator = header->separator;
  std::vector<const JobColumn*> columns = map_job_columns(header->names, {input.name(), header->line}, options, log);
  if (header->line > 1) log.ignored.push_back(fmt::format("the text above the header on line {}", header->line));
  input.skip(header->length);

  JobRows rows(std::move(*header), std::move(columns), input.head(), options);
  read_chunks(input,
              {.parse = [&](Chunk& chunk) { rows.parse(chunk); },
               .whole_records = [separator](std::string_view text) { return whole_csv_rows(text, separator); }},
              options.skip_bad, log);
  if (rows.has_dates()) {
    check_dates(input, log.jobs);
    log.jobs.origin = 0;
  } else if (look_like_day_counts(log.jobs.submit.values())) {
    log.notices.push_back(
        Place{input.name()}.locate("submit is read as seconds, but looks like a spreadsheet's count of days; if it is, "
                                   "format the column as dates"));
  }
  if (rows.has_partly_exclusive())
    log.notices.emplace_back("jobs whose `exclusive` is user, mcs or topo are taken to share their nodes with nobody");
  return log;
}

}  // namespace gridwright
