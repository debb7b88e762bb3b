#pragma once

#include <span>
#include <vector>

#include <gridwright/place/allocation/module_graph.hpp>

namespace gridwright {

/// The processors as the graph methods see them: halved again and again, along the grain of their distances.
struct Machine {
  struct Domain {
    std::int32_t centre = 0;  ///< The processor that stands for all of it.
    double capacity = 0;
    std::size_t first_half = 0;  ///< The other half follows it. 0 for a single processor.
  };

  explicit Machine(const ModuleGraph& graph);

  const Matrix& distance;
  std::vector<double> capacity;  ///< Of the first resource, and at most the whole load.
  std::vector<Domain> domains;   ///< The whole, then its halves, then theirs.
  double nearest = impossible;   ///< The least positive distance, or 1.
};

}  // namespace gridwright
