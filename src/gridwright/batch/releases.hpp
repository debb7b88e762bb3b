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
      for (std::size_t i = block->size; i-- > 0;) visit((*block->releases)[i]);
    }
  }

 private:
  static constexpr std::size_t block_size = 64;
  using Storage = std::unique_ptr<std::array<Release, block_size>>;

  /// Blocks and their releases both run from latest to earliest, so that expiry pops from the back.
  struct Block {
    Time earliest;
    std::int32_t cores;
    std::uint32_t size;
    Storage releases;
  };

  std::int32_t expire_due(Time now);
  void split(std::size_t index);
  void settle(std::size_t index);
  Storage new_storage();

  std::vector<Block> blocks_;
  Storage spare_;
  Time earliest_ = Time::never();
};

}  // namespace gridwright
