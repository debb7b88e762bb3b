#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <gridwright/grid/plan.hpp>

namespace gridwright {

/// What a site offers, or the best of each figure among several. A rank is a place in the order that settles ties.
struct Outlook {
  double load = forever;
  double stretch = forever;
  Time free = Time::never();  ///< When it has cores for another job.
  double cores = 0;           ///< All that it has.
  double speed = 0;
  double pace = 0;
  double bandwidth = 0;
  std::int32_t widest_job = 0;
  std::uint32_t first_rank = no_site;
  std::uint32_t last_rank = 0;

  [[nodiscard]] Seconds transfer_time(const JobNeed& need) const { return need.bytes > 0 ? need.bytes / bandwidth : 0; }
  [[nodiscard]] Time finish(const JobNeed& need) const {
    return free + (need.length(speed) * stretch + transfer_time(need));
  }

  void include(const Outlook& other);
};

/// Finds a plan's best site for a job without asking every one: it passes over each group of sites whose outlook is no
/// better than a site that it has found.
class SiteTree {
 public:
  /// Must not rise when a figure of the outlook gets better. `forever` rules a site out.
  using Score = std::function<double(const Outlook&)>;

  SiteTree(Plan& plan, SiteQuestion question) : plan_(plan), question_(question) {}

  /// The site with the lowest score of those that the plan allows; of equals, the first in rank.
  std::optional<std::uint32_t> lowest(const JobNeed& need, const Score& score);

  /// As of the last search.
  [[nodiscard]] std::uint32_t rank_of(std::uint32_t site) const {
    return question_ == SiteQuestion::lowest ? site : ranks_[site];
  }

 private:
  struct Search;

  [[nodiscard]] Outlook outlook_of(std::uint32_t site, std::int32_t cores);
  void begin_era();
  void build();
  void sum_up(std::size_t leaf);
  void catch_up();
  void ask(std::uint32_t site, Search& search);
  void descend(std::size_t node, Search& search);
  [[nodiscard]] std::size_t leaves() const { return nodes_.size() / 2; }
  [[nodiscard]] std::span<const std::uint32_t> sites_of(std::size_t leaf) const;

  Plan& plan_;
  SiteQuestion question_;
  std::uint64_t era_ = 0;
  std::size_t searches_ = 0;  ///< In this era.
  std::size_t changes_seen_ = 0;
  std::vector<std::uint32_t> ranks_;      ///< By site.
  std::vector<std::uint32_t> sites_;      ///< In the order of the leaves, each of which has a few.
  std::vector<std::uint32_t> positions_;  ///< Of each site in that order.
  std::vector<Outlook> nodes_;            ///< Node i is over 2i and 2i+1.
};

}  // namespace gridwright
