#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/csv_numbers.hpp>
#include <gridwright/formats/platform/trace_file.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

constexpr Seconds shortest_period = 1e-3;

double parse_value(std::string_view text, TraceKind kind, const Place& place) {
  constexpr std::array<std::string_view, 4> expectations{"a factor of at least 0", "a share from 0 to 1",
                                                         "a bandwidth above 0", "a latency such as 0.01 or 10ms"};
  const std::optional<double> value = kind == TraceKind::bandwidth ? parse_bandwidth(text)
                                      : kind == TraceKind::latency ? parse_duration(text)
                                                                   : parse_number(text);
  if (!value || *value < 0 || (kind == TraceKind::share && *value > 1) ||
      (kind == TraceKind::bandwidth && *value == 0)) {
    throw InputError(place, "{} is not {}", quote(text), expectations[static_cast<std::size_t>(kind)]);
  }
  return *value;
}

Seconds parse_time(std::string_view text, const Place& place) {
  if (const auto time = parse_duration(text)) return *time;
  throw InputError(place, "{} is not a time such as 90 or 2h, LOOPAFTER or PERIODICITY", quote(text));
}

/// The unit of time or bandwidth that a heading ends with; empty if there is none.
std::string_view unit_in(std::string_view heading) {
  const std::string_view unit = split_unit(heading).unit;
  const std::string one = fmt::format("1{}", unit);
  return !unit.empty() && is_letter(unit.front()) && (parse_duration(one) || parse_bandwidth(one)) ? unit : "";
}

/// The cells of a line, without its comment. Beside a semicolon, a comma is a decimal mark.
std::vector<std::string> words_of(std::string_view line, const Place& place) {
  const std::string_view remark = line.substr(std::min(line.find('#'), line.size()));
  const std::string_view first_word = remark.substr(0, remark.find_first_of(" \t\r,;\""));
  if (is_one_of(first_word, "#div/0! #n/a #name? #null! #num! #ref! #value!")) {
    throw InputError(place, "{} is a spreadsheet's error, where a number belongs", quote(first_word));
  }
  line = trim(line.substr(0, line.size() - remark.size()));
  if (line.starts_with('%') || line.starts_with("sep=")) return {};
  const bool has_semicolon = line.substr(0, line.find_last_not_of(';')).find(';') != std::string_view::npos;
  std::vector<std::string> words;
  for (const std::string_view word : split(line, has_semicolon ? " \t;\"" : " \t,;\"")) {
    std::ranges::replace(words.emplace_back(word), ',', '.');
    if (has_semicolon && word.size() > 4 && word[word.size() - 4] == ',' && !word.starts_with("0,")) {
      throw InputError(place, "the comma in {} may mark decimals or thousands; write a point, or none", quote(word));
    }
  }
  return words;
}

/// A table with a header as lines of a time and a value, with the units of the headings. Other text is returned as is.
std::string without_header(std::string text, const std::string& path) {
  const auto is_time = [](std::string_view heading) {
    return is_one_of(heading, "time date") || is_one_of(split_unit(heading).name, "time date");
  };
  const std::optional<CsvHeader> header = find_csv_header(text, is_time);
  if (!header) return text;
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < header->names.size(); ++i) {
    if (!is_index_heading(header->names[i]))
      columns.insert(is_time(header->names[i]) ? columns.begin() : columns.end(), i);
  }
  if (columns.size() < 2 || text[header->start] == '#' || text[header->start] == '%') return text;
  if (columns.size() > 2) throw InputError(Place{path, header->line}, "a trace has two columns: a time and a value");
  const std::string_view body = std::string_view(text).substr(header->length);
  CsvNumbers numbers(header->style.separator);
  for (CsvRows rows(body, header->style); rows.next();) {
    for (const std::string_view cell : rows.cells()) numbers.learn_from(cell);
  }
  std::string lines(header->line - 1, '\n');
  const char* counted = text.data() + header->start;
  std::string scratch;
  for (CsvRows rows(body, header->style); rows.next();) {
    lines.append(count_lines({std::exchange(counted, rows.position()), rows.position()}), '\n');
    if (rows.cells().size() != header->names.size()) {
      lines += trim({rows.position(), rows.rest().data()});
      continue;
    }
    for (const std::size_t column : columns) {
      try {
        const std::string_view cell = numbers.plain(rows.cells()[column], scratch);
        lines.append(cell).append(parse_number(cell) ? unit_in(header->names[column]) : "") += ' ';
      } catch (const InputError& fault) {
        throw InputError(Place{path, 1 + count_lines(lines)}, "{}", fault.what());
      }
    }
  }
  return lines;
}

/// So that a trace which repeats is sure to change, and nothing waits in vain for it to.
void drop_idle_loop(StepTrace& trace) {
  if (trace.points.back().time == trace.period + trace.points.front().time) trace.points.pop_back();
  const auto value = &StepTrace::Point::value;
  if (std::ranges::count(trace.points, trace.points.front().value, value) == std::ssize(trace.points)) trace.period = 0;
}

}  // namespace

std::shared_ptr<const StepTrace> read_trace(const std::string& path, TraceKind kind) {
  Input input(path);
  return read_trace(input, kind);
}

std::shared_ptr<const StepTrace> read_trace(Input& input, TraceKind kind) {
  const std::string& path = input.name();
  const std::string text = without_header(with_plain_blanks(input.read_all()), path);
  StepTrace trace;
  std::optional<Place> loop;
  bool counts_from_last = false;
  Place place{path};
  for (std::string_view rest = text; !rest.empty();) {
    ++place.line;
    const std::string_view line = trim(take_until(rest, '\n'));
    const std::vector<std::string> words = words_of(line, place);
    if (words.empty() || (trace.points.empty() && is_one_of(words[0], "time date"))) continue;
    if (words.size() != 2) throw InputError(place, "{} is not a time and a value", quote(line));
    if (is_one_of(words[0], "loopafter periodicity")) {
      loop = place;
      counts_from_last = is_one_of(words[0], "loopafter");
      trace.period = parse_time(words[1], place);
      continue;
    }
    const Seconds time = parse_time(words[0], place);
    if (!trace.points.empty() && time < trace.points.back().time) {
      throw InputError(place, "the time {} is before the one above it; sort the lines", quote(words[0]));
    }
    if (!trace.points.empty() && time == trace.points.back().time) trace.points.pop_back();
    trace.points.push_back({time, parse_value(words[1], kind, place)});
  }
  if (trace.points.empty()) throw InputError(Place{path}, "this trace is empty; write lines of a time and a value");
  if (counts_from_last) trace.period += trace.points.back().time;
  if (loop && trace.period < std::max(trace.points.back().time, shortest_period)) {
    throw InputError(*loop, "a trace's period must reach its last time, and be at least 1 ms");
  }
  if (loop) drop_idle_loop(trace);
  return std::make_shared<const StepTrace>(std::move(trace));
}

}  // namespace gridwright
