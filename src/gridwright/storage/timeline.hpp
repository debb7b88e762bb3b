#pragma once

#include <gridwright/storage/volume_placer.hpp>

// Volumes that come and go.
namespace gridwright {

struct VolumeScheduler {
  Method method = Method::ffd;
  VolumeRules rules;
  Seconds window = 0;           ///< Requests wait for the next multiple of this, and are then placed together.
  std::size_t evaluations = 1;  ///< Of the genetic algorithm, for each batch.
};

/// The pools once so many requests were decided.
struct PoolSample {
  std::size_t requests = 0;
  Seconds time = 0;
  std::size_t pools_in_use = 0;
  double mean_fill = 0;
  std::size_t rejected = 0;
  std::size_t violated = 0;  ///< Volumes whose objective has been violated at some time.
};

struct Timeline {
  std::vector<Verdict> verdicts;
  std::vector<Seconds> decided;    ///< When each of those was made.
  std::vector<Stay> stays;         ///< Today's, and then in the order placed.
  std::vector<bool> was_violated;  ///< By volume.
  std::vector<PoolSample> samples;
  double mean_pools_in_use = 0;  ///< From the first arrival to the last decision.
  std::size_t peak_pools_in_use = 0;
  std::size_t unweighable = 0;
};

/// There must be a request. Runs until the last is decided, with a sample after every `sample_step` requests and after
/// the last.
Timeline simulate_volumes(const Storage& storage, const VolumeScheduler& scheduler, std::size_t sample_step,
                          std::uint64_t seed);

}  // namespace gridwright
