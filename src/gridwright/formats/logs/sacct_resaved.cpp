#include <algorithm>
#include <string>
#include <vector>

#include <gridwright/formats/logs/sacct_layout.hpp>
#include <gridwright/formats/logs/sacct_resaved.hpp>
#include <gridwright/formats/logs/scanning.hpp>

namespace gridwright::logs {
namespace {

constexpr std::string_view separator = "^|^";

std::string without_blanks(std::string_view heading) {
  std::string name(heading);
  std::erase_if(name, is_blank);
  return name;
}

std::string parsable_header(const CsvHeader& header) {
  std::vector<std::string> names;
  for (const std::string& heading : header.names) {
    if (!is_index_heading(heading)) names.push_back(without_blanks(heading));
  }
  return join(names, separator);
}

/// Padded output ends a cell that is too long with a plus. That does no harm to some.
void check_whole(std::string_view heading, std::string_view cell) {
  if (!cell.ends_with('+') || !SacctLayout::uses(heading) || is_one_of(heading, "JobName State")) return;
  if (is_one_of(heading, "JobID JobIDRaw") && contains(cell, ".")) return;
  throw InputError("sacct cut the {} {} short; export it again with --parsable2", heading, quote(cell));
}

void append_row(std::string& text, const CsvRows& row, const CsvHeader& header) {
  if (!row.fault().empty()) throw InputError("{}", row.fault());
  const bool is_header = std::ranges::equal(row.cells(), header.names);
  bool is_first = true;
  for (std::size_t i = 0; i < row.cells().size(); ++i) {
    const std::string_view cell = row.cells()[i];
    const bool has_heading = i < header.names.size();
    if (has_heading ? is_index_heading(header.names[i]) : cell.empty()) continue;
    if (has_heading && !header.style.rule.empty()) check_whole(header.names[i], cell);
    if (!std::exchange(is_first, false)) text += separator;
    const auto start = std::ssize(text);
    text += is_header ? without_blanks(cell) : cell;
    std::replace(text.begin() + start, text.end(), '\n', ' ');
  }
}

}  // namespace

bool is_parsable_sacct(std::string_view head, std::string_view header) {
  const std::optional<SacctLayout> layout = SacctLayout::from_header(header);
  if (!layout) return false;
  const std::string_view mark = layout->separator();
  if (mark.size() > 1) return mark.find_first_of(" \"\u00a0") == std::string_view::npos;
  if (mark == "|" || !contains(head, "\"")) return true;
  // A job's name may hold a quote too, but hardly a pair of them round a whole cell.
  const std::string opening = fmt::format("{}\"", mark);
  for (std::string_view line : split(head, "\n")) {
    line = after(line, opening);
    if (line.ends_with('"') || contains(line, fmt::format("\"{}", mark))) return false;
  }
  return true;
}

std::optional<CsvHeader> find_resaved_sacct(std::string_view head) {
  const std::string_view top = head.substr(0, 4096);
  if (!contains(top, "JobID") && !contains(top, "CPU") && !contains(top, "TRES")) return {};
  std::optional<CsvHeader> header =
      find_csv_header(head, [](std::string_view heading) { return SacctLayout::uses(without_blanks(heading)); });
  return header && SacctLayout::from_header(parsable_header(*header)) ? header : std::nullopt;
}

Input as_parsable_sacct(Input& input, const CsvHeader& header) {
  const std::string whole = input.read_all();
  std::string text(header.line - 1, '\n');
  text += parsable_header(header);
  std::size_t line = header.line;
  const char* counted = whole.data() + header.start;
  for (CsvRows rows(std::string_view(whole).substr(header.length), header.style); rows.next();) {
    const std::size_t lines = count_lines({std::exchange(counted, rows.position()), rows.position()});
    line += lines;
    text.append(lines, '\n');
    try {
      append_row(text, rows, header);
    } catch (const InputError& fault) {
      throw InputError(Place{input.name(), line}, "{}", fault.what());
    }
  }
  if (whole.ends_with('\n')) text += '\n';
  return {input.name(), std::move(text)};
}

}  // namespace gridwright::logs
