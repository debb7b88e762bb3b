#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

constexpr std::string_view open_quote = "a quote is never closed";

std::size_t closing_quote(std::string_view text, std::size_t open) {
  std::size_t close = text.find('"', open + 1);
  while (close != std::string_view::npos && text.substr(close).starts_with("\"\"")) close = text.find('"', close + 2);
  return close;
}

std::string_view first_line(std::string_view text) { return text.substr(0, text.find('\n')); }

std::string_view trim_cell(std::string_view cell) {
  const auto is_plain = [](char c) { return static_cast<signed char>(c) > ' '; };
  return cell.empty() || (is_plain(cell.front()) && is_plain(cell.back())) ? cell : trim_unseen(cell);
}

/// R's `write.table` and a printed data frame have no heading for their row numbers.
bool lacks_index_heading(std::string_view body, const CsvHeader& header) {
  constexpr int rows_tried = 10;
  int tried = 0;
  bool fills_last = false;
  for (CsvRows rows(body, header.style); tried < rows_tried && rows.next(); ++tried) {
    const std::span<const std::string_view> cells = rows.cells();
    if (cells.size() != header.names.size() + 1 || !std::ranges::all_of(cells.front(), is_digit)) return false;
    fills_last |= !trim({rows.position(), rows.rest().data()}).ends_with(header.style.separator);
  }
  return fills_last;
}

/// Adds what the lines round a header tell of the table.
void complete(CsvHeader& header, std::string_view head) {
  const std::string_view line = first_line(head.substr(header.start));
  const std::string_view next = first_line(head.substr(header.length));
  const bool is_spaced = header.style.separator == ' ';
  if (is_spaced && is_rule(next) && next.find_first_of("+|") == std::string_view::npos) {
    header.style.rule = next;
    header.names.clear();
    for (const std::string_view name : cells_under(next, line)) header.names.emplace_back(trim_cell(name));
    return;
  }
  header.style.bare_na_is_empty = line.starts_with('"');
  if ((is_spaced || line.starts_with('"')) && lacks_index_heading(head.substr(header.length), header))
    header.names.emplace(header.names.begin());
}

}  // namespace

bool is_rule(std::string_view line) {
  return line.find_first_not_of("-=+|: \t\r") == std::string_view::npos &&
         (line.find("--") != std::string_view::npos || line.find("==") != std::string_view::npos);
}

std::vector<std::string_view> cells_under(std::string_view rule, std::string_view line) {
  std::vector<std::string_view> cells;
  for (const std::string_view dashes : split(rule, " "))
    cells.push_back(line.substr(std::min<std::size_t>(dashes.data() - rule.data(), line.size()), dashes.size()));
  return cells;
}

bool CsvRows::next() {
  constexpr std::string_view byte_order_mark = "\ufeff";
  while (!rest_.empty()) {
    if (!is_digit(rest_.front()) && !is_letter(rest_.front())) {
      // Files that were joined have a mark each. PowerShell names a type.
      if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
      if (rest_.starts_with("# ") || rest_.starts_with("#TYPE ") || is_rule(first_line(rest_))) {
        take_until(rest_, '\n');
        continue;
      }
    }
    position_ = rest_.data();
    fault_ = {};
    cells_.clear();
    if (!unescaped_.empty()) unescaped_.clear();
    if (separator_ != ' ') {
      read_row();
    } else {
      rule_.empty() ? read_spaced_row() : read_padded_row();
    }
    if (!fault_.empty()) {
      rest_ = {position_, rest_.data() + rest_.size()};
      take_until(rest_, '\n');
      return true;
    }
    if (!std::ranges::all_of(cells_, &std::string_view::empty)) return true;
  }
  return false;
}

void CsvRows::read_row() {
  for (bool row_goes_on = true; row_goes_on;) {
    take_while(rest_, [](char c) { return c == ' '; });
    const bool is_quoted = rest_.starts_with('"') && read_quoted_cell();
    const std::string_view bare = trim_cell(take_while(rest_, [this](char c) { return c != separator_ && c != '\n'; }));
    if (!is_quoted) {
      cells_.push_back(value_of(bare));
    } else if (!bare.empty()) {
      fault_ = open_quote;
    }
    row_goes_on = rest_.starts_with(separator_);
    if (!rest_.empty()) rest_.remove_prefix(1);
  }
}

void CsvRows::read_spaced_row() {
  while (true) {
    take_while(rest_, [](char c) { return is_blank(c) && c != '\n'; });
    if (rest_.empty() || rest_.front() == '\n') break;
    if (!rest_.starts_with('"') || !read_quoted_cell())
      cells_.push_back(value_of(trim_cell(take_while(rest_, std::not_fn(is_blank)))));
  }
  take_until(rest_, '\n');
}

void CsvRows::read_padded_row() {
  const std::string_view line = take_until(rest_, '\n');
  const auto marks = [](std::string_view text) { return std::ranges::count_if(text, std::not_fn(is_blank)); };
  std::ptrdiff_t outside = marks(line);
  for (const std::string_view cell : cells_under(rule_, line)) {
    outside -= marks(cell);
    cells_.push_back(trim_cell(cell));
  }
  if (outside > 0) fault_ = "this row does not line up with the dashes under the header";
}

bool CsvRows::read_quoted_cell() {
  const std::size_t close = closing_quote(rest_, 0);
  if (close == std::string_view::npos) {
    fault_ = open_quote;
    return false;
  }
  std::string_view cell = rest_.substr(1, close - 1);
  if (cell.find('"') != std::string_view::npos) {
    std::string& plain = unescaped_.emplace_back();
    for (std::size_t at = 0; at < cell.size(); at += cell[at] == '"' ? 2 : 1) plain += cell[at];
    cell = plain;
  }
  cells_.push_back(trim_cell(cell));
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
  for (const char separator : {',', ';', '\t', '|', ' '}) {
    if (separator == ' ' && most_known > 1) break;
    CsvRows rows(head, separator);
    for (int tried = 0; tried < rows_tried && rows.next(); ++tried) {
      const auto known = rows.cells().size() > most_columns ? 0 : std::ranges::count_if(rows.cells(), is_column);
      const bool is_prose = separator == ' ' &&
                            (known < 2 || (2 * known <= std::ssize(rows.cells()) && !is_rule(first_line(rows.rest()))));
      if (known <= most_known || is_prose || !rows.fault().empty()) continue;
      most_known = known;
      const std::size_t start = rows.position() - head.data();
      best = {{separator},
              {rows.cells().begin(), rows.cells().end()},
              1 + count_lines(head.substr(0, start)),
              start,
              head.size() - rows.rest().size()};
    }
  }
  if (best) complete(*best, head);
  return best;
}

}  // namespace gridwright
