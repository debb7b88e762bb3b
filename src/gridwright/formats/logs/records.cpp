#include <cmath>

#include <gridwright/core/units.hpp>
#include <gridwright/formats/logs/records.hpp>

namespace gridwright::logs {
namespace {

bool is_filler(std::string_view line) { return line.empty() || line.front() == '#'; }

}  // namespace

void read_lines(Chunk& chunk, const std::function<void(std::string_view)>& read) {
  for (std::string_view rest = chunk.text; !rest.empty();) {
    const std::string_view line = take_until(rest, '\n');
    if (!is_filler(trim(line))) read_record(chunk, line, [&] { read(line); });
  }
}

std::string_view first_record(std::string_view head, bool (*is_record)(std::string_view)) {
  constexpr int lines_tried = 5;
  for (int tried = 0; tried < lines_tried && !head.empty();) {
    const std::string_view line = trim(take_until(head, '\n'));
    if (is_filler(line)) continue;
    if (is_record(line)) return line;
    ++tried;
  }
  return {};
}

double loose_number(std::string_view text) {
  const double whole = digits_value(text);
  return is_known(whole) || text.empty() ? whole : parse_number(text).value_or(unknown<double>);
}

double needed_number(std::string_view what, std::string_view text) {
  const double value = loose_number(text);
  if (!is_known(value)) throw InputError("{} is {}, which is not a number", what, quote(text));
  return value;
}

double needed_time(std::string_view what, std::string_view text) {
  const double time = needed_number(what, text);
  return time == 0 ? unknown<double> : time;
}

Seconds clock_seconds(std::string_view text) {
  Seconds days = 0;
  Seconds total = digits_value(take_while(text, is_digit));
  const bool has_days = text.starts_with('-');
  if (has_days) {
    text.remove_prefix(1);
    days = std::exchange(total, digits_value(take_while(text, is_digit)));
  }
  int colons = 0;
  for (; colons < 2 && text.starts_with(':'); ++colons) {
    text.remove_prefix(1);
    total = total * 60 + digits_value(take_while(text, is_digit));
  }
  if (has_days && colons < 2) return unknown<double>;
  total += days * day;
  if (text.empty()) return total;
  if (text.front() != '.') return unknown<double>;
  double scale = 1;
  for (std::size_t i = 1; i < text.size(); ++i) scale *= 10;
  return (total * scale + digits_value(text.substr(1))) / scale;
}

double size_in_mebibytes(std::string_view text, double bare_unit) {
  const double count = loose_number(take_while(text, [](char c) { return is_digit(c) || c == '.'; }));
  if (text.empty()) return count * bare_unit;
  const std::size_t power = std::string_view("bkmgtp").find(to_lower(text.front()));
  if (power == std::string_view::npos || text.size() > 3) return unknown<double>;
  return std::ldexp(count, 10 * (static_cast<int>(power) - 2));
}

}  // namespace gridwright::logs
