#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/model/placement.hpp>
#include <gridwright/search/genetic.hpp>

// Solving a placement problem by any of the methods.
namespace gridwright {

enum class Method : std::uint8_t {
  automatic,
  mincut,
  exact,
  merge,
  min_min,
  max_min,
  sufferage,
  heft,
  cpop,
  cinder,
  ffd,
  bfd,
  local,
  ga
};

/// In the order of the enumeration.
std::vector<std::string_view> method_names();
std::string_view name_of(Method method);

/// Whether it runs the genetic algorithm or its local search, at least on a large problem.
bool is_search(Method method);

struct PlaceSettings {
  /// For the genetic algorithm; `exact` takes `evaluations` as a limit on its nodes. The deadline, the bound and the
  /// starts are filled in for each method, and a population of 0 is the size that suits the problem.
  SearchSettings search{.population = 0};

  /// For each method. With no limit of any kind, a search ends after `default_time` or once it stalls.
  Seconds time = forever;
  const std::atomic<bool>* interrupted = nullptr;
  std::size_t threshold = 0;  ///< For `merge`; 0 is an equal share of the modules.

  static constexpr Seconds default_time = 5;
  static constexpr std::size_t default_stall = 2000;
};

/// The limits of one method, with a deadline that starts now.
SearchSettings search_settings_for(Method method, const PlaceSettings& settings);

struct Outcome {
  std::string method;   ///< The one that `automatic` chose.
  Placement placement;  ///< If none was found, the objective is impossible and the assignment may be a near miss.
  double bound = 0;     ///< Equal to the objective if that is proven optimal.
  std::size_t evaluations = 0;
  std::optional<StopReason> stopped;  ///< Nothing if the method ran to its own end.
  std::vector<Milestone> history;     ///< Of feasible placements.
  Seconds elapsed = 0;
  std::size_t crowded_out = 0;  ///< Of a packing, the items without a bin that a better one might have placed.

  [[nodiscard]] bool is_feasible() const { return placement.objective != impossible; }
  [[nodiscard]] bool is_optimal() const { return is_feasible() && crowded_out == 0 && bound >= placement.objective; }
};

/// The methods that apply to a problem, without `automatic`.
std::vector<Method> methods_for(const PlacementProblem& problem);

/// Throws InputError if the method does not apply, or if it proves that no placement exists. Under MPI every rank calls
/// it, and only the leader's outcome counts.
Outcome place(const PlacementProblem& problem, Method method, const PlaceSettings& settings, Executor& executor);

enum class ProgrammeFormat : std::uint8_t { lp, mps };

/// The 0-1 programme that `exact` solves.
std::string programme_text(const PlacementProblem& problem, ProgrammeFormat format);

}  // namespace gridwright
