#pragma once

#include <cstdint>

#include <gridwright/core/column.hpp>

namespace gridwright {

/// Somewhere that runs jobs. A site is passive: it acts only when it is told something, here or by an event that it
/// scheduled (a job finished, a time to wake), and it records what happens in the run's Ledger.
class Site {
 public:
  Site() = default;
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;
  virtual ~Site() = default;

  /// The job arrives now. One that could never run here is rejected at once.
  virtual void submit(Row job) = 0;

  /// Ends a job that is waiting or running here.
  virtual void cancel(Row job) = 0;

  /// From now on this many of the site's cores may be used. Running jobs are left to finish.
  virtual void capacity_changed(std::int32_t cores) = 0;
};

}  // namespace gridwright
