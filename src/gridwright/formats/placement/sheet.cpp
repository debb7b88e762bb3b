#include <algorithm>
#include <cmath>
#include <map>

#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/csv_numbers.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/placement/readers.hpp>
#include <gridwright/formats/placement/sheet.hpp>

namespace gridwright {
namespace {

struct TextRow {
  std::size_t line = 0;
  std::vector<std::string> cells;
};

bool is_blank_cell(std::string_view cell) {
  return cell.empty() || is_one_of(cell, "- x na n/a <na> null none forbidden");
}

/// Whether a cell is a label, rather than a value that may be wrong.
bool is_label(std::string_view cell) {
  if (is_blank_cell(cell) || is_one_of(cell, "nan inf -inf infinity") || cell.starts_with('#')) return false;
  return !parse_number(cell) && cell.find_first_not_of("0123456789.,+- '\u00a0\u202f") != std::string_view::npos;
}

bool names_the_labels(std::string_view corner) {
  return is_one_of(corner, "task tasks module modules job jobs name id rank process processor machine node host from");
}

/// The separator under which the first rows agree best on their width.
char separator_of(std::string_view text) {
  constexpr int rows_tried = 50;
  char best = 0;
  int most_agreeing = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    std::map<std::size_t, int> rows_of_width;
    CsvRows rows(text, separator);
    for (int tried = 0; tried < rows_tried && rows.next(); ++tried) {
      if (rows.cells().size() < 2 || ++rows_of_width[rows.cells().size()] <= most_agreeing) continue;
      most_agreeing = rows_of_width[rows.cells().size()];
      best = separator;
    }
  }
  if (best != 0) return best;
  // Bare numbers between blanks may be of several formats, but none of those has labels.
  CsvRows rows(text, ' ');
  int labelled = 0;
  for (int tried = 0; tried < rows_tried && rows.next(); ++tried) {
    if (tried > 0 &&
        (rows.cells().size() < 2 || !is_label(rows.cells().front()) || is_digit(rows.cells().front().front())))
      return 0;
    labelled = tried;
  }
  return labelled > 0 ? ' ' : 0;
}

std::vector<TextRow> split_rows(std::string_view text, char separator, const std::string& file) {
  std::vector<TextRow> all;
  std::size_t line = 1;
  const char* counted = text.data();
  for (CsvRows rows(text, separator); rows.next(); counted = rows.position()) {
    line += count_lines({counted, rows.position()});
    if (!rows.fault().empty()) throw InputError(Place{file, line}, "{}", rows.fault());
    all.push_back({line, {rows.cells().begin(), rows.cells().end()}});
  }
  return all;
}

/// Takes away the rows of a title, and the empty columns on either side of the table.
void crop(std::vector<TextRow>& rows, const std::string& file, Notices& notices) {
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  const auto is_title = [&](const TextRow& row) {
    return std::ranges::count_if(row.cells, is_filled) == 1 && std::ranges::any_of(row.cells, is_label);
  };
  const auto top = std::ranges::find_if_not(rows, is_title);
  if (top == rows.end()) throw InputError(Place{file}, "this holds no matrix of numbers");
  if (top != rows.begin())
    notices.push_back(fmt::format("{}: the text above line {} is taken as a title", file, top->line));
  rows.erase(rows.begin(), top);

  std::size_t left = SIZE_MAX;
  std::size_t right = 0;
  for (const auto& [line, cells] : rows) {
    left = std::min<std::size_t>(left, std::ranges::find_if(cells, is_filled) - cells.begin());
    right = std::max<std::size_t>(right, cells.rend() - std::find_if(cells.rbegin(), cells.rend(), is_filled));
  }
  // Without a header, an empty column at the edge may be a processor.
  if (std::ranges::none_of(rows.front().cells, is_label) && left == 0 && rows.size() == rows.front().cells.size())
    return;
  if (std::ranges::none_of(rows.front().cells, is_label)) left = 0;
  for (auto& [line, cells] : rows) {
    cells.resize(std::min(cells.size(), right));
    cells.erase(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(left));
  }
}

/// R's `write.table` and a printed data frame have no heading for their labels, and both may add row numbers to them.
void settle_index(std::vector<TextRow>& rows) {
  if (rows.size() < 2) return;
  std::vector<std::string>& top = rows.front().cells;
  const auto all_below = [&](auto holds) { return std::all_of(rows.begin() + 1, rows.end(), holds); };
  if (std::ranges::all_of(top, is_label) &&
      all_below([&](const TextRow& row) { return row.cells.size() == top.size() + 1; }))
    top.emplace(top.begin());
  std::size_t index = 0;
  while (index + 1 < top.size() && is_index_heading(top[index]) && all_below([&](const TextRow& row) {
           return row.cells.size() > index + 1 && std::ranges::all_of(row.cells[index], is_digit);
         }))
    ++index;
  if (index == 0 || !all_below([&](const TextRow& row) { return is_label(row.cells[index]); })) return;
  for (auto& [line, cells] : rows) cells.erase(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(index));
}

bool is_header(const std::vector<std::string>& cells) {
  const auto rest = std::span(cells).subspan(1);
  if (!rest.empty() && 2 * std::ranges::count_if(rest, is_label) > std::ssize(rest)) return true;
  if (!cells.front().empty() && !names_the_labels(cells.front())) return false;
  const std::size_t first = !rest.empty() && rest.front() == "1" ? 1 : 0;
  for (std::size_t i = 0; i < rest.size(); ++i) {
    if (rest[i] != std::to_string(first + i) && !is_label(rest[i])) return !cells.front().empty();
  }
  return true;
}

/// Whether the first column counts up from 0 or 1, for long enough to be no accident.
bool is_numbered(const std::vector<TextRow>& rows) {
  const std::size_t first = rows.front().cells.front() == "1" ? 1 : 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].cells.front() != std::to_string(first + i)) return false;
  }
  return rows.size() > 3;
}

void add_name(std::vector<std::string>& names, Names& seen, std::string_view cell, bool is_last, const Place& place) {
  const std::string& name = names.emplace_back(unguarded_csv_text(cell));
  if (is_total_label(name) || (is_last && is_average_label(name)))
    throw InputError(place, "{} is not part of the matrix; remove it, or rename it if it is", quote(name));
  if (seen.intern(name) != names.size()) throw InputError(place, "the label {} is empty or stands twice", quote(name));
}

double value_of(std::string_view cell, const CsvNumbers& numbers, const Place& place, std::size_t column) {
  if (is_blank_cell(cell)) return std::nan("");
  std::string scratch;
  std::optional<double> number;
  try {
    number = parse_number(numbers.plain(cell, scratch));
  } catch (const InputError& fault) {
    throw InputError(place, "column {}: {}", column, fault.what());
  }
  const std::string_view fault =
      number ? fault_of_amount(*number) : "is not a finite number; leave it empty to forbid it";
  if (!number || !fault.empty()) throw InputError(place, "column {}: {} {}", column, quote(cell), fault);
  return *number;
}

}  // namespace

Sheet read_sheet(Input& input, Notices& notices) {
  Sheet sheet{.file = input.name()};
  const std::string whole = input.read_all();
  std::string_view text = whole;
  const char separator = separator_of(text);
  if (separator == 0) {
    throw InputError(Place{sheet.file},
                     "this is not JSON or CSV; for bare numbers, add --as etc, qaplib, ctap, metis, bpp or vbp");
  }
  std::vector<TextRow> rows = split_rows(text, separator, sheet.file);
  crop(rows, sheet.file, notices);
  settle_index(rows);

  const TextRow top = rows.front();
  const bool has_header = is_header(top.cells);
  if (has_header) rows.erase(rows.begin());
  // Files that were joined repeat their header.
  if (has_header && std::ranges::any_of(top.cells, is_label))
    std::erase_if(rows, [&](const TextRow& row) { return row.cells == top.cells; });
  if (rows.empty()) throw InputError(Place{sheet.file, top.line}, "there are no rows under this header");
  const auto labelled = std::ranges::count_if(rows, [](const TextRow& row) { return is_label(row.cells.front()); });
  bool has_labels = 2 * labelled > std::ssize(rows) ||
                    (has_header && (is_index_heading(top.cells[0]) || names_the_labels(top.cells[0])));
  if (has_header && !has_labels && is_numbered(rows)) {
    has_labels = true;
    notices.push_back(fmt::format("{}: the column {} only counts the rows, and is taken as their labels", sheet.file,
                                  quote(top.cells[0])));
  }
  if (has_header && top.cells[0].empty() && std::ranges::none_of(top.cells, is_label)) {
    notices.push_back(fmt::format("{}: line {} and the first column are taken as labels; start with x if they are not",
                                  sheet.file, top.line));
  }
  const std::size_t first = has_labels ? 1 : 0;
  const std::size_t width = top.cells.size();

  Names columns_seen;
  Names rows_seen;
  for (std::size_t column = first; has_header && column < width; ++column) {
    add_name(sheet.column_names, columns_seen, top.cells[column], column + 1 == width, {sheet.file, top.line});
  }
  CsvNumbers numbers(separator);
  for (std::size_t row = 0; row < rows.size() && (separator != ',' || text.find('"') != text.npos); ++row) {
    for (std::size_t column = first; column < rows[row].cells.size(); ++column)
      numbers.learn_from(rows[row].cells[column]);
  }
  sheet.cells = Matrix(rows.size(), width - first);
  for (const auto& [line, cells] : rows) {
    const Place place{sheet.file, line};
    if (cells.size() != width) {
      throw InputError(place, "this row has {}, but line {} has {}", format_count(cells.size(), "cell"), top.line,
                       width);
    }
    if (has_labels) add_name(sheet.row_names, rows_seen, cells.front(), line == rows.back().line, place);
    for (std::size_t column = first; column < width; ++column) {
      sheet.cells[sheet.lines.size()][column - first] = value_of(cells[column], numbers, place, column + 1);
    }
    sheet.lines.push_back(line);
  }
  return sheet;
}

}  // namespace gridwright
