#include <algorithm>
#include <cmath>
#include <numeric>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/independent/machine_weights.hpp>

namespace gridwright {

namespace {

/// Of the `k * machines + 1` longest tasks, some machine runs `k + 1`.
double pigeonhole_bound(const Matrix& times) {
  std::vector<double> fastest(times.rows());
  for (std::size_t task = 0; task < times.rows(); ++task) fastest[task] = std::ranges::min(times[task]);
  std::ranges::sort(fastest, std::greater());
  double bound = 0;
  for (std::size_t k = 0; k <= times.columns() && k * times.columns() < fastest.size(); ++k) {
    const std::span<const double> shortest = std::span(fastest).first(k * times.columns() + 1).last(k + 1);
    bound = std::max(bound, std::accumulate(shortest.begin(), shortest.end(), 0.0));
  }
  return bound;
}

}  // namespace

// Supergradient ascent with momentum: a machine that draws more than its share of the work gets dearer.
MachineWeights weigh_machines(const Matrix& times, const Deadline& deadline) {
  const std::size_t machines = times.columns();
  const double rounds = std::clamp(1e7 / static_cast<double>(times.cells().size()), 300.0, 1500.0);
  std::vector<double> weights(machines, 1 / static_cast<double>(machines));
  std::vector<double> drift(machines);
  std::vector<double> loads(machines);
  MachineWeights best{weights};
  const Deadline clock = deadline.share(1);
  for (double round = 1, progress = 0; progress < 1; ++round) {
    std::ranges::fill(loads, 0);
    for (std::size_t task = 0; task < times.rows(); ++task) {
      const std::span<const double> row = times[task];
      std::size_t cheapest = 0;
      double least = row[0] * weights[0];
      for (std::size_t machine = 1; machine < machines; ++machine) {
        const double price = row[machine] * weights[machine];
        cheapest = price < least ? machine : cheapest;
        least = std::min(price, least);
      }
      loads[cheapest] += row[cheapest];
    }
    const double bound = std::inner_product(loads.begin(), loads.end(), weights.begin(), 0.0);
    if (bound > best.bound) best = {weights, bound};
    if (bound == 0) break;
    const double step = geometric(0.05, 1e-4, progress);
    for (std::size_t machine = 0; machine < machines; ++machine) {
      drift[machine] = 0.7 * drift[machine] + std::min(loads[machine] / bound - 1, 3.0);
      weights[machine] = std::max(weights[machine] * std::exp(step * drift[machine]), 1e-100);
    }
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    progress = std::max(round / rounds, clock.progress());
  }
  best.bound = std::max(best.bound, pigeonhole_bound(times));
  return best;
}

}  // namespace gridwright
