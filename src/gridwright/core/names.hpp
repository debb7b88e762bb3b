#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gridwright {

/// A name's number within its Names.
using NameId = std::uint32_t;

/// Numbers distinct names in order of first appearance, so that no hash order reaches a result. 0 is the empty name.
class Names {
 public:
  NameId intern(std::string_view name);
  [[nodiscard]] std::optional<NameId> find(std::string_view name) const;

  [[nodiscard]] std::string_view operator[](NameId id) const { return names_[id]; }

  /// One more than the highest id.
  [[nodiscard]] std::size_t size() const { return names_.size(); }

  /// Every name but the empty one.
  [[nodiscard]] std::vector<std::string_view> all() const { return {names_.begin() + 1, names_.end()}; }

 private:
  [[nodiscard]] std::size_t bucket_of(std::string_view name) const;

  std::vector<std::string> names_{std::string()};
  std::vector<NameId> buckets_;  ///< Open addressing; 0 is free.
};

}  // namespace gridwright
