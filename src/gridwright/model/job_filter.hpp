#pragma once

#include <cstdint>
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

 private:
  enum class Relation : std::uint8_t { unequal, at_most, at_least, equal, less, greater };

  struct Comparison {
    const JobColumn* column;
    Relation relation;
    std::vector<std::string> texts;
    std::vector<double> numbers;

    [[nodiscard]] bool holds(const JobTable& jobs, Row row) const;
  };

  static Comparison parse_comparison(std::string_view text, const JobTable& jobs, const Clock& clock);

  std::vector<std::vector<Comparison>> alternatives_;
};

}  // namespace gridwright
