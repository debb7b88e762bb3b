#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gridwright/model/placement.hpp>

namespace gridwright {

/// A linear programme to minimise. Its variables are non-negative, and the first of them are 0 or 1.
struct Programme {
  struct Term {
    std::int32_t variable = 0;
    double factor = 0;
  };

  enum class Sense : std::uint8_t { equal, at_most };

  static constexpr std::size_t most_terms = 5'000'000;

  /// Returns its number. The binary ones must come first.
  std::int32_t add_variable(double cost, bool is_binary = false);

  /// Leaves out terms of the variable -1 or the factor 0. Throws ProgrammeTooLarge past `most_terms`.
  void add_row(const std::vector<Term>& row, Sense sense, double side);

  /// A binary variable for each item on each processor where it can run, and a row that chooses one of them.
  void add_choices(const Matrix& costs);

  /// The variable of an item on a processor, or -1.
  [[nodiscard]] std::int32_t choice(std::size_t item, std::size_t processor) const {
    return choices[item * processors + processor];
  }
  [[nodiscard]] Assignment assignment_of(const std::vector<double>& values) const;

  std::vector<double> costs;
  std::size_t binaries = 0;
  std::vector<Term> terms;
  std::vector<std::size_t> first_term{0};  ///< Of each row, and the end of the last.
  std::vector<Sense> senses;
  std::vector<double> sides;
  std::vector<std::int32_t> choices;
  std::size_t processors = 0;
};

/// In CPLEX's LP format and in free MPS. `x_I_P` puts an item on a processor; `item_numbers` gives each item's `I`.
std::string to_lp(const Programme& programme, const std::vector<std::int32_t>& item_numbers);
std::string to_mps(const Programme& programme, const std::vector<std::int32_t>& item_numbers);

}  // namespace gridwright
