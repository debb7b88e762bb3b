#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include <gridwright/batch/cluster/cluster_state.hpp>

namespace gridwright {

/// Jobs of one shape ask the same of the same nodes. Wherever one of them fits, a shorter one does.
using ShapeId = std::uint32_t;

/// Of a job with several groups, which may fit on fewer free nodes where it did not fit on more.
inline constexpr ShapeId shapeless = 0;

/// Numbers the shapes of the jobs that it is asked about.
class Shapes {
 public:
  explicit Shapes(const ClusterState& state);

  ShapeId of(JobId id) {
    const std::uint32_t arrival = state_.jobs[id].arrival;
    return id < known_.size() && known_[id].arrival == arrival ? known_[id].shape : look_up(id);
  }

 private:
  struct Known {
    std::int64_t arrival = -1;
    ShapeId shape = shapeless;
  };

  ShapeId look_up(JobId id);

  const ClusterState& state_;
  bool names_matter_;
  std::vector<Known> known_;  ///< By job.
  std::map<std::tuple<const Eligible*, std::array<std::int32_t, 14>, decltype(Demand::licenses)>, ShapeId> ids_;
};

}  // namespace gridwright
