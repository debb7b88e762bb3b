#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include <gridwright/study/sweep/variants.hpp>

namespace gridwright {

/// What a search trains on, and what it never sees.
struct Split {
  Conditions training;
  std::vector<Conditions> slices;
  std::optional<Conditions> test;
  std::optional<Time> boundary;                  ///< The first submission of the test, if the jobs were split.
  std::vector<std::shared_ptr<const Log>> logs;  ///< Those that the conditions point to.
};

/// Parts the jobs by their submission: `share` of them to train on, cut into `slices` if they are enough, and the rest.
/// Each part is a log of its own, on the machine of the whole; or, if the whole has a window or a warm-up, a window
/// that opens in the same way. Nothing if the jobs all come at one moment.
std::optional<Split> split_by_time(const Log& log, const Workload& whole, double share, std::size_t slices);

/// For a scenario whose jobs cannot be parted: the first seeds to train on, and later ones to test.
Split split_by_seed(std::size_t slices, bool has_test);

}  // namespace gridwright
