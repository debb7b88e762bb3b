#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace gridwright {

/// The memory or disk of a node that does not state it: more than any request.
inline constexpr std::int32_t ample = 1 << 30;

/// What a node has, or a job takes of one. Memory and disk are MiB.
struct Resources {
  std::int32_t cores = 0;
  std::int32_t gpus = 0;
  std::int32_t memory = 0;
  std::int32_t disk = 0;

  bool operator==(const Resources&) const = default;

  Resources& operator+=(const Resources& other) { return *this = *this + other; }
  Resources& operator-=(const Resources& other) { return *this = *this - other; }

  friend Resources operator+(const Resources& a, const Resources& b) {
    return {a.cores + b.cores, a.gpus + b.gpus, a.memory + b.memory, a.disk + b.disk};
  }

  friend Resources operator-(const Resources& a, const Resources& b) {
    return {a.cores - b.cores, a.gpus - b.gpus, a.memory - b.memory, a.disk - b.disk};
  }

  friend Resources operator*(const Resources& a, std::int32_t times) {
    return {a.cores * times, a.gpus * times, a.memory * times, a.disk * times};
  }

  [[nodiscard]] bool fits_in(const Resources& room) const {
    return cores <= room.cores && gpus <= room.gpus && memory <= room.memory && disk <= room.disk;
  }
};

inline Resources least_of(const Resources& a, const Resources& b) {
  return {std::min(a.cores, b.cores), std::min(a.gpus, b.gpus), std::min(a.memory, b.memory), std::min(a.disk, b.disk)};
}

/// An amount as a field of Resources: rounded up, and no more than `ample`.
inline std::int32_t whole_amount(double amount) {
  return static_cast<std::int32_t>(std::min<double>(std::ceil(amount), ample));
}

}  // namespace gridwright
