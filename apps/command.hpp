#pragma once

#include <string_view>
#include <vector>

#include <gridwright/options/arguments.hpp>

namespace gridwright::cli {

/// A subcommand. Its `run` parses, calls the library and prints; it throws InputError for bad usage or input.
struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view inputs;  ///< As help shows them: `FILE`, `LOG...` or `[SCENARIO]`; empty if there are none.
  std::string_view inputs_help;
  std::vector<Option> options;
  std::string_view example;
  void (*run)(const Arguments&);
};

/// The command of every `NAME_command.cpp`, in alphabetical order.
std::vector<Command> all_commands();

/// Runs the command that the arguments name, or prints help or the version.
void run_command_line(const std::vector<Command>& commands, int argc, char** argv,
                      const Setting& declaration = scenario_declaration());

}  // namespace gridwright::cli
