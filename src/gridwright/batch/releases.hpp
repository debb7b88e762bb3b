#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// When running jobs give their cores back, in order of time. Held in blocks with their sums, so that a change or a
/// search touches one block and the list of blocks, however many jobs run.
class Releases {
 public:
  struct Release {
    Time time;
    std::int32_t cores;
  };

  /// Adds cores to the release at `time`, or takes them from it if negative.
  void change(Time time, std::int32_t cores);

  /// Removes the releases up to and including `now`, and returns their cores.
  std::int32_t expire(Time now) { return earliest_ <= now ? expire_due(now) : 0; }

  /// The first time by which `cores` have been released, with all that are by then. `never` if that many never are.
  [[nodiscard]] Release when_released(std::int64_t cores) const;

  /// Earliest first.
  template <class Visitor>
  void for_each(Visitor visit) const {
    for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
      const Entries& entries = *block->entries;
      for (std::size_t i = block->size; i-- > 0;) visit(Release{Time::of_ordinal(entries.times[i]), entries.cores[i]});
    }
  }

 private:
  static constexpr std::size_t block_size = 32;

  /// Times are ordinals, and 0 beyond the block's size. The second halves let a shift be of fixed length.
  struct Entries {
    std::array<std::uint64_t, 2 * block_size> times;
    std::array<std::int32_t, 2 * block_size> cores;
  };

  /// Blocks and their entries both run from latest to earliest, so that expiry pops from the back.
  struct Block {
    std::uint64_t earliest;
    std::int32_t cores;
    std::uint32_t size;
    std::unique_ptr<Entries> entries;
  };

  std::int32_t expire_due(Time now);
  void settle(std::size_t index);
  void split(std::size_t index);
  void remove(std::size_t index);
  std::unique_ptr<Entries> new_entries();

  std::vector<Block> blocks_;
  std::unique_ptr<Entries> spare_;
  Time earliest_ = Time::never();
};

}  // namespace gridwright
