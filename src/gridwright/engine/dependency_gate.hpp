#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <gridwright/engine/engine.hpp>
#include <gridwright/engine/ledger.hpp>
#include <gridwright/model/dependencies.hpp>

namespace gridwright {

/// Brings in the ledger's jobs as they become free to start, which must be their order, and holds each until those that
/// it depends on are over. A job whose condition fails ends as held.
class DependencyGate {
 public:
  /// `admit(job)` is called when a job may go on. The dependencies must outlive the gate.
  DependencyGate(Engine& engine, Ledger& ledger, const Dependencies& dependencies, Callback admit);
  DependencyGate(const DependencyGate&) = delete;
  DependencyGate& operator=(const DependencyGate&) = delete;
  ~DependencyGate() = default;

  /// Whether a job has arrived and is still held here.
  [[nodiscard]] bool holds(Row job) const { return job < jobs_.size() && jobs_[job].is_held; }

  /// When the run is over: the jobs that are still here end as held.
  void give_up();

  /// The first few of the jobs that a held one waits for. It is quick if asked about the same job again.
  [[nodiscard]] std::vector<Row> awaited_by(Row job, std::size_t most);

 private:
  struct Target {
    std::uint32_t rows_left = 0;
    bool could_all_run = true;
    bool did_all_complete = true;
  };

  struct Job {
    std::uint32_t unmet = 0;
    bool is_held = false;
    bool has_failed = false;
  };

  void arrive(std::uint64_t job);
  void release(std::uint64_t job);
  void job_is_over(Row job);

  Engine& engine_;
  Ledger& ledger_;
  const Dependencies& dependencies_;
  Callback admit_;
  Column<Time> arrivals_;
  std::vector<Job> jobs_;  ///< Empty if no job depends on another.
  std::vector<Target> targets_;
  std::vector<Row> freed_;
  std::optional<Row> asked_about_;
  std::vector<Row> awaited_;  ///< By that job, the last first.
};

}  // namespace gridwright
