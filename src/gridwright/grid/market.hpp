#pragma once

#include <optional>
#include <vector>

#include <gridwright/grid/experiment.hpp>
#include <gridwright/grid/grid.hpp>

namespace gridwright {

/// What one broker knows of its sites: their prices, their reports, and how its own jobs have fared there.
/// Sites are numbered as in the experiment.
class Market {
 public:
  Market(Grid& grid, const Experiment& experiment);

  /// A site as if it were idle.
  [[nodiscard]] Offer rated_offer(std::uint32_t site);
  [[nodiscard]] Offer offer(std::uint32_t site);

  [[nodiscard]] std::optional<std::uint32_t> find(SiteId id) const;

  /// Asks the sites themselves.
  [[nodiscard]] Plan::Admission admission();

  /// No site will ever do the job for less.
  [[nodiscard]] double least_cost(const JobNeed& need) const;

  /// Whether the limit on jobs under way at a site leaves room for this one.
  [[nodiscard]] bool has_room(std::uint32_t site, std::int32_t cores) const;

  void sent(std::uint32_t site, std::int32_t cores);
  void came_back(std::uint32_t site, std::int32_t cores);

  /// A job took `stretch` times its rated length.
  void observe(std::uint32_t site, double stretch);

  /// Avoids a site until there is news of it.
  void shun(std::uint32_t site);
  [[nodiscard]] bool is_shunned(std::uint32_t site) const {
    return grid_.engine().now() < accounts_[site].shunned_until;
  }

  /// Whether, since this was last asked, an offer can have changed in more than its price other than by `sent`,
  /// `came_back`, `observe` or `shun`.
  bool take_general_news();

 private:
  struct Account {
    double cores_under_way = 0;
    double cores_unreported = 0;  ///< Sent since the last update.
    Time last_report = Time::dawn();
    double stretch = unknown<double>;
    Time shunned_until = Time::dawn();
  };

  [[nodiscard]] const GridSite& site_at(std::uint32_t site) const { return grid_.sites()[experiment_.sites[site]]; }

  /// How much this broker's own jobs slow one another at a site.
  [[nodiscard]] double own_crowding(std::uint32_t site) const;

  Grid& grid_;
  const Experiment& experiment_;
  std::vector<Account> accounts_;
  bool has_data_ = false;
  Time next_update_ = Time::dawn();  ///< As of `take_general_news`.
  std::vector<Time> shuns_end_;
  double least_per_second_ = forever;
  double least_per_operation_ = forever;
};

}  // namespace gridwright
