#pragma once

#include <array>

#include <gridwright/place/packing/fits.hpp>

namespace gridwright {

/// The local search of packing. Items wait outside the bins, and are exchanged one or two at a time for up to two of a
/// bin's, so that what is outside weighs the least. An item gains weight while it waits, so awkward ones get in and
/// easy ones come out.
class Exchanges {
 public:
  struct Goal {
    std::vector<std::int32_t> bins;   ///< Whose items may be exchanged.
    std::vector<std::int32_t> spare;  ///< Empty bins, which take all that is outside as soon as they can.
    std::vector<std::int32_t> outside;
    bool counts_items = false;  ///< Leave the fewest items outside, and not the least bulk.
  };

  /// Works on `on`, in which the items outside have no bin.
  Exchanges(const Packer& packer, Assignment& on, Goal goal, Random& random);

  /// Takes steps off `budget` until nothing is outside, and returns whether that came about. If not, `on` is left as it
  /// was when the least was outside.
  bool run(std::size_t& budget, const Deadline& deadline);

 private:
  /// No, one or two items.
  struct Group {
    double weight = 0;
    std::array<std::int32_t, 2> items{unplaced, unplaced};
  };

  struct Groups {
    std::vector<Group> groups;
    std::vector<double> amounts;  ///< By group and dimension.
  };

  struct Bin {
    std::int32_t id;
    std::vector<std::int32_t> items;
    Groups exits;  ///< With the room that each would leave. Empty until needed.
  };

  struct Move {
    double gain = -impossible;
    Bin* bin = nullptr;
    Group entry;
    Group exit;
  };

  [[nodiscard]] double measure(std::int32_t item) const { return counts_items_ ? 1 : packer_.bulk_of(item); }
  void list_groups(std::vector<std::int32_t>& items, std::size_t most, Groups& list);
  void add_amounts(Groups& list, std::span<const double> base) const;
  void list_exits(Bin& bin);
  void find_move(Bin& bin, Move& best);
  [[nodiscard]] bool may_enter(const Group& entry, const Group& exit, std::int32_t bin) const;
  void make(const Move& move);
  void step();
  bool fills_spare_bins();
  bool stow(std::size_t next, std::size_t& tries);

  const Packer& packer_;
  const Packing& problem_;
  Assignment& on_;
  Random& random_;
  std::vector<Bin> bins_;
  std::vector<std::int32_t> spare_;
  Matrix spare_room_;
  std::vector<std::int32_t> outside_;
  bool counts_items_;
  double rise_;  ///< Of a waiting item's weight, as a share of its measure.
  std::vector<double> weights_;
  std::vector<std::pair<std::int32_t, std::size_t>> barred_;  ///< By item: the bin that it left, and until which step.
  std::vector<std::pair<std::int32_t, std::int32_t>> undo_;   ///< Items and their bins since the best state.
  Groups entries_;
  std::vector<double> scratch_;
  std::size_t steps_ = 0;
};

}  // namespace gridwright
