#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/model/cluster/slurm_rules.hpp>

namespace gridwright::slurm {

/// The decaying usage of each association, and the factors that follow from it. Both change once a period.
class FairShare {
 public:
  explicit FairShare(const Rules& rules);

  /// A job begins to be charged `rate` a second, with `left` of the current period to go.
  void begin(std::uint32_t association, double rate, Seconds left);

  /// It ends, having run for `ran` in all, with `left` of the current period to go.
  void end(std::uint32_t association, double rate, Seconds ran, Seconds left);

  /// Closes the current period and `periods - 1` more.
  void advance(double periods);

  void forget_usage();

  /// From 0 to 1.
  double factor(std::uint32_t association);

  /// The share of the machine that each user is due, and each account for the jobs of its own.
  [[nodiscard]] Datum targets() const;

 private:
  struct Share {
    double usage = 0;  ///< Its own.
    double rate = 0;
    double adjustment = 0;  ///< For jobs that run for only a part of the current period.
    std::int64_t jobs = 0;

    std::uint32_t parent = 0;  ///< The nearest ancestor that has shares of its own.
    std::vector<std::uint32_t> children;
    double fraction = 0;  ///< Of the shares of its siblings.
    double total = 0;     ///< Usage with that of its descendants.
    double level = 0;
    double factor = 0;
  };

  [[nodiscard]] double charge_for(Seconds ran) const;
  void add_up();
  void rank_by_fair_tree();
  void apply_classic_formula();

  const Rules& rules_;
  double log_decay_;  ///< Of a second.
  std::vector<Share> shares_;
  bool factors_are_stale_ = true;
};

}  // namespace gridwright::slurm
