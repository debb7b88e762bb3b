// OptorSim's economic models: a copy is bought if it is worth more than the copies that must go for it.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <tuple>

#include <gridwright/grid/data/optimiser.hpp>

namespace gridwright {
namespace {

template <class Value>
std::optional<Victims> if_profitable(FileId wanted, Victims victims, Value value) {
  double lost = 0;
  for (const FileId victim : victims) lost += value(victim);
  return value(wanted) > lost ? std::optional(std::move(victims)) : std::nullopt;
}

double log_factorial(double number) {
  int sign = 0;  // std::lgamma keeps this in a global.
  return lgamma_r(number + 1, &sign);
}

/// The chance that a walk of twice `width` half steps ends at this distance.
double walk_chance(double distance, double width) {
  if (distance > width) return 0;
  // Far out, the logarithms would cancel to noise, and the bell curve is exact to many digits.
  if (width > 1e6) return std::exp(-distance * distance / width) / std::sqrt(std::numbers::pi * width);
  return std::exp(log_factorial(2 * width) - log_factorial(width + distance) - log_factorial(width - distance) -
                  2 * width * std::numbers::ln2);
}

/// Takes the indices of the files that are read for a random walk.
class Binomial final : public ReplicaOptimiser {
 public:
  std::optional<Victims> decide(const CopyRequest& request) override {
    if (request.missing_bytes() <= 0) return Victims();
    const ReadHistory& history = request.store.history();
    const auto reads = static_cast<double>(history.reads().size());
    double sum = 0;
    for (const auto& [file, count] : history.counts()) sum += request.files[file].index * count;
    const auto mean_with = [&](FileId file) { return (sum + request.files[file].index) / (reads + 1); };

    // Moments about the wanted file's mean, with recent reads weighing most, give the spread about any other mean.
    const double centre = mean_with(request.file);
    double weights = 0;
    double first = 0;
    double second = 0;
    double age = reads;
    for (const ReadHistory::Read& read : history.reads()) {
      const double weight = 1 / age--;
      const double offset = request.files[read.file].index - centre;
      weights += weight;
      first += weight * offset;
      second += weight * offset * offset;
    }
    const auto value = [&](FileId file) {
      constexpr std::size_t fewest_steps = 5;
      const double shift = mean_with(file) - centre;
      const double spread =
          reads > 0 ? 2 / reads * std::max(second - 2 * shift * first + shift * shift * weights, 0.0) : 0;
      return binomial_value(std::abs(request.files[file].index - mean_with(file)), spread,
                            std::max(history.reads().size(), fewest_steps));
    };
    const auto nearness = [&](FileId held) { return -std::abs(request.files[held].index - centre); };
    return if_profitable(request.file, request.lowest(nearness), value);
  }
};

/// Values a file by its rank in popularity.
class Zipf final : public ReplicaOptimiser {
 public:
  std::optional<Victims> decide(const CopyRequest& request) override {
    if (request.missing_bytes() <= 0) return Victims();
    rank_files(request);
    const auto worst = static_cast<double>(ranked_.size() + 1);
    const auto value = [&](FileId file) { return 1 - rank_of(request.files[file].index) / worst; };
    const auto score = [&](const Store::Replica& held) { return value(held.file); };
    return if_profitable(request.file, request.unread_first(score), value);
  }

 private:
  struct Ranked {
    double index;
    std::int32_t reads;
    double rank = 0;
  };

  void rank_files(const CopyRequest& request) {
    ranked_.clear();
    for (const auto& [file, count] : request.store.history().counts()) {
      ranked_.push_back({request.files[file].index, count});
    }
    // A counting sort by reads. Files are usually numbered in the order of their indices, and then need no other.
    const auto sort_by = [&](const auto& key) {
      if (!std::ranges::is_sorted(ranked_, {}, key)) std::ranges::sort(ranked_, {}, key);
    };
    sort_by(&Ranked::index);
    std::vector<std::int32_t> next_rank;  // By reads, counting down.
    for (const Ranked& file : ranked_) {
      if (file.reads >= std::ssize(next_rank)) next_rank.resize(file.reads + 1);
      ++next_rank[file.reads];
    }
    std::partial_sum(next_rank.rbegin(), next_rank.rend(), next_rank.rbegin());
    for (Ranked& file : ranked_) file.rank = next_rank[file.reads]--;
    sort_by([](const Ranked& file) { return std::pair(file.index, file.rank); });
  }

  /// For a file that was not read, OptorSim compares its index with its neighbours' ranks, and so does this.
  [[nodiscard]] double rank_of(double index) const {
    if (ranked_.empty()) return 1;
    const auto above = std::min(std::ranges::lower_bound(ranked_, index, {}, &Ranked::index), ranked_.end() - 1);
    if (above->index == index) return above->rank;
    const auto below = above == ranked_.begin() ? above : above - 1;
    return std::min(std::abs(above->rank - index), std::abs(below->rank - index));
  }

  std::vector<Ranked> ranked_;  ///< By index.
};

}  // namespace

double binomial_value(double distance, double spread, std::size_t steps) {
  const auto count = static_cast<double>(steps);
  const auto width_at = [&](double step) { return std::floor(step * spread); };
  double value = 0;
  for (double step = 1; step <= count;) {
    // A block is the steps of one width, or else a run of widths that differ little.
    const double width = width_at(step);
    const double growth = std::floor(width / 16 / std::max(distance * distance / std::max(width, 1.0) / 2, 1.0));
    const double next =
        spread > 0 ? std::clamp(std::ceil((width + growth + 1) / spread), step + 1, count + 1) : count + 1;
    value += (next - step) * walk_chance(distance, (width + width_at(next - 1)) / 2);
    step = next;
  }
  return value;
}

std::unique_ptr<ReplicaOptimiser> make_binomial_optimiser() { return std::make_unique<Binomial>(); }
std::unique_ptr<ReplicaOptimiser> make_zipf_optimiser() { return std::make_unique<Zipf>(); }

}  // namespace gridwright
