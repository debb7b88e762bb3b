#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/study/scenario.hpp>

namespace gridwright {

struct Option {
  std::string_view name;   ///< Without its dashes.
  std::string_view value;  ///< What help calls the value; empty for a flag.
  std::string_view help;
  bool repeats = false;
};

/// What the user gave a command: on the command line, or as keywords in Python.
struct Arguments {
  std::vector<std::string> inputs;
  std::map<std::string, std::vector<std::string>, std::less<>> options;
  const Setting* declaration = &scenario_declaration();  ///< Or that of a program's Extensions.

  [[nodiscard]] bool has(std::string_view option) const { return options.contains(option); }
  [[nodiscard]] std::optional<std::string> value(std::string_view option) const;
  [[nodiscard]] std::vector<std::string> values(std::string_view option) const;

  /// The comma-separated items of every use of an option.
  [[nodiscard]] std::vector<std::string> items(std::string_view option) const;

  /// The position of the option's value among `choices`; 0 if it was not given. Throws InputError.
  [[nodiscard]] std::size_t choice(std::string_view option, const std::vector<std::string_view>& choices) const;
};

/// An option's whole number, or `otherwise` if it was not given. Throws InputError.
std::size_t count_option(const Arguments& arguments, std::string_view option, std::size_t otherwise,
                         std::size_t least = 1, std::size_t most = std::size_t{1} << 53);

/// An option's number as `parse` reads it, from `least` to `most`. `expected` says that in words. Throws InputError.
std::optional<double> quantity_option(const Arguments& arguments, std::string_view option,
                                      const std::function<std::optional<double>(std::string_view)>& parse,
                                      std::string_view expected, double least, double most);

/// `0.03` or `3%`.
std::optional<double> parse_share(std::string_view text);

inline constexpr Option seed_option{"seed", "N", "Decides every random draw; 1 by default"};
inline constexpr Option threads_option{"threads", "N", "Threads to use; by default every core, or one per MPI rank"};

/// 0 if `--threads` was not given.
std::size_t threads_of(const Arguments& arguments);

/// Throws InputError, with the nearest name, unless `name` is one of a command's options.
void check_option(std::string_view command, std::string_view name, std::span<const Option> options);

}  // namespace gridwright
