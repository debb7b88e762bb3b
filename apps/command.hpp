#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridwright::cli {

struct Option {
  std::string_view name;   ///< Without its dashes.
  std::string_view value;  ///< What help calls the value; empty for a flag.
  std::string_view help;
  bool repeats = false;
};

/// What the user typed after the command's name.
struct Arguments {
  std::vector<std::string> inputs;
  std::map<std::string, std::vector<std::string>, std::less<>> options;

  [[nodiscard]] bool has(std::string_view option) const { return options.contains(option); }
  [[nodiscard]] std::optional<std::string> value(std::string_view option) const;
  [[nodiscard]] std::vector<std::string> values(std::string_view option) const;

  /// The comma-separated items of every use of an option.
  [[nodiscard]] std::vector<std::string> items(std::string_view option) const;

  /// The position of the option's value among `choices`; 0 if it was not given. Throws InputError.
  [[nodiscard]] std::size_t choice(std::string_view option, const std::vector<std::string_view>& choices) const;
};

/// A subcommand. Its `run` parses, calls the library and prints; it throws InputError for bad usage or input.
struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view inputs;  ///< What help calls the positional arguments; empty if there are none.
  std::string_view inputs_help;
  std::vector<Option> options;
  std::string_view example;
  void (*run)(const Arguments&);
};

/// The command of every `NAME_command.cpp`, in alphabetical order.
std::vector<Command> all_commands();

/// Runs the command that the arguments name, or prints help or the version.
void run_command_line(const std::vector<Command>& commands, int argc, char** argv);

}  // namespace gridwright::cli
