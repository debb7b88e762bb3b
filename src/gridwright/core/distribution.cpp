#include <algorithm>
#include <array>
#include <cmath>

#include <gridwright/core/distribution.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {
namespace {

using Arguments = std::vector<double>;

struct Family {
  std::string_view name;
  std::string_view usage;
  bool (*accepts)(const Arguments&);
  double (*draw)(Random&, const Arguments&);
};

bool is_one(const Arguments& a) { return a.size() == 1; }
bool is_pair(const Arguments& a) { return a.size() == 2; }
bool is_range(const Arguments& a) { return a.size() == 2 && a[0] <= a[1]; }
bool is_positive_pair(const Arguments& a) { return a.size() == 2 && a[0] > 0 && a[1] > 0; }
bool is_positive_range(const Arguments& a) { return is_range(a) && a[0] > 0; }
double lowest_power(const Arguments& a) { return std::ceil(std::log2(a[0])); }
double highest_power(const Arguments& a) { return std::floor(std::log2(a[1])); }

constexpr std::array<Family, 12> families{{
    {"constant", "value", is_one, [](Random&, const Arguments& a) { return a[0]; }},
    {"uniform", "low, high", is_range, [](Random& r, const Arguments& a) { return r.uniform(a[0], a[1]); }},
    {"loguniform", "low above 0, high", is_positive_range,
     [](Random& r, const Arguments& a) { return a[0] * std::pow(a[1] / a[0], r.uniform()); }},
    {"exponential", "mean", is_one, [](Random& r, const Arguments& a) { return r.exponential(a[0]); }},
    {"hyperexponential", "first mean, second mean, share of the first",
     [](const Arguments& a) { return a.size() == 3 && a[2] <= 1; },
     [](Random& r, const Arguments& a) { return r.exponential(r.chance(a[2]) ? a[0] : a[1]); }},
    {"normal", "mean, deviation", is_pair,
     [](Random& r, const Arguments& a) { return std::max(0.0, r.normal(a[0], a[1])); }},
    {"lognormal", "median, sigma", is_pair,
     [](Random& r, const Arguments& a) {
       const double factor = std::exp(r.normal(0, a[1]));
       return a[0] == 0 ? 0 : a[0] * factor;
     }},
    {"gamma", "shape above 0, scale above 0", is_positive_pair,
     [](Random& r, const Arguments& a) { return r.gamma(a[0], a[1]); }},
    {"weibull", "shape above 0, scale above 0", is_positive_pair,
     [](Random& r, const Arguments& a) { return a[1] * std::pow(r.exponential(1), 1 / a[0]); }},
    {"pareto", "shape above 0, least value above 0", is_positive_pair,
     [](Random& r, const Arguments& a) { return a[1] * std::exp(r.exponential(1) / a[0]); }},
    {"powers_of_two", "low above 0, high",
     [](const Arguments& a) { return is_positive_range(a) && lowest_power(a) <= highest_power(a); },
     [](Random& r, const Arguments& a) {
       return std::exp2(std::floor(r.uniform(lowest_power(a), highest_power(a) + 1)));
     }},
    {"choice", "value, value, ...", [](const Arguments& a) { return !a.empty(); },
     [](Random& r, const Arguments& a) { return a[r.between(0, std::ssize(a) - 1)]; }},
}};

const Family& family_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Family& family : families) {
    if (equal_ignoring_case(family.name, name)) return family;
    names.push_back(family.name);
  }
  throw InputError("unknown distribution {}; {}", quote(name), suggest(name, names));
}

double parse_argument(std::string_view text, double size_unit) {
  // "5M" would otherwise be five minutes.
  auto value = text.ends_with('M') ? std::nullopt : parse_duration(text);
  if (const auto size = parse_bytes(text); size && !value) value = *size / size_unit;
  if (!value)
    throw InputError(
        "{} is not a number, duration or size of at least 0, or a distribution such as "
        "uniform(1, 8)",
        quote(text));
  return *value;
}

}  // namespace

Distribution::Distribution(std::string_view text, double size_unit) {
  text = trim(text);
  const bool is_call = text.ends_with(')');
  const Family& family = family_named(is_call ? trim(take_until(text, '(')) : "constant");
  if (is_call) text = text.substr(0, text.size() - 1);
  for (const std::string_view argument : split(text, ",")) arguments_.push_back(parse_argument(argument, size_unit));
  if (!family.accepts(arguments_)) throw InputError("write this distribution as {}({})", family.name, family.usage);
  draw_ = family.draw;
}

double Distribution::operator()(Random& random) const { return draw_(random, arguments_); }

}  // namespace gridwright
