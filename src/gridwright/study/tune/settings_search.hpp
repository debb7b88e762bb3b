#pragma once

#include <cstddef>

#include <gridwright/search/genetic.hpp>
#include <gridwright/study/tune/training.hpp>

namespace gridwright {

struct SearchBudget {
  std::size_t evaluations = 0;  ///< 0 for no limit but the time.
  Seconds time = forever;
};

/// The counts are the leader's alone.
struct Findings {
  SearchResult search;
  bool is_exhaustive = false;
  std::size_t breaking = 0;  ///< Candidates that broke a requirement.
  std::size_t losing = 0;
  std::size_t failed = 0;
  Choice first_failed;
};

/// The best combination of the axes that the budget finds, beginning at `present`. Every rank calls this.
Findings search_settings(const Variants& variants, const Choice& present, const Training& training, SearchBudget budget,
                         Executor& executor, const Watch& watch);

}  // namespace gridwright
