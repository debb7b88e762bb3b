#pragma once

#include <cstdint>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/engine/engine.hpp>
#include <gridwright/engine/ledger.hpp>
#include <gridwright/model/obstacle.hpp>

namespace gridwright {

/// Somewhere that runs jobs. A site is passive: it acts only when it is told something, here or by an event that it
/// scheduled (a job finished, a time to wake), and it records what happens in the run's Ledger.
class Site {
 public:
  Site(Engine& engine, Ledger& ledger) : engine_(engine), ledger_(ledger) {}
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  virtual ~Site() = default;

  /// The job arrives now, with the ledger's `share_left` of it to do. One that could never run here is rejected.
  virtual void submit(Row job) = 0;

  /// Why the site's own rules would never let the job run, as a key of `skipped`; empty if they would.
  [[nodiscard]] virtual std::string_view refusal(Row /*job*/) { return {}; }

  /// Takes away a job that is waiting or running here, and returns the share of it that is still to do. The caller
  /// tells the ledger what becomes of the job.
  virtual double withdraw(Row job) = 0;

  /// Ends a job that was submitted here, unless it is over.
  void cancel(Row job) {
    if (ledger_.is_over(job)) return;
    withdraw(job);
    ledger_.ended(job, engine_.now(), JobState::cancelled);
  }

  /// From now on this many of the site's cores may be used. Running jobs are left to finish.
  virtual void capacity_changed(std::int32_t cores) = 0;

  /// The running jobs that hold cores which may no longer be used: those that a failure would take with it.
  [[nodiscard]] virtual std::vector<Row> jobs_beyond_capacity() const = 0;

  /// What holds a waiting job back just now. May be slow.
  [[nodiscard]] virtual Obstacle obstacle(Row /*job*/) { return {}; }

  /// Figures of the site's own, for the summary.
  [[nodiscard]] virtual Datum figures() const { return {}; }

 protected:
  Engine& engine_;
  Ledger& ledger_;
};

}  // namespace gridwright
