#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv_numbers.hpp>
#include <gridwright/formats/table_fields.hpp>

namespace gridwright {
namespace {

std::string spelling_of(std::string_view heading) {
  std::string bare = to_lower(heading);
  std::erase_if(bare, [](char c) { return c == '_' || c == '-' || c == '.' || c == '(' || c == ')' || is_blank(c); });
  return bare;
}

std::optional<double> parse_gibibytes(std::string_view text) {
  constexpr double gibibyte = 1024 * mebibyte;
  if (text.size() > 2 && to_lower(text.back()) == 'b' && is_letter(text[text.size() - 2])) text.remove_suffix(1);
  const std::optional<double> bytes = parse_bytes(text, gibibyte);
  return bytes ? std::optional(*bytes / gibibyte) : bytes;
}

/// What one of that unit is worth in the field; nothing if it is no unit for it.
std::optional<double> worth_of(std::string_view unit, const TableField& field) {
  if (unit.empty() || !std::ranges::all_of(unit, is_letter)) return {};
  const std::string one = is_one_of(unit, "bytes") ? "1B" : fmt::format("1{}", unit);
  if (field.is_gibibytes) return one == "1B" ? parse_gibibytes("1 B") : parse_gibibytes(one);
  if (field.type == CellType::instant || field.type == CellType::duration) return parse_duration(one);
  const std::optional<double> bytes = parse_bytes(one);
  if (bytes && field.type == CellType::mebibytes) return *bytes / mebibyte;
  return field.type == CellType::bytes ? bytes : std::nullopt;
}

}  // namespace

double TableField::parse(std::string_view cell, const Clock& clock) const {
  if (!is_gibibytes) return parse_cell(type, cell, clock);
  const std::optional<double> size = parse_gibibytes(cell);
  if (!size || !is_valid_cell(type, *size)) throw InputError("{} is not a size such as 100 or 2TB", quote(cell));
  return *size;
}

TableFields::TableFields(std::string_view what, std::vector<TableField> fields, std::string_view remarks)
    : what_(what), fields_(std::move(fields)) {
  for (std::size_t field = 0; field < size(); ++field) {
    by_spelling_.emplace(spelling_of(fields_[field].name), field);
    for (const std::string_view alias : split(fields_[field].aliases, " "))
      by_spelling_.emplace(spelling_of(alias), field);
  }
  for (const std::string_view remark : split(remarks, " "))
    by_spelling_.emplace(spelling_of(remark), TableColumn::passed_over);
}

std::optional<TableColumn> TableFields::find(std::string_view heading) const {
  constexpr std::size_t longest = 100;
  if (heading.size() > longest) return {};
  if (const auto found = by_spelling_.find(spelling_of(heading)); found != by_spelling_.end()) return {{found->second}};
  const auto [name, unit] = split_unit(heading);
  const auto found = unit.empty() ? by_spelling_.end() : by_spelling_.find(spelling_of(name));
  if (found == by_spelling_.end() || found->second == TableColumn::passed_over) return {};
  const std::optional<double> worth = worth_of(unit, fields_[found->second]);
  return worth ? std::optional(TableColumn{found->second, *worth}) : std::nullopt;
}

std::optional<CsvHeader> TableFields::find_header(std::string_view head) const {
  return find_csv_header(head, [this](std::string_view heading) { return find(heading).has_value(); });
}

bool TableFields::fit(std::string_view head) const {
  const std::optional<CsvHeader> header = find_header(head);
  if (!header) return false;
  std::vector<TableColumn> columns;
  for (const std::string& heading : header->names) columns.push_back(find(heading).value_or(TableColumn()));
  return first_missing(columns) == nullptr;
}

std::vector<TableColumn> TableFields::map(std::span<const std::string> headings, const Place& place,
                                          std::span<const std::string> to_ignore,
                                          std::vector<std::string>& ignored) const {
  std::vector<TableColumn> columns;
  for (const std::string& heading : headings) {
    const bool is_ignored =
        std::ranges::any_of(to_ignore, [&](const std::string& name) { return equal_ignoring_case(name, heading); });
    if (is_ignored) ignored.push_back(fmt::format("column {}: named in workload.ignore_columns", quote(heading)));
    const std::optional<TableColumn> column = is_ignored || is_index_heading(heading) ? TableColumn() : find(heading);
    if (!column) throw unknown_column(heading, place);
    const auto twin = std::ranges::find(columns, column->field, &TableColumn::field);
    if (column->field != TableColumn::passed_over && twin != columns.end()) {
      throw InputError(place, "columns {} and {} both mean '{}'; name one in workload.ignore_columns",
                       quote(headings[twin - columns.begin()]), quote(heading), fields_[column->field].name);
    }
    columns.push_back(*column);
  }
  if (const TableField* field = first_missing(columns))
    throw InputError(place, "{} needs a '{}' column", what_, field->name);
  return columns;
}

const TableField* TableFields::first_missing(std::span<const TableColumn> columns) const {
  for (std::size_t field = 0; field < size(); ++field) {
    if (fields_[field].is_required && !contains(columns, field, &TableColumn::field)) return &fields_[field];
  }
  return nullptr;
}

InputError TableFields::unknown_column(std::string_view heading, const Place& place) const {
  std::vector<std::string_view> names(size());
  std::ranges::transform(fields_, names.begin(), &TableField::name);
  const auto [name, unit] = split_unit(heading);
  const bool has_odd_unit = (heading.ends_with(')') || heading.ends_with(']')) && find(name);
  return {place, "unknown column {}; {} (to leave it out, name it in workload.ignore_columns)", quote(heading),
          has_odd_unit ? fmt::format("{} is no unit for it, so write {}", quote(unit), quote(name))
                       : suggest(heading, names)};
}

}  // namespace gridwright
