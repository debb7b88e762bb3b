#pragma once

#include <cstdint>
#include <functional>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// How far an engine has come.
struct EngineProgress {
  Time now;
  std::uint64_t events = 0;  ///< Scheduled so far.
  std::size_t arrived = 0;
  std::size_t arrivals = 0;  ///< 0 if the model makes its own as it goes.
};

/// Has every engine of this thread call `watcher` at its first arrival and after each few hundred arrivals or events,
/// whichever model owns the engine. An empty function ends that.
void watch_engines_of_this_thread(std::function<void(const EngineProgress&)> watcher);

}  // namespace gridwright
