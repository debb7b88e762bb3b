#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gridwright {

/// The kinds of name that a job runs under.
enum class Credential : std::uint8_t { user, group, account, queue, qos };

inline constexpr std::array all_credentials{Credential::user, Credential::group, Credential::account, Credential::queue,
                                            Credential::qos};

constexpr std::string_view to_string(Credential kind) {
  return std::array{"user", "group", "account", "queue", "qos"}[static_cast<std::size_t>(kind)];
}

/// Something for each kind of credential.
template <class T>
struct ByCredential {
  T& operator[](Credential kind) { return items[static_cast<std::size_t>(kind)]; }
  const T& operator[](Credential kind) const { return items[static_cast<std::size_t>(kind)]; }

  std::array<T, all_credentials.size()> items{};
};

/// A job's names; or a pattern for them, in which an empty name matches any.
using Credentials = ByCredential<std::string>;

inline bool matches(const Credentials& pattern, const Credentials& names) {
  for (const Credential kind : all_credentials) {
    if (!pattern[kind].empty() && pattern[kind] != names[kind]) return false;
  }
  return true;
}

inline Credentials pattern_of(Credential kind, std::string_view name) {
  Credentials pattern;
  pattern[kind] = name;
  return pattern;
}

}  // namespace gridwright
