#include <algorithm>
#include <utility>

#include <gridwright/place/chance.hpp>
#include <gridwright/place/packing/exchanges.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_bins_a_step = 256;
constexpr std::size_t most_entering = 8;
constexpr std::size_t most_leaving = 24;
constexpr std::size_t most_paired = 8;
constexpr std::size_t longest_bar = 100;  // Steps for which an item may not go back to its bin.

}  // namespace

// No one setting suits every problem, so each run draws its own.
Exchanges::Exchanges(const Packer& packer, Assignment& on, Goal goal, Random& random)
    : packer_(packer),
      problem_(packer.problem()),
      on_(on),
      random_(random),
      spare_(std::move(goal.spare)),
      spare_room_(spare_.size(), problem_.dimensions()),
      outside_(std::move(goal.outside)),
      counts_items_(goal.counts_items),
      rise_(geometric(0.0015, 0.008, random.uniform())),
      barred_(on.size(), {unplaced, 0}),
      scratch_(problem_.dimensions()) {
  std::vector<std::int32_t> position(problem_.bins(), unplaced);
  for (const std::int32_t turn : shuffled(goal.bins.size(), random)) {
    position[goal.bins[turn]] = static_cast<std::int32_t>(bins_.size());
    bins_.push_back({goal.bins[turn]});
  }
  // One large item outweighs two small ones of its bulk, which are easier to place. Where only the count matters, the
  // small ones should go in.
  const double power = counts_items_ ? -0.1 : random.uniform(1.02, 1.15);
  for (std::int32_t item = 0; item < std::ssize(on); ++item) {
    weights_.push_back(std::pow(1e-6 + packer.bulk_of(item), power));
    if (on[item] != unplaced && position[on[item]] != unplaced) bins_[position[on[item]]].items.push_back(item);
  }
}

/// Of many items, a sample, which it moves to the front.
void Exchanges::list_groups(std::vector<std::int32_t>& items, std::size_t most, Groups& list) {
  for (std::size_t i = 0; i < std::min(items.size(), most); ++i) {
    std::swap(items[i], items[i + below(items.size() - i, random_)]);
    list.groups.push_back({weights_[items[i]], {items[i], unplaced}});
    for (std::size_t j = 0; j < i && i < most_paired; ++j) {
      list.groups.push_back({weights_[items[i]] + weights_[items[j]], {items[i], items[j]}});
    }
  }
}

void Exchanges::add_amounts(Groups& list, std::span<const double> base) const {
  list.amounts.clear();
  for (const Group& group : list.groups) {
    for (std::size_t d = 0; d < base.size(); ++d) {
      double amount = base[d];
      for (const std::int32_t item : group.items) amount += item == unplaced ? 0 : problem_.sizes[item][d];
      list.amounts.push_back(amount);
    }
  }
}

void Exchanges::list_exits(Bin& bin) {
  for (std::size_t d = 0; d < scratch_.size(); ++d) {
    scratch_[d] = with_rounding(problem_.room[bin.id][d]);
    for (const std::int32_t item : bin.items) scratch_[d] -= problem_.sizes[item][d];
    scratch_[d] = std::max(0.0, scratch_[d]);
  }
  bin.exits.groups.emplace_back();
  list_groups(bin.items, most_leaving, bin.exits);
  add_amounts(bin.exits, scratch_);
}

bool Exchanges::may_enter(const Group& entry, const Group& exit, std::int32_t bin) const {
  const bool is_one_for_one = entry.items[1] == unplaced && exit.items[1] == unplaced && exit.items[0] != unplaced;
  if (is_one_for_one && packer_.are_alike(entry.items[0], exit.items[0])) return false;
  for (const std::int32_t item : entry.items) {
    if (item == unplaced) continue;
    if (!problem_.allows(item, bin) || (barred_[item].first == bin && barred_[item].second > steps_)) return false;
    if (problem_.apart.empty()) continue;
    for (const std::int32_t rival : problem_.apart[item]) {
      const bool stays = on_[rival] == bin && rival != exit.items[0] && rival != exit.items[1];
      if (stays || rival == entry.items[1]) return false;
    }
  }
  return true;
}

void Exchanges::find_move(Bin& bin, Move& best) {
  if (bin.exits.groups.empty()) list_exits(bin);
  const std::size_t dimensions = problem_.dimensions();
  const double* room = bin.exits.amounts.data();
  for (const Group& exit : bin.exits.groups) {
    const double* size = entries_.amounts.data();
    for (const Group& entry : entries_.groups) {
      if (entry.weight - exit.weight <= best.gain) break;
      std::size_t d = 0;
      while (d < dimensions && size[d] <= room[d]) ++d;
      if (d == dimensions && may_enter(entry, exit, bin.id)) best = {entry.weight - exit.weight, &bin, entry, exit};
      size += dimensions;
    }
    room += dimensions;
  }
}

void Exchanges::make(const Move& move) {
  Bin& bin = *move.bin;
  const auto transfer = [&](std::int32_t item, auto& from, auto& to, std::int32_t destination) {
    *std::ranges::find(from, item) = from.back();
    from.pop_back();
    to.push_back(item);
    undo_.emplace_back(item, std::exchange(on_[item], destination));
  };
  for (const std::int32_t item : move.entry.items) {
    if (item != unplaced) transfer(item, outside_, bin.items, bin.id);
  }
  for (const std::int32_t item : move.exit.items) {
    if (item == unplaced) continue;
    transfer(item, bin.items, outside_, unplaced);
    barred_[item] = {bin.id, steps_ + 2 + below(longest_bar, random_)};
  }
  bin.exits.groups.clear();
}

void Exchanges::step() {
  ++steps_;
  entries_.groups.clear();
  list_groups(outside_, most_entering, entries_);
  std::ranges::stable_sort(entries_.groups, std::greater(), &Group::weight);
  std::ranges::fill(scratch_, 0);
  add_amounts(entries_, scratch_);
  Move best;
  std::size_t next = below(bins_.size(), random_);
  for (std::size_t seen = 0; seen < std::min(bins_.size(), most_bins_a_step); ++seen) {
    find_move(bins_[next], best);
    if (++next == bins_.size()) next = 0;
  }
  for (std::size_t i = 0; best.gain <= 0 && i < std::min(outside_.size(), most_entering); ++i) {
    weights_[outside_[i]] += rise_ * measure(outside_[i]) * random_.uniform();
  }
  if (best.bin != nullptr) make(best);
}

/// Tries the spare bins for each item outside from `next` on.
bool Exchanges::stow(std::size_t next, std::size_t& tries) {
  if (next == outside_.size()) return true;
  const std::int32_t item = outside_[next];
  const std::span<const double> size = problem_.sizes[item];
  for (std::size_t s = 0; s < spare_.size() && tries > 0; ++s) {
    const std::span<double> room = spare_room_[s];
    if (!std::ranges::equal(size, room, std::less_equal()) || !problem_.allows(item, spare_[s]) ||
        packer_.meets_rival(item, spare_[s], on_)) {
      continue;
    }
    --tries;
    on_[item] = spare_[s];
    std::ranges::transform(room, size, room.begin(), std::minus());
    if (stow(next + 1, tries)) return true;
    std::ranges::transform(room, size, room.begin(), std::plus());
    on_[item] = unplaced;
  }
  return false;
}

bool Exchanges::fills_spare_bins() {
  constexpr std::size_t most_tries = 200;
  constexpr std::size_t most_stowed = 2000;  // Bounds the recursion.
  if (spare_.empty() || outside_.size() > most_stowed) return outside_.empty();
  for (std::size_t d = 0; d < problem_.dimensions(); ++d) {
    double room = 0;
    for (std::size_t s = 0; s < spare_.size(); ++s)
      room += spare_room_[s][d] = with_rounding(problem_.room[spare_[s]][d]);
    for (const std::int32_t item : outside_) {
      room -= problem_.sizes[item][d];
      if (room < 0) return false;
    }
  }
  std::ranges::stable_sort(outside_, std::greater(), [&](std::int32_t item) { return packer_.bulk_of(item); });
  std::size_t tries = most_tries + outside_.size();
  return stow(0, tries);
}

bool Exchanges::run(std::size_t& budget, const Deadline& deadline) {
  double excess = 0;  // Over the least that was outside.
  for (; budget > 0 && !bins_.empty() && (budget % 16 != 0 || !deadline.passed()); --budget) {
    if (fills_spare_bins()) return true;
    const std::size_t before = undo_.size();
    step();
    for (std::size_t i = before; i < undo_.size(); ++i) {
      excess += undo_[i].second == unplaced ? -measure(undo_[i].first) : measure(undo_[i].first);
    }
    if (excess > 1e-12) continue;
    excess = 0;
    undo_.clear();
  }
  if (fills_spare_bins()) return true;
  for (auto change = undo_.rbegin(); change != undo_.rend(); ++change) on_[change->first] = change->second;
  return false;
}

}  // namespace gridwright
