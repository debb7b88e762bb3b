#include <algorithm>
#include <iterator>

#include <gridwright/core/units.hpp>
#include <gridwright/place/exact/programme.hpp>

namespace gridwright {
namespace {

std::vector<std::string> variable_names(const Programme& programme, const std::vector<std::int32_t>& item_numbers) {
  std::vector<std::string> names(programme.costs.size());
  for (std::size_t variable = 0; variable < names.size(); ++variable) names[variable] = fmt::format("v{}", variable);
  for (std::size_t item = 0; item < item_numbers.size(); ++item) {
    for (std::size_t p = 0; p < programme.processors; ++p) {
      if (programme.choice(item, p) >= 0)
        names[programme.choice(item, p)] = fmt::format("x_{}_{}", item_numbers[item], p);
    }
  }
  return names;
}

std::span<const Programme::Term> row_of(const Programme& programme, std::size_t row) {
  return std::span(programme.terms)
      .subspan(programme.first_term[row], programme.first_term[row + 1] - programme.first_term[row]);
}

}  // namespace

std::int32_t Programme::add_variable(double cost, bool is_binary) {
  costs.push_back(cost);
  if (is_binary) binaries = costs.size();
  return static_cast<std::int32_t>(costs.size() - 1);
}

void Programme::add_row(const std::vector<Term>& row, Sense sense, double side) {
  std::ranges::copy_if(row, std::back_inserter(terms),
                       [](const Term& term) { return term.variable >= 0 && term.factor != 0; });
  if (terms.size() > most_terms) {
    throw ProgrammeTooLarge(
        "the 0-1 programme would have more than {} terms, which is the most; use the default method",
        format_number(most_terms));
  }
  if (terms.size() == first_term.back()) return;
  first_term.push_back(terms.size());
  senses.push_back(sense);
  sides.push_back(side);
}

void Programme::add_choices(const Matrix& choice_costs) {
  processors = choice_costs.columns();
  for (std::size_t item = 0; item < choice_costs.rows(); ++item) {
    std::vector<Term> row;
    for (const double cost : choice_costs[item]) {
      row.push_back({choices.emplace_back(cost == impossible ? -1 : add_variable(cost, true)), 1});
    }
    add_row(row, Sense::equal, 1);
  }
}

Assignment Programme::assignment_of(const std::vector<double>& values) const {
  Assignment on(choices.size() / processors);
  for (std::size_t at = 0; at < choices.size(); ++at) {
    if (choices[at] >= 0 && values[choices[at]] > 0.5) on[at / processors] = static_cast<std::int32_t>(at % processors);
  }
  return on;
}

std::string to_lp(const Programme& programme, const std::vector<std::int32_t>& item_numbers) {
  const std::vector<std::string> names = variable_names(programme, item_numbers);
  std::string text = "Minimize\n cost:";
  std::size_t written = 0;
  const auto append_term = [&](std::size_t variable, double factor) {
    // Some readers take only short lines.
    text += fmt::format("{} {} {} {}", ++written % 6 == 0 ? "\n " : "", factor < 0 ? '-' : '+', std::abs(factor),
                        names[variable]);
  };
  for (std::size_t variable = 0; variable < names.size(); ++variable) {
    if (programme.costs[variable] != 0 || variable == 0) append_term(variable, programme.costs[variable]);
  }
  text += "\nSubject To\n";
  for (std::size_t row = 0; row < programme.sides.size(); ++row) {
    text += fmt::format(" r{}:", row);
    written = 0;
    for (const auto& [variable, factor] : row_of(programme, row)) append_term(variable, factor);
    text +=
        fmt::format(" {} {}\n", programme.senses[row] == Programme::Sense::equal ? "=" : "<=", programme.sides[row]);
  }
  text += "Binary\n";
  for (std::size_t variable = 0; variable < programme.binaries; ++variable)
    text += fmt::format(" {}\n", names[variable]);
  return text + "End\n";
}

std::string to_mps(const Programme& programme, const std::vector<std::int32_t>& item_numbers) {
  const std::vector<std::string> names = variable_names(programme, item_numbers);
  std::string text = "NAME placement FREE\nROWS\n N cost\n";
  std::vector<std::string> columns(names.size());
  std::string sides = "RHS\n";
  for (std::size_t row = 0; row < programme.sides.size(); ++row) {
    text += fmt::format(" {} r{}\n", programme.senses[row] == Programme::Sense::equal ? 'E' : 'L', row);
    sides += fmt::format(" rhs r{} {}\n", row, programme.sides[row]);
    for (const auto& [variable, factor] : row_of(programme, row)) {
      columns[variable] += fmt::format(" {} r{} {}\n", names[variable], row, factor);
    }
  }
  text += "COLUMNS\n begin 'MARKER' 'INTORG'\n";
  std::string bounds = "BOUNDS\n";
  for (std::size_t variable = 0; variable < names.size(); ++variable) {
    text += fmt::format(" {} cost {}\n{}", names[variable], programme.costs[variable], columns[variable]);
    if (variable < programme.binaries) bounds += fmt::format(" UP bound {} 1\n", names[variable]);
    if (variable + 1 == programme.binaries) text += " end 'MARKER' 'INTEND'\n";
  }
  return text + sides + bounds + "ENDATA\n";
}

}  // namespace gridwright
