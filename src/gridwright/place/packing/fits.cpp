#include <algorithm>

#include <gridwright/core/lists.hpp>
#include <gridwright/place/chance.hpp>
#include <gridwright/place/packing/box_tree.hpp>
#include <gridwright/place/packing/fits.hpp>

namespace gridwright {
namespace {

/// The items of one kind that wait for a bin, keyed by their turn.
struct Waiting {
  std::vector<std::int32_t> turns;
  BoxTree tree;
};

std::vector<Waiting> waiting_by_kind(const Packing& problem, std::span<const std::int32_t> order) {
  std::vector<std::vector<std::int32_t>> turns_by_kind(std::max<std::size_t>(problem.allowed.size(), 1));
  for (std::int32_t turn = 0; turn < std::ssize(order); ++turn) {
    turns_by_kind[problem.kinds.empty() ? 0 : problem.kinds[order[turn]]].push_back(turn);
  }
  std::vector<Waiting> kinds;
  for (const std::vector<std::int32_t>& turns : turns_by_kind) {
    if (turns.empty()) continue;
    Matrix sizes(turns.size(), problem.dimensions());
    for (std::size_t i = 0; i < turns.size(); ++i) std::ranges::copy(problem.sizes[order[turns[i]]], sizes[i].begin());
    kinds.push_back({turns, BoxTree(sizes, std::vector<double>(turns.begin(), turns.end()))});
  }
  return kinds;
}

void take(std::span<const double> size, std::span<double> room) {
  // Rounding must not leave less than nothing, or an item of size 0 would not fit.
  for (std::size_t d = 0; d < size.size(); ++d) room[d] = std::max(0.0, room[d] - size[d]);
}

}  // namespace

Packer::Packer(const Packing& problem) : problem_(problem), scale_(problem.dimensions()) {
  for (std::size_t d = 0; d < scale_.size(); ++d) {
    for (std::size_t bin = 0; bin < problem.bins(); ++bin) scale_[d] += problem.room[bin][d];
    scale_[d] = scale_[d] > 1e-30 ? scale_[d] / static_cast<double>(problem.bins()) : 1;
  }
  std::vector<std::pair<double, std::int32_t>> keyed;
  keyed.reserve(problem.items());
  for (std::size_t item = 0; item < problem.items(); ++item) {
    keyed.emplace_back(-bulks_.emplace_back(bulk(problem.sizes[item])), item);
  }
  std::ranges::sort(keyed);
  // Equal bulks may differ by rounding, and must still keep their order.
  for (auto first = keyed.begin(); first != keyed.end();) {
    const double last = first->first * (1 - 1e-10);
    const auto end = std::find_if(first + 1, keyed.end(), [&](const auto& other) { return other.first > last; });
    std::ranges::sort(first, end, {}, [](const auto& entry) { return entry.second; });
    for (; first != end; ++first) decreasing_.push_back(first->second);
  }
}

double Packer::bulk(std::span<const double> amounts) const {
  double sum = 0;
  for (std::size_t d = 0; d < scale_.size(); ++d) sum += amounts[d] / scale_[d];
  return sum;
}

bool Packer::meets_rival(std::size_t item, std::int32_t bin, const Assignment& on) const {
  return !problem_.apart.empty() &&
         std::ranges::any_of(problem_.apart[item], [&](std::int32_t rival) { return on[rival] == bin; });
}

Matrix Packer::room_left(const Assignment& on) const {
  Matrix room = problem_.room;
  for (std::size_t bin = 0; bin < room.rows(); ++bin) {
    for (double& amount : room[bin]) amount = with_rounding(amount);
  }
  for (std::size_t item = 0; item < on.size(); ++item) {
    if (on[item] != unplaced) take(problem_.sizes[item], room[on[item]]);
  }
  return room;
}

// Filling one bin at a time with the first item that fits gives the same as giving each item the first bin that fits,
// and lets the index be of the items, which never move.
void Packer::first_fit(std::span<const std::int32_t> order, std::span<const std::int32_t> bins, Assignment& on) const {
  std::vector<Waiting> kinds = waiting_by_kind(problem_, order);
  Matrix room = room_left(on);
  std::size_t left = order.size();
  std::vector<std::pair<Waiting*, std::int32_t>> offers;
  for (const std::int32_t bin : bins) {
    if (left == 0) return;
    const auto first_of = [&](const Waiting& kind) {
      return kind.tree.lowest_within(room[bin],
                                     [&](std::int32_t i) { return !meets_rival(order[kind.turns[i]], bin, on); });
    };
    for (Waiting& kind : kinds) {
      if (problem_.allows(order[kind.turns.front()], bin)) offers.emplace_back(&kind, BoxTree::none);
    }
    while (true) {
      for (auto& [kind, first] : offers) first = first_of(*kind);
      std::erase_if(offers, [](const auto& offer) { return offer.second == BoxTree::none; });
      if (offers.empty()) break;
      const auto [kind, first] =
          std::ranges::min(offers, {}, [](const auto& offer) { return offer.first->turns[offer.second]; });
      const std::int32_t item = order[kind->turns[first]];
      kind->tree.remove(first);
      take(problem_.sizes[item], room[bin]);
      on[item] = bin;
      --left;
    }
  }
}

Assignment Packer::first_fit(std::span<const std::int32_t> order) const {
  Assignment on(problem_.items(), unplaced);
  first_fit(order, in_order(problem_.bins()), on);
  return on;
}

Matrix Packer::negated_room() const {
  Matrix lack = room_left({});
  for (std::size_t bin = 0; bin < lack.rows(); ++bin)
    std::ranges::transform(lack[bin], lack[bin].begin(), std::negate());
  return lack;
}

std::vector<std::int32_t> Packer::hopeful_items(const Assignment& on) const {
  std::vector<std::int32_t> items = in_order(on.size());
  if (!contains(on, unplaced)) return items;
  const BoxTree tree(negated_room(), std::vector<double>(problem_.bins()));
  std::vector<bool> has_bins;
  has_bins.reserve(problem_.allowed.size());
  for (const std::vector<bool>& bins : problem_.allowed) has_bins.push_back(contains(bins, true));
  std::vector<double> limit(problem_.dimensions());
  std::erase_if(items, [&](std::int32_t item) {
    if (on[item] != unplaced) return false;
    if (!problem_.kinds.empty() && !has_bins[problem_.kinds[item]]) return true;
    std::ranges::transform(problem_.sizes[item], limit.begin(), std::negate());
    return tree.lowest_within(limit, [&](std::int32_t bin) { return problem_.allows(item, bin); }) == BoxTree::none;
  });
  return items;
}

std::optional<Assignment> Packer::best_fit(const Deadline& deadline) const {
  Assignment on(problem_.items(), unplaced);
  Matrix lack = negated_room();
  std::vector<double> keys(problem_.bins());
  double roomiest = 0;
  for (std::size_t bin = 0; bin < keys.size(); ++bin) {
    roomiest = std::max(roomiest, keys[bin] = -bulk(lack[bin]));
  }
  std::fill(keys.begin() + static_cast<std::ptrdiff_t>(problem_.open_bins), keys.end(), 2 * roomiest + 1);

  const std::size_t tree_life = 64 + problem_.bins() / 8;
  BoxTree tree(lack, keys);
  std::vector<double> limit(problem_.dimensions());
  for (std::size_t turn = 0; turn < on.size(); ++turn) {
    if ((turn + 1) % tree_life == 0) {
      if (deadline.passed()) return std::nullopt;
      tree = BoxTree(lack, keys);
    }
    const std::int32_t item = decreasing_[turn];
    std::ranges::transform(problem_.sizes[item], limit.begin(), std::negate());
    const std::int32_t bin = tree.lowest_within(
        limit, [&](std::int32_t any) { return problem_.allows(item, any) && !meets_rival(item, any, on); });
    if (bin == BoxTree::none) continue;
    on[item] = bin;
    for (std::size_t d = 0; d < limit.size(); ++d) lack[bin][d] -= limit[d];
    tree.update(bin, lack[bin], keys[bin] = -bulk(lack[bin]));
  }
  return on;
}

bool Packer::are_alike(std::size_t a, std::size_t b) const {
  return std::ranges::equal(problem_.sizes[a], problem_.sizes[b]) &&
         (problem_.kinds.empty() || problem_.kinds[a] == problem_.kinds[b]) &&
         (problem_.apart.empty() || problem_.apart[a] == problem_.apart[b]);
}

std::vector<double> Packer::loads(const Assignment& on) const {
  std::vector<double> loads(problem_.bins(), -1);
  std::fill_n(loads.begin(), problem_.open_bins, 0);
  for (std::size_t item = 0; item < on.size(); ++item) {
    if (on[item] != unplaced) loads[on[item]] = std::max(0.0, loads[on[item]]) + bulks_[item];
  }
  return loads;
}

Score Packer::score(const Assignment& on) const {
  Score score{.violation = static_cast<double>(std::ranges::count(on, unplaced))};
  for (const double load : loads(on)) {
    if (load < 0) continue;
    ++score.cost;
    score.tiebreak -= load * load;
  }
  return score;
}

}  // namespace gridwright
