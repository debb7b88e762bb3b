#pragma once

#include <gridwright/grid/data/data_rules.hpp>
#include <gridwright/grid/idle_routes.hpp>
#include <gridwright/study/grid/grid_setup.hpp>

namespace gridwright {

/// A scenario's `[data]`, checked and ready to run.
class DataStudy final : public GridExtension {
 public:
  /// Throws InputError.
  DataStudy(const Scope& scenario, const JobTable& jobs, const GridSetup& setup, DataLayout layout,
            std::vector<std::string>& notices);

  /// For putting in an optimiser or a cost function of one's own.
  [[nodiscard]] DataRules& rules() { return rules_; }

  [[nodiscard]] std::unique_ptr<ExtensionRun> begin(Grid& grid, Network* network) const override;
  [[nodiscard]] bool replaces_sites() const override { return rules_.access == DataAccess::streamed; }

 private:
  class DataRun;

  [[nodiscard]] ExtensionRecord record_of(DataLog log) const;

  DataRules rules_;
  DataLayout layout_;
  std::string broker_;
  std::vector<Pool> pools_;  ///< By site.
  std::vector<Endpoint> homes_;
  std::function<IdleRoutes()> routes_;
  std::uint64_t seed_;
};

/// If the scenario has a `[data]` table, gives the jobs their files, and has a DataStudy extend the grid that runs
/// them. Throws InputError.
Workload with_files(Settings& settings, Workload workload);

}  // namespace gridwright
