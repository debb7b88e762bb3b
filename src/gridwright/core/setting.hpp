#pragma once

#include <any>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace gridwright {

enum class SettingType : std::uint8_t {
  flag,
  integer,
  number,
  duration,   ///< Seconds; also `unlimited`.
  bytes,      ///< A bare number is bytes.
  mebibytes,  ///< A bare number is MiB, and so is the value read.
  bandwidth,  ///< Bytes a second.
  text,
  choice,
  path,  ///< Relative to the file that sets it.
  distribution,
  table,    ///< A group of settings.
  entries,  ///< A list of tables, each addressed by its `name` or else its position from 0.
  open,     ///< A table of any keys, which another program's vocabulary gives meaning to.
};

/// What a program means by one value of a setting: a policy of its own, or jobs that it has in memory.
struct Supplied {
  std::string_view value;
  std::any meaning;
  std::string_view edition;  ///< Changes whenever the meaning may have.
};

/// The one declaration of a setting. It drives validation, `--set`, the resolved scenario and the reference page.
struct Setting {
  std::string_view name;
  SettingType type;
  std::string_view fallback;  ///< The default, as a user would type it; empty for none.
  std::string_view help;
  std::string_view unit;
  bool is_list = false;
  double least = 0;
  double most = std::numeric_limits<double>::infinity();
  bool must_be_positive = false;
  std::vector<std::string_view> choices;
  std::vector<Setting> members;
  std::vector<Supplied> supplied;

  [[nodiscard]] bool is_group() const { return type >= SettingType::table; }
  [[nodiscard]] const Setting* member(std::string_view member_name) const;

  /// The value of a numeric setting, in its unit. Throws InputError with the cause.
  [[nodiscard]] double to_number(std::string_view text) const;

  /// The text as it is stored, such as a choice in its own letter case. Throws InputError with the cause.
  [[nodiscard]] std::string checked(std::string_view text) const;

  /// What may be typed, for messages and the reference page: "a whole number from 1 to 64".
  [[nodiscard]] std::string expectation() const;
};

/// As the last of a setting's choices or members, stands for all others.
inline constexpr std::string_view any_name = "*";

/// A lower bound for numbers that may be negative.
inline constexpr double any_sign = -std::numeric_limits<double>::infinity();

Setting table_setting(std::string_view name, std::string_view help, std::vector<Setting> members);

/// Every entry also has a `name`, which `Scope::name` reads.
Setting entries_setting(std::string_view name, std::string_view help, std::vector<Setting> members);

/// The first choice is the default.
Setting choice_setting(std::string_view name, std::vector<std::string_view> choices, std::string_view help);

/// The reference page's tables, in Markdown, for every setting under `root`.
std::string settings_reference(const Setting& root);

}  // namespace gridwright
