#pragma once

#include <memory>
#include <vector>

#include <gridwright/engine/dependency_gate.hpp>
#include <gridwright/study/simulation.hpp>

namespace gridwright {

class GridRun;

/// One run of a simulation, which must outlive it. Step its engine to watch it, or just finish it.
class Run {
 public:
  explicit Run(const Simulation& simulation);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  [[nodiscard]] Engine& engine() { return engine_; }
  [[nodiscard]] Ledger& ledger() { return ledger_; }
  [[nodiscard]] Site& site(std::size_t position);

  /// The site that a job is at, or was last sent to. For one that its broker has not sent, the first.
  [[nodiscard]] Site& site_of(Row job);

  /// Null for a plain replay.
  [[nodiscard]] GridRun* grid() { return grid_.get(); }

  /// What holds back a job that has arrived and is not running.
  [[nodiscard]] Obstacle obstacle(Row job);

  /// Runs to the end, and returns a row per run of a job. Jobs that nothing is left to start end as held. Call it once.
  [[nodiscard]] JobTable finish();

  /// After `finish`: a sentence about each of the first few jobs that were left; null if none was.
  [[nodiscard]] const Datum& stuck() const { return stuck_; }

 private:
  void arrive(std::uint64_t job) { sites_[simulation_.site_of(simulation_.workload().jobs, job)]->submit(job); }

  const Simulation& simulation_;
  Engine engine_;
  Ledger ledger_;
  std::unique_ptr<GridRun> grid_;
  DependencyGate gate_;
  std::vector<std::unique_ptr<Site>> sites_;
  Datum stuck_;
};

}  // namespace gridwright
