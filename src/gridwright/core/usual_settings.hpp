#pragma once

#include <string_view>

#include <gridwright/core/setting.hpp>
#include <gridwright/core/time.hpp>

// The shapes that most declarations have. An empty `fallback` is no default.
namespace gridwright {

/// From 0 to `most`.
inline Setting number_setting(std::string_view name, std::string_view fallback, std::string_view help, double most) {
  return {.name = name, .type = SettingType::number, .fallback = fallback, .help = help, .most = most};
}

/// From `-most` to `most`.
inline Setting signed_setting(std::string_view name, std::string_view fallback, std::string_view help, double most) {
  return {.name = name, .type = SettingType::number, .fallback = fallback, .help = help, .least = -most, .most = most};
}

/// A whole number from 1 to `most`.
inline Setting count_setting(std::string_view name, std::string_view fallback, std::string_view help, double most) {
  return {.name = name, .type = SettingType::integer, .fallback = fallback, .help = help, .least = 1, .most = most};
}

/// A duration that is not unlimited.
inline Setting time_setting(std::string_view name, std::string_view fallback, std::string_view help) {
  return {.name = name, .type = SettingType::duration, .fallback = fallback, .help = help, .most = longest_time};
}

inline Setting names_setting(std::string_view name, std::string_view help) {
  return {.name = name, .type = SettingType::text, .help = help, .is_list = true};
}

/// The same, with 0 refused.
inline Setting positive(Setting setting) {
  setting.must_be_positive = true;
  return setting;
}

}  // namespace gridwright
