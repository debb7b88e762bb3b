#pragma once

#include <gridwright/place/allocation/module_graph.hpp>

// Local searches for any allocation. Each leaves the best feasible placement that it met, or else its last one.
namespace gridwright {

struct Cooling {
  double first_temperature = 0;
  double last_temperature = 0;
  double fine = 0;  ///< See Overloads.
  std::size_t sweeps = 0;
};

void anneal_total(const ModuleGraph& graph, Assignment& on, const Cooling& cooling, Trial& trial);
void anneal_bottleneck(const ModuleGraph& graph, Assignment& on, const Cooling& cooling, Trial& trial);

}  // namespace gridwright
