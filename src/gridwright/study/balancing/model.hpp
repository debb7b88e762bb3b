#pragma once

#include <gridwright/grid/balancing/balancer.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright::balancing {

/// A workload on balanced nodes, which a scenario selects by having the table `balancing`.
class BalancingModel final : public Model {
 public:
  /// Throws InputError.
  BalancingModel(Settings& settings, Log files);

  [[nodiscard]] const std::vector<std::string>& notices() const override { return notices_; }
  [[nodiscard]] const Workload* given_jobs() const override { return &workload_; }
  [[nodiscard]] Result run() const override;
  [[nodiscard]] Faults audit(const Result& result) const override;
  [[nodiscard]] Result measured(Result result) const override;

 private:
  [[nodiscard]] Datum summary_of(const JobTable& runs) const;

  Workload workload_;
  std::vector<std::string> notices_;
  std::shared_ptr<const Setup> setup_;
};

}  // namespace gridwright::balancing
