#pragma once

#include <deque>
#include <map>

#include <gridwright/engine/alarm.hpp>
#include <gridwright/grid/data/replicas.hpp>
#include <gridwright/grid/grid.hpp>

namespace gridwright {

/// Sends each job to a site by where its files are and how long the queues. It knows loads from the information
/// service and copies from the catalogue. While all of a job's sites are full it holds that job and all behind it.
class DataBroker {
 public:
  /// `homes` says, by user, where jobs' input and output are. All must outlive this.
  DataBroker(Grid& grid, Replicas& replicas, const DataRules& rules, std::span<const Endpoint> homes,
             std::uint64_t seed);

  void submit(Row job);

 private:
  /// The lowest wins, and of equals any.
  using Score = std::pair<double, double>;

  /// The jobs that were sent to a site and have not started.
  struct Backlog {
    std::deque<Row> jobs;
    std::map<std::uint32_t, double> sets;  ///< How many of them need each set of files.
  };

  void send_held(std::uint64_t /*unused*/);
  [[nodiscard]] SiteId choose(Row job);

  // Those with a `ceiling` may stop at any figure above it.
  [[nodiscard]] Score score(Row job, SiteId site, double ceiling);
  [[nodiscard]] double waiting(SiteId site);
  [[nodiscard]] Seconds traversal_time(Row job, SiteId site, Seconds ceiling);
  [[nodiscard]] Seconds access_cost(std::uint32_t set, SiteId site, Seconds ceiling);
  [[nodiscard]] Seconds backlog_cost(SiteId site, Seconds ceiling);

  Grid& grid_;
  Replicas& replicas_;
  const DataLayout& layout_;
  const DataRules& rules_;
  std::span<const Endpoint> homes_;
  Random random_;
  std::deque<Row> held_;
  std::vector<Backlog> backlogs_;
  SiteId next_in_turn_ = 0;

  /// Seconds a byte from each store to the site that is being scored, if the number is the current one.
  std::vector<std::pair<std::uint64_t, double>> slowness_;
  std::uint64_t scorings_ = 0;
  Alarm alarm_;
};

}  // namespace gridwright
