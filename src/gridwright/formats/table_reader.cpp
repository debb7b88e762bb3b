#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/table_reader.hpp>

namespace gridwright {
namespace {

constexpr std::string_view mark_remedy = "set workload.decimal_mark to point or comma";

CsvHeader header_of(Input& input, const TableFields& fields) {
  if (trim(input.head()).empty()) throw InputError(Place{input.name()}, "this file is empty");
  if (std::optional<CsvHeader> header = fields.find_header(input.head())) return std::move(*header);
  std::vector<std::string_view> needed;
  for (std::size_t field = 0; field < fields.size(); ++field) {
    if (fields[field].is_required) needed.push_back(fields[field].name);
  }
  throw InputError(Place{input.name(), 1}, "{} needs a header with '{}'", fields.what(), join(needed, ","));
}

/// A title may stand above the header, but rows there would be lost: the file was sorted, or joined to another.
void check_title(Input& input, const CsvHeader& header) {
  const std::string_view head = input.head();
  const auto is_figure = [](std::string_view cell) { return !cell.empty() && is_digit(cell.front()); };
  // A sentence has figures between blanks too.
  const std::ptrdiff_t least =
      header.style.separator == ' ' ? std::max<std::ptrdiff_t>(2, std::ssize(header.names) / 2) : 2;
  for (CsvRows rows(head.substr(0, header.start), header.style.separator); rows.next();) {
    if (std::ranges::count_if(rows.cells(), is_figure) < least) continue;
    throw InputError(
        Place{input.name(), 1 + count_lines({head.data(), rows.position()})},
        "this looks like a row, but stands above the header on line {}; a table has one header, at its top",
        header.line);
  }
}

bool has_point_zero(std::string_view cell) { return !take_while(cell, is_digit).empty() && cell == ".0"; }

/// Spreadsheets count the days since 1900; these are the years 2000 to 2050.
bool is_day_count(double value) { return value >= 36'526 && value < 55'000; }

bool is_date_in_digits(double value) {
  if (value < 1990'01'01 || value > 2050'12'31 || value != std::floor(value)) return false;
  const auto digits = static_cast<int>(value);
  const int month = digits / 100 % 100;
  return month >= 1 && month <= 12 && digits % 100 >= 1 && digits % 100 <= 31;
}

}  // namespace

TableReader::TableReader(const TableFields& fields, const ReadOptions& options)
    : fields_(fields), habits_(fields.size()), numbers_(','), clock_{options.zone, options.date_order, 0} {}

TableReader::TableReader(Input& input, const TableFields& fields, const ReadOptions& options,
                         std::optional<double> origin)
    : fields_(fields),
      header_(header_of(input, fields)),
      habits_(fields.size()),
      numbers_(header_.style.separator, options.decimal_mark, mark_remedy),
      clock_{options.zone, options.date_order, origin} {
  place_ = {input.name(), header_.line};
  check_title(input, header_);
  // An unnamed first column is a data frame's row numbers.
  first_unnamed_ = std::find(header_.names.begin() + 1, header_.names.end(), "") - header_.names.begin();
  columns_ = fields.map(header_.names, place_, options.ignore_columns, ignored_);
  if (!trim(input.head().substr(0, header_.start)).empty())
    ignored_.push_back(fmt::format("the text above the header on line {}", header_.line));
  input.skip(header_.length);
  learn_from(input.head(), options);
}

void TableReader::learn_from(std::string_view sample, const ReadOptions& options) {
  const auto has = [&](std::string_view text) { return sample.find(text) != std::string_view::npos; };
  if (clock_.date_order == DateOrder::unknown) clock_.date_order = date_order_shown_by(sample);
  const bool needs_mark = options.decimal_mark == 0 && (header_.style.separator != ',' || has("\""));
  const bool may_have_point_zero = has(".0");
  for (const auto& [field, unit] : columns_) {
    if (field != TableColumn::passed_over) habits_[field] = {unit, may_have_point_zero};
  }
  if (!needs_mark && !may_have_point_zero) return;
  // A full head may end within a row.
  constexpr std::size_t full_head = std::size_t{256} << 10;
  if (sample.size() >= full_head) sample = sample.substr(0, sample.rfind('\n') + 1);
  for (CsvRows rows(sample, header_.style); rows.next();) {
    for (std::size_t i = 0; i < std::min(rows.cells().size(), columns_.size()); ++i) {
      const std::string_view cell = rows.cells()[i];
      const std::size_t field = columns_[i].field;
      if (cell.empty() || field == TableColumn::passed_over) continue;
      if (fields_[field].type == CellType::text) {
        habits_[field].has_point_zero &= has_point_zero(cell);
      } else if (needs_mark) {
        numbers_.learn_from(cell);
      }
    }
  }
}

void TableReader::take_names_as_written() {
  for (Habit& habit : habits_) habit.has_point_zero = false;
}

bool TableReader::has(std::size_t field) const { return contains(columns_, field, &TableColumn::field); }

bool TableReader::holds_data(const CsvRows& row) const {
  if (!row.fault().empty()) throw InputError("{}", row.fault());
  const std::span<const std::string_view> cells = row.cells();
  if (std::ranges::equal(cells, header_.names)) return false;
  for (std::size_t i = first_unnamed_; i < cells.size(); ++i) {
    if ((i >= columns_.size() || header_.names[i].empty()) && !cells[i].empty())
      throw InputError("cell {} ({}) has no column in the header", i + 1, quote(cells[i]));
  }
  return true;
}

std::string TableReader::cause_of(const InputError& fault, const CsvRows& row) {
  const auto first = std::ranges::find_if_not(row.cells(), &std::string_view::empty);
  if (first == row.cells().end() || !is_total_label(*first)) return fault.what();
  return fmt::format("{} begins a row of totals, which does not belong in the table", quote(*first));
}

std::string_view TableReader::text(std::size_t field, std::string_view cell) const {
  if (habits_[field].has_point_zero && has_point_zero(cell)) cell.remove_suffix(2);
  if (cell == "-") return {};
  return cell.starts_with('\'') ? unguarded_csv_text(cell) : cell;
}

double TableReader::number(std::size_t field, std::string_view cell, bool* is_date) const {
  const TableField& kind = fields_[field];
  try {
    if (cell.empty()) throw InputError("the cell is empty");
    const auto date = kind.type == CellType::instant && clock_.origin ? parse_date(cell, clock_.zone, clock_.date_order)
                                                                      : std::nullopt;
    if (date && is_date != nullptr) *is_date = true;
    if (date) return *date - *clock_.origin;
    std::string scratch;
    cell = numbers_.plain(cell, scratch);
    const std::optional<double> bare = habits_[field].unit > 0 ? parse_number(cell) : std::nullopt;
    if (!bare && kind.type == CellType::instant && cell.size() > 12 && parse_number(cell) > longest_time)
      throw InputError("{0} is too large for seconds; for milliseconds, head the column '{1} (ms)'", quote(cell),
                       kind.name);
    if (!bare) return kind.parse(cell, clock_);
    // Dividing keeps whole seconds exact.
    const double unit = habits_[field].unit;
    const double value = kind.type <= CellType::duration && unit < 1 ? *bare / std::round(1 / unit) : *bare * unit;
    return is_valid_cell(kind.type, value) ? value : throw InputError("{} is out of range", quote(cell));
  } catch (const InputError& fault) {
    throw InputError("{}: {}", kind.name, fault.what());
  }
}

void TableReader::refuse_lost_dates(std::size_t field, std::size_t count,
                                    const std::function<double(std::size_t)>& value) const {
  if (habits_[field].unit > 0 || !has(field)) return;
  bool are_day_counts = true;
  bool are_digits = true;
  bool are_round = true;  // As seconds that were typed are.
  bool has_fraction = false;
  for (std::size_t row = 0; row < count && (are_day_counts || are_digits); ++row) {
    const double time = value(row);
    are_day_counts &= is_day_count(time);
    are_digits &= is_date_in_digits(time);
    are_round &= std::fmod(time, 10) == 0;
    has_fraction |= time != std::floor(time);
  }
  if ((!are_day_counts && !are_digits) || are_round || (count < 2 && !has_fraction)) return;
  throw InputError(
      place_, "{0} has only numbers such as {1}, which could be seconds or {2}, or head it '{0} (s)'",
      fields_[field].name, value(0),
      are_digits ? "dates; write them as 2025-03-01" : "a spreadsheet's count of days; format the column as dates");
}

void TableReader::refuse_days(std::size_t field, std::span<const Seconds> lengths) const {
  const auto is_whole = [](double value) { return !(std::abs(value - std::round(value)) > 1e-3); };
  const auto could_be_days = [&](Seconds length) { return !(length > 366) && is_whole(length * day); };
  // Clocks tick in thousandths or ten-thousandths, and never in the 86,400ths of a day.
  const auto is_odd = [&](Seconds length) { return !is_whole(length * 1e4); };
  if (habits_[field].unit > 0 || !std::ranges::all_of(lengths, could_be_days)) return;
  const auto odd = std::ranges::find_if(lengths, is_odd);
  if (odd == lengths.end()) return;
  throw InputError(place_,
                   "{0} has only numbers such as {1}, which could be seconds or a spreadsheet's days; head it "
                   "'{0} (days)' or '{0} (s)'",
                   fields_[field].name, *odd);
}

void read_rows(Input& input, const TableReader& table, const std::function<void(const TableRow&)>& take,
               std::size_t most_gibibytes) {
  std::size_t line = input.line();
  const std::string text = input.read_all(most_gibibytes << 30);
  CsvRows rows(text, table.header().style);
  const char* counted = text.data();
  const std::function<std::size_t()> line_now = [&] {
    return line += count_lines({std::exchange(counted, rows.position()), rows.position()});
  };
  std::vector<std::string_view> cells(table.fields().size());
  while (rows.next()) {
    try {
      if (!table.holds_data(rows)) continue;
      for (std::size_t i = 0; i < table.columns().size(); ++i) {
        const std::size_t field = table.columns()[i].field;
        if (field != TableColumn::passed_over) cells[field] = i < rows.cells().size() ? rows.cells()[i] : "";
      }
      take({table, cells, line_now});
    } catch (const InputError& fault) {
      throw InputError(Place{input.name(), line_now()}, "{}", TableReader::cause_of(fault, rows));
    }
  }
}

}  // namespace gridwright
