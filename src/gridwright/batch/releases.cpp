#include <algorithm>

#include <gridwright/batch/releases.hpp>
#include <gridwright/core/bisect.hpp>

namespace gridwright {

void Releases::change(Time time, std::int32_t cores) {
  if (blocks_.empty()) blocks_.push_back({time, 0, 0, new_storage()});
  const std::size_t index =
      count_before(blocks_.begin(), blocks_.size() - 1, [time](const Block& block) { return block.earliest > time; });
  Block& block = blocks_[index];
  Release* const first = block.releases->data();
  Release* const last = first + block.size;
  Release* const at = first + count_before(first, block.size, [time](Release other) { return other.time > time; });
  block.cores += cores;
  if (at == last || at->time != time) {
    std::copy_backward(at, last, last + 1);
    *at = {time, cores};
    ++block.size;
  } else if ((at->cores += cores) == 0) {
    std::copy(at + 1, last, at);
    --block.size;
  }
  settle(index);
}

std::int32_t Releases::expire_due(Time now) {
  std::int32_t released = 0;
  while (earliest_ <= now) {
    Block& block = blocks_.back();
    const std::int32_t cores = (*block.releases)[--block.size].cores;
    block.cores -= cores;
    released += cores;
    settle(blocks_.size() - 1);
  }
  return released;
}

Releases::Release Releases::when_released(std::int64_t cores) const {
  std::int32_t released = 0;
  for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
    if (released + block->cores < cores) {
      released += block->cores;
      continue;
    }
    const Release* release = block->releases->data() + block->size;
    while (released < cores) released += (--release)->cores;
    return {release->time, released};
  }
  return {Time::never(), released};
}

void Releases::settle(std::size_t index) {
  Block& block = blocks_[index];
  if (block.size == 0) {
    spare_ = std::move(block.releases);
    blocks_.erase(blocks_.begin() + static_cast<std::ptrdiff_t>(index));
  } else {
    block.earliest = (*block.releases)[block.size - 1].time;
    if (block.size == block_size) split(index);
  }
  earliest_ = blocks_.empty() ? Time::never() : blocks_.back().earliest;
}

void Releases::split(std::size_t index) {
  constexpr std::uint32_t half = block_size / 2;
  Block& later = blocks_[index];
  Block earlier{later.earliest, 0, half, new_storage()};
  for (std::size_t i = 0; i < half; ++i) earlier.cores += ((*earlier.releases)[i] = (*later.releases)[half + i]).cores;
  later.earliest = (*later.releases)[half - 1].time;
  later.cores -= earlier.cores;
  later.size = half;
  blocks_.insert(blocks_.begin() + static_cast<std::ptrdiff_t>(index) + 1, std::move(earlier));
}

Releases::Storage Releases::new_storage() {
  return spare_ ? std::move(spare_) : std::make_unique<std::array<Release, block_size>>();
}

}  // namespace gridwright
