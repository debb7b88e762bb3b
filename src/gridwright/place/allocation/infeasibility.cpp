#include <algorithm>
#include <map>
#include <numeric>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/place/allocation/infeasibility.hpp>

namespace gridwright {
namespace {

InputError none_exists(std::string_view cause) { return InputError("no placement exists: {}", cause); }

void check_totals(const ResourceLimit& limit) {
  std::vector<double> smallest_first = limit.need;
  std::ranges::sort(smallest_first);
  std::partial_sum(smallest_first.begin(), smallest_first.end(), smallest_first.begin());
  double capacity = 0;
  std::size_t places = 0;
  for (const double one : limit.capacity) {
    capacity += one;
    places += std::ranges::upper_bound(smallest_first, with_rounding(one)) - smallest_first.begin();
  }
  if (smallest_first.back() > with_rounding(capacity)) {
    throw none_exists(
        fmt::format("the {} limit cannot be met: the modules need {:.10g} in all, and the processors have {:.10g}",
                    limit.name, smallest_first.back(), capacity));
  }
  if (places < limit.need.size()) {
    throw none_exists(fmt::format("the {} limit cannot be met: the processors can hold at most {} of the {}",
                                  limit.name, places, format_count(limit.need.size(), "module")));
  }
}

void check_apart(const AllocationProblem& problem, const ModuleGraph& graph, const std::vector<std::int32_t>& group) {
  if (group.size() > graph.processors) {
    throw none_exists(
        fmt::format("{} modules must be apart, on {}", group.size(), format_count(graph.processors, "processor")));
  }
  std::map<std::int32_t, std::int32_t> module_of_node;
  for (const std::int32_t module : group) {
    const auto [earlier, is_new] = module_of_node.emplace(graph.node_of[module], module);
    if (is_new) continue;
    throw none_exists(fmt::format("modules {} and {} must be both together and apart",
                                  problem.modules.mention(earlier->second), problem.modules.mention(module)));
  }
}

[[noreturn]] void explain_homeless(const AllocationProblem& problem, const ModuleGraph& graph, std::size_t node) {
  const bool is_group = std::ranges::count(graph.node_of, node) > 1;
  const std::string who = fmt::format("module {}{}", problem.modules.mention(graph.first_module[node]),
                                      is_group ? ", together with its group," : "");
  std::vector<std::string> limits;
  for (const auto& [resource, amount] : graph.needs[node]) {
    if (amount <= std::ranges::min(graph.capacity[resource])) continue;
    const ResourceLimit& limit = problem.limits[resource];
    limits.push_back(fmt::format("the {} limit (it needs {:.10g})", limit.name, amount));
  }
  if (limits.empty()) throw none_exists(who + " is forbidden on every processor");
  throw none_exists(fmt::format("{} breaks {} on every processor that it may use", who, join(limits, " or ")));
}

}  // namespace

void check_plain_feasibility(const AllocationProblem& problem, const ModuleGraph& graph) {
  for (const std::vector<std::int32_t>& group : problem.apart) check_apart(problem, graph, group);
  for (std::size_t node = 0; node < graph.execution.rows(); ++node) {
    if (std::ranges::min(graph.execution[node]) == impossible) explain_homeless(problem, graph, node);
  }
  for (const ResourceLimit& limit : problem.limits) check_totals(limit);
}

InputError infeasibility_error(const AllocationProblem& problem,
                               const std::function<bool(const ModuleGraph&)>& is_proven_infeasible) {
  AllocationProblem core = problem;
  std::vector<std::string> blamed;
  const auto try_without = [&](std::string name, const std::function<void(AllocationProblem&)>& relax) {
    AllocationProblem relaxed = core;
    relax(relaxed);
    if (is_proven_infeasible(ModuleGraph(relaxed))) {
      core = std::move(relaxed);
    } else {
      blamed.push_back(std::move(name));
    }
  };
  for (const ResourceLimit& limit : problem.limits) {
    try_without(fmt::format("the {} limit", limit.name), [&](AllocationProblem& relaxed) {
      std::erase_if(relaxed.limits, [&](const ResourceLimit& other) { return other.name == limit.name; });
    });
  }
  if (!problem.together.empty())
    try_without("'together'", [](AllocationProblem& relaxed) { relaxed.together.clear(); });
  if (!problem.apart.empty()) try_without("'apart'", [](AllocationProblem& relaxed) { relaxed.apart.clear(); });
  if (std::ranges::max(problem.distance.cells()) == impossible) {
    try_without("the need of modules that talk for connected processors",
                [](AllocationProblem& relaxed) { relaxed.traffic.clear(); });
  }
  return none_exists(fmt::format("{} cannot be met{}", join(blamed, " and "), blamed.size() > 1 ? " at once" : ""));
}

}  // namespace gridwright
