#pragma once

#include <functional>

#include <gridwright/place/allocation/module_graph.hpp>
#include <gridwright/place/exact/solver.hpp>
#include <gridwright/place/place.hpp>

// The parts of `place`.
namespace gridwright {

/// One method's run: its limits, and the best that it has found and proven so far.
class Attempt {
 public:
  Attempt(Method method, const PlaceSettings& settings, Executor& executor);

  [[nodiscard]] Method method() const { return method_; }
  [[nodiscard]] const Deadline& deadline() const { return search_.deadline; }
  [[nodiscard]] const PlaceSettings& settings() const { return settings_; }
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }

  void name(std::string_view method) { outcome_.method = method; }

  /// Keeps the placement if it is the best so far.
  void offer(Placement placement, double violation = 0);
  void raise_bound(double bound);
  void prove_optimal() { raise_bound(outcome_.placement.objective); }

  /// Runs the genetic algorithm, unless the optimum is already known, and returns its best genes.
  /// For `exact` it runs briefly, to have a start.
  std::optional<Genome> search(const SearchProblem& problem, std::vector<Genome> starts, std::size_t population);

  /// A size for the programme's unit of cost, from what is known of the optimum.
  [[nodiscard]] double cost_unit() const;

  /// Runs CBC. `take` offers a solution, and `safe` makes a bound of the solver's safe to report.
  /// Returns whether it proved that there is no solution.
  bool solve(const Programme& programme, double unit, const std::function<void(const std::vector<double>&)>& take,
             const std::function<double(double)>& safe);

  Outcome finish();

 private:
  [[nodiscard]] double good_enough() const;

  Method method_;
  const PlaceSettings& settings_;
  Executor& executor_;
  SearchSettings search_;
  Outcome outcome_;
  double violation_ = impossible;
};

inline bool only_packs(Method method) { return method >= Method::cinder && method <= Method::bfd; }

/// Why a method cannot be used; empty if it can.
std::string_view obstacle(const ModuleGraph& graph, Method method);
std::string_view workflow_obstacle(Method method);

void place_allocation(const AllocationProblem& problem, const ModuleGraph& graph, Attempt& attempt);
void place_workflow(const Workflow& problem, Attempt& attempt);

}  // namespace gridwright
