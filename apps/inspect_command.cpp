#include <algorithm>
#include <utility>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/text_table.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/study/inspection.hpp>

#include "command.hpp"
#include "printing.hpp"
#include "summary_text.hpp"

namespace gridwright::cli {
namespace {

std::string value_text(std::string_view key, const Datum& value) {
  if (value.kind() == Datum::Kind::flag) return value.number() != 0 ? "yes" : "no";
  if (value.kind() != Datum::Kind::record && value.kind() != Datum::Kind::list) return figure_text(key, value);
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    const std::string name = value.keys().empty() ? "" : value.keys()[i];
    if (!value.items()[i].is_null()) parts.emplace_back(trim(spaced(name) + " " + value_text(name, value.items()[i])));
  }
  return join(parts, ", ");
}

/// A line for each fact, and for each item of a list of sentences or records.
std::string findings_text(const Datum& findings) {
  TextTable table(2);
  for (const std::string& key : findings.keys()) {
    const Datum& value = findings[key];
    std::string label = key.ends_with("core_seconds") ? "core-hours" : spaced(key);
    const bool is_long_list =
        value.kind() == Datum::Kind::list && std::ranges::any_of(value.items(), [](const Datum& item) {
          return !item.keys().empty() || item.text().find(' ') != std::string::npos;
        });
    if (is_long_list) {
      for (const Datum& item : value.items()) table.add({std::exchange(label, ""), value_text(key, item)});
    } else if (const std::string text = value_text(key, value); !value.is_null() && !text.empty()) {
      table.add({label, key == "origin" ? fmt::format("{:.0f} (Unix time)", value.number()) : text});
    }
  }
  return table.to_string();
}

void inspect(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  const Datum findings = inspect_files(
      arguments.inputs, [&](Settings& settings) { apply_log_options(arguments, settings); }, arguments.items("route"));
  if (format == Format::csv) return print(to_csv(findings));
  if (format == Format::json) {
    return print(to_json(findings.items().size() == 1 ? findings.items().front() : Datum().set("files", findings)));
  }
  std::vector<std::string> texts;
  for (const Datum& file : findings.items()) texts.push_back(findings_text(file));
  print(join(texts, "\n"));
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .summary = "Show what was understood of a file, what was ignored, and why",
          .inputs = "FILE...",
          .inputs_help = "Logs, tables, scenarios, configurations, or any other file that Gridwright reads",
          .options = with_log_options(
              {{"route", "FROM,TO", "Show the route between two nodes of a platform", true}, format_option}),
          .example = "gridwright inspect examples/cluster.swf",
          .run = inspect};
}

}  // namespace gridwright::cli
