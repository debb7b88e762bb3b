#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include <sys/mman.h>
#include <unistd.h>

#include <gridwright/engine/actors/stack_pool.hpp>

namespace gridwright {
namespace {

constexpr std::size_t stacks_per_slab = 64;
constexpr std::size_t least_stack_bytes = 16384;
constexpr std::string_view mark = "Here ends the stack of one actor, and that of another may begin.";
static_assert(mark.size() == 64, "stacks stay aligned");

[[noreturn]] void overflow() { throw std::overflow_error("an actor ran over its stack; give fibers() a larger size"); }

}  // namespace

StackPool::StackPool(std::size_t stack_bytes)
    : page_(sysconf(_SC_PAGESIZE)), stride_((std::max(stack_bytes, least_stack_bytes) / page_ + 2) * page_) {}

StackPool::~StackPool() {
  for (std::byte* slab : slabs_) munmap(slab, page_ + stacks_per_slab * stride_);
}

StackPool::Stack StackPool::take() {
  if (!free_.empty()) {
    const Stack stack = free_.back();
    free_.pop_back();
    return stack;
  }
  if (made_ == slabs_.size() * stacks_per_slab) {
    void* slab = mmap(nullptr, page_ + stacks_per_slab * stride_, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (slab == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "no room for an actor's stack");
    // A huge page would make the whole of two stacks resident.
    madvise(slab, page_ + stacks_per_slab * stride_, MADV_NOHUGEPAGE);
    slabs_.push_back(static_cast<std::byte*>(slab));
  }
  std::byte* const bottom = slabs_.back() + page_ + made_ % stacks_per_slab * stride_;
  const bool is_guarded = made_++ < most_guards && mprotect(bottom, page_, PROT_NONE) == 0;
  const Stack stack(is_guarded ? bottom + page_ + mark.size() : bottom, bottom + stride_ - mark.size());
  std::memcpy(stack.data() - mark.size(), mark.data(), mark.size());
  return stack;
}

void StackPool::check(Stack stack) noexcept {  // NOLINT(bugprone-exception-escape): no stack can be trusted to unwind.
  if (std::memcmp(stack.data() - mark.size(), mark.data(), mark.size()) != 0) overflow();
}

}  // namespace gridwright
