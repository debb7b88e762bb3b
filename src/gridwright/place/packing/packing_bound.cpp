#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/packing/packing_bound.hpp>

namespace gridwright {
namespace {

/// Sizes are shrunk by this share, so that no rounding error raises a bound.
constexpr double safety = 1 - 1e-9;

/// The bounds that cost more than a pass over the items are for problems that a search may settle.
constexpr std::size_t most_sorted = 100'000;
constexpr std::size_t most_compared = 2'000;

std::vector<double> column(const Matrix& matrix, std::size_t d) {
  std::vector<double> values(matrix.rows());
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = matrix[row][d];
  return values;
}

Matrix rows_of(const Matrix& matrix, const std::vector<std::int32_t>& rows) {
  Matrix part(rows.size(), matrix.columns());
  for (std::size_t row = 0; row < rows.size(); ++row) std::ranges::copy(matrix[rows[row]], part[row].begin());
  return part;
}

/// The open bins, and then the roomiest, until the sizes are covered.
std::size_t by_volume(const std::vector<double>& sizes, std::vector<double> rooms, std::size_t open_bins) {
  std::sort(rooms.begin() + static_cast<std::ptrdiff_t>(open_bins), rooms.end(), std::greater());
  double left = safety * std::accumulate(sizes.begin(), sizes.end(), 0.0);
  std::size_t count = 0;
  while (count < rooms.size() && (count < open_bins || left > 0)) left -= rooms[count++];
  return count;
}

/// The dual feasible functions of Fekete and Schepers, on sizes that are shares of a bin.
double by_rounding(std::vector<double> shares) {
  constexpr int finest = 12;
  double bound = 0;
  for (int k = 1; k <= finest; ++k) {
    double sum = 0;
    for (const double share : shares) sum += std::floor((k + 1) * share);
    bound = std::max(bound, sum / k);
  }
  // Items below a threshold count as nothing, and those that leave less than it as a whole bin.
  std::ranges::sort(shares);
  double sum = std::accumulate(shares.begin(), shares.end(), 0.0);
  for (std::size_t low = 0, high = shares.size(); low < high && shares[low] <= 0.5; sum -= shares[low++]) {
    while (high > low + 1 && shares[high - 1] > 1 - shares[low]) sum += 1 - shares[--high];
    bound = std::max(bound, sum);
  }
  return bound;
}

/// Items of which no two fit into one bin, chosen greedily from those that clash with the most others.
std::size_t by_clashes(const Packing& problem, const std::vector<double>& largest) {
  const auto clash = [&](std::size_t a, std::size_t b) {
    for (std::size_t d = 0; d < largest.size(); ++d) {
      if (safety * (problem.sizes[a][d] + problem.sizes[b][d]) > largest[d]) return true;
    }
    return !problem.apart.empty() && std::ranges::binary_search(problem.apart[a], static_cast<std::int32_t>(b));
  };
  std::vector<int> clashes(problem.items());
  for (std::size_t a = 0; a < clashes.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (!clash(a, b)) continue;
      ++clashes[a];
      ++clashes[b];
    }
  }
  std::vector<std::int32_t> order = in_order(clashes.size());
  std::ranges::stable_sort(order, std::greater(), [&](std::int32_t item) { return clashes[item]; });
  std::vector<std::int32_t> chosen;
  for (const std::int32_t item : order) {
    if (std::ranges::all_of(chosen, [&](std::int32_t other) { return clash(item, other); })) chosen.push_back(item);
  }
  return chosen.size();
}

/// As if any item could go in any bin.
std::size_t by_sizes(const Packing& problem) {
  if (problem.items() == 0 || problem.bins() == 0) return problem.open_bins;
  std::size_t bound = 1;
  std::vector<double> largest;
  for (std::size_t d = 0; d < problem.dimensions(); ++d) {
    std::vector<double> sizes = column(problem.sizes, d);
    const std::vector<double> rooms = column(problem.room, d);
    bound = std::max(bound, by_volume(sizes, rooms, problem.open_bins));
    largest.push_back(std::ranges::max(rooms));
    if (largest.back() == 0 || sizes.size() > most_sorted) continue;
    for (double& size : sizes) size = std::min(1.0, size / largest.back()) * safety;
    bound = std::max(bound, static_cast<std::size_t>(std::ceil(safety * by_rounding(std::move(sizes)))));
  }
  return problem.items() > most_compared ? bound : std::max(bound, by_clashes(problem, largest));
}

/// The part of each bin, named by a kind: kinds that share a bin are of one part. A bin that none may use has none.
std::vector<std::int32_t> parts_of(const Packing& problem, std::vector<std::int32_t>& part_of_kind) {
  part_of_kind = in_order(problem.allowed.size());
  std::vector<bool> is_present(part_of_kind.size());
  for (const std::int32_t kind : problem.kinds) is_present[kind] = true;
  std::vector<std::int32_t> parts(problem.bins(), unplaced);
  for (std::int32_t kind = 0; kind < std::ssize(is_present); ++kind) {
    for (std::size_t bin = 0; is_present[kind] && bin < parts.size(); ++bin) {
      if (!problem.allowed[kind][bin]) continue;
      const std::int32_t other = parts[bin] == unplaced ? kind : part_of_kind[parts[bin]];
      if (other != kind) std::ranges::replace(part_of_kind, other, kind);
      parts[bin] = kind;
    }
  }
  for (std::int32_t& part : parts) part = part == unplaced ? unplaced : part_of_kind[part];
  return parts;
}

/// Zones and types often split the bins into parts that have no item in common.
std::size_t by_parts(const Packing& problem) {
  std::vector<std::int32_t> part_of_kind;
  const std::vector<std::int32_t> parts = parts_of(problem, part_of_kind);
  std::vector<std::vector<std::int32_t>> items(part_of_kind.size());
  std::vector<std::vector<std::int32_t>> bins(part_of_kind.size());
  std::size_t bound = 0;
  for (std::int32_t item = 0; item < std::ssize(problem.kinds); ++item)
    items[part_of_kind[problem.kinds[item]]].push_back(item);
  for (std::int32_t bin = 0; bin < std::ssize(parts); ++bin) {
    if (parts[bin] != unplaced) bins[parts[bin]].push_back(bin);
    if (parts[bin] == unplaced && std::cmp_less(bin, problem.open_bins)) ++bound;
  }
  for (std::size_t part = 0; part < items.size(); ++part) {
    const auto is_open = [&](std::size_t bin) { return bin < problem.open_bins; };
    const std::size_t open_bins = std::ranges::count_if(bins[part], is_open);
    bound += by_sizes({rows_of(problem.sizes, items[part]), rows_of(problem.room, bins[part]), open_bins});
  }
  return bound;
}

}  // namespace

std::size_t packing_bound(const Packing& problem) {
  return std::max(by_sizes(problem), problem.kinds.empty() ? 0 : by_parts(problem));
}

}  // namespace gridwright
