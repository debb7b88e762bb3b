#include <condition_variable>
#include <mutex>
#include <thread>

#include <gridwright/engine/actors/strand.hpp>

namespace gridwright {
namespace {

class ThreadStrand final : public Strand {
 public:
  explicit ThreadStrand(std::function<void()> function)
      : thread_([this, function = std::move(function)] {
          await_turn(true);
          function();
          give_turn(false);
        }) {}

  void resume() override {
    give_turn(true);
    await_turn(false);
  }

  void suspend() override {
    give_turn(false);
    await_turn(true);
  }

 private:
  void give_turn(bool to_function) {
    {
      const std::lock_guard lock(mutex_);
      is_running_ = to_function;
    }
    turn_changed_.notify_one();
  }

  void await_turn(bool of_function) {
    std::unique_lock lock(mutex_);
    turn_changed_.wait(lock, [&] { return is_running_ == of_function; });
  }

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  bool is_running_ = false;
  std::jthread thread_;
};

}  // namespace

StrandMaker threads() {
  return [](std::function<void()> function) { return std::make_unique<ThreadStrand>(std::move(function)); };
}

}  // namespace gridwright
