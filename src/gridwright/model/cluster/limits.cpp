#include <algorithm>

#include <fmt/core.h>

#include <gridwright/core/lists.hpp>
#include <gridwright/model/cluster/limits.hpp>

namespace gridwright {

std::string LimitRule::total_for(const Credentials& names) const {
  std::string total = counter;
  for (const Credential kind : all_credentials) {
    if (per[kind])
      total += fmt::format("{} {} {}", total.size() == counter.size() ? " of" : " and", to_string(kind), names[kind]);
  }
  return total;
}

std::vector<const LimitRule*> limits_for(std::span<const LimitRule> rules, const Credentials& names) {
  std::vector<const LimitRule*> applying;
  std::vector<std::string_view> families;
  for (const LimitRule& rule : rules) {
    // A job without an account is not held to the limit of each account.
    const auto is_missing = [&](Credential kind) { return rule.per[kind] && names[kind].empty(); };
    if (!matches(rule.pattern, names) || std::ranges::any_of(all_credentials, is_missing)) continue;
    const std::string& family = rule.family.empty() ? rule.counter : rule.family;
    if (contains(families, family)) continue;
    families.emplace_back(family);
    applying.push_back(&rule);
  }
  return applying;
}

}  // namespace gridwright
