#include <algorithm>
#include <exception>
#include <mutex>

#include <oneapi/tbb.h>

#include <gridwright/core/interruption.hpp>
#include <gridwright/search/executor.hpp>

namespace gridwright {
namespace {

/// Keeps up to `width` tasks under way: whichever thread ends one starts the next.
class Relay {
 public:
  Relay(const Tasks& tasks, std::size_t width, const std::atomic<bool>* interruption)
      : tasks_(tasks), width_(width), interruption_(interruption) {}

  void run() {
    guarded([this] {
      const std::scoped_lock lock(mutex_);
      start_more();
    });
    group_.wait();
    if (fault_) std::rethrow_exception(fault_);
  }

 private:
  void start_more() {
    while (!fault_ && under_way_ < width_) {
      std::optional<Bytes> request = tasks_.next();
      if (!request) return;
      ++under_way_;
      group_.run([this, bytes = std::move(*request)] { guarded([&] { carry_out(bytes); }); });
    }
  }

  void carry_out(const Bytes& request) {
    const Bytes reply = tasks_.work(request);
    const std::scoped_lock lock(mutex_);
    --under_way_;
    tasks_.done(reply);
    start_more();
  }

  /// An exception that reached TBB would cancel the parallel loops inside other tasks, and leave them half done.
  template <class Step>
  void guarded(Step step) {
    try {
      const Interruptible heeding(interruption_);
      step();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!fault_) fault_ = std::current_exception();
    }
  }

  const Tasks& tasks_;
  std::size_t width_;
  const std::atomic<bool>* interruption_;
  std::size_t under_way_ = 0;
  std::exception_ptr fault_;
  std::mutex mutex_;
  tbb::task_group group_;
};

}  // namespace

struct ThreadExecutor::Threads {
  explicit Threads(int count)
      : allowance(tbb::global_control::max_allowed_parallelism, std::max(count, tbb::info::default_concurrency())),
        arena(count) {}

  tbb::global_control allowance;  ///< Without it TBB starts no more threads than there are cores.
  tbb::task_arena arena;
};

ThreadExecutor::ThreadExecutor(std::size_t threads)
    : threads_(std::make_unique<Threads>(threads == 0 ? tbb::info::default_concurrency() : static_cast<int>(threads))) {
}

ThreadExecutor::~ThreadExecutor() = default;

void ThreadExecutor::run(const Tasks& tasks) {
  const std::atomic<bool>* interruption = Interruptible::flag();
  // Without isolation, a task that waits for tasks of its own would pick up its siblings and end only after them.
  threads_->arena.execute([&] { tbb::this_task_arena::isolate([&] { Relay(tasks, workers(), interruption).run(); }); });
}

std::size_t ThreadExecutor::workers() const { return threads_->arena.max_concurrency(); }

void ThreadExecutor::post(std::function<void()> work) { threads_->arena.enqueue(std::move(work)); }

}  // namespace gridwright
