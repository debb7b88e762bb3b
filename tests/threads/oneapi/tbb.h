// The part of oneTBB that Gridwright uses, on plain threads, for ThreadSanitizer.
//
// The packaged library is not instrumented, so the sanitizer would miss its ordering and report races everywhere. This
// one orders what oneTBB promises to order, and runs the rest at once on any machine. So nothing needs suppressing.
#pragma once

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tbb {

namespace info {
inline int default_concurrency() { return 4; }
}  // namespace info

namespace this_task_arena {
inline int max_concurrency() { return info::default_concurrency(); }
inline void isolate(const std::function<void()>& work) { work(); }
}  // namespace this_task_arena

struct global_control {
  enum parameter { max_allowed_parallelism };
  global_control(parameter /*what*/, int /*value*/) {}
};

class task_group {
 public:
  ~task_group() { wait(); }

  void run(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    ++under_way_;
    std::thread([this, task = std::move(task)]() mutable {
      task();
      task = nullptr;
      const std::scoped_lock ending(mutex_);
      --under_way_;
      ended_.notify_all();
    }).detach();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [&] { return under_way_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  int under_way_ = 0;
};

class task_arena {
 public:
  explicit task_arena(int threads) : threads_(threads) {}

  int max_concurrency() const { return threads_; }
  void execute(const std::function<void()>& work) { work(); }
  void enqueue(std::function<void()> work) { queued_.run(std::move(work)); }

 private:
  int threads_;
  task_group queued_;
};

/// Calls `work(0)` to `work(count - 1)`, each on a thread of its own, and passes on an exception.
inline void on_threads(std::size_t count, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> faults(count);
  std::vector<std::jthread> threads;
  for (std::size_t i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      try {
        work(i);
      } catch (...) {
        faults[i] = std::current_exception();
      }
    });
  }
  threads.clear();
  for (const std::exception_ptr& fault : faults) {
    if (fault) std::rethrow_exception(fault);
  }
}

/// Neighbouring indices are always on different threads.
inline void parallel_for(std::size_t first, std::size_t end, const std::function<void(std::size_t)>& work) {
  const std::size_t threads = std::min<std::size_t>(end - first, info::default_concurrency());
  on_threads(threads, [&](std::size_t thread) {
    for (std::size_t i = first + thread; i < end; i += threads) work(i);
  });
}

struct flow_control {
  void stop() { is_stopped = true; }
  bool is_stopped = false;
};

enum class filter_mode { serial_in_order, parallel };

/// The only shape of pipeline here: in order, parallel, in order.
struct Stages {
  std::function<std::size_t(flow_control&)> first;
  std::function<std::size_t(std::size_t)> middle;
  std::function<void(std::size_t)> last;

  Stages operator&(const Stages& next) const {
    return {first, middle ? middle : next.middle, next.last};
  }
};

template <class In, class Out, class Step>
Stages make_filter(filter_mode /*mode*/, Step step) {
  if constexpr (std::is_void_v<In>) {
    return {.first = step};
  } else if constexpr (std::is_void_v<Out>) {
    return {.last = step};
  } else {
    return {.middle = step};
  }
}

/// A thread carries one item at a time through all the stages.
inline void parallel_pipeline(std::size_t most_items, const Stages& stages) {
  std::mutex fetching;
  flow_control control;
  std::size_t fetched = 0;
  std::mutex delivering;
  std::condition_variable turn_changed;
  std::size_t delivered = 0;
  bool has_failed = false;

  const auto carry_one = [&] {
    std::unique_lock lock(fetching);
    if (control.is_stopped) return false;
    control.is_stopped = true;  // In case the stage throws.
    flow_control own;
    const std::size_t item = stages.first(own);
    control = own;
    if (own.is_stopped) return false;
    const std::size_t turn = fetched++;
    lock.unlock();

    const std::size_t result = stages.middle(item);
    lock = std::unique_lock(delivering);
    turn_changed.wait(lock, [&] { return has_failed || delivered == turn; });
    if (has_failed) return false;
    stages.last(result);
    ++delivered;
    turn_changed.notify_all();
    return true;
  };
  on_threads(most_items, [&](std::size_t /*thread*/) {
    try {
      while (carry_one()) {
      }
    } catch (...) {
      const std::scoped_lock lock(delivering);
      has_failed = true;
      turn_changed.notify_all();
      throw;
    }
  });
}

}  // namespace tbb
