#pragma once

#include <optional>
#include <span>
#include <vector>

#include <gridwright/grid/site_tree.hpp>

// The parts that strategies are made of.
namespace gridwright {

/// Gives each job, shortest first, to the first site in that order which can have it back by the deadline.
void fill_in_order(Plan& plan, std::span<const std::uint32_t> sites);

/// Whether the plan has many sites and few jobs, all alike, so that its trees are the quickest way to place them.
bool suits_trees(Plan& plan);

/// The place in `plan.cheapest_first()` of the first site that can have a job back by the deadline, if the budget
/// covers it. The plan's jobs must be alike.
std::optional<std::size_t> cheapest_in_time(Plan& plan, const JobNeed& need);

/// The place in `plan.cheapest_first()` of the first site from `first` on at which a job costs more than `most`.
std::size_t first_dearer(Plan& plan, const JobNeed& need, std::size_t first, double most);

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

/// The same for a score that can be told from an outlook, which spares it most of the sites.
inline void assign_to_best(Plan& plan, const JobNeed& need, const SiteTree::Score& score) {
  if (const auto site = plan.tree(SiteQuestion::lowest).lowest(need, score)) plan.assign(need, *site);
}

/// A stretch of `plan.cheapest_first()`, within which each job goes to the site that has it back first. Jobs must come
/// shortest first.
class Race {
 public:
  /// It begins empty, at this place.
  explicit Race(Plan& plan, std::size_t first = 0) : plan_(&plan), first_(first), end_(first) {}

  [[nodiscard]] std::size_t end() const { return end_; }
  void extend(std::size_t end) { end_ = end; }

  /// Whether all the sites are full until the deadline.
  [[nodiscard]] bool is_over() const { return entrants_.empty() && first_ + entered_ == end_; }

  /// Whether they are all full or down.
  [[nodiscard]] bool is_hopeless() const;

  /// False if no site can have the job back by the deadline.
  bool assign(const JobNeed& need);

 private:
  struct Entrant {
    Time finish;  ///< Of the last job that it was asked about. Later jobs are longer, so this is a lower bound.
    std::uint32_t site;
    std::uint32_t rank;  ///< Of equals, the first to enter wins.
  };

  void enter_next();
  bool assign_by_tree(const JobNeed& need);

  /// Takes out the entrants that could win.
  void call_up(const JobNeed& need);
  [[nodiscard]] Entrant asked(Entrant entrant, const JobNeed& need);

  Plan* plan_;
  std::size_t first_;
  std::size_t end_;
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
};

}  // namespace gridwright
