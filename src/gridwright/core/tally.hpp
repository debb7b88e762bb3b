#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include <gridwright/core/datum.hpp>

namespace gridwright {

/// Counts by reason, of whatever was skipped or adjusted. Reasons are snake_case keys of the summary.
class Tally {
 public:
  void add(std::string_view reason, std::size_t count = 1);
  void add(const Tally& other);

  [[nodiscard]] std::size_t operator[](std::string_view reason) const;
  [[nodiscard]] std::size_t total() const;

  /// A record from reason to count, in alphabetical order.
  [[nodiscard]] Datum to_datum() const;

  /// "8 never ran, 3 too wide"
  [[nodiscard]] std::string to_words() const;

 private:
  std::map<std::string, std::size_t, std::less<>> counts_;
};

}  // namespace gridwright
