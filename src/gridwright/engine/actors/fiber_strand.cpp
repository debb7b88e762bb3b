#include <utility>

#include <boost/context/fiber.hpp>
#include <cxxabi.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

#include <gridwright/engine/actors/stack_pool.hpp>
#include <gridwright/engine/actors/strand.hpp>

namespace gridwright {
namespace {

namespace context = boost::context;

/// A thread's exceptions under way, as the Itanium C++ ABI lays them out. Each fiber needs its own, or one that waits
/// within a catch block would end another's exception.
struct Exceptions {
  void* caught = nullptr;
  unsigned uncaught = 0;

  void swap_with_thread() { std::swap(*this, *reinterpret_cast<Exceptions*>(abi::__cxa_get_globals())); }
};

/// Tells AddressSanitizer of a switch of stacks.
struct StackNote {
  const void* bottom = nullptr;
  std::size_t size = 0;

#ifdef __SANITIZE_ADDRESS__
  void go_there() const { __sanitizer_start_switch_fiber(nullptr, bottom, size); }
  void came_from_there() { __sanitizer_finish_switch_fiber(nullptr, &bottom, &size); }
  void forget() const { __asan_unpoison_memory_region(bottom, size); }
#else
  void go_there() const {}
  void came_from_there() {}
  void forget() const {}
#endif
};

/// The strand gives its stack back itself.
struct LentStack {
  void deallocate(context::stack_context& /*stack*/) {}
};

class FiberStrand final : public Strand {
 public:
  FiberStrand(std::shared_ptr<StackPool> pool, std::function<void()> function)
      : pool_(std::move(pool)), stack_(pool_->take()), own_{stack_.data(), stack_.size()} {
    const context::preallocated place(stack_.data() + stack_.size(), stack_.size(), {});
    other_ = context::fiber(std::allocator_arg, place, LentStack(),
                            [this, function = std::move(function)](context::fiber&& caller) {
                              callers_.came_from_there();
                              other_ = std::move(caller);
                              function();
                              callers_.go_there();
                              return std::move(other_);
                            });
  }

  ~FiberStrand() override {
    own_.forget();
    pool_->give_back(stack_);
  }

  void resume() override {
    exceptions_.swap_with_thread();
    switch_to(own_);
    exceptions_.swap_with_thread();
    StackPool::check(stack_);
  }

  void suspend() override { switch_to(callers_); }

 private:
  void switch_to(StackNote& stack) {
    stack.go_there();
    other_ = std::move(other_).resume();
    stack.came_from_there();
  }

  std::shared_ptr<StackPool> pool_;
  StackPool::Stack stack_;
  StackNote own_;
  StackNote callers_;
  Exceptions exceptions_;
  context::fiber other_;  ///< Whichever side is not running.
};

}  // namespace

StrandMaker fibers(std::size_t stack_bytes) {
  return [pool = std::make_shared<StackPool>(stack_bytes)](std::function<void()> function) {
    return std::make_unique<FiberStrand>(pool, std::move(function));
  };
}

}  // namespace gridwright
