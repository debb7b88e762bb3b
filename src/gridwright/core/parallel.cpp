#include <algorithm>

#include <oneapi/tbb.h>

#include <gridwright/core/interruption.hpp>
#include <gridwright/core/parallel.hpp>

namespace gridwright {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work) {
  tbb::parallel_for(std::size_t{0}, count, [&, flag = Interruptible::flag()](std::size_t index) {
    const Interruptible heeding(flag);
    check_interruption();
    work(index);
  });
}

std::size_t pipeline_slots() {
  // The ordered steps cannot feed more threads than this.
  constexpr int most_threads = 16;
  return 2 * static_cast<std::size_t>(std::min(tbb::this_task_arena::max_concurrency(), most_threads));
}

void run_pipeline(const std::function<bool(std::size_t)>& fetch, const std::function<void(std::size_t)>& work,
                  const std::function<void(std::size_t)>& deliver) {
  const std::size_t slots = pipeline_slots();
  std::size_t fetched = 0;
  const auto first = [&, flag = Interruptible::flag()](tbb::flow_control& control) {
    const Interruptible heeding(flag);
    check_interruption();
    const std::size_t slot = fetched++ % slots;
    if (!fetch(slot)) control.stop();
    return slot;
  };
  const auto second = [&](std::size_t slot) {
    work(slot);
    return slot;
  };
  tbb::parallel_pipeline(slots, tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, first) &
                                    tbb::make_filter<std::size_t, std::size_t>(tbb::filter_mode::parallel, second) &
                                    tbb::make_filter<std::size_t, void>(tbb::filter_mode::serial_in_order, deliver));
}

}  // namespace gridwright
