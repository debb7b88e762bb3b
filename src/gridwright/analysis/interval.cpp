#include <array>
#include <cmath>
#include <numeric>

#include <gridwright/analysis/interval.hpp>

namespace gridwright {
namespace {

/// The 97.5% point of Student's t: a short table, and then the Cornish-Fisher series, good to three decimals.
double t_quantile(std::size_t freedom) {
  constexpr std::array table{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365};
  if (freedom <= table.size()) return table[freedom - 1];
  const auto n = static_cast<double>(freedom);
  return 1.95996 + (2.37227 + (2.82250 + 2.55585 / n) / n) / n;
}

}  // namespace

Interval mean_interval(std::span<const double> sample) {
  const auto count = static_cast<double>(sample.size());
  const double mean = std::accumulate(sample.begin(), sample.end(), 0.0) / count;
  if (sample.size() < 2) return {mean, std::nan("")};
  double squares = 0;
  for (const double value : sample) squares += (value - mean) * (value - mean);
  return {mean, t_quantile(sample.size() - 1) * std::sqrt(squares / (count - 1) / count)};
}

}  // namespace gridwright
