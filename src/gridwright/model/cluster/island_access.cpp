#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/model/cluster/island_access.hpp>

namespace gridwright {
namespace {

using Mode = IslandAccess::Mode;
using Rule = IslandAccess::Rule;

std::vector<const Rule*> rules_for(const std::vector<Rule>& rules, const Credentials& job) {
  std::vector<const Rule*> found;
  for (const Credential kind : all_credentials) {
    const Rule* best = nullptr;
    for (const Rule& rule : rules) {
      if (rule.kind == kind && (rule.name == job[kind] || (rule.name.empty() && best == nullptr))) best = &rule;
    }
    if (best != nullptr) found.push_back(best);
  }
  return found;
}

bool is_allowed(const std::string& island, const std::vector<const Rule*>& rules, bool is_for_everyone) {
  const auto lists_it = [&](const Rule* rule) { return rule->preferred == island || contains(rule->allowed, island); };
  if (const auto only = std::ranges::find(rules, Mode::replaces, &Rule::mode); only != rules.end())
    return lists_it(*only);
  if (contains(rules, Mode::narrows, &Rule::mode))
    return std::ranges::all_of(rules, [&](const Rule* rule) { return rule->mode != Mode::narrows || lists_it(rule); });
  return is_for_everyone || std::ranges::any_of(rules, lists_it);
}

}  // namespace

std::vector<std::size_t> IslandAccess::islands_for(const Credentials& job, std::size_t islands) const {
  std::vector order = indices_below<std::size_t>(islands);
  if (names.empty()) return order;
  const std::vector<const Rule*> own = rules_for(rules, job);
  std::erase_if(order, [&](std::size_t island) {
    return !is_allowed(names[island], own, !everyone || contains(*everyone, names[island]));
  });
  const auto chooser = std::ranges::find_if(own, [](const Rule* rule) { return !rule->preferred.empty(); });
  const std::string& first = chooser != own.end() ? (*chooser)->preferred : preferred;
  std::ranges::stable_partition(order, [&](std::size_t island) { return names[island] == first; });
  return order;
}

}  // namespace gridwright
