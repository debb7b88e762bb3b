#include <algorithm>
#include <array>

#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/placement/json_value.hpp>
#include <gridwright/formats/placement/plan_reader.hpp>

namespace gridwright {
namespace {

constexpr std::int32_t unplaced = -1;

std::int32_t position_of(std::string_view processor, Names& processors) {
  return static_cast<std::int32_t>(processors.intern(processor)) - 1;
}

Placement read_json_plan(Input& input, const Roster& tasks, Names& processors) {
  const Datum document = read_large_json(input);
  const JsonValue root(document, input.name());
  Placement plan{.start = root["start"].amounts(tasks.count, "task"), .objective = root["objective"].amount()};
  const JsonValue assignment = root["assignment"];
  for (const JsonValue& processor : assignment.items(tasks.count, "task")) {
    plan.assignment.push_back(position_of(std::to_string(processor.count()), processors));
  }
  return plan;
}

Placement read_csv_plan(Input& input, const Roster& tasks, Names& processors) {
  const auto is_column = [](std::string_view name) { return is_one_of(name, "task processor start end"); };
  const CsvHeader header = find_csv_header(input.head(), is_column).value_or(CsvHeader{.line = 1});
  const auto column = [&](std::string_view wanted) -> std::size_t {
    for (std::size_t i = 0; i < header.names.size(); ++i) {
      if (equal_ignoring_case(header.names[i], wanted)) return i;
    }
    throw InputError(Place{input.name(), header.line},
                     "there is no column {}; a plan is what 'place' prints as CSV or JSON", quote(wanted));
  };
  const std::array columns{column("task"), column("processor"), column("start"), column("end")};
  input.skip(header.length);
  const std::size_t first_line = input.line();
  const CsvNumbers numbers(input.head(), header.separator);
  const std::string text = input.read_all();

  Names names;
  for (std::size_t task = 0; task < tasks.count; ++task) names.intern(tasks.label(task));
  Placement plan{Assignment(tasks.count, unplaced), std::vector<double>(tasks.count), 0};
  std::string scratch;
  for (CsvRows rows(text, header.separator); rows.next();) {
    const std::span<const std::string_view> cells = rows.cells();
    if (std::ranges::equal(cells, header.names)) continue;
    try {
      if (cells.size() <= std::ranges::max(columns) || cells[columns[1]].empty())
        throw InputError("this row lacks a cell");
      const auto time = [&](std::string_view cell) {
        const double seconds = parse_number(numbers.plain(cell, scratch)).value_or(-1);
        return seconds >= 0 ? seconds : throw InputError("{} is not a number of seconds", quote(cell));
      };
      const std::string_view name = unguarded_csv_text(cells[columns[0]]);
      const NameId task = names.find(name).value_or(0);
      if (task == 0) throw InputError("the workflow has no task {}; {}", quote(name), suggest(name, names.all()));
      if (plan.assignment[task - 1] != unplaced) throw InputError("the task {} stands twice", quote(name));
      plan.assignment[task - 1] = position_of(unguarded_csv_text(cells[columns[1]]), processors);
      plan.start[task - 1] = time(cells[columns[2]]);
      plan.objective = std::max(plan.objective, time(cells[columns[3]]));
    } catch (const InputError& fault) {
      throw InputError(Place{input.name(), first_line + count_lines({text.data(), rows.position()})}, "{}",
                       fault.what());
    }
  }
  const std::size_t missing = std::ranges::find(plan.assignment, unplaced) - plan.assignment.begin();
  if (missing < tasks.count) throw InputError(Place{input.name()}, "the task {} is missing", tasks.mention(missing));
  return plan;
}

}  // namespace

WrittenPlan read_plan(Input& input, const Roster& tasks) {
  Names processors;
  WrittenPlan plan{(trim(input.head()).starts_with('{') ? read_json_plan : read_csv_plan)(input, tasks, processors)};
  for (const std::string_view name : processors.all()) plan.processors.emplace_back(name);
  return plan;
}

}  // namespace gridwright
