#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/study/clock_text.hpp>
#include <gridwright/study/sweep/axis.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_listed = 1'000'000;
constexpr double most_steps = 1e15;
constexpr double most_fine_steps = 1e9;
constexpr double decades_above_zero = 6;

Place vary_option() { return {"--vary"}; }

/// Splits at commas outside quotes and brackets: `uniform(1, 2),"a,b"` has two items.
std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items;
  std::size_t start = 0;
  std::ptrdiff_t depth = 0;
  bool is_quoted = false;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == '"') is_quoted = !is_quoted;
    if (is_quoted) continue;
    depth += list[i] == '(' || list[i] == '[' ? 1 : 0;
    depth -= list[i] == ')' || list[i] == ']' ? 1 : 0;
    if (list[i] != ',' || depth > 0) continue;
    items.push_back(trim(list.substr(start, i - start)));
    start = i + 1;
  }
  if (is_quoted || depth > 0) throw InputError("a quote or bracket in {} is not closed", quote(list));
  items.push_back(trim(list.substr(start)));
  return items;
}

double with_digits(double number, int digits) {
  return parse_number(fmt::format("{:.{}g}", number, digits)).value_or(number);
}

/// Round numbers between two that are above 0: 1, 2, 5, 10 and so on, or a hundred to the decade.
std::vector<double> magnitudes(double low, double high, Grain grain) {
  std::vector<double> all{low};
  const int per_decade = grain == Grain::coarse ? 3 : 100;
  const auto last = static_cast<int>(std::ceil(per_decade * std::log10(high)));
  for (auto i = static_cast<int>(std::floor(per_decade * std::log10(low))); i <= last; ++i) {
    const double number = with_digits(std::pow(10.0, 1.0 * i / per_decade), grain == Grain::coarse ? 1 : 3);
    if (number > low && number < high) all.push_back(number);
  }
  all.push_back(high);
  return all;
}

/// A range that reaches 0 has it, and on each side of it the top few decades.
std::vector<double> logarithmic(double low, double high, Grain grain) {
  const double least = std::max(std::max(-low, high) / std::pow(10, decades_above_zero), 1e-300);
  std::vector<double> all;
  if (low < 0) {
    for (const double size : magnitudes(high < 0 ? -high : std::min(least, -low), -low, grain)) all.push_back(-size);
    std::ranges::reverse(all);
  }
  if (low <= 0 && high >= 0) all.push_back(0);
  if (high > 0) append_all(all, magnitudes(low > 0 ? low : std::min(least, high), high, grain));
  return all;
}

std::string plain_key(std::string_view key) { return join(split(to_lower(key), ".[]\""), "."); }

}  // namespace

Axis::Axis(std::string_view text, const Setting& root, Grain grain) : root_(&root) {
  const bool has_values = text.find('=') != std::string_view::npos;
  key_ = trim(take_until(text, '='));
  declaration_ = &Settings(root).at(key_, vary_option()).declaration();
  try {
    if (has_values) {
      add_items(text, grain);
    } else if (declaration_->type == SettingType::flag) {
      values_ = {"false", "true"};
    } else {
      values_.assign(declaration_->choices.begin(), declaration_->choices.end());
    }
    if (size() == 0) throw InputError("it has no values; write KEY=A,B,C or KEY=LOW..HIGH");
    std::set<std::string> seen;
    for (const std::string& each : values_) {
      const std::optional<double> number = quantity(each);
      if (!seen.insert(number ? spelt(*number) : each).second) throw InputError("{} is there twice", quote(each));
    }
  } catch (const InputError& fault) {
    throw InputError(vary_option(), "{}: {}", printable(key_), fault.what());
  }
}

void Axis::add_items(std::string_view list, Grain grain) {
  const std::vector<std::string_view> items = items_of(list);
  for (const std::string_view item : items) {
    if (item.empty()) throw InputError("a value is missing; write KEY=A,B,C or KEY=LOW..HIGH");
    if (item.size() >= 2 && item.starts_with('"') && item.ends_with('"')) {
      add(std::string(item.substr(1, item.size() - 2)));
    } else if (const std::optional<Range> range = range_of(item)) {
      is_range_ = items.size() == 1;
      add_range(*range, grain, is_range_);
    } else {
      add(std::string(item));
    }
  }
}

void Axis::add(std::string value) {
  if (values_.size() == most_listed) throw InputError("it has more than {}", format_count(most_listed, "value"));
  const bool is_plain = !value.empty() && !declaration_->is_group() && !declaration_->is_list;
  values_.push_back(is_plain ? checked_value(*root_, *declaration_, value) : std::move(value));
}

std::optional<double> Axis::quantity(std::string_view text) const {
  if (declaration_->type > SettingType::flag && declaration_->type < SettingType::text && !declaration_->is_list) {
    try {
      return declaration_->to_number(text);
    } catch (const InputError&) {
      return std::nullopt;
    }
  }
  const std::optional<double> number = parse_number(text);
  return number || !is_clock_time_ ? number : parse_duration(text);
}

std::optional<Axis::Range> Axis::range_of(std::string_view item) {
  const std::size_t dots = item.find("..");
  if (dots == std::string_view::npos || declaration_->type == SettingType::path) return std::nullopt;
  const std::string_view low = trim(item.substr(0, dots));
  std::string_view high = trim(item.substr(dots + 2));
  std::string_view rule;
  // A time of day has colons of its own.
  std::size_t colon = high.find(':');
  for (int own = std::ranges::count(high, ':') >= 2 ? 2 : 0; own > 0; --own) colon = high.find(':', colon + 1);
  if (colon != std::string_view::npos) {
    rule = trim(high.substr(colon + 1));
    high = trim(high.substr(0, colon));
  }
  const bool has_unit = declaration_->type < SettingType::text;
  const auto is_time = [](std::string_view end) { return !parse_number(end) && parse_duration(end); };
  is_clock_time_ = is_clock_time_ || (!has_unit && (is_time(low) || is_time(high)));
  const std::array ends{quantity(low), quantity(high)};
  if (!ends[0] || !ends[1]) {
    if (!has_unit) return std::nullopt;
    throw InputError("{} is not {}", quote(ends[0] ? high : low), declaration_->expectation());
  }
  if (!std::isfinite(*ends[1] - *ends[0]) || *ends[0] > *ends[1])
    throw InputError("the range {} must run from a lower value to a higher, finite one", quote(item));
  const auto looks_whole = [](std::string_view end) { return parse_integer(end) && end.find('.') == end.npos; };
  return Range{*ends[0], *ends[1], rule, looks_whole(low) && looks_whole(high)};
}

void Axis::add_range(const Range& range, Grain grain, bool is_alone) {
  const bool is_whole =
      declaration_->type == SettingType::integer || (declaration_->type == SettingType::open && range.looks_whole);
  const auto add_once = [&](double number) {
    std::string value = spelt(is_whole ? std::round(number) : number);
    if (values_.empty() || values_.back() != value) add(std::move(value));
  };
  if (equal_ignoring_case(range.rule, "log")) {
    std::ranges::for_each(logarithmic(range.low, range.high, grain), add_once);
  } else if (range.rule.starts_with('x')) {
    const double factor = parse_number(range.rule.substr(1)).value_or(0);
    if (factor < 1.001 || range.low <= 0)
      throw InputError("{} needs a factor of at least 1.001, and a range above 0", quote(range.rule));
    for (int i = 0; with_digits(range.low * std::pow(factor, i), 12) <= range.high; ++i)
      add_once(with_digits(range.low * std::pow(factor, i), 12));
  } else if (const Steps steps = steps_of(range, grain); is_alone) {
    steps_ = steps;
  } else {
    for (std::size_t i = 0; i < steps.count; ++i) add(spelt(steps, i));
  }
}

Axis::Steps Axis::steps_of(const Range& range, Grain grain) const {
  const double width = range.high - range.low;
  const bool is_integer = declaration_->type == SettingType::integer;
  const bool is_real = declaration_->type < SettingType::text && !is_integer;
  double step = 1;
  if (!range.rule.empty()) {
    step = parse_number(range.rule).value_or(quantity(range.rule).value_or(0));
    if (!(step > 0 && step < forever) || ((is_integer || is_clock_time_) && step != std::trunc(step)))
      throw InputError("{} is not a step; write a {}number above 0, xFACTOR or log", quote(range.rule),
                       is_integer || is_clock_time_ ? "whole " : "");
  } else if (grain == Grain::coarse) {
    if (!is_integer && !range.looks_whole && width > 0) step = width / 10;
  } else if (is_integer || is_clock_time_ || (range.looks_whole && !is_real)) {
    step = std::max(std::ceil(width / most_fine_steps), 1.0);
  } else if (width > 0) {
    step = std::pow(10, std::floor(std::log10(width)) - 3);
  }
  const double count = std::floor(width / step + 1e-9) + 1;
  if (!(count <= (grain == Grain::fine ? 2 * most_fine_steps : most_steps)))
    throw InputError("this range has {:.3g} values; give a longer step", count);
  return {range.low, step, static_cast<std::size_t>(count)};
}

std::string Axis::spelt(double number) const {
  if (is_clock_time_ && number >= 0 && number <= longest_time) return clock_text(number);
  return fmt::format("{}", number + 0.0);
}

std::string Axis::spelt(const Steps& steps, std::size_t position) const {
  const double number = steps.low + static_cast<double>(position) * steps.step;
  // Sums of tenths are not quite tenths.
  if (position > 0 && std::abs(number) < steps.step * 1e-9) return spelt(0);
  return spelt(number == std::trunc(number) ? number : with_digits(number, 12));
}

std::string Axis::value(std::size_t position) const {
  if (adopted_ && adopted_->first == position) return adopted_->second;
  return steps_ ? spelt(*steps_, position) : values_[position];
}

Datum Axis::datum(std::string_view value) const {
  const std::optional<double> number = is_clock_time_ ? std::nullopt : quantity(value);
  const bool is_number = number && std::isfinite(*number) && declaration_->type != SettingType::path;
  // "007" is a name.
  const bool loses_spelling = is_number && declaration_->type == SettingType::text && spelt(*number) != value;
  return is_number && !loses_spelling ? Datum(*number) : Datum(value);
}

std::size_t Axis::nearest(double number) const {
  if (steps_) {
    const double position = std::round((number - steps_->low) / steps_->step);
    return static_cast<std::size_t>(std::clamp(position, 0.0, static_cast<double>(size() - 1)));
  }
  const auto distance = [&](const std::string& each) { return std::abs(quantity(each).value_or(forever) - number); };
  return std::ranges::min_element(values_, {}, distance) - values_.begin();
}

std::optional<std::size_t> Axis::find(std::string_view value) const {
  if (const std::optional<double> number = quantity(value); number && std::isfinite(*number)) {
    const std::size_t position = nearest(*number);
    return quantity(this->value(position)) == number ? std::optional(position) : std::nullopt;
  }
  const auto found = std::ranges::find_if(values_, [&](const std::string& each) {
    return declaration_->type == SettingType::open ? equal_ignoring_case(each, value) : each == value;
  });
  return found == values_.end() ? std::nullopt : std::optional<std::size_t>(found - values_.begin());
}

std::optional<std::size_t> Axis::adopt(std::string_view value) {
  const std::optional<double> number = quantity(value);
  if (is_range_ && number && number > quantity(this->value(0)) && number < quantity(this->value(size() - 1)))
    adopted_ = {nearest(*number), spelt(*number)};
  return find(value);
}

bool is_same_key(std::string_view a, std::string_view b) { return plain_key(a) == plain_key(b); }

std::vector<Axis> read_axes(const std::vector<std::string>& texts, const Setting& root, Grain grain) {
  std::vector<Axis> axes;
  for (const std::string& text : texts) {
    Axis axis(text, root, grain);
    if (axis.key() == "seed") throw InputError(vary_option(), "the seed is not a setting to vary; give --seeds N");
    if (std::ranges::any_of(axes, [&](const Axis& other) { return is_same_key(other.key(), axis.key()); }))
      throw InputError(vary_option(), "{} is varied twice; give all its values at once", printable(axis.key()));
    axes.push_back(std::move(axis));
  }
  return axes;
}

}  // namespace gridwright
