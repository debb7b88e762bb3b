#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <gridwright/core/settings.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/site_plan.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {

struct GridSetup;
struct GridSite;

/// Whether a scenario has no submitted jobs, as it runs a workflow or only transfers.
bool has_no_submissions(const Scope& scenario);

/// The jobs of `files` and of the scenario's generators, with its what-ifs.
Workload workload_of(const Scope& scenario, Log files);

/// A workload and the sites that it runs on.
class Simulation final : public Model {
 public:
  /// Reads every setting that the model needs, and so resolves `settings`. Throws InputError.
  Simulation(Settings& settings, Workload workload);

  /// Also reads or generates the workload.
  explicit Simulation(Settings& settings);

  [[nodiscard]] const Workload& workload() const { return workload_; }
  [[nodiscard]] const std::vector<SitePlan>& sites() const { return sites_; }
  [[nodiscard]] const std::vector<std::string>& notices() const override { return notices_; }
  [[nodiscard]] const Workload* given_jobs() const override { return &workload_; }

  /// Null for a plain replay, whose jobs go straight to their queues.
  [[nodiscard]] const GridSetup* grid() const { return grid_.get(); }

  /// For putting in a strategy or predictor of one's own. Copies of this simulation share it.
  [[nodiscard]] GridSetup* grid() { return grid_.get(); }

  /// Of the average core.
  [[nodiscard]] double speed() const { return speed_; }
  [[nodiscard]] bool has_queue() const { return has_queue_; }

  /// Where a job of a plain replay runs, as a position in `sites()`.
  [[nodiscard]] std::size_t site_of(const JobTable& jobs, Row job) const {
    return site_by_name_.empty() ? 0 : site_by_name_[jobs.site.id(job)];
  }

  [[nodiscard]] Result run() const override;
  [[nodiscard]] Faults audit(const Result& result) const override;

  /// Leaves out the jobs of the warm-up and those carried into the window, which `skipped` counts as `not_measured`.
  [[nodiscard]] Result measured(Result result) const override;

 private:
  void route_jobs(std::span<const GridSite> sites);

  Workload workload_;
  std::vector<std::string> notices_;
  std::vector<SitePlan> sites_;
  std::vector<std::uint32_t> site_by_name_;
  std::shared_ptr<GridSetup> grid_;
  double speed_ = 1;
  bool has_queue_ = true;
};

}  // namespace gridwright
