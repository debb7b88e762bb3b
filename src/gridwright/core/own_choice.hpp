#pragma once

#include <any>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include <gridwright/core/scope.hpp>

// Choices that a program has added to a setting, such as its own scheduler.
namespace gridwright {

/// What `Setting::supplied` holds for such a choice. It reads its parameters from the table that the setting is in.
template <class Kind>
using OwnChoice = std::function<Kind(const Scope&)>;

/// Nothing if a built-in choice is made.
template <class Kind>
std::optional<Kind> own_choice(const Scope& table, std::string_view name) {
  const std::any* supplied = table.supplied(name);
  if (supplied == nullptr) return std::nullopt;
  static_cast<void>(table.text(name));
  return std::any_cast<const OwnChoice<Kind>&>(*supplied)(table);
}

/// For a setting whose declared choices are the names of `built_in`.
template <class Kind>
Kind chosen_kind(const Scope& table, std::string_view name, std::span<const Kind> built_in) {
  std::optional<Kind> own = own_choice<Kind>(table, name);
  return own ? std::move(*own) : built_in[table.choice<std::size_t>(name)];
}

}  // namespace gridwright
