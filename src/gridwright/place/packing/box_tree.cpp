#include <algorithm>
#include <bit>

#include <gridwright/place/packing/box_tree.hpp>

namespace gridwright {

BoxTree::BoxTree(const Matrix& points, std::span<const double> keys)
    : leaves_(std::bit_ceil((keys.size() + leaf_size - 1) / leaf_size)),
      entries_(keys.size()),
      positions_(keys.size(), points.columns()),
      slots_(keys.size()),
      lowest_(2 * leaves_),
      corners_(2 * leaves_, points.columns()) {
  split(points);
  for (std::size_t slot = 0; slot < entries_.size(); ++slot) {
    Entry& entry = entries_[slot];
    entry.key = keys[entry.point];
    slots_[entry.point] = slot;
    std::ranges::copy(points[entry.point], positions_[slot].begin());
  }
  for (std::size_t node = 2 * leaves_ - 1; node > 0; --node) refit(node);
}

/// Halves each node's points by one coordinate, which takes turns from level to level.
void BoxTree::split(const Matrix& points) {
  for (std::size_t slot = 0; slot < entries_.size(); ++slot) entries_[slot].point = static_cast<std::int32_t>(slot);
  const auto at = [&](std::size_t leaf) { return entries_.begin() + static_cast<std::ptrdiff_t>(first_slot(leaf)); };
  for (std::size_t width = leaves_, d = 0; width > 1; width /= 2, d = (d + 1) % points.columns()) {
    for (Entry& entry : entries_) entry.key = points[entry.point][d];
    for (std::size_t leaf = leaves_; leaf < 2 * leaves_; leaf += width) {
      std::nth_element(at(leaf), at(leaf + width / 2), at(leaf + width));
    }
  }
}

void BoxTree::update(std::size_t point, std::span<const double> position, double key) {
  const std::size_t slot = slots_[point];
  std::ranges::copy(position, positions_[slot].begin());
  entries_[slot].key = key;
  refit_above(slot);
}

void BoxTree::remove(std::size_t point) {
  const std::size_t slot = slots_[point];
  std::ranges::fill(positions_[slot], Entry().key);
  entries_[slot] = {};
  refit_above(slot);
}

void BoxTree::refit_above(std::size_t slot) {
  std::size_t node = leaves_ + ((slot + 1) * leaves_ - 1) / entries_.size();
  while (node > 0 && refit(node)) node /= 2;
}

/// Whether anything changed.
bool BoxTree::refit(std::size_t node) {
  const bool is_leaf = node >= leaves_;
  const std::vector<Entry>& entries = is_leaf ? entries_ : lowest_;
  const Matrix& positions = is_leaf ? positions_ : corners_;
  const std::size_t first = is_leaf ? first_slot(node) : 2 * node;
  const std::size_t end = is_leaf ? first_slot(node + 1) : first + 2;
  Entry lowest;
  for (std::size_t part = first; part < end; ++part) lowest = std::min(lowest, entries[part]);
  bool has_changed = lowest.point != lowest_[node].point || lowest.key != lowest_[node].key;
  lowest_[node] = lowest;
  for (std::size_t d = 0; d < corners_.columns(); ++d) {
    double least = Entry().key;
    for (std::size_t part = first; part < end; ++part) least = std::min(least, positions[part][d]);
    has_changed = has_changed || least != corners_[node][d];
    corners_[node][d] = least;
  }
  return has_changed;
}

}  // namespace gridwright
