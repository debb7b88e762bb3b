#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/model/cell.hpp>

namespace gridwright {

/// A condition on jobs, such as `user = alice,bob and cores >= 64 or limit > 2d`.
/// `and` binds more tightly than `or`; a list after `=` or `!=` means any or none of its values.
class JobFilter {
 public:
  /// Throws InputError for bad syntax, and for a column that `jobs` does not have.
  JobFilter(std::string_view expression, const JobTable& jobs, const Clock& clock);

  [[nodiscard]] bool matches(const JobTable& jobs, Row row) const;

  /// A notice for each user, queue or other name in the condition that no job has.
  [[nodiscard]] std::vector<std::string> unknown_names(const JobTable& jobs) const;

 private:
  enum class Relation : std::uint8_t { unequal, at_most, at_least, equal, less, greater };

  struct Comparison {
    const JobColumn* column;
    Relation relation;
    std::vector<std::string> texts;
    std::vector<std::string> sorted_texts;
    std::vector<double> numbers;  ///< Sorted.

    [[nodiscard]] bool holds(const JobTable& jobs, Row row) const;
  };

  static Comparison parse_comparison(std::string_view text, const JobTable& jobs, const Clock& clock);

  std::vector<std::vector<Comparison>> alternatives_;
};

/// Adds a notice for each of `wanted` that no job has. A misspelt name matches nothing, and so changes a result unseen.
void note_unknown_names(std::string_view column, const NameColumn& names, std::span<const std::string> wanted,
                        std::vector<std::string>& notices);

}  // namespace gridwright
