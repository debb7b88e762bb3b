#pragma once

#include <memory>
#include <vector>

#include <gridwright/engine/dependency_gate.hpp>
#include <gridwright/study/simulation.hpp>

namespace gridwright {

/// One run of a simulation, which must outlive it. Step its engine to watch it, or just finish it.
class Run {
 public:
  explicit Run(const Simulation& simulation);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() = default;

  [[nodiscard]] Engine& engine() { return engine_; }
  [[nodiscard]] Ledger& ledger() { return ledger_; }
  [[nodiscard]] Site& site_of(Row job) { return *sites_[simulation_.site_of(simulation_.workload().jobs, job)]; }

  /// What holds back a job that has arrived and is not running.
  [[nodiscard]] Obstacle obstacle(Row job);

  /// Runs to the end, and returns a row per run of a job. Jobs that nothing is left to start end as held. Call it once.
  [[nodiscard]] JobTable finish();

 private:
  void arrive(std::uint64_t job) { site_of(job).submit(job); }

  const Simulation& simulation_;
  Engine engine_;
  Ledger ledger_;
  DependencyGate gate_;
  Column<Time> arrivals_;
  std::vector<std::unique_ptr<Site>> sites_;
};

}  // namespace gridwright
