#pragma once

#include <cstddef>
#include <functional>

// Threads, without their heavy headers. An exception from any step reaches the caller.
namespace gridwright {

/// Calls `work(0)` to `work(count - 1)` on any threads.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

/// How many items a pipeline has under way at most.
std::size_t pipeline_slots();

/// Passes items through three steps: `fetch` one at a time until it returns false, `work` on any thread, and `deliver`
/// one at a time in the order fetched. Each step is given the item's slot, a number below `pipeline_slots()`.
void run_pipeline(const std::function<bool(std::size_t)>& fetch, const std::function<void(std::size_t)>& work,
                  const std::function<void(std::size_t)>& deliver);

}  // namespace gridwright
