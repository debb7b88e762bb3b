#include <algorithm>

#include <gridwright/place/allocation/quadratic.hpp>
#include <gridwright/place/chance.hpp>
#include <gridwright/place/graph/bisection.hpp>
#include <gridwright/place/graph/multilevel_search.hpp>
#include <gridwright/place/graph/refinement.hpp>

namespace gridwright {
namespace {

// How many vertices a processor has on the coarsest level, at least.
constexpr double fewest_coarse = 4;
constexpr double most_coarse = 30;

constexpr std::size_t coarse_sweeps = 40;
constexpr double founder_temperature = 0.7;
constexpr Refinement last_refinement{.temperature = 0.5, .sweeps = 60, .is_finest = true};

class MultilevelSearch : public SearchProblem {
 public:
  explicit MultilevelSearch(const ModuleGraph& graph)
      : modules_(graph),
        graph_(graph),
        machine_(graph),
        share_(std::accumulate(graph_.load.begin(), graph_.load.end(), 0.0) / static_cast<double>(graph.processors)) {}

  Genome create(Trial& trial) const override {
    std::vector<std::int32_t> kinds(graph_.size());
    const std::vector<Coarsening> levels = coarsened(kinds, share_ / most_coarse, trial);
    const WeightedGraph& coarsest = levels.empty() ? graph_ : levels.back().graph;
    Assignment on = bisect_recursively(coarsest, machine_, trial);
    rearrange(coarsest, on, trial);
    return refined(levels, std::move(on), founder_temperature, trial);
  }

  /// No edge that either parent cuts is contracted, so on the coarse levels whole regions can move from where one
  /// parent has them to where the other does (Sanders and Schulz 2012).
  Genome cross(const Genome& better, const Genome& other, Trial& trial) const override {
    const auto processors = static_cast<std::int32_t>(modules_.processors);
    std::vector<std::int32_t> kinds(better.size());
    std::ranges::transform(better, other, kinds.begin(), [&](auto one, auto two) { return one * processors + two; });
    const std::vector<Coarsening> levels =
        coarsened(kinds, share_ / geometric(fewest_coarse, most_coarse, trial.random.uniform()), trial);
    for (std::int32_t& kind : kinds) kind /= processors;
    return refined(levels, std::move(kinds), geometric(0.3, 0.8, trial.random.uniform()), trial);
  }

  Score evaluate(Genome& genes, Trial& trial) const override {
    refine(graph_, machine_, genes, last_refinement, trial);
    return modules_.score(genes);
  }

  /// The edges that only one of the two cuts, which does not depend on how equal processors are numbered.
  [[nodiscard]] double distance(const Genome& a, const Genome& b) const override {
    constexpr std::size_t most_sampled = 8192;
    std::size_t count = 0;
    for (std::size_t vertex = 0; vertex < a.size(); vertex += 1 + a.size() / most_sampled) {
      for (const auto [to, weight] : graph_.edges(vertex))
        count += (a[vertex] == a[to]) != (b[vertex] == b[to]) ? 1 : 0;
    }
    return static_cast<double>(count);
  }

 private:
  /// Ever coarser graphs, for as long as they shrink. `kinds` ends up as that of the last one.
  std::vector<Coarsening> coarsened(std::vector<std::int32_t>& kinds, double most_load, Trial& trial) const {
    std::vector<Coarsening> levels;
    while (!trial.deadline.passed()) {
      Coarsening level = coarsen(levels.empty() ? graph_ : levels.back().graph, kinds, most_load, trial.random);
      if (10 * level.graph.size() > 8 * kinds.size()) break;
      std::vector<std::int32_t> coarse_kinds(level.graph.size());
      for (std::size_t vertex = 0; vertex < kinds.size(); ++vertex)
        coarse_kinds[level.coarse_of[vertex]] = kinds[vertex];
      kinds = std::move(coarse_kinds);
      levels.push_back(std::move(level));
    }
    return levels;
  }

  /// Carries a placement of the coarsest graph to the finest, refining it on the way.
  Assignment refined(const std::vector<Coarsening>& levels, Assignment on, double temperature, Trial& trial) const {
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
      refine(level->graph, machine_, on, {temperature, coarse_sweeps}, trial);
      Assignment finer(level->coarse_of.size());
      std::ranges::transform(level->coarse_of, finer.begin(), [&](std::int32_t coarse) { return on[coarse]; });
      on = std::move(finer);
    }
    return on;
  }

  /// Lets whole parts trade processors, which on a mesh mends what the first cuts could not foresee.
  void rearrange(const WeightedGraph& graph, Assignment& on, Trial& trial) const {
    const std::size_t count = modules_.processors;
    if (count > Quadratic::largest_size || std::ranges::min(machine_.capacity) < std::ranges::max(machine_.capacity))
      return;
    Matrix flow(count, count);
    for (std::size_t vertex = 0; vertex < graph.size(); ++vertex) {
      for (const auto [to, weight] : graph.edges(vertex)) flow[on[vertex]][on[to]] += weight;
    }
    Assignment places = in_order(count);
    tabu_search(Quadratic(std::move(flow), machine_.distance), places, 30 * count, trial);
    for (std::int32_t& processor : on) processor = places[processor];
  }

  const ModuleGraph& modules_;
  WeightedGraph graph_;
  Machine machine_;
  double share_;  ///< A processor's mean load.
};

}  // namespace

bool is_large_graph(const ModuleGraph& graph) {
  return graph.objective == Objective::total && graph.execution.empty() && graph.is_symmetric &&
         graph.capacity.rows() == 1 && graph.size() > std::max<std::size_t>(1000, 8 * graph.processors);
}

std::unique_ptr<SearchProblem> multilevel_search(const ModuleGraph& graph) {
  return std::make_unique<MultilevelSearch>(graph);
}

}  // namespace gridwright
