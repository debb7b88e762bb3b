#include <utility>

#include <gridwright/core/interruption.hpp>

namespace gridwright {
namespace {

thread_local const std::atomic<bool>* current_flag = nullptr;

}  // namespace

Interruptible::Interruptible(const std::atomic<bool>* flag) : outer_(std::exchange(current_flag, flag)) {}

Interruptible::~Interruptible() { current_flag = outer_; }

const std::atomic<bool>* Interruptible::flag() { return current_flag; }

void check_interruption() {
  if (current_flag != nullptr && current_flag->load(std::memory_order_relaxed)) throw Interrupted();
}

}  // namespace gridwright
