#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace gridwright {

/// Stacks of one size, mapped many at a time and used again.
///
/// Linux allows a process 65,530 mappings, and a guard page takes two. So only the first `most_guards` stacks have
/// one. Below each of the others lies a mark, on a page that its neighbour touches anyway.
class StackPool {
 public:
  using Stack = std::span<std::byte>;

  static constexpr std::size_t most_guards = 4096;

  explicit StackPool(std::size_t stack_bytes);
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool();

  /// Throws std::system_error if there is no room.
  Stack take();
  void give_back(Stack stack) { free_.push_back(stack); }

  /// Ends the process, as a guard page would, if the stack has run over its mark.
  static void check(Stack stack) noexcept;

 private:
  std::size_t page_;
  std::size_t stride_;
  std::size_t made_ = 0;
  std::vector<std::byte*> slabs_;
  std::vector<Stack> free_;
};

}  // namespace gridwright
