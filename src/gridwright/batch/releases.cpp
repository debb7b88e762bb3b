#include <algorithm>
#include <cstring>
#include <utility>

#include <gridwright/batch/releases.hpp>
#include <gridwright/core/bisect.hpp>

namespace gridwright {
namespace {

/// Moves half an array by one place. That is more than need be, but takes no branch on the length.
template <class T, std::size_t Size>
void shift(std::array<T, Size>& items, std::size_t from, std::size_t to) {
  std::memmove(&items[to], &items[from], Size / 2 * sizeof(T));
}

}  // namespace

inline void Releases::settle(std::size_t index) {
  Block& block = blocks_[index];
  if (block.size == 0) return remove(index);
  block.earliest = block.entries->times[block.size - 1];
  earliest_ = Time::of_ordinal(blocks_.back().earliest);
  if (block.size == block_size) split(index);
}

void Releases::change(Time time, std::int32_t cores) {
  const std::uint64_t key = time.ordinal();
  if (blocks_.empty()) blocks_.push_back({key, 0, 0, new_entries()});
  const std::size_t index =
      count_before(blocks_.data(), blocks_.size() - 1, [key](const Block& block) { return block.earliest > key; });
  Block& block = blocks_[index];
  Entries& entries = *block.entries;

  constexpr std::size_t stride = 4;
  std::size_t at = 0;
#pragma GCC unroll 8
  for (std::size_t i = stride - 1; i < block_size - 1; i += stride)
    at += static_cast<std::size_t>(entries.times[i] > key);
  at *= stride;
  at += count_before(&entries.times[at], stride - 1, [key](std::uint64_t other) { return other > key; });

  block.cores += cores;
  if (entries.times[at] != key) {
    shift(entries.times, at, at + 1);
    shift(entries.cores, at, at + 1);
    entries.times[at] = key;
    entries.cores[at] = cores;
    ++block.size;
  } else if ((entries.cores[at] += cores) == 0) {
    shift(entries.times, at + 1, at);
    shift(entries.cores, at + 1, at);
    --block.size;
  } else {
    return;
  }
  settle(index);
}

std::int32_t Releases::expire_due(Time now) {
  std::int32_t released = 0;
  while (earliest_ <= now) {
    Block& block = blocks_.back();
    const std::int32_t cores = block.entries->cores[--block.size];
    block.entries->times[block.size] = 0;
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
    std::size_t at = block->size;
    while (released < cores) released += block->entries->cores[--at];
    return {Time::of_ordinal(block->entries->times[at]), released};
  }
  return {Time::never(), released};
}

void Releases::split(std::size_t index) {
  constexpr std::uint32_t half = block_size / 2;
  Block& later = blocks_[index];
  Block earlier{later.earliest, 0, half, new_entries()};
  for (std::size_t i = 0; i < half; ++i) {
    earlier.entries->times[i] = std::exchange(later.entries->times[half + i], 0);
    earlier.entries->cores[i] = later.entries->cores[half + i];
    earlier.cores += earlier.entries->cores[i];
  }
  later.earliest = later.entries->times[half - 1];
  later.cores -= earlier.cores;
  later.size = half;
  blocks_.insert(blocks_.begin() + static_cast<std::ptrdiff_t>(index) + 1, std::move(earlier));
}

void Releases::remove(std::size_t index) {
  spare_ = std::move(blocks_[index].entries);
  blocks_.erase(blocks_.begin() + static_cast<std::ptrdiff_t>(index));
  earliest_ = blocks_.empty() ? Time::never() : Time::of_ordinal(blocks_.back().earliest);
}

std::unique_ptr<Releases::Entries> Releases::new_entries() {
  return spare_ ? std::move(spare_) : std::make_unique<Entries>();
}

}  // namespace gridwright
