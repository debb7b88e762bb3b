#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace gridwright {

/// Objects addressed by small numbers that are reused, so memory follows how many are alive at once.
template <class T>
class Slots {
 public:
  /// A slot whose object the caller must fill in: it may still hold what was removed from it.
  std::uint32_t acquire() {
    if (free_.empty()) {
      items_.emplace_back();
      return static_cast<std::uint32_t>(items_.size() - 1);
    }
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    return slot;
  }

  std::uint32_t add(T value) {
    const std::uint32_t slot = acquire();
    items_[slot] = std::move(value);
    return slot;
  }

  /// The object stays readable until its slot is used again.
  void remove(std::uint32_t slot) { free_.push_back(slot); }

  T& operator[](std::uint32_t slot) { return items_[slot]; }
  const T& operator[](std::uint32_t slot) const { return items_[slot]; }

  /// By slot, with whatever the removed ones last held.
  [[nodiscard]] const std::vector<T>& all() const { return items_; }
  [[nodiscard]] std::size_t size() const { return items_.size() - free_.size(); }

 private:
  std::vector<T> items_;
  std::vector<std::uint32_t> free_;
};

}  // namespace gridwright
