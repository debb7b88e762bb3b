#pragma once

#include <string>
#include <vector>

#include <gridwright/search/problem.hpp>
#include <gridwright/study/sweep/outcome.hpp>
#include <gridwright/study/tune/requirement.hpp>
#include <gridwright/study/tune/split.hpp>

namespace gridwright {

/// What is asked of the settings.
struct Goal {
  Criterion objective;
  std::vector<Requirement> requirements;
};

/// Runs of a scenario's variants whose metrics include the varied keys, so that a goal may name those too.
struct Runner {
  const Variants& variants;
  Datum present;  ///< The baseline's values of those keys.
  bool is_audited = false;

  Datum run(const Choice& choice, const Conditions& conditions, Datum* summary = nullptr) const;
};

/// The fitness of a candidate: how it does against the baseline on the training jobs and on each slice of them.
class Training {
 public:
  /// The violations of a candidate that loses work, and of one whose run fails, are at least these.
  static constexpr double losing = 1e8;
  static constexpr double failing = 1e30;

  /// Runs the baseline, on every rank. Throws InputError if that fails, or lacks a metric of the goal.
  Training(const Runner& runner, const Goal& goal, const Split& split, Executor& executor);

  /// Requirements bind on the whole. The cost is the mean over all parts of the objective against the baseline's: 1 for
  /// the baseline, or -1 if the objective is maximized. It rises where a slice breaks a relative requirement, as the
  /// whole's longest wait, for one, is that of a single busy week and says little of other months.
  [[nodiscard]] Score score(const Choice& choice) const;

  /// Why a candidate's runs fail; empty if none does.
  [[nodiscard]] std::string fault(const Choice& choice) const;

  [[nodiscard]] std::size_t slices() const { return parts_.size() - 1; }

 private:
  struct Part {
    Conditions conditions;
    Datum baseline;  ///< Its metrics.
    double scale;
  };

  [[nodiscard]] double cost(const Part& part, const Datum& metrics) const;

  const Runner& runner_;
  const Goal& goal_;
  Datum baseline_;
  std::vector<Part> parts_;  ///< The whole, and then its slices.
};

}  // namespace gridwright
