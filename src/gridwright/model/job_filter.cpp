#include <algorithm>
#include <array>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/model/job_filter.hpp>
#include <gridwright/model/window_bound.hpp>

namespace gridwright {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }

/// Splits at any of the `separators`, in any letter case, outside quotes.
std::vector<std::string_view> split_outside_quotes(std::string_view text,
                                                   std::initializer_list<std::string_view> separators) {
  std::vector<std::string_view> pieces;
  std::size_t first = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    quoted ^= is_quote(text[at]);
    for (const std::string_view separator : separators) {
      if (quoted || at < first || !equal_ignoring_case(text.substr(at, separator.size()), separator)) continue;
      pieces.push_back(trim(text.substr(first, at - first)));
      first = at + separator.size();
    }
  }
  pieces.push_back(trim(text.substr(first)));
  return pieces;
}

std::string_view unquoted(std::string_view value) {
  if (value.size() >= 2 && is_quote(value.front()) && is_quote(value.back())) return value.substr(1, value.size() - 2);
  if (value.empty() || value.find_first_of("<>=()\"'") != std::string_view::npos) {
    throw InputError("{} is not a value; join conditions with 'and' or 'or', and quote odd names", quote(value));
  }
  return value;
}

}  // namespace

JobFilter::JobFilter(std::string_view expression, const JobTable& jobs, const Clock& clock) {
  for (const std::string_view alternative : split_outside_quotes(expression, {" or ", "||"})) {
    std::vector<Comparison>& all = alternatives_.emplace_back();
    for (const std::string_view text : split_outside_quotes(alternative, {" and ", "&&"})) {
      all.push_back(parse_comparison(text, jobs, clock));
    }
  }
}

JobFilter::Comparison JobFilter::parse_comparison(std::string_view text, const JobTable& jobs, const Clock& clock) {
  constexpr std::array<std::string_view, 6> signs{"!=", "<=", ">=", "=", "<", ">"};
  const auto is_sign = [](char c) { return c == '!' || c == '<' || c == '>' || c == '='; };
  std::string_view rest = text;
  const std::string_view name = trim(take_while(rest, [&](char c) { return !is_sign(c); }));
  const std::string_view typed = take_while(rest, is_sign);
  const auto* sign = std::ranges::find(signs, typed == "==" ? "=" : typed);
  if (sign == signs.end()) throw InputError("{} is not a comparison such as 'cores >= 64'", quote(text));

  Comparison comparison{find_job_column(name), static_cast<Relation>(sign - signs.begin())};
  const JobColumn* column = comparison.column;
  if (column == nullptr) throw InputError("unknown column {}; {}", quote(name), suggest_job_column(name));
  if (!column->is_in(jobs)) throw InputError("no job in this workload has a value for {}", quote(column->name));

  const std::vector<std::string_view> values = split_outside_quotes(rest, {","});
  const bool is_ordering = comparison.relation != Relation::equal && comparison.relation != Relation::unequal;
  if (is_ordering && values.size() > 1) throw InputError("{} compares with one value, not a list", quote(text));
  for (const std::string_view value : values) {
    if (column->type == CellType::state) {
      comparison.texts.emplace_back(to_string(parse_state_cell(unquoted(value))));
    } else if (column->type == CellType::text) {
      comparison.texts.emplace_back(unquoted(value));
    } else if (column->type == CellType::instant) {
      comparison.numbers.push_back(parse_window_bound(unquoted(value), clock).seconds());
    } else {
      comparison.numbers.push_back(parse_cell(column->type, unquoted(value), clock));
    }
  }
  std::ranges::sort(comparison.numbers);
  comparison.sorted_texts = comparison.texts;
  std::ranges::sort(comparison.sorted_texts);
  return comparison;
}

bool JobFilter::Comparison::holds(const JobTable& jobs, Row row) const {
  const auto compare = [this](const auto& value, const auto& wanted, auto less) {
    const auto found = std::lower_bound(wanted.begin(), wanted.end(), value);
    const bool is_listed = found != wanted.end() && *found == value;
    switch (relation) {
      case Relation::equal:
        return is_listed;
      case Relation::unequal:
        return !is_listed;
      case Relation::less:
      case Relation::at_most:
        return less(value, wanted.front()) || (is_listed && relation == Relation::at_most);
      default:
        return less(wanted.front(), value) || (is_listed && relation == Relation::at_least);
    }
  };
  if (column->is_textual()) return compare(column->text(jobs, row), sorted_texts, natural_less);
  return compare(column->number(jobs, row), numbers, std::less());
}

std::vector<std::string> JobFilter::unknown_names(const JobTable& jobs) const {
  std::vector<std::string> notices;
  for (const std::vector<Comparison>& all : alternatives_) {
    for (const Comparison& comparison : all) {
      const auto* member = std::get_if<NameColumn JobTable::*>(&comparison.column->member);
      if (member == nullptr || (comparison.relation != Relation::equal && comparison.relation != Relation::unequal))
        continue;
      note_unknown_names(comparison.column->name, jobs.**member, comparison.texts, notices);
    }
  }
  return notices;
}

void note_unknown_names(std::string_view column, const NameColumn& names, std::span<const std::string> wanted,
                        std::vector<std::string>& notices) {
  constexpr std::size_t most_with_suggestions = 20;  // Each compares its name with all that there are.
  for (const std::string& name : wanted) {
    if (names.names().find(name)) continue;
    std::string notice = fmt::format("no job has the {} {}", column, quote(name));
    if (std::ranges::any_of(notices, [&](const std::string& earlier) { return earlier.starts_with(notice); })) continue;
    if (notices.size() < most_with_suggestions) notice += "; " + suggest(name, names.names().all());
    notices.push_back(std::move(notice));
  }
}

bool JobFilter::matches(const JobTable& jobs, Row row) const {
  return std::ranges::any_of(alternatives_, [&](const std::vector<Comparison>& all) {
    return std::ranges::all_of(all, [&](const Comparison& comparison) { return comparison.holds(jobs, row); });
  });
}

}  // namespace gridwright
