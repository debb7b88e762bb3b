#include <algorithm>
#include <tuple>

#include <gridwright/place/allocation/quadratic.hpp>
#include <gridwright/place/chance.hpp>

namespace gridwright {
namespace {

Matrix plus_transposed(const Matrix& square) {
  Matrix sum = square;
  for (std::size_t i = 0; i < sum.rows(); ++i) {
    for (std::size_t j = 0; j < sum.rows(); ++j) sum[i][j] += square[j][i];
  }
  return sum;
}

/// What every swap would change, kept up to date in O(n^2) a swap.
class SwapTable {
 public:
  SwapTable(const Quadratic& problem, Assignment& on)
      : problem_(problem),
        on_(on),
        costs_(problem.execution),
        changes_(size(), size()),
        by_node_(size()),
        by_processor_(size()),
        at_node_(size()) {
    for (const auto& [flow, distance] : problem.terms) {
      for (std::size_t j = 0; j < size(); ++j) {
        for (std::size_t k = 0; k < size(); ++k) {
          by_node_[k] = flow[k][j];
          by_processor_[k] = distance[k][on[j]];
        }
        add_to_costs();
      }
    }
    for (std::size_t i = 0; i < size(); ++i) reprice(i);
  }

  /// For the partners after `i`.
  std::span<const double> operator[](std::size_t i) const { return changes_[i]; }

  void swap(std::size_t r, std::size_t s) {
    for (const auto& [flow, distance] : problem_.terms) {
      for (std::size_t k = 0; k < size(); ++k) {
        by_node_[k] = flow[k][r] - flow[k][s];
        by_processor_[k] = distance[k][on_[s]] - distance[k][on_[r]];
      }
      add_to_costs();
      for (std::size_t k = 0; k < size(); ++k) at_node_[k] = by_processor_[on_[k]];
      for (std::size_t i = 0; i < size(); ++i) {
        const std::span<double> row = changes_[i];
        const double own_flow = by_node_[i];
        const double own_distance = at_node_[i];
        for (std::size_t j = i + 1; j < row.size(); ++j)
          row[j] += (own_flow - by_node_[j]) * (at_node_[j] - own_distance);
      }
    }
    std::swap(on_[r], on_[s]);
    reprice(r);
    reprice(s);
  }

 private:
  [[nodiscard]] std::size_t size() const { return on_.size(); }

  void add_to_costs() {
    for (std::size_t i = 0; i < size(); ++i) {
      const double factor = by_node_[i];
      if (factor == 0) continue;
      const std::span<double> row = costs_[i];
      for (std::size_t p = 0; p < row.size(); ++p) row[p] += factor * by_processor_[p];
    }
  }

  void reprice(std::size_t i) {
    const std::int32_t p = on_[i];
    for (std::size_t j = 0; j < size(); ++j) {
      const std::int32_t q = on_[j];
      double change = costs_[i][q] + costs_[j][p] - costs_[i][p] - costs_[j][q];
      for (const auto& [flow, distance] : problem_.terms) change += flow[i][j] * (distance[p][q] + distance[q][p]);
      changes_[std::min(i, j)][std::max(i, j)] = change;
    }
  }

  const Quadratic& problem_;
  Assignment& on_;
  Matrix costs_;  ///< Of each node on each processor, with the others where they are.
  Matrix changes_;
  std::vector<double> by_node_;
  std::vector<double> by_processor_;
  std::vector<double> at_node_;
};

/// The Hungarian method, by shortest augmenting paths. Column `size` is where each new row enters.
double cheapest_matching(const Matrix& costs) {
  const std::size_t size = costs.rows();
  std::vector<double> row_price(size + 1);
  std::vector<double> column_price(size + 1);
  std::vector<std::size_t> row_of(size + 1, size);
  std::vector<std::size_t> before(size);
  for (std::size_t row = 0; row < size; ++row) {
    std::vector<double> reach(size + 1, impossible);
    std::vector<char> is_done(size + 1);
    std::size_t column = size;
    for (row_of[size] = row; row_of[column] != size;) {
      is_done[column] = 1;
      const std::size_t from = row_of[column];
      std::size_t nearest = size;
      for (std::size_t next = 0; next < size; ++next) {
        if (is_done[next] != 0) continue;
        const double length = costs[from][next] - row_price[from] - column_price[next];
        if (length < reach[next]) std::tie(reach[next], before[next]) = std::pair(length, column);
        if (nearest == size || reach[next] < reach[nearest]) nearest = next;
      }
      const double step = reach[nearest];
      for (std::size_t each = 0; each <= size; ++each) {
        if (is_done[each] != 0) row_price[row_of[each]] += step;
        (is_done[each] != 0 ? column_price : reach)[each] -= step;
      }
      column = nearest;
    }
    for (; column != size; column = before[column]) row_of[column] = row_of[before[column]];
  }
  double total = 0;
  for (std::size_t column = 0; column < size; ++column) total += costs[row_of[column]][column];
  return total;
}

}  // namespace

bool Quadratic::describes(const ModuleGraph& graph) {
  if (graph.objective != Objective::total || graph.capacity.rows() != 1 || graph.processors > largest_size)
    return false;
  // A node that is too big for a processor is already forbidden there.
  const double largest_capacity = std::ranges::max(graph.capacity[0]);
  return graph.size() <= graph.processors && std::ranges::all_of(graph.needs, [&](const std::vector<Need>& needs) {
           return !needs.empty() && 2 * needs.front().amount > largest_capacity;
         });
}

Quadratic::Quadratic(const ModuleGraph& graph) : execution(graph.processors, graph.processors) {
  Matrix flow(size(), size());
  Matrix distance = graph.finite_distance;
  for (std::size_t p = 0; p < size(); ++p) distance[p][p] = 0;
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const Link& link : graph.links(node)) flow[node][link.other] = link.out;
    for (std::size_t p = 0; p < size(); ++p) {
      execution[node][p] = std::min(graph.execution_cost(node, p), graph.prohibitive * static_cast<double>(size()));
    }
  }
  if (graph.is_symmetric) {
    terms = {{flow, distance}};
  } else if (flow.is_symmetric()) {
    terms = {{flow, plus_transposed(distance)}};
  } else {
    terms = {{flow, distance}, {flow.transposed(), distance.transposed()}};
  }
}

Quadratic::Quadratic(Matrix flow, Matrix distance) : execution(flow.rows(), flow.rows()) {
  for (std::size_t i = 0; i < size(); ++i) flow[i][i] = distance[i][i] = 0;
  terms.push_back({std::move(flow), std::move(distance)});
}

void tabu_search(const Quadratic& problem, Assignment& on, std::size_t swaps, Trial& trial) {
  const std::size_t size = on.size();
  if (size < 2 || trial.deadline.passed()) return;
  Assignment walk = on;
  SwapTable table(problem, walk);
  std::vector<std::size_t> barred_until(size * size);  // By node and processor.
  double above_best = 0;
  for (std::size_t step = 1; step <= swaps && (step % 16 != 0 || !trial.deadline.passed()); ++step) {
    double least = impossible;
    std::size_t r = 0;
    std::size_t s = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const std::span<const double> changes = table[i];
      for (std::size_t j = i + 1; j < size; ++j) {
        if (changes[j] >= least) [[likely]]
          continue;
        const bool is_barred = barred_until[i * size + walk[j]] > step && barred_until[j * size + walk[i]] > step;
        if (!is_barred || above_best + changes[j] < 0) std::tie(least, r, s) = std::tuple(changes[j], i, j);
      }
    }
    if (r == s) continue;
    for (const std::size_t node : {r, s}) {
      barred_until[node * size + walk[node]] = step + 3 + below(size / 2 + 1, trial.random);
    }
    table.swap(r, s);
    above_best += least;
    if (above_best >= 0) continue;
    above_best = 0;
    on = walk;
  }
}

double quadratic_bound(const Quadratic& problem) {
  Matrix least = problem.execution;
  for (Quadratic::Term term : problem.terms) {
    // The zeros of the diagonals are paired with each other by leaving them out.
    for (std::size_t i = 0; i < problem.size(); ++i) {
      std::swap(term.flow[i][i], term.flow[i][0]);
      std::swap(term.distance[i][i], term.distance[i][0]);
      std::ranges::sort(term.flow[i].subspan(1), std::greater());
      std::ranges::sort(term.distance[i].subspan(1));
    }
    for (std::size_t i = 0; i < problem.size(); ++i) {
      for (std::size_t p = 0; p < problem.size(); ++p) {
        least[i][p] += std::inner_product(term.flow[i].begin(), term.flow[i].end(), term.distance[p].begin(), 0.0) / 2;
      }
    }
  }
  return cheapest_matching(least);
}

Genome QuadraticSearch::create(Trial& trial) const { return shuffled(problem_.size(), trial.random); }

/// The nodes around one processor come from one parent, and the rest from the other as far as they can.
Genome QuadraticSearch::cross(const Genome& better, const Genome& other, Trial& trial) const {
  const std::size_t size = better.size();
  const std::span<const double> from_centre = problem_.terms.front().distance[below(size, trial.random)];
  std::vector<std::int32_t> nodes = shuffled(size, trial.random);
  if (trial.random.chance(0.7))
    std::ranges::stable_sort(nodes, {}, [&](std::int32_t node) { return from_centre[better[node]]; });
  Genome child(size, -1);
  std::vector<char> is_taken(size);
  const auto offer = [&](std::int32_t node, std::int32_t processor) {
    if (child[node] < 0 && is_taken[processor] == 0) is_taken[child[node] = processor] = 1;
  };
  for (std::size_t rank = 0; rank < size; ++rank) offer(nodes[rank], (2 * rank < size ? better : other)[nodes[rank]]);
  for (const std::int32_t node : nodes) offer(node, better[node]);
  for (const std::int32_t processor : shuffled(size, trial.random)) {
    while (!nodes.empty() && child[nodes.back()] >= 0) nodes.pop_back();
    if (!nodes.empty()) offer(nodes.back(), processor);
  }
  return child;
}

Score QuadraticSearch::evaluate(Genome& genes, Trial& trial) const {
  constexpr std::size_t swaps_per_node = 4;
  tabu_search(problem_, genes, swaps_per_node * genes.size(), trial);
  return graph_.score({genes.begin(), genes.begin() + static_cast<std::ptrdiff_t>(graph_.size())});
}

}  // namespace gridwright
