#pragma once

#include <optional>
#include <span>
#include <vector>

#include <gridwright/grid/plan.hpp>

// The parts that strategies are made of.
namespace gridwright {

/// Gives each job, shortest first, to the first site in that order which can have it back by the deadline.
void fill_in_order(Plan& plan, std::span<const std::uint32_t> sites);

/// Gives a job to the site with the lowest `score(offer)` of those that the plan allows; the first of equals.
template <class Score>
void assign_to_lowest(Plan& plan, const JobNeed& need, Score score) {
  std::optional<std::uint32_t> best;
  double lowest = forever;
  for (std::uint32_t site = 0; site < plan.site_count(); ++site) {
    const double value = score(plan.offer(site));
    if (!(value < lowest) || !plan.allows(need, site)) continue;
    best = site;
    lowest = value;
  }
  if (best) plan.assign(need, *best);
}

/// Some sites, among which each job goes to the one that has it back first. Jobs must come shortest first.
class Race {
 public:
  explicit Race(Plan& plan) : plan_(&plan) {}

  void enter(std::uint32_t site);

  /// Whether all the sites are full until the deadline.
  [[nodiscard]] bool is_over() const { return entrants_.empty(); }

  /// False if no site can have the job back by the deadline.
  bool assign(const JobNeed& need);

 private:
  struct Entrant {
    Time finish;  ///< Of the last job that it was asked about. Later jobs are longer, so this is a lower bound.
    std::uint32_t site;
    std::uint32_t rank;  ///< Of equals, the first to enter wins.
  };

  /// Takes out the entrants that could win.
  void call_up(const JobNeed& need);
  [[nodiscard]] Entrant asked(Entrant entrant, const JobNeed& need);

  Plan* plan_;
  std::uint32_t entered_ = 0;
  bool is_heap_ = false;
  std::vector<Entrant> entrants_;  ///< A heap, if there are more than a few of them and of the jobs.
  std::vector<Entrant> called_;
};

/// Divides what is left of the budget among the jobs that are left, by their size, and enters in a race the sites
/// that a job can afford from its share.
class BudgetShares {
 public:
  explicit BudgetShares(Plan& plan);

  /// False if no more sites have become affordable.
  bool enter_affordable(const JobNeed& need, Race& race);

  /// The job no longer needs a share.
  void settle(const JobNeed& need) { size_left_ -= size(need); }

 private:
  [[nodiscard]] double size(const JobNeed& need) const { return need.cores * need.length(speed_); }

  Plan* plan_;
  double speed_;
  double size_left_ = 0;
  std::span<const std::uint32_t> too_dear_;
};

}  // namespace gridwright
