#include <algorithm>
#include <cmath>

#include <gridwright/core/scope.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/settings_toml.hpp>
#include <gridwright/model/window_bound.hpp>
#include <gridwright/study/usage/rates_file.hpp>

namespace gridwright {
namespace {

using enum SettingType;

constexpr std::array<std::string_view, 3> price_names{"core_hour", "gpu_hour", "memory_gib_hour"};

const Setting& rates_declaration() {
  const auto names = [](std::string_view name) { return Setting{.name = name, .type = text, .is_list = true}; };
  const auto price = [](std::string_view name) { return Setting{.name = name, .type = number, .most = 1e6}; };
  const auto grant = [](std::string_view name) { return Setting{.name = name, .type = number, .most = 1e12}; };
  static const Setting root = table_setting("", "",
                                            {
                                                {"currency", text},
                                                {.name = "decimals", .type = integer, .fallback = "2", .most = 6},
                                                entries_setting("rate", "",
                                                                {names("queue"),
                                                                 names("qos"),
                                                                 names("cluster"),
                                                                 {"from", text},
                                                                 {"to", text},
                                                                 price(price_names[0]),
                                                                 price(price_names[1]),
                                                                 price(price_names[2])}),
                                                entries_setting("allocation", "",
                                                                {{"account", text},
                                                                 {"user", text},
                                                                 {"group", text},
                                                                 {"from", text},
                                                                 {"to", text},
                                                                 grant("amount"),
                                                                 grant("core_hours")}),
                                            });
  return root;
}

Window window_of(const Scope& entry, const Clock& clock) {
  const auto parse = [&](const std::string& bound) { return parse_window_bound(bound, clock); };
  Window window;
  if (entry.has("from")) window.from = entry.parsed("from", parse);
  if (entry.has("to")) window.to = entry.parsed("to", parse);
  if (window.from >= window.to) throw entry.error("to", "it must be after `from`");
  return window;
}

/// A decimal number as a whole count of 1/scale.
std::int64_t exactly(const Scope& entry, std::string_view name, double scale) {
  const double value = entry.number(name);
  const double count = std::round(value * scale);
  if (count / scale != value)
    throw entry.error(name, fmt::format("it has more than {:.0f} decimals", std::log10(scale)));
  return static_cast<std::int64_t>(count);
}

/// No name at all would stand for every name.
template <class Names>
Names stated(const Scope& entry, std::string_view kind, Names names) {
  if (entry.has(kind) && names.empty()) throw entry.error(kind, "it is empty; give a name, or leave it out");
  return names;
}

Rate rate_of(const Scope& entry, const Clock& clock) {
  const auto names = [&](std::string_view kind) { return stated(entry, kind, entry.list(kind)); };
  Rate rate{names("queue"), names("qos"), names("cluster"), window_of(entry, clock)};
  for (std::size_t i = 0; i < price_names.size(); ++i) {
    if (entry.has(price_names[i])) rate.prices[i] = exactly(entry, price_names[i], price_scale);
  }
  if (std::ranges::count(rate.prices, std::optional<Price>()) == std::ssize(rate.prices)) {
    throw entry.error(price_names[0], "a rate needs this, gpu_hour or memory_gib_hour");
  }
  return rate;
}

Grant allocation_of(const Scope& entry, const Rates& rates, const Clock& clock) {
  const auto holder = [&](std::string_view kind) { return stated(entry, kind, entry.text_or(kind, "")); };
  Grant allocation{holder("account"), holder("user"), holder("group"), window_of(entry, clock), entry.has("amount")};
  if (entry.has("amount") == entry.has("core_hours")) throw entry.error("amount", "give either this or core_hours");
  if (allocation.is_money && rates.rates.empty()) throw entry.error("amount", "money needs a [[rate]] to be spent at");
  allocation.granted =
      allocation.is_money
          ? exactly(entry, "amount", std::pow(10, rates.decimals))
          : static_cast<Amount>(std::round(entry.number("core_hours") * hour * microseconds_in_a_second));
  return allocation;
}

}  // namespace

Rates read_rates(const std::string& file, const Clock& clock) {
  Input input(file);
  return read_rates(input, clock);
}

Rates read_rates(Input& input, const Clock& clock) {
  Settings settings(rates_declaration());
  read_settings(input, "", settings);
  const Scope root(settings);
  Rates rates{{input.name()}, root.text_or("currency", ""), static_cast<int>(root.integer("decimals"))};
  for (const Scope& entry : root.entries("rate")) rates.rates.push_back(rate_of(entry, clock));
  for (const Scope& entry : root.entries("allocation")) rates.allocations.push_back(allocation_of(entry, rates, clock));
  if (rates.rates.empty() && rates.allocations.empty())
    throw InputError(rates.file, "it has no [[rate]] and no [[allocation]]");
  return rates;
}

}  // namespace gridwright
