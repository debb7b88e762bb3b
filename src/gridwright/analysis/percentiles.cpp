#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include <gridwright/analysis/percentiles.hpp>

namespace gridwright {
namespace {

constexpr int bucket_shift = 47;

/// The top bits of a double that is not negative rise with its value.
constexpr std::size_t top_bits(double value) { return std::bit_cast<std::uint64_t>(value) << 1 >> (bucket_shift + 1); }

/// Values beyond the usual share the first and last bucket, so that there are few to clear and to add up.
std::size_t bucket_of(double value) {
  constexpr std::size_t first = top_bits(1e-6);
  constexpr std::size_t last = top_bits(1e12);
  return std::min(std::max(top_bits(value), first), last) - first;
}

/// Keeps only the values near the wanted ranks, and restates the ranks among those. One count and one copy are several
/// times faster than selecting from all.
std::span<double> narrow_down(std::span<double> values, std::span<std::size_t> ranks) {
  std::vector<std::uint32_t> counts(bucket_of(INFINITY) + 1);
  for (const double value : values) ++counts[bucket_of(value)];

  std::size_t below = 0;
  std::size_t kept = 0;
  auto rank = ranks.begin();
  for (std::uint32_t& count : counts) {
    const auto first_rank = rank;
    for (; rank != ranks.end() && *rank < below + count; ++rank) *rank -= below - kept;
    below += count;
    kept += rank != first_rank ? count : 0;
    count = rank != first_rank ? 1 : 0;
  }

  kept = 0;
  for (const double value : values) {
    values[kept] = value;
    kept += counts[bucket_of(value)];
  }
  return values.first(kept);
}

}  // namespace

std::vector<double> percentiles(std::span<double> values, std::span<const double> shares) {
  std::vector<double> results(shares.size(), std::nan(""));
  if (values.empty()) return results;
  const auto last = static_cast<double>(values.size() - 1);
  std::vector<std::size_t> ranks;
  for (const double share : shares) {
    ranks.push_back(static_cast<std::size_t>(share * last));
    ranks.push_back(static_cast<std::size_t>(std::ceil(share * last)));
  }
  constexpr std::size_t least_worth_counting = 8192;
  if (values.size() >= least_worth_counting) values = narrow_down(values, ranks);

  auto unsorted = values.begin();
  const auto value_at = [&](std::size_t rank) {
    const auto wanted = values.begin() + static_cast<std::ptrdiff_t>(rank);
    if (wanted == unsorted) {
      std::iter_swap(wanted, std::min_element(wanted, values.end()));
    } else if (wanted > unsorted) {
      std::nth_element(unsorted, wanted, values.end());
    }
    unsorted = std::max(unsorted, wanted + 1);
    return *wanted;
  };
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const double low = value_at(ranks[2 * i]);
    const double position = shares[i] * last;
    results[i] = low + (position - std::floor(position)) * (value_at(ranks[2 * i + 1]) - low);
  }
  return results;
}

}  // namespace gridwright
