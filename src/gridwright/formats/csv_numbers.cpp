#include <algorithm>
#include <array>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv_numbers.hpp>
#include <gridwright/formats/typed_text.hpp>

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

/// Takes the blanks or apostrophes out of `1 234 567` and `1'234`.
void close_gaps(std::string& cell) {
  // The last is Windows-1252's no-break space.
  constexpr std::array<std::string_view, 4> gaps{" ", "'", "\u2019", "\xa0"};
  std::string_view rest = cell;
  const std::size_t lead = take_while(rest, is_digit).size();
  if (lead == 0 || lead > 3 || cell.front() == '0') return;
  std::string closed = cell.substr(0, lead);
  for (const std::string_view gap : gaps) {
    while (rest.starts_with(gap)) {
      std::string_view ahead = rest.substr(gap.size());
      const std::string_view group = take_while(ahead, is_digit);
      if (group.size() != 3) break;
      closed += group;
      rest = ahead;
    }
  }
  cell = closed.append(rest);
}

}  // namespace

void CsvNumbers::learn_from(std::string_view cell) {
  if (leading_number(cell) != cell) return;
  const bool with_point = reads_with(cell, '.');
  if (with_point != reads_with(cell, ',')) (with_point ? shows_points_ : shows_commas_) = true;
}

char CsvNumbers::decimal_mark() const {
  if (given_mark_ != 0) return given_mark_;
  if (shows_points_ != shows_commas_) return shows_points_ ? '.' : ',';
  return separator_ == ',' ? '.' : '\0';
}

std::string_view CsvNumbers::plain(std::string_view cell, std::string& scratch) const {
  // Most have one mark at most, which stands between thousands only before three digits.
  std::string_view rest = cell;
  const std::size_t whole = take_while(rest, is_digit).size();
  if (rest.empty()) return cell;
  if (rest.size() != 4 && (rest.front() == '.' || rest.front() == ',') &&
      std::ranges::all_of(rest.substr(1), is_digit)) {
    if (rest.front() == '.') return cell;
    scratch = cell;
    scratch[whole] = '.';
    return scratch;
  }
  if (std::ranges::any_of(cell, [](char c) { return c == ' ' || c == '\'' || (c & 0x80) != 0; })) {
    scratch = with_plain_blanks(std::string(cell));
    close_gaps(scratch);
    cell = scratch;
  }
  const std::string_view number = leading_number(cell);
  if (std::ranges::all_of(number, is_digit)) return cell;
  const bool with_point = reads_with(number, '.');
  const bool with_comma = reads_with(number, ',');
  if (!with_point && !with_comma) return cell;
  const char mark = with_point == with_comma ? decimal_mark() : (with_point ? '.' : ',');
  if (mark == 0)
    throw InputError("the mark in {} could be a decimal one or stand between thousands; {}", quote(cell), remedy_);
  if (mark == '.' && number.find(',') == std::string_view::npos) return cell;
  std::string changed(cell.data(), number.data());
  for (const char c : number) {
    if (c != other_mark(mark)) changed += c == mark ? '.' : c;
  }
  return scratch = std::move(changed.append(number.data() + number.size(), cell.data() + cell.size()));
}

DateOrder date_order_shown_by(std::string_view text) {
  constexpr std::string_view last_month = "12";
  bool shows_days_first = false;
  bool shows_months_first = false;
  for (std::size_t slash = 0; (slash = text.find('/', slash + 1)) != std::string_view::npos;) {
    std::size_t start = slash;
    while (start > 0 && is_digit(text[start - 1])) --start;
    const std::string_view first = text.substr(start, slash - start);
    std::string_view rest = text.substr(slash + 1);
    const std::string_view second = take_while(rest, is_digit);
    if (first.empty() || first.size() > 2 || second.empty() || second.size() > 2 || !rest.starts_with('/')) continue;
    rest.remove_prefix(1);
    const std::size_t year_digits = take_while(rest, is_digit).size();
    // 25/03/01 may begin with its year.
    shows_days_first |= year_digits == 4 && first.size() == 2 && first > last_month;
    shows_months_first |= year_digits >= 2 && second.size() == 2 && second > last_month;
  }
  if (shows_days_first == shows_months_first) return DateOrder::unknown;
  return shows_days_first ? DateOrder::day_first : DateOrder::month_first;
}

bool is_missing_cell(std::string_view cell) {
  return cell.empty() || (!is_digit(cell.front()) && is_one_of(cell, "- na n/a nan null none unknown <na> nat \\n"));
}

bool is_total_label(std::string_view cell) {
  if (cell.empty() || !is_letter(cell.front()) || std::ranges::any_of(cell, is_digit)) return false;
  return is_one_of(cell, "total totals subtotal sum summe gesamt gesamtergebnis ergebnis somme totale totaal suma") ||
         equal_ignoring_case(cell, "grand total") || equal_ignoring_case(cell, "total g\u00e9n\u00e9ral");
}

bool is_average_label(std::string_view cell) { return is_one_of(cell, "average mittelwert moyenne"); }

NameAndUnit split_unit(std::string_view heading) {
  const bool is_bracketed = heading.ends_with(')') || heading.ends_with(']');
  const std::size_t mark = heading.find_last_of(is_bracketed ? "([" : "_ ");
  if (mark == std::string_view::npos) return {heading, {}};
  return {trim(heading.substr(0, mark)),
          trim(heading.substr(mark + 1, heading.size() - mark - (is_bracketed ? 2 : 1)))};
}

}  // namespace gridwright
