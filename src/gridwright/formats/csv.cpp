#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/input.hpp>

namespace gridwright {
namespace {

/// Whether digits are grouped in threes by `mark`, as in 1,234,567.
bool is_grouped(std::string_view digits, char mark) {
  const std::size_t lead = digits.find(mark);
  if (lead == 0 || lead > 3 || digits.front() == '0' || (digits.size() - lead) % 4 != 0) return false;
  for (std::size_t at = 0; at < digits.size(); ++at) {
    if (at >= lead && (at - lead) % 4 == 0 ? digits[at] != mark : !is_digit(digits[at])) return false;
  }
  return true;
}

constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Whether digits and marks make a number if `mark` is the decimal one.
bool reads_with(std::string_view number, char mark) {
  const std::string_view whole = take_until(number, mark);
  return std::ranges::all_of(number, is_digit) &&
         (std::ranges::all_of(whole, is_digit) || is_grouped(whole, other_mark(mark)));
}

/// The digits and marks that a cell begins with, after any sign.
std::string_view leading_number(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  return take_while(cell, [](char c) { return is_digit(c) || c == '.' || c == ','; });
}

std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t close = text.find('"', open + 1);
  while (close != std::string_view::npos && text.substr(close).starts_with("\"\"")) close = text.find('"', close + 2);
  return close;
}

bool needs_guard(std::string_view text) {
  take_while(text, [](char c) { return c == '\''; });
  return !text.empty() && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
}

}  // namespace

bool CsvRows::next() {
  while (!rest_.empty()) {
    if (rest_.starts_with("# ")) {
      take_until(rest_, '\n');
      continue;
    }
    read_row();
    if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
  return false;
}

void CsvRows::read_row() {
  position_ = rest_.data();
  has_open_quote_ = false;
  cells_.clear();
  if (!unescaped_.empty()) unescaped_.clear();
  for (bool row_goes_on = true; row_goes_on;) {
    take_while(rest_, [](char c) { return c == ' '; });
    const bool is_quoted = rest_.starts_with('"') && read_quoted_cell();
    const std::string_view bare = trim(take_while(rest_, [this](char c) { return c != separator_ && c != '\n'; }));
    if (!is_quoted) {
      cells_.push_back(bare);
    } else if (!bare.empty()) {
      has_open_quote_ = true;
    }
    row_goes_on = rest_.starts_with(separator_);
    if (!rest_.empty()) rest_.remove_prefix(1);
  }
  if (has_open_quote_) {
    rest_ = {position_, rest_.data() + rest_.size()};
    take_until(rest_, '\n');
  }
}

bool CsvRows::read_quoted_cell() {
  const std::size_t close = closing_quote(rest_, 0);
  if (close == std::string_view::npos) {
    has_open_quote_ = true;
    return false;
  }
  std::string_view cell = rest_.substr(1, close - 1);
  if (cell.find('"') != std::string_view::npos) {
    std::string& plain = unescaped_.emplace_back();
    for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2 : 1) plain += cell[at];
    cell = plain;
  }
  cells_.push_back(trim(cell));
  rest_.remove_prefix(close + 1);
  return true;
}

std::size_t whole_csv_rows(std::string_view text, char separator) {
  text = text.substr(0, text.rfind('\n') + 1);
  std::size_t whole = 0;
  std::size_t closed = 0;
  for (std::size_t open = text.find('"'); open != std::string_view::npos; open = text.find('"', open + 1)) {
    const std::size_t before = open == 0 ? std::string_view::npos : text.find_last_not_of(' ', open - 1);
    if (before != std::string_view::npos && text[before] != separator && text[before] != '\n') continue;
    const std::size_t close = closing_quote(text, open);
    if (const std::size_t line_end = text.substr(closed, open - closed).rfind('\n');
        line_end != std::string_view::npos) {
      whole = closed + line_end + 1;
    }
    if (close == std::string_view::npos) return whole;
    closed = open = close;
  }
  return text.size();
}

std::optional<CsvHeader> find_csv_header(std::string_view head,
                                         const std::function<bool(std::string_view)>& is_column) {
  constexpr int rows_tried = 30;
  constexpr std::size_t most_columns = 1000;
  std::optional<CsvHeader> best;
  std::ptrdiff_t most_known = 0;
  for (const char separator : {',', ';', '\t', '|'}) {
    CsvRows rows(head, separator);
    for (int tried = 0; tried < rows_tried && rows.next(); ++tried) {
      const auto known = rows.cells().size() > most_columns ? 0 : std::ranges::count_if(rows.cells(), is_column);
      if (known <= most_known) continue;
      most_known = known;
      best = {separator,
              {rows.cells().begin(), rows.cells().end()},
              1 + count_lines({head.data(), rows.position()}),
              head.size() - rows.rest().size()};
    }
  }
  return best;
}

CsvNumbers::CsvNumbers(std::string_view sample, char separator, char decimal_mark) : decimal_mark_(decimal_mark) {
  const bool may_have_commas = separator != ',' || sample.find('"') != std::string_view::npos;
  for (CsvRows rows(sample, separator); may_have_commas && decimal_mark_ == 0 && rows.next();) {
    for (const std::string_view cell : rows.cells()) {
      if (leading_number(cell) != cell || reads_with(cell, '.') == reads_with(cell, ',')) continue;
      decimal_mark_ = reads_with(cell, '.') ? '.' : ',';
    }
  }
  if (decimal_mark_ == 0 && separator == ',') decimal_mark_ = '.';
}

std::string_view CsvNumbers::plain(std::string_view cell, std::string& scratch) const {
  const std::string_view number = leading_number(cell);
  if (std::ranges::all_of(number, is_digit)) return cell;
  const bool with_point = reads_with(number, '.');
  const bool with_comma = reads_with(number, ',');
  if (!with_point && !with_comma) return cell;
  if (with_point && with_comma && decimal_mark_ == 0) {
    throw InputError(
        "the mark in {} could be a decimal one or stand between thousands; set workload.decimal_mark to "
        "point or comma",
        quote(cell));
  }
  const char mark = with_point && with_comma ? decimal_mark_ : (with_point ? '.' : ',');
  if (mark == '.' && number.find(',') == std::string_view::npos) return cell;
  scratch.assign(cell.data(), number.data());
  for (const char c : number) {
    if (c != other_mark(mark)) scratch += c == mark ? '.' : c;
  }
  return scratch.append(number.data() + number.size(), cell.data() + cell.size());
}

bool is_missing_cell(std::string_view cell) {
  return cell.empty() || is_one_of(cell, "- na n/a nan null none unknown");
}

void append_csv_text(std::string& out, std::string_view text) {
  const auto is_special = [](char c) { return c == '"' || c == ',' || c == ';' || c == '#' || (c >= 0 && c < ' '); };
  const bool needs_quotes = std::ranges::any_of(text, is_special);
  if (needs_quotes) out += '"';
  if (needs_guard(text)) out += '\'';
  if (!needs_quotes) {
    out += text;
    return;
  }
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

std::string_view unguarded_csv_text(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

void append_csv_number(std::string& out, double value) {
  if (std::isnan(value)) return;
  std::array<char, 32> digits;
  const bool is_whole = std::abs(value) < 0x1p53 && value == static_cast<double>(static_cast<std::int64_t>(value));
  const char* end = is_whole ? std::to_chars(digits.begin(), digits.end(), static_cast<std::int64_t>(value)).ptr
                             : std::to_chars(digits.begin(), digits.end(), value).ptr;
  out.append(digits.data(), end - digits.data());
}

}  // namespace gridwright
