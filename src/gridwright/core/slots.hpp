#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace gridwright {

/// Objects addressed by small numbers that are reused, so memory follows how many are alive at once.
template <class T>
class Slots {
 public:
  std::uint32_t add(T value) {
    if (free_.empty()) {
      items_.push_back(std::move(value));
      return static_cast<std::uint32_t>(items_.size() - 1);
    }
    const std::uint32_t slot = free_.back();
    free_.pop_back();
    items_[slot] = std::move(value);
    return slot;
  }

  /// The object stays readable until the next `add`.
  void remove(std::uint32_t slot) { free_.push_back(slot); }

  T& operator[](std::uint32_t slot) { return items_[slot]; }
  const T& operator[](std::uint32_t slot) const { return items_[slot]; }
  [[nodiscard]] std::size_t size() const { return items_.size() - free_.size(); }

 private:
  std::vector<T> items_;
  std::vector<std::uint32_t> free_;
};

}  // namespace gridwright
