#include "report_options.hpp"

#include <gridwright/core/error.hpp>
#include <gridwright/formats/shell.hpp>
#include <gridwright/report/html.hpp>

namespace gridwright::cli {
namespace {

constexpr Option report_option{"report", "FILE", "Also write a report, as one HTML file"};

std::string command_line(std::string_view command, const Arguments& arguments) {
  std::string line = fmt::format("gridwright {}", command);
  for (const std::string& input : arguments.inputs) line += " " + shell_word(input);
  for (const auto& [name, values] : arguments.options) {
    if (name == report_option.name) continue;
    // A flag's value is "true", which it takes only after an equals sign.
    for (const std::string& value : values)
      line += fmt::format(" --{}{}{}", name, value == "true" ? "=" : " ", shell_word(value));
  }
  return line;
}

}  // namespace

std::vector<Option> with_report_options(std::vector<Option> options) {
  options.insert(options.end(), {report_option, anonymize_option});
  return options;
}

bool wants_report(const Arguments& arguments) {
  const std::optional<std::string> path = arguments.value(report_option.name);
  if (!path && arguments.has(anonymize_option.name)) throw InputError("--anonymize changes only the page of --report");
  if (path) check_report_can_be_saved(*path);
  return path.has_value();
}

void write_report(std::string_view command, const Arguments& arguments,
                  const std::function<std::string(const ReportOptions&)>& make) {
  if (const std::optional<std::string> path = arguments.value(report_option.name))
    save_report(*path, make({arguments.has(anonymize_option.name), command_line(command, arguments)}));
}

void report_and_print(const std::function<void()>& report, const std::function<void()>& print) {
  try {
    report();
  } catch (const std::exception&) {
    print();
    throw;
  }
  print();
}

}  // namespace gridwright::cli
