#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace gridwright {

/// A min-heap of small numbers, any of which can be re-keyed or removed in O(log n). Where each stands is kept in a
/// table of the caller's, which many heaps can share as long as a number is in only one of them.
class IndexedHeap {
 public:
  using Positions = std::vector<std::uint32_t>;

  struct Entry {
    double key;
    std::uint32_t id;
  };

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] const Entry& top() const { return entries_.front(); }
  [[nodiscard]] std::span<const Entry> entries() const { return entries_; }
  [[nodiscard]] double key(std::uint32_t id, const Positions& positions) const { return entries_[positions[id]].key; }

  void push(std::uint32_t id, double key, Positions& positions) {
    if (id >= positions.size()) positions.resize(2 * id + 1);
    entries_.emplace_back();
    sift(entries_.size() - 1, {key, id}, positions);
  }

  void change(std::uint32_t id, double key, Positions& positions) { sift(positions[id], {key, id}, positions); }

  /// Where all keys are equal, the last entry fills the gap and no other moves.
  void erase(std::uint32_t id, Positions& positions) {
    const Entry last = entries_.back();
    entries_.pop_back();
    if (last.id != id) sift(positions[id], last, positions);
  }

 private:
  void sift(std::size_t hole, Entry entry, Positions& positions) {
    const auto fill_from = [&](std::size_t other) {
      entries_[hole] = entries_[other];
      positions[entries_[hole].id] = hole;
      hole = other;
    };
    while (hole > 0 && entry.key < entries_[(hole - 1) / 2].key) fill_from((hole - 1) / 2);
    for (std::size_t child = 2 * hole + 1; child < entries_.size(); child = 2 * hole + 1) {
      if (child + 1 < entries_.size()) child += entries_[child + 1].key < entries_[child].key ? 1 : 0;
      if (!(entries_[child].key < entry.key)) break;
      fill_from(child);
    }
    entries_[hole] = entry;
    positions[entry.id] = hole;
  }

  std::vector<Entry> entries_;
};

}  // namespace gridwright
