#include <algorithm>
#include <cmath>
#include <tuple>

#include <boost/pending/disjoint_sets.hpp>

#include <gridwright/place/allocation/infeasibility.hpp>
#include <gridwright/place/allocation/module_graph.hpp>

namespace gridwright {
namespace {

void join_groups(const AllocationProblem& problem, ModuleGraph& graph) {
  boost::disjoint_sets_with_storage<> sets(problem.modules.count);
  for (const std::vector<std::int32_t>& group : problem.together) {
    for (const std::size_t module : group) sets.union_set(module, static_cast<std::size_t>(group.front()));
  }
  std::vector<std::int32_t> node_of_set(problem.modules.count, -1);
  for (std::size_t module = 0; module < problem.modules.count; ++module) {
    std::int32_t& node = node_of_set[sets.find_set(module)];
    if (node < 0) {
      node = static_cast<std::int32_t>(graph.first_module.size());
      graph.first_module.push_back(static_cast<std::int32_t>(module));
    }
    graph.node_of.push_back(node);
  }
  graph.needs.resize(graph.first_module.size());
}

void add_resources(const AllocationProblem& problem, ModuleGraph& graph) {
  const std::size_t count = problem.limits.size() + problem.apart.size();
  check_placement_size(count + 1, graph.processors, true, {});
  graph.capacity = Matrix(count, graph.processors, 1);
  graph.mean_need.assign(count, 1);
  std::int32_t resource = 0;
  const auto add = [&](std::size_t module, double amount) {
    std::vector<Need>& needs = graph.needs[graph.node_of[module]];
    if (needs.empty() || needs.back().resource != resource) needs.push_back({resource, 0});
    needs.back().amount += amount;
  };
  for (const ResourceLimit& limit : problem.limits) {
    std::ranges::transform(limit.capacity, graph.capacity[resource].begin(), with_rounding);
    double total = 0;
    double users = 0;
    for (std::size_t module = 0; module < limit.need.size(); ++module) {
      if (limit.need[module] == 0) continue;
      add(module, limit.need[module]);
      total += limit.need[module];
      ++users;
    }
    graph.mean_need[resource++] = users > 0 ? total / users : 1;
  }
  for (const std::vector<std::int32_t>& group : problem.apart) {
    for (const std::int32_t module : group) add(module, 1);
    ++resource;
  }
}

/// Returns the traffic inside each node.
std::vector<double> add_links(const AllocationProblem& problem, ModuleGraph& graph) {
  std::vector<double> inner(graph.size());
  std::vector<std::vector<Link>> ends(graph.size());
  for (const Traffic& traffic : problem.traffic) {
    const std::int32_t from = graph.node_of[traffic.from];
    const std::int32_t to = graph.node_of[traffic.to];
    if (from == to) {
      inner[from] += traffic.volume;
    } else if (traffic.volume > 0) {
      ends[from].push_back({to, traffic.volume, 0});
      ends[to].push_back(graph.is_symmetric ? Link{from, traffic.volume, 0} : Link{from, 0, traffic.volume});
    }
  }
  graph.first_link = {0};
  for (std::vector<Link>& links : ends) {
    std::ranges::sort(links, {}, [](const Link& link) { return std::tuple(link.other, link.out + link.in); });
    for (const Link& link : links) {
      if (&link == links.data() || graph.all_links.back().other != link.other) graph.all_links.push_back({link.other});
      graph.all_links.back().out += link.out;
      graph.all_links.back().in += link.in;
    }
    graph.first_link.push_back(graph.all_links.size());
  }
  return inner;
}

void add_execution(const AllocationProblem& problem, const std::vector<double>& inner, ModuleGraph& graph) {
  const auto cost = [&](std::size_t node, std::size_t processor) -> double& {
    if (graph.execution.empty()) {
      check_placement_size(graph.size(), graph.processors, true, {});
      graph.execution = Matrix(graph.size(), graph.processors);
    }
    return graph.execution[node][processor];
  };
  for (std::size_t module = 0; module < problem.execution.rows(); ++module) {
    for (std::size_t p = 0; p < graph.processors; ++p) cost(graph.node_of[module], p) += problem.execution[module][p];
  }
  std::vector<double> smallest(graph.capacity.rows());
  for (std::size_t resource = 0; resource < graph.capacity.rows(); ++resource) {
    smallest[resource] = std::ranges::min(graph.capacity[resource]);
  }
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (std::size_t p = 0; inner[node] > 0 && p < graph.processors; ++p) {
      if (graph.distance[p][p] > 0) cost(node, p) += inner[node] * graph.distance[p][p];
    }
    for (const auto& [resource, amount] : graph.needs[node]) {
      for (std::size_t p = 0; amount > smallest[resource] && p < graph.processors; ++p) {
        if (amount > graph.capacity[resource][p]) cost(node, p) = impossible;
      }
    }
  }
}

double largest_finite(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = value == impossible ? largest : std::max(largest, value);
  return largest;
}

void add_stand_ins(ModuleGraph& graph) {
  double most_traffic = 0;
  double least_volume = impossible;
  for (std::size_t node = 0; node < graph.size(); ++node) {
    double traffic = 0;
    for (const Link& link : graph.links(node)) {
      traffic += link.out + link.in;
      for (const double volume : {link.out, link.in})
        least_volume = volume > 0 ? std::min(least_volume, volume) : least_volume;
    }
    most_traffic = std::max(most_traffic, traffic);
  }
  const double most_saved =
      largest_finite(graph.execution.cells()) + most_traffic * largest_finite(graph.distance.cells());
  graph.prohibitive = most_saved > 0 ? 4 * most_saved : 1;
  graph.finite_distance = graph.distance;
  for (std::size_t p = 0; p < graph.processors; ++p) {
    std::ranges::replace(graph.finite_distance[p], impossible, std::min(graph.prohibitive / least_volume, 1e100));
  }
}

}  // namespace

ModuleGraph::ModuleGraph(const AllocationProblem& problem)
    : processors(problem.processors.count),
      objective(problem.objective),
      distance(problem.distance),
      is_symmetric(distance.is_symmetric()) {
  for (std::size_t p = 0; p < processors; ++p) {
    for (double& cell : distance[p]) cell = cell == impossible ? cell : cell * problem.traffic_weight;
  }
  join_groups(problem, *this);
  add_resources(problem, *this);
  add_execution(problem, add_links(problem, *this), *this);
  add_stand_ins(*this);
  const auto is_whole = [](double value) { return value == std::floor(value); };
  has_whole_costs =
      std::ranges::all_of(execution.cells(), is_whole) && std::ranges::all_of(distance.cells(), is_whole) &&
      std::ranges::all_of(all_links, [&](const Link& link) { return is_whole(link.out) && is_whole(link.in); });
  check_plain_feasibility(problem, *this);
}

const Link* ModuleGraph::link_between(std::int32_t node, std::int32_t other) const {
  const std::span<const Link> all = links(node);
  const auto found = std::ranges::lower_bound(all, other, {}, &Link::other);
  return found != all.end() && found->other == other ? &*found : nullptr;
}

bool ModuleGraph::fits(std::size_t node, std::size_t processor, const Matrix& held) const {
  return execution_cost(node, processor) != impossible && std::ranges::all_of(needs[node], [&](const Need& need) {
           return held[need.resource][processor] + need.amount <= capacity[need.resource][processor];
         });
}

void ModuleGraph::hold(std::size_t node, std::size_t processor, Matrix& held, double copies) const {
  for (const auto& [resource, amount] : needs[node]) held[resource][processor] += copies * amount;
}

Score ModuleGraph::score(const Assignment& on) const {
  Score score;
  std::vector<double> busy(processors);
  Matrix held(capacity.rows(), processors);
  const auto pay = [&](double cost, std::int32_t here, std::int32_t there) {
    if (cost == impossible) {
      ++score.violation;
      return;
    }
    score.cost += cost;
    busy[here] += cost;
    if (there != here) busy[there] += cost;
  };
  for (std::int32_t node = 0; node < std::ssize(on); ++node) {
    hold(node, on[node], held);
    pay(execution_cost(node, on[node]), on[node], on[node]);
    for (const Link& link : links(node)) {
      if (link.other > node) pay(exact_cost(link, on[node], on[link.other]), on[node], on[link.other]);
    }
  }
  for (std::size_t resource = 0; resource < held.rows(); ++resource) {
    for (std::size_t p = 0; p < processors; ++p) {
      score.violation += std::max(0.0, held[resource][p] - capacity[resource][p]) / mean_need[resource];
    }
  }
  if (objective == Objective::bottleneck) score = {score.violation, std::ranges::max(busy), score.cost};
  return score;
}

Assignment ModuleGraph::expand(const Assignment& on) const {
  Assignment modules(node_of.size());
  std::ranges::transform(node_of, modules.begin(), [&](std::int32_t node) { return on[node]; });
  return modules;
}

}  // namespace gridwright
