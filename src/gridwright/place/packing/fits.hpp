#pragma once

#include <optional>
#include <span>

#include <gridwright/model/packing.hpp>
#include <gridwright/model/placement.hpp>
#include <gridwright/search/problem.hpp>

// The greedy ways to pack.
namespace gridwright {

/// A problem, which must outlive this, with its dimensions on one scale.
class Packer {
 public:
  explicit Packer(const Packing& problem);

  [[nodiscard]] const Packing& problem() const { return problem_; }

  /// The sum of the amounts, each as a share of the mean room of a bin.
  [[nodiscard]] double bulk(std::span<const double> amounts) const;
  [[nodiscard]] double bulk_of(std::size_t item) const { return bulks_[item]; }

  /// Every item, the bulkiest first, and equal ones in their own order.
  [[nodiscard]] const std::vector<std::int32_t>& decreasing() const { return decreasing_; }

  /// Puts each item of `order` in the first of `bins` that takes it, beside what `on` has there already.
  void first_fit(std::span<const std::int32_t> order, std::span<const std::int32_t> bins, Assignment& on) const;
  [[nodiscard]] Assignment first_fit(std::span<const std::int32_t> order) const;

  /// Puts each item, the bulkiest first, in the used bin that it leaves with the least room, or else opens the first
  /// that takes it. Nothing if the deadline passes.
  [[nodiscard]] std::optional<Assignment> best_fit(const Deadline& deadline = {}) const;

  /// The items that `on` places, and the others that would fit some bin if they were alone.
  [[nodiscard]] std::vector<std::int32_t> hopeful_items(const Assignment& on) const;

  /// The items left out, the bins used, and how evenly those are filled, which is bad.
  [[nodiscard]] Score score(const Assignment& on) const;

  /// Whether it makes no difference which of two items goes where.
  [[nodiscard]] bool are_alike(std::size_t a, std::size_t b) const;

  /// The bulk in each bin; -1 for one that is not used.
  [[nodiscard]] std::vector<double> loads(const Assignment& on) const;

  /// Whether the bin holds an item that this one must be apart from.
  [[nodiscard]] bool meets_rival(std::size_t item, std::int32_t bin, const Assignment& on) const;

 private:
  [[nodiscard]] Matrix room_left(const Assignment& on) const;

  /// The room of empty bins, negated, so that a bin with enough is within the limit of an item's negated size.
  [[nodiscard]] Matrix negated_room() const;

  const Packing& problem_;
  std::vector<double> scale_;
  std::vector<double> bulks_;
  std::vector<std::int32_t> decreasing_;
};

}  // namespace gridwright
