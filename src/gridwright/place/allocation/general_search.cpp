#include <algorithm>

#include <gridwright/place/allocation/annealing.hpp>
#include <gridwright/place/allocation/general_search.hpp>
#include <gridwright/place/allocation/overloads.hpp>
#include <gridwright/place/chance.hpp>
#include <gridwright/place/graph/bisection.hpp>

namespace gridwright {
namespace {

// Temperatures, as shares of what a typical move changes.
constexpr double melting_heat = 1.2;
constexpr double least_heat = 0.25;
constexpr double most_heat = 0.85;
constexpr double last_heat = 0.1;

constexpr std::size_t sweeps = 150;
constexpr double share_bisected = 0.85;

/// Whether the only limit is a count of nodes. Swaps then reach every feasible placement, and fines only do harm.
bool counts_nodes(const ModuleGraph& graph) {
  return graph.capacity.rows() == 1 && std::ranges::all_of(graph.needs, [&](const std::vector<Need>& needs) {
           return !needs.empty() && needs.front().amount == graph.needs.front().front().amount;
         });
}

class GeneralSearch : public SearchProblem {
 public:
  explicit GeneralSearch(const ModuleGraph& graph)
      : graph_(graph), weighted_(graph), machine_(graph), roughness_(measure_roughness()) {}

  /// Annealing from chance leaves a large graph in tatters, and bisection is blind to execution costs: so both found
  /// the population.
  Genome create(Trial& trial) const override {
    constexpr std::size_t fewest_to_bisect = 48;
    const bool can_bisect = graph_.size() >= fewest_to_bisect && !graph_.all_links.empty();
    if (!can_bisect || (!graph_.execution.empty() && !trial.random.chance(share_bisected))) {
      Genome genes = at_random(trial.random);
      anneal(genes, melting_heat, trial);
      return genes;
    }
    Genome genes = bisect_recursively(weighted_, machine_, trial);
    for (std::size_t node = 0; node < genes.size(); ++node) {
      if (graph_.execution_cost(node, genes[node]) == impossible) genes[node] = any_allowed(node, trial.random);
    }
    return genes;
  }

  /// Takes from the other parent a few connected regions in which the two differ.
  Genome cross(const Genome& better, const Genome& other, Trial& trial) const override {
    const bool is_turned = trial.random.chance(0.5);
    Genome child = is_turned ? other : better;
    const Genome& donor = is_turned ? better : other;
    auto wanted = static_cast<std::int64_t>(distance(better, other) * trial.random.uniform(0.05, 0.4)) + 1;
    std::vector<std::int32_t> region;
    const auto take = [&](std::int32_t node) {
      if (wanted <= 0 || child[node] == donor[node]) return;
      child[node] = donor[node];
      region.push_back(node);
      --wanted;
    };
    std::size_t next = 0;
    for (const std::int32_t seed : shuffled(child.size(), trial.random)) {
      for (take(seed); next < region.size(); ++next) {
        for (const Link& link : graph_.links(region[next])) take(link.other);
      }
    }
    return child;
  }

  Score evaluate(Genome& genes, Trial& trial) const override {
    anneal(genes, geometric(least_heat, most_heat, trial.random.uniform()), trial);
    return graph_.score(genes);
  }

 private:
  void anneal(Genome& genes, double heat, Trial& trial) const {
    if (has_hard_limits_) evict(graph_, genes);
    const bool is_total = graph_.objective == Objective::total;
    const double scale = roughness_ * (is_total ? 1 : 0.1);
    const Cooling cooling{.first_temperature = heat * scale,
                          .last_temperature = last_heat * scale,
                          .fine = (has_hard_limits_ ? 1e6 : 2) * scale,
                          .sweeps = sweeps};
    (is_total ? anneal_total : anneal_bottleneck)(graph_, genes, cooling, trial);
  }

  [[nodiscard]] std::int32_t any_allowed(std::size_t node, Random& random) const {
    std::int32_t processor = below(graph_.processors, random);
    while (graph_.execution_cost(node, processor) == impossible) processor = below(graph_.processors, random);
    return processor;
  }

  [[nodiscard]] Genome at_random(Random& random) const {
    Genome genes(graph_.size());
    for (std::size_t node = 0; node < genes.size(); ++node) genes[node] = any_allowed(node, random);
    return genes;
  }

  /// The median change in cost of a random move, which sets the scale of temperatures.
  [[nodiscard]] double measure_roughness() const {
    constexpr int samples = 1000;
    Random random(0, "roughness");
    const Genome on = at_random(random);
    std::vector<double> changes;
    for (int sample = 0; sample < samples; ++sample) {
      const std::int32_t node = below(on.size(), random);
      const std::int32_t to = any_allowed(node, random);
      double change = graph_.execution_cost(node, to);
      if (graph_.objective == Objective::total) change -= graph_.execution_cost(node, on[node]);
      for (const Link& link : graph_.links(node)) {
        const double part =
            graph_.exact_cost(link, to, on[link.other]) - graph_.exact_cost(link, on[node], on[link.other]);
        if (std::isfinite(part)) change += part;
      }
      if (change != 0) changes.push_back(std::abs(change));
    }
    std::ranges::sort(changes);
    if (changes.empty()) return graph_.prohibitive / 16;
    // On a wide machine a random move goes much further than any that a good placement would weigh.
    double volume = 0;
    for (const Link& link : graph_.all_links) volume += (link.out + link.in) / static_cast<double>(graph_.size());
    const double median = changes[changes.size() / 2];
    return graph_.execution.empty() ? std::min(median, 0.3 * volume * machine_.nearest) : median;
  }

  const ModuleGraph& graph_;
  WeightedGraph weighted_;
  Machine machine_;
  double roughness_;
  bool has_hard_limits_ = counts_nodes(graph_);
};

}  // namespace

std::unique_ptr<SearchProblem> general_search(const ModuleGraph& graph) {
  check_placement_size(graph.size(), graph.processors, true, {});
  return std::make_unique<GeneralSearch>(graph);
}

}  // namespace gridwright
