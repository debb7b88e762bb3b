#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <vector>

#include <gridwright/search/executor.hpp>
#include <gridwright/search/problem.hpp>

// The one genetic algorithm. Unless the clock stops it, its result depends on the seed and not on the executor.
namespace gridwright {

enum class SearchForm : std::uint8_t {
  master_worker,  ///< One population, whose children are evaluated by any worker.
  islands,        ///< Populations on a ring. A worker evolves one for a while; then its best member migrates.
  two_level,      ///< Islands, each of which has the threads of its rank as workers.
  restarts,       ///< No population: every candidate is new. The yardstick for the others.
};

enum class StopReason : std::uint8_t { time, evaluations, stall, optimal, interrupted };

std::string_view name_of(StopReason reason);

/// The best score after some of the search.
struct Milestone {
  std::size_t evaluations = 0;
  Seconds elapsed = 0;
  Score score;
};

struct SearchSettings {
  std::uint64_t seed = 1;
  SearchForm form = SearchForm::master_worker;

  /// The search stops at the first of these limits; 0 is none. It always evaluates one candidate.
  Deadline deadline;
  std::size_t evaluations = 0;
  std::size_t stall = 0;                                    ///< Evaluations in a row without a better score.
  double bound = -std::numeric_limits<double>::infinity();  ///< A feasible cost this low is optimal.

  /// The most members of a population. There are fewer if founding them would take much of the budget.
  std::size_t population = 24;
  std::size_t islands = 4;

  /// How many children of one population may be under way, and so how many workers it can keep busy. By default 8, or
  /// a few for each worker if only the clock limits the search.
  std::size_t brood = 0;

  /// Evaluated before any random candidate.
  std::vector<Genome> starts;

  /// Called on the leader as evaluations end, never two at a time.
  std::function<void(const Milestone&)> on_progress;

  /// Likewise, in order, with each child of a single population or the best of an island.
  std::function<void(const Individual&)> on_candidate;
};

struct SearchResult {
  Individual best;
  std::size_t evaluations = 0;
  StopReason stopped = StopReason::time;
  std::vector<Milestone> history;  ///< Each improvement.
};

/// Under MPI every rank calls this, and gets the same result.
SearchResult evolve(const SearchProblem& problem, const SearchSettings& settings, Executor& executor);

}  // namespace gridwright
