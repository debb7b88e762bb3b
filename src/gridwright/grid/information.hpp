#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include <gridwright/grid/grid_site.hpp>
#include <gridwright/grid/predictor.hpp>

namespace gridwright {

struct InformationRules {
  Seconds interval = minute;  ///< Between updates; 0 for live figures.
  PredictorKind predictor = predictor_kinds().front();
  PredictorOptions options;
};

/// The sites that meet the requirements, in order.
std::vector<SiteId> discover(std::span<const GridSite> sites, const SiteRequirements& requirements);

/// Tells what sites were like at the last update, never what they are like now. Updates fall on multiples of the
/// interval, and see nothing of their own instant. They cost no events: a site's are made up for when it is next used.
class InformationService {
 public:
  struct Report {
    Time updated = Time::dawn();
    double load = 0;         ///< Predicted: the cores that the site's jobs ask for, running or waiting.
    std::int32_t cores = 0;  ///< That work.
    double pace = 1;         ///< Its speed, relative to the rated one.
  };

  /// The network may be null. All must outlive the service.
  InformationService(const Engine& engine, std::span<const GridSite> sites, const InformationRules& rules,
                     Network* network);

  /// A site tells its monitor of every change.
  void record(SiteId site, double load, std::int32_t cores);

  [[nodiscard]] const Report& report(SiteId site);

  /// Predicted bytes a second, from probes that are made on demand and at most once in an interval.
  [[nodiscard]] double bandwidth(Endpoint from, SiteId site);

  [[nodiscard]] Time next_update() const { return last_update() + rules_.interval; }

 private:
  struct Monitor {
    double load = 0;
    std::int32_t cores = 0;
    Report report;
    std::unique_ptr<Predictor> predictor;
  };

  struct Probe {
    Time updated = Time::dawn();
    std::unique_ptr<Predictor> predictor;
  };

  [[nodiscard]] Time last_update() const;
  void update(SiteId site);

  const Engine& engine_;
  std::span<const GridSite> sites_;
  const InformationRules& rules_;
  Network* network_;
  std::vector<Monitor> monitors_;
  std::unordered_map<std::uint64_t, Probe> probes_;
};

}  // namespace gridwright
