#pragma once

#include <functional>
#include <string>
#include <vector>

#include <gridwright/report/report.hpp>

#include "command.hpp"

namespace gridwright::cli {

inline constexpr Option anonymize_option{"anonymize", "",
                                         "Replace the names of users, accounts and jobs in the report"};

/// Adds `--report` and `--anonymize`.
std::vector<Option> with_report_options(std::vector<Option> options);

/// Whether `--report` was given. Call it before the work, as it throws InputError if the file could not be saved.
bool wants_report(const Arguments& arguments);

/// Saves what `make` returns, if `--report` was given. Call it before printing, as a closed pipe ends the program.
void write_report(std::string_view command, const Arguments& arguments,
                  const std::function<std::string(const ReportOptions&)>& make);

/// Keeps the answer of a long search: it is printed even if the report cannot be saved.
void report_and_print(const std::function<void()>& report, const std::function<void()>& print);

}  // namespace gridwright::cli
