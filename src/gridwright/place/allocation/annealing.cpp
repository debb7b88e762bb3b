#include <gridwright/place/allocation/annealing.hpp>
#include <gridwright/place/allocation/overloads.hpp>
#include <gridwright/place/chance.hpp>
#include <gridwright/place/members.hpp>

namespace gridwright {
namespace {

/// Moves and swaps, priced from a table of what each node would cost on each processor.
class TotalWalk {
 public:
  TotalWalk(const ModuleGraph& graph, Assignment& on, double fine, Trial& trial)
      : overloads(graph, on, fine),
        graph_(graph),
        on_(on),
        random_(trial.random),
        members_(on, graph.processors),
        arrival_(graph.is_symmetric ? Matrix() : graph.finite_distance.transposed()),
        table_(graph.execution.empty() ? Matrix(graph.size(), graph.processors) : graph.execution),
        nowhere_(graph.processors),
        affordable_(graph.processors) {
    for (std::size_t node = 0; node < on.size() && !trial.deadline.passed(); ++node)
      tell_neighbours(node, -1, on[node]);
  }

  /// Relative to the first placement.
  [[nodiscard]] double cost() const { return cost_; }

  void visit(std::int32_t node, double allowance) {
    const std::int32_t from = on_[node];
    const std::span<const double> costs = table_[node];
    allowance += overloads.relief(node, from);
    const double ceiling = costs[from] + allowance;
    std::size_t count = 0;
    for (std::int32_t p = 0; p < std::ssize(costs); ++p) {
      affordable_[count] = p;
      count += static_cast<std::size_t>(costs[p] < ceiling) & static_cast<std::size_t>(p != from);
    }
    if (count == 0) return;
    // The cheaper of two, since a large relief makes every processor affordable.
    const std::int32_t to = std::min(affordable_[below(count, random_)], affordable_[below(count, random_)],
                                     [&](std::int32_t p, std::int32_t q) { return costs[p] < costs[q]; });
    if (costs[to] + overloads.burden(node, to) < ceiling) return move(node, to);
    try_swaps(node, to, allowance);
  }

  Overloads overloads;

 private:
  /// `allowance` includes the relief that the node's leaving gives.
  void try_swaps(std::int32_t node, std::int32_t to, double allowance) {
    constexpr std::size_t most_partners = 32;
    const std::int32_t from = on_[node];
    const std::vector<std::int32_t>& partners = members_[to];
    const double left = allowance - (table_[node][to] - table_[node][from]);
    const double relief = overloads.relief(node, from);
    std::size_t at = below(partners.size(), random_);
    for (std::size_t tried = 0; tried < std::min(partners.size(), most_partners); ++tried, ++at) {
      const std::int32_t other = partners[at < partners.size() ? at : at - partners.size()];
      double change = table_[other][from] - table_[other][to];
      if (change >= left) continue;
      change += relief + overloads.swap_change(node, from, other, to);
      if (change >= left) continue;
      // The table takes each of the two to stay where it is.
      if (const Link* link = graph_.link_between(node, other)) {
        const Matrix& distance = graph_.finite_distance;
        change += (link->out + link->in) *
                  (distance[from][to] + distance[to][from] - distance[from][from] - distance[to][to]);
      }
      if (change >= left) continue;
      move(node, to);
      return move(other, from);
    }
  }

  void move(std::int32_t node, std::int32_t to) {
    const std::int32_t from = on_[node];
    cost_ += table_[node][to] - table_[node][from];
    overloads.move(node, from, to);
    members_.move(node, from, to);
    on_[node] = to;
    tell_neighbours(node, from, to);
  }

  void tell_neighbours(std::size_t node, std::int32_t from, std::int32_t to) {
    const auto add = [&](std::span<double> costs, double volume, const Matrix& distance) {
      const std::span<const double> before = from < 0 ? nowhere_ : distance[from];
      const std::span<const double> after = distance[to];
      for (std::size_t p = 0; p < costs.size(); ++p) costs[p] += volume * (after[p] - before[p]);
    };
    for (const Link& link : graph_.links(node)) {
      if (link.out > 0) add(table_[link.other], link.out, graph_.finite_distance);
      if (link.in > 0) add(table_[link.other], link.in, arrival_);
    }
  }

  const ModuleGraph& graph_;
  Assignment& on_;
  Random& random_;
  Members members_;
  Matrix arrival_;
  Matrix table_;
  const std::vector<double> nowhere_;
  std::vector<std::int32_t> affordable_;
  double cost_ = 0;
};

/// Lowers the sum of high powers of the processors' times, which unlike their maximum feels every move.
class BottleneckWalk {
 public:
  BottleneckWalk(const ModuleGraph& graph, Assignment& on, double fine, Trial& trial)
      : overloads(graph, on, fine), graph_(graph), on_(on), random_(trial.random), busy_(graph.processors) {
    for (std::int32_t node = 0; node < std::ssize(on); ++node) {
      busy_[on[node]] += graph.execution_cost(node, on[node]);
      for (const Link& link : graph.links(node)) {
        const bool is_shared = on[link.other] == on[node];
        busy_[on[node]] += graph.finite_cost(link, on[node], on[link.other]) / (is_shared ? 2 : 1);
      }
    }
  }

  [[nodiscard]] double cost() const { return std::ranges::max(busy_); }

  void visit(std::int32_t node, double allowance) {
    if (node == 0) peak_ = cost();
    const std::span<const Link> links = graph_.links(node);
    const std::int32_t from = on_[node];
    const std::int32_t other =
        !links.empty() && random_.chance(0.5) ? links[below(links.size(), random_)].other : below(on_.size(), random_);
    const bool is_swap = random_.chance(0.4);
    const std::int32_t to = is_swap || random_.chance(0.6) ? on_[other] : below(graph_.processors, random_);
    if (to == from || peak_ <= 0 || graph_.execution_cost(node, to) == impossible) return;
    if (is_swap && graph_.execution_cost(other, from) == impossible) return;

    const double fines = is_swap ? overloads.swap_change(node, from, other, to)
                                 : overloads.burden(node, to) - overloads.relief(node, from);
    journal_.clear();
    const double change = shift(node, to) + (is_swap ? shift(other, from) : 0);
    if (change + fines < allowance) {
      overloads.move(node, from, to);
      if (is_swap) overloads.move(other, to, from);
      return;
    }
    on_[node] = from;
    if (is_swap) on_[other] = to;
    for (auto entry = journal_.rbegin(); entry != journal_.rend(); ++entry) busy_[entry->first] = entry->second;
  }

  Overloads overloads;

 private:
  /// Scaled so that near the peak it grows as fast as the time itself.
  [[nodiscard]] double strain(double time) const {
    double power = std::min(time / peak_, 1e9);
    for (int doubling = 0; doubling < 3; ++doubling) power *= power;
    return power * peak_ / 8;
  }

  double add(std::int32_t processor, double time) {
    if (time == 0) return 0;
    const double before = journal_.emplace_back(processor, busy_[processor]).second;
    return strain(busy_[processor] += time) - strain(before);
  }

  double shift(std::int32_t node, std::int32_t to) {
    const std::int32_t from = std::exchange(on_[node], to);
    double leaving = graph_.execution_cost(node, from);
    double arriving = graph_.execution_cost(node, to);
    double change = 0;
    for (const Link& link : graph_.links(node)) {
      const std::int32_t there = on_[link.other];
      const double before = graph_.finite_cost(link, from, there);
      const double after = graph_.finite_cost(link, to, there);
      leaving += before;
      arriving += after;
      change += add(there, (there == to ? 0 : after) - (there == from ? 0 : before));
    }
    change += add(from, -leaving);
    return change + add(to, arriving);
  }

  const ModuleGraph& graph_;
  Assignment& on_;
  Random& random_;
  std::vector<double> busy_;
  std::vector<std::pair<std::int32_t, double>> journal_;  ///< Earlier times, to undo a move with.
  double peak_ = 0;
};

template <class Walk>
void anneal(const ModuleGraph& graph, Assignment& on, const Cooling& cooling, Trial& trial) {
  constexpr std::int32_t visits_between_clocks = 64;
  Walk walk(graph, on, cooling.fine, trial);
  Assignment best;
  double best_cost = impossible;
  const auto keep_if_best = [&](double progress) {
    if (!walk.overloads.review(progress) || walk.cost() >= best_cost) return;
    best_cost = walk.cost();
    best = on;
  };
  keep_if_best(0);
  // A problem too big to cool at the usual pace is cooled by the clock.
  const Deadline deadline = trial.deadline.share(0.95);
  double progress = 0;
  for (std::size_t sweep = 1; progress < 1; ++sweep) {
    // The quench at the end settles costs that are far smaller than the typical one.
    const double temperature = geometric(cooling.first_temperature, cooling.last_temperature, progress) *
                               geometric(1, 0.02, std::max(0.0, progress - 0.8) / 0.2);
    for (std::int32_t node = 0; node < std::ssize(on); ++node) {
      if (node % visits_between_clocks == 0 && deadline.passed()) break;
      walk.visit(node, temperature * metropolis_draw(trial.random));
    }
    progress = std::max(static_cast<double>(sweep) / static_cast<double>(cooling.sweeps), deadline.progress());
    keep_if_best(progress);
  }
  if (best.empty()) return evict(graph, on);
  on = std::move(best);
}

}  // namespace

void anneal_total(const ModuleGraph& graph, Assignment& on, const Cooling& cooling, Trial& trial) {
  anneal<TotalWalk>(graph, on, cooling, trial);
}

void anneal_bottleneck(const ModuleGraph& graph, Assignment& on, const Cooling& cooling, Trial& trial) {
  anneal<BottleneckWalk>(graph, on, cooling, trial);
}

}  // namespace gridwright
