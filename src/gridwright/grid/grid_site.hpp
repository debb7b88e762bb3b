#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/engine/cpu/varying_pace.hpp>
#include <gridwright/engine/failure/availability.hpp>
#include <gridwright/engine/network/network.hpp>
#include <gridwright/engine/site.hpp>

namespace gridwright {

/// A site's position in its grid.
using SiteId = std::uint32_t;
inline constexpr SiteId no_site = std::numeric_limits<SiteId>::max();

/// What a user asks of any site.
struct SiteRequirements {
  std::string arch;  ///< Empty for any.
  std::string os;
  std::int32_t cores = 0;
  double speed = 0;
};

/// The best that any of a site's nodes has.
struct NodeEquipment {
  double memory = 0;
  double gpus = 0;
  std::vector<std::string> features;
};

/// What a site registers with the information service, and what each run builds it from.
struct GridSite {
  std::string name;
  std::int32_t cores = 0;
  std::int32_t widest_job = 0;
  bool has_queue = true;
  double speed = 1;  ///< The mean over its cores.
  double slowest = 1;
  std::string arch;
  std::string os;
  std::optional<NodeEquipment> equipment;  ///< Unknown if its nodes come from a scheduler's own files.

  std::vector<double> prices{0};  ///< Per core-second: one, or one for each local hour.
  double discount = 0;            ///< The share of its price that it gives up in a tender when it is idle.
  LocalClock clock;

  Endpoint endpoint = 0;
  std::shared_ptr<const VaryingPace> pace;  ///< Null if its speed is steady.
  FailureRules failure;
  std::function<std::unique_ptr<Site>(Engine&, Ledger&)> build;

  bool has_rules = false;  ///< Whether only the site itself can tell if it would take a job.

  /// The names of its advance reservations. Unknown if no site of the grid has any, and jobs' names for them mean
  /// nothing.
  std::optional<std::vector<std::string>> reservations;

  [[nodiscard]] bool is_free() const { return prices.size() == 1 && prices.front() == 0; }
  [[nodiscard]] double price_at(Time time) const;
  [[nodiscard]] bool meets(const SiteRequirements& requirements) const;

  /// By its cores, memory, GPUs and features. All of the features are needed, and each may be a choice such as `a|b`.
  [[nodiscard]] bool can_run(const JobTable& jobs, Row job) const;

  /// Whether a job names a reservation that is not here.
  [[nodiscard]] bool lacks_reservation(const JobTable& jobs, Row job) const;
};

/// Whether a job asks for more than cores.
inline bool needs_equipment(const JobTable& jobs, Row job) {
  return jobs.features.id(job) != 0 || jobs.reservation.id(job) != 0 || jobs.memory[job] > 0 || jobs.gpus[job] > 0;
}

}  // namespace gridwright
