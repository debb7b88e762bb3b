#include <algorithm>

#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/placement/json_value.hpp>
#include <gridwright/formats/placement/plan_reader.hpp>
#include <gridwright/formats/table_reader.hpp>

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

enum Field : std::uint8_t { task_name, processor, start, end };

/// Other columns do not matter to a plan.
TableReader plan_table(Input& input) {
  ReadOptions options;
  const CsvHeader header = plan_fields().find_header(input.head()).value_or(CsvHeader());
  for (const std::string& name : header.names) {
    if (!plan_fields().find(name)) options.ignore_columns.push_back(name);
  }
  return {input, plan_fields(), options};
}

Placement read_csv_plan(Input& input, const Roster& tasks, Names& processors) {
  const TableReader table = plan_table(input);
  Names names;
  for (std::size_t task = 0; task < tasks.count; ++task) names.intern(tasks.label(task));
  Placement plan{Assignment(tasks.count, unplaced), std::vector<double>(tasks.count), 0};
  read_rows(input, table, [&](const TableRow& row) {
    const std::string_view name = row.text(task_name);
    const NameId task = names.find(name).value_or(0);
    if (row.text(processor).empty()) throw InputError("this row lacks its processor");
    if (task == 0) throw InputError("the workflow has no task {}; {}", quote(name), suggest(name, names.all()));
    if (plan.assignment[task - 1] != unplaced) throw InputError("the task {} stands twice", quote(name));
    plan.assignment[task - 1] = position_of(row.text(processor), processors);
    plan.start[task - 1] = row.number(start);
    plan.objective = std::max(plan.objective, row.number(end));
  });
  const std::size_t missing = std::ranges::find(plan.assignment, unplaced) - plan.assignment.begin();
  if (missing < tasks.count) throw InputError(Place{input.name()}, "the task {} is missing", tasks.mention(missing));
  return plan;
}

}  // namespace

const TableFields& plan_fields() {
  static const TableFields fields("a plan, which is what 'place' prints as CSV or JSON,",
                                  {{"task", CellType::text, "", true},
                                   {"processor", CellType::text, "", true},
                                   {"start", CellType::duration, "", true},
                                   {"end", CellType::duration, "", true}});
  return fields;
}

WrittenPlan read_plan(Input& input, const Roster& tasks) {
  Names processors;
  WrittenPlan plan{(trim(input.head()).starts_with('{') ? read_json_plan : read_csv_plan)(input, tasks, processors)};
  for (const std::string_view name : processors.all()) plan.processors.emplace_back(name);
  return plan;
}

WrittenPlan read_plan_alone(Input& input) {
  const std::string text = input.read_all();
  Input first(input.name(), text);
  Roster tasks;
  if (trim(text).starts_with('{')) {
    tasks.count = read_large_json(first)["assignment"].items().size();
  } else {
    read_rows(first, plan_table(first), [&](const TableRow& row) { tasks.names.emplace_back(row.text(task_name)); });
    tasks.count = tasks.names.size();
  }
  Input second(input.name(), text);
  return read_plan(second, tasks);
}

}  // namespace gridwright
