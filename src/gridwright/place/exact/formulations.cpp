#include <algorithm>
#include <tuple>

#include <gridwright/place/exact/formulations.hpp>

namespace gridwright {
namespace {

using Row = std::vector<Programme::Term>;
using enum Programme::Sense;

class AllocationWriter {
 public:
  AllocationWriter(const ModuleGraph& graph, double unit)
      : graph_(graph), unit_(unit), is_total_(graph.objective == Objective::total), busy_(graph.processors) {}

  Programme write() {
    add_nodes();
    const double across = graph_.distance[0][graph_.processors - 1];
    const bool is_flat = across != impossible && graph_.distance == Matrix::uniform(graph_.processors, 0, across);
    for (std::int32_t node = 0; std::cmp_less(node, graph_.size()); ++node) {
      for (const Link& link : graph_.links(node)) {
        if (link.other > node) is_flat ? add_cut(node, link, link.out * across) : add_products(node, link);
      }
    }
    if (!is_total_) {
      const std::int32_t peak = programme_.add_variable(1);
      for (Row& row : busy_) {
        row.push_back({peak, -1});
        programme_.add_row(row, at_most, 0);
      }
    }
    return std::move(programme_);
  }

 private:
  void add_nodes() {
    check_placement_size(graph_.size(), graph_.processors, true, {});
    Matrix costs(graph_.size(), graph_.processors);
    for (std::size_t node = 0; node < graph_.size(); ++node) {
      for (std::size_t p = 0; p < graph_.processors; ++p) {
        const double cost = graph_.execution_cost(node, p);
        costs[node][p] = is_total_ || cost == impossible ? cost / unit_ : 0;
      }
    }
    programme_.add_choices(costs);
    for (std::size_t p = 0; p < graph_.processors; ++p) {
      std::vector<Row> held(graph_.capacity.rows());
      for (std::size_t node = 0; node < graph_.size(); ++node) {
        const std::int32_t choice = programme_.choice(node, p);
        if (!is_total_) busy_[p].push_back({choice, graph_.execution_cost(node, p) / unit_});
        for (const auto& [resource, amount] : graph_.needs[node])
          held[resource].push_back({choice, amount * scale_of(resource)});
      }
      for (std::size_t resource = 0; resource < held.size(); ++resource) {
        const double capacity = graph_.capacity[resource][p];
        if (capacity != impossible) programme_.add_row(held[resource], at_most, capacity * scale_of(resource));
      }
    }
  }

  [[nodiscard]] double scale_of(std::size_t resource) const {
    const double typical = graph_.mean_need[resource];
    return typical >= 1 && typical <= 1e4 ? 1 : 100 / typical;
  }

  std::int32_t add_paid_variable(double cost, std::size_t here, std::size_t there) {
    const std::int32_t variable = programme_.add_variable(is_total_ ? cost / unit_ : 0);
    if (is_total_) return variable;
    busy_[here].push_back({variable, cost / unit_});
    if (there != here) busy_[there].push_back({variable, cost / unit_});
    return variable;
  }

  /// Where all processors are equally far apart, it is enough to know that one end is on a processor without the other.
  void add_cut(std::int32_t node, const Link& link, double cost) {
    for (std::size_t p = 0; p < graph_.processors; ++p) {
      for (const double sign : {1.0, -1.0}) {
        if (is_total_ && sign < 0) continue;
        programme_.add_row({{programme_.choice(node, p), sign},
                            {programme_.choice(link.other, p), -sign},
                            {add_paid_variable(cost, p, p), -1}},
                           at_most, 0);
      }
    }
  }

  /// A variable for each pair of processors; its sums along either side are the two ends' choices.
  void add_products(std::int32_t node, const Link& link) {
    const std::size_t count = graph_.processors;
    std::vector<Row> sums(2 * count);
    for (std::size_t p = 0; p < count; ++p) {
      sums[p].push_back({programme_.choice(node, p), -1});
      sums[count + p].push_back({programme_.choice(link.other, p), -1});
      for (std::size_t q = 0; q < count && programme_.choice(node, p) >= 0; ++q) {
        const double cost = graph_.exact_cost(link, p, q);
        if (cost == impossible || programme_.choice(link.other, q) < 0 || (p == q && !can_share(node, link.other, p)))
          continue;
        const std::int32_t both = add_paid_variable(cost, p, q);
        sums[p].push_back({both, 1});
        sums[count + q].push_back({both, 1});
      }
    }
    for (const Row& row : sums) programme_.add_row(row, equal, 0);
  }

  [[nodiscard]] bool can_share(std::size_t node, std::size_t other, std::size_t p) const {
    for (const Need& one : graph_.needs[node]) {
      for (const Need& two : graph_.needs[other]) {
        if (one.resource == two.resource && one.amount + two.amount > graph_.capacity[one.resource][p]) return false;
      }
    }
    return true;
  }

  const ModuleGraph& graph_;
  double unit_;
  bool is_total_;
  std::vector<Row> busy_;
  Programme programme_;
};

/// The pairs of tasks of which neither waits for the other.
std::vector<std::pair<std::size_t, std::size_t>> unordered_pairs(const TaskGraph& graph) {
  constexpr std::size_t most_tasks = 500;
  if (graph.size() > most_tasks) {
    throw ProgrammeTooLarge("the 0-1 programme takes at most {} tasks; use the default method", most_tasks);
  }
  std::vector<std::vector<char>> follows(graph.size(), std::vector<char>(graph.size()));
  for (const std::int32_t task : graph.topological()) {
    for (const TaskGraph::Dependency& parent : graph.before(task)) {
      std::ranges::transform(follows[task], follows[parent.task], follows[task].begin(), std::bit_or());
      follows[task][parent.task] = 1;
    }
  }
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (std::size_t a = 0; a < graph.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (follows[a][b] == 0 && follows[b][a] == 0) pairs.emplace_back(a, b);
    }
  }
  return pairs;
}

}  // namespace

Programme programme_of(const ModuleGraph& graph, double unit) { return AllocationWriter(graph, unit).write(); }

Programme programme_of(const TaskGraph& graph, double horizon, double unit) {
  const Workflow& workflow = graph.workflow();
  const auto pairs = unordered_pairs(graph);
  const auto time = [&](std::size_t task, std::size_t p) { return workflow.execution[task][p] / unit; };
  Matrix allowed = workflow.execution;
  for (std::size_t task = 0; task < graph.size(); ++task) {
    std::ranges::replace_if(allowed[task], [](double cell) { return cell != impossible; }, 0);
  }
  Programme programme;
  programme.add_choices(allowed);
  std::vector<std::int32_t> goes_first(pairs.size());
  for (std::int32_t& variable : goes_first) variable = programme.add_variable(0, true);
  const std::int32_t makespan = programme.add_variable(1);
  std::vector<std::int32_t> start(graph.size());
  for (std::int32_t& variable : start) variable = programme.add_variable(0);
  const auto end_before = [&](std::size_t task, std::int32_t later) {
    Row row{{start[task], 1}, {later, -1}};
    for (std::size_t p = 0; p < graph.processors(); ++p) row.push_back({programme.choice(task, p), time(task, p)});
    return row;
  };

  for (std::size_t task = 0; task < graph.size(); ++task) programme.add_row(end_before(task, makespan), at_most, 0);
  for (std::size_t p = 0; p < graph.processors(); ++p) {
    Row load{{makespan, -1}};
    for (std::size_t task = 0; task < graph.size(); ++task) load.push_back({programme.choice(task, p), time(task, p)});
    programme.add_row(load, at_most, 0);

    // Each of these rows binds only if its tasks are on this processor.
    for (const auto& [from, to, volume] : workflow.edges) {
      if (programme.choice(from, p) < 0) continue;
      Row row = end_before(from, start[to]);
      double longest = 0;
      for (std::size_t q = 0; q < graph.processors(); ++q) {
        row.push_back({programme.choice(to, q), workflow.transfer_time(volume, p, q) / unit});
        longest = std::max(longest, row.back().factor);
      }
      std::ranges::find(row, programme.choice(from, p), &Programme::Term::variable)->factor += longest;
      programme.add_row(row, at_most, longest);
    }
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      const auto [a, b] = pairs[k];
      if (programme.choice(a, p) < 0 || programme.choice(b, p) < 0) continue;
      for (const auto& [first, second, sign] : {std::tuple(a, b, 1.0), std::tuple(b, a, -1.0)}) {
        const double big = horizon / unit + time(first, p);
        programme.add_row({{start[first], 1},
                           {start[second], -1},
                           {goes_first[k], sign * big},
                           {programme.choice(a, p), big},
                           {programme.choice(b, p), big}},
                          at_most, (sign > 0 ? 3 : 2) * big - time(first, p));
      }
    }
  }
  return programme;
}

}  // namespace gridwright
