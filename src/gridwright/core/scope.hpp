#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/core/error.hpp>
#include <gridwright/core/setting.hpp>

namespace gridwright {

class Settings;

/// A model's view of one table of settings. Reading marks a value as used and records a default in the tree, so the
/// tree ends up as the resolved scenario, and what was never read is known to have had no effect.
/// Names must be declared; reading a setting that has neither a value nor a default throws InputError.
class Scope {
 public:
  explicit Scope(Settings& table) : table_(&table) {}

  /// Whether the user gave this setting, or anything under it. Does not count as reading it.
  [[nodiscard]] bool has(std::string_view name) const;

  [[nodiscard]] double number(std::string_view name) const;  ///< Any numeric type, in its unit.
  [[nodiscard]] double number_or(std::string_view name, double otherwise) const;
  [[nodiscard]] std::int64_t integer(std::string_view name) const { return static_cast<std::int64_t>(number(name)); }
  [[nodiscard]] bool flag(std::string_view name) const { return number(name) != 0; }
  [[nodiscard]] const std::string& text(std::string_view name) const;
  [[nodiscard]] std::string text_or(std::string_view name, std::string_view otherwise) const;
  [[nodiscard]] const std::vector<std::string>& list(std::string_view name) const;  ///< Empty if not set.
  [[nodiscard]] std::vector<double> numbers(std::string_view name) const;

  /// A choice as an enumeration whose values are in the order declared.
  template <class Enum>
  [[nodiscard]] Enum choice(std::string_view name) const {
    return static_cast<Enum>(choice_index(name));
  }

  /// What a program has supplied for a setting's value; null if nothing. Does not count as reading it.
  [[nodiscard]] const std::any* supplied(std::string_view name) const;

  [[nodiscard]] Scope table(std::string_view name) const;
  [[nodiscard]] std::vector<Scope> entries(std::string_view name) const;

  /// Every value under an open table, with `key()` relative to the root.
  [[nodiscard]] std::vector<const Settings*> open_values(std::string_view name) const;

  /// This table, with whatever it leaves out taken from `outer`.
  [[nodiscard]] Scope inheriting(const Scope& outer) const;

  /// An entry's name, or its position if it has none.
  [[nodiscard]] const std::string& name() const;

  /// An error about one setting, at the place that set it.
  [[nodiscard]] InputError error(std::string_view name, std::string_view cause) const;

  /// Runs `parse` on a setting's text, and gives any InputError the setting's place.
  template <class Parse>
  [[nodiscard]] auto parsed(std::string_view name, Parse parse) const {
    const std::string& value = text(name);
    try {
      return parse(value);
    } catch (const InputError& fault) {
      throw error(name, fault.what());
    }
  }

 private:
  [[nodiscard]] bool has_own(std::string_view name) const;
  [[nodiscard]] Settings& node(std::string_view name) const;
  [[nodiscard]] const Settings& read(std::string_view name) const;
  [[nodiscard]] std::size_t choice_index(std::string_view name) const;

  Settings* table_;
  Settings* outer_ = nullptr;
};

}  // namespace gridwright
