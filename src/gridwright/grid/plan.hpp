#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <gridwright/core/random.hpp>
#include <gridwright/grid/grid_site.hpp>

namespace gridwright {

/// What is left to do of a job.
struct JobNeed {
  Row job;
  std::int32_t cores;
  double work;      ///< Operations per core; 0 for a job that has a run time.
  Seconds runtime;  ///< 0 for a job that has work.
  double bytes;     ///< Of input and output.
  SiteId pin;
  bool needs_equipment;

  [[nodiscard]] Seconds length(double speed) const { return runtime + work / speed; }
};

/// A site as one broker sees it.
struct Offer {
  const GridSite* site = nullptr;
  std::int32_t cores = 0;  ///< That the broker may fill; 0 if the site is thought to be down.
  double price = 0;
  double load = 0;  ///< As predicted, with the cores of the jobs that this broker has given it since the last update.
  double pace = 1;
  double stretch = 1;          ///< How many times its rated length a job is expected to take there.
  double bandwidth = forever;  ///< As predicted, in bytes a second.

  /// The most that a job can cost: a site of several speeds may use its slowest.
  [[nodiscard]] double cost(const JobNeed& need) const { return price * need.cores * need.length(site->slowest); }
  [[nodiscard]] Seconds transfer_time(const JobNeed& need) const { return need.bytes > 0 ? need.bytes / bandwidth : 0; }
  [[nodiscard]] Seconds duration(const JobNeed& need) const {
    return need.length(site->speed) * stretch + transfer_time(need);
  }
};

class SiteTree;

/// What a SiteTree is arranged to answer. Ties go to the first site under `lowest`, and else to the cheapest.
enum class SiteQuestion : std::uint8_t { lowest, soonest, cheapest };

/// A strategy's desk: the jobs to place, the offers, and what has been placed so far. Sites are numbered from 0.
class Plan {
 public:
  struct Assignment {
    JobNeed need;
    std::uint32_t site;
  };

  /// Whether a site that has rules of its own would take a job.
  using Admission = std::function<bool(Row job, std::uint32_t site)>;

  /// `quote(site)` is called for an offer when it is first needed.
  Plan(const JobTable& jobs, std::size_t sites, std::function<Offer(std::uint32_t)> quote, Random random,
       Admission admits = {});
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan();

  // For strategies.

  /// Shortest first for a strategy that plans ahead, else in order of arrival.
  [[nodiscard]] std::span<const JobNeed> jobs() const { return needs_; }
  [[nodiscard]] std::uint32_t site_count() const { return sites_.size(); }
  [[nodiscard]] const JobTable& table() const { return table_; }
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time deadline() const { return deadline_; }
  [[nodiscard]] double budget_left() const { return budget_left_; }
  [[nodiscard]] Random& random() { return random_; }

  [[nodiscard]] const Offer& offer(std::uint32_t site) { return current(site).offer; }

  /// The sites by what the first of the jobs would cost there.
  [[nodiscard]] std::span<const std::uint32_t> cheapest_first();

  /// The most that a job can cost at a site.
  [[nodiscard]] double cost(const JobNeed& need, std::uint32_t site) { return offer(site).cost(need); }

  /// Whether that order holds for this job too: it does if both have work, or both a run time.
  [[nodiscard]] bool is_ordered_for(const JobNeed& need) {
    return !cheapest_first().empty() && (need.work > 0) == is_cost_by_work_;
  }

  /// When a site has so many cores free, after all that is planned there.
  [[nodiscard]] Time free_at(std::uint32_t site, std::int32_t cores) { return free_at(current(site), cores); }

  /// When a job would be back from a site, after all that is planned there.
  [[nodiscard]] Time finish(const JobNeed& need, std::uint32_t site);

  /// Whether the site is up and able to run the job, at a cost that the budget still covers.
  [[nodiscard]] bool allows(const JobNeed& need, std::uint32_t site);

  /// Whether the site has no time left before the deadline for any job that is as long as this one, and has
  /// at least so many cores.
  [[nodiscard]] bool is_full(const JobNeed& need, std::uint32_t site, std::int32_t cores = 1);

  /// `need` must be an item of `jobs()`. Throws InputError if it has a site already, or `allows` objects.
  void assign(const JobNeed& need, std::uint32_t site);

  // For searching among many sites.

  [[nodiscard]] SiteTree& tree(SiteQuestion question);

  /// Within an era, only the sites that `changes` lists have changed in more than their price.
  [[nodiscard]] std::uint64_t era() const { return era_; }
  [[nodiscard]] std::span<const std::uint32_t> changes() const { return changes_; }

  // For the broker.

  /// Forgets the offers, and all that was planned.
  void restart(Time now, Time deadline);

  /// The same without a new era, which needs a list of the sites that were given jobs or have had other news.
  void renew(Time now, std::span<const std::uint32_t> changed);

  /// Takes cores of a site from when they are next free.
  void occupy(std::uint32_t site, std::int32_t cores, Seconds length);

  /// Sets the jobs for a strategy to place, beside those that are planned already.
  void open(Time now, std::vector<JobNeed> needs, double budget_left);

  [[nodiscard]] std::span<const Assignment> assignments() const { return assignments_; }
  [[nodiscard]] bool is_assigned(const JobNeed& need) const { return is_assigned_[&need - needs_.data()]; }

 private:
  struct Release {
    Time time;
    std::int32_t cores;
  };

  struct Prospect {
    Offer offer;
    std::uint64_t round = 0;
    std::int32_t idle = 0;
    std::size_t first = 0;          ///< Of the releases that are still to come.
    std::vector<Release> releases;  ///< In order of time.
  };

  Prospect& current(std::uint32_t site) {
    if (site >= sites_.size() || sites_[site].round != round_) [[unlikely]]
      requote(site);
    return sites_[site];
  }

  void requote(std::uint32_t site);
  [[nodiscard]] std::string objection(const JobNeed& need, std::uint32_t site);
  [[nodiscard]] Time free_at(const Prospect& prospect, std::int32_t cores) const;

  const JobTable& table_;
  std::function<Offer(std::uint32_t)> quote_;
  Admission admits_;
  Random random_;
  std::vector<Prospect> sites_;
  std::vector<std::uint32_t> by_cost_;
  bool is_cost_by_work_ = false;
  std::uint64_t round_ = 1;
  std::uint64_t era_ = 1;
  std::vector<std::uint32_t> changes_;
  std::array<std::unique_ptr<SiteTree>, 3> trees_;
  Time now_;
  Time deadline_ = Time::never();
  double budget_left_ = forever;
  std::vector<JobNeed> needs_;
  std::vector<bool> is_assigned_;
  std::vector<Assignment> assignments_;
};

}  // namespace gridwright
