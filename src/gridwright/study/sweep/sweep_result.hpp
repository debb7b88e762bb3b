#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <gridwright/formats/result_folder.hpp>
#include <gridwright/study/sweep/journal.hpp>
#include <gridwright/study/sweep/outcome.hpp>

namespace gridwright {

/// A sweep's runs as a table: a row for each seed, and a column for each combination and for the baseline.
struct SweepPlan {
  Variants variants;
  std::size_t seeds = 1;
  Criterion objective;
  std::vector<std::string> shown;
  std::size_t combinations = 1;
  std::size_t baseline = 0;  ///< Its column: one of the combinations, or the one after them.
  Seconds jitter = 0;
  std::vector<std::string> notices;
  std::string scenario;  ///< The baseline's, resolved.

  [[nodiscard]] std::size_t columns() const { return std::max(combinations, baseline + 1); }
  [[nodiscard]] std::size_t runs() const { return columns() * seeds; }
  [[nodiscard]] std::size_t run(std::size_t column, std::size_t seed) const { return seed * columns() + column; }
  [[nodiscard]] Choice choice(std::size_t column) const {
    return column < combinations ? variants.choice(column) : Choice();
  }
};

/// A finished sweep. Its rows and combinations are made one at a time from the journal, so they need little memory.
class SweepResult {
 public:
  SweepResult(SweepPlan plan, Journal journal);

  [[nodiscard]] const SweepPlan& plan() const { return plan_; }

  /// How many runs failed, the baseline's included.
  [[nodiscard]] std::size_t failures() const { return failures_; }
  [[nodiscard]] const std::string& first_error() const { return first_error_; }

  /// One for each combination and seed: the varied keys, `seed`, the metrics, `loses_work` and `error`.
  [[nodiscard]] std::size_t row_count() const { return plan_.combinations * plan_.seeds; }
  [[nodiscard]] Datum row(std::size_t index) const;

  /// Its `values`, `rank` from 1 and `is_baseline`, and the figures of `PairedRuns`.
  [[nodiscard]] Datum combination(std::size_t index) const;

  /// The combinations from the best to the worst. Those that lose work come after the others, and then any that failed.
  [[nodiscard]] const std::vector<std::uint32_t>& ranking() const { return ranking_; }

  /// All but the rows and combinations: what was varied, the metrics, the baseline's figures, the notices.
  [[nodiscard]] Datum overview() const;

  /// The overview with `combinations` and `rows`, all in memory.
  [[nodiscard]] Datum to_datum() const;

  /// The same, and the rows alone.
  void write_json(Output& output) const;
  void write_csv(Output& output) const;

  /// Throws InputError at once if `save` would refuse the folder.
  static void check_folder(const std::string& folder, const Variants& variants);

  /// The rows as `runs.csv`, and the baseline as `scenario.toml`. They refer to this.
  [[nodiscard]] std::vector<ResultFile> files() const;

  /// Writes those, and the overview with the combinations as `summary.json`.
  void save(const std::string& folder) const;

 private:
  [[nodiscard]] PairedRuns runs_of(std::size_t column) const;

  SweepPlan plan_;
  Journal journal_;
  std::vector<Datum> baselines_;  ///< Of the first seeds, to save reading them for every combination.
  Datum blank_metrics_ = Datum::record();
  std::vector<std::uint32_t> ranking_;
  std::vector<std::uint32_t> ranks_;
  std::size_t failures_ = 0;
  std::string first_error_;
};

}  // namespace gridwright
