#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/model/cluster/credentials.hpp>

namespace gridwright {

/// Which of a cluster's islands a job may use, and which it tries first.
struct IslandAccess {
  enum class Mode : std::uint8_t {
    adds,     ///< To what everyone may use.
    narrows,  ///< Only what is on every such list.
    replaces,
  };

  /// For one credential, or with an empty name for those of its kind that have no rule.
  struct Rule {
    Credential kind;
    std::string name;
    Mode mode = Mode::adds;
    std::vector<std::string> allowed;
    std::string preferred;
  };

  std::vector<std::string> names;                    ///< Of each island. Several may have one name.
  std::optional<std::vector<std::string>> everyone;  ///< All, if there is no list.
  std::string preferred;
  std::vector<Rule> rules;

  /// Positions of islands in the order to try them. A user's rule counts before a group's, and so on.
  [[nodiscard]] std::vector<std::size_t> islands_for(const Credentials& job, std::size_t islands) const;
};

}  // namespace gridwright
