#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <gridwright/model/matrix.hpp>

namespace gridwright {

/// Points with keys, for finding the lowest key among the points that are within a limit in every dimension.
/// It is a k-d tree. A tree of maxima over the bins would do for one dimension, but visits every bin once half of them
/// lack space and the others lack IOPS.
class BoxTree {
 public:
  static constexpr std::int32_t none = -1;

  /// Keys are finite. Of equal keys, the first point's is the lower.
  BoxTree(const Matrix& points, std::span<const double> keys);

  /// O(log n). Searches slow down as points stray from where they were when the tree was built.
  void update(std::size_t point, std::span<const double> position, double key);
  void remove(std::size_t point);

  /// Passes over the points that `accepts` refuses. O(log n) in one dimension, and O(sqrt n) in two.
  template <class Accept>
  [[nodiscard]] std::int32_t lowest_within(std::span<const double> limit, Accept accepts) const {
    Entry best;
    search(1, limit, accepts, best);
    return best.point;
  }

 private:
  static constexpr std::size_t leaf_size = 8;

  struct Entry {
    double key = std::numeric_limits<double>::infinity();
    std::int32_t point = none;

    bool operator<(const Entry& other) const { return key < other.key || (key == other.key && point < other.point); }
  };

  static bool is_within(std::span<const double> position, std::span<const double> limit) {
    for (std::size_t d = 0; d < limit.size(); ++d) {
      if (position[d] > limit[d]) return false;
    }
    return true;
  }

  template <class Accept>
  void search(std::size_t node, std::span<const double> limit, Accept& accepts, Entry& best) const {
    if (!(lowest_[node] < best) || !is_within(corners_[node], limit)) return;
    if (node < leaves_) {
      const std::size_t first = 2 * node + (lowest_[2 * node + 1] < lowest_[2 * node] ? 1 : 0);
      search(first, limit, accepts, best);
      return search(first ^ 1, limit, accepts, best);
    }
    for (std::size_t slot = first_slot(node); slot < first_slot(node + 1); ++slot) {
      const Entry& entry = entries_[slot];
      if (entry < best && is_within(positions_[slot], limit) && accepts(entry.point)) best = entry;
    }
  }

  [[nodiscard]] std::size_t first_slot(std::size_t leaf) const { return (leaf - leaves_) * entries_.size() / leaves_; }
  void split(const Matrix& points);
  bool refit(std::size_t node);
  void refit_above(std::size_t slot);

  std::size_t leaves_;          ///< A power of two. Node `n` has the children `2n` and `2n + 1`.
  std::vector<Entry> entries_;  ///< By slot, leaf after leaf.
  Matrix positions_;            ///< By slot.
  std::vector<std::uint32_t> slots_;
  std::vector<Entry> lowest_;  ///< By node.
  Matrix corners_;             ///< By node, the least of each coordinate.
};

}  // namespace gridwright
