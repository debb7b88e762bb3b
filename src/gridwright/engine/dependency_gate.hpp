#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/engine/engine.hpp>
#include <gridwright/engine/ledger.hpp>
#include <gridwright/model/dependencies.hpp>

namespace gridwright {

/// Holds each arriving job until those that it depends on are over. A job whose condition fails ends as held.
class DependencyGate {
 public:
  /// `admit(job)` is called when a job may go on. The dependencies must outlive the gate.
  DependencyGate(Engine& engine, Ledger& ledger, const Dependencies& dependencies, Callback admit);
  DependencyGate(const DependencyGate&) = delete;
  DependencyGate& operator=(const DependencyGate&) = delete;
  ~DependencyGate() = default;

  /// What the engine's arrivals should call: `admit` itself if no job depends on another.
  [[nodiscard]] Callback entrance() { return jobs_.empty() ? admit_ : Callback::to<&DependencyGate::arrive>(this); }

  /// Whether a job has arrived and is still held here.
  [[nodiscard]] bool holds(Row job) const { return job < jobs_.size() && jobs_[job].is_held; }

 private:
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
  std::vector<Job> jobs_;
};

}  // namespace gridwright
