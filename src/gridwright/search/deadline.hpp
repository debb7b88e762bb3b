#pragma once

#include <atomic>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// When work must end: some wall time after construction, or as soon as a flag is raised.
class Deadline {
 public:
  Deadline() : Deadline(forever) {}

  /// The flag, if any, must outlive this and its copies.
  explicit Deadline(Seconds length, const std::atomic<bool>* interrupted = nullptr);

  /// Costs about 30 ns.
  [[nodiscard]] bool passed() const { return left() <= 0; }
  [[nodiscard]] bool was_interrupted() const { return interrupted_ != nullptr && interrupted_->load(); }

  [[nodiscard]] Seconds elapsed() const;
  [[nodiscard]] Seconds length() const { return length_; }
  [[nodiscard]] Seconds left() const;

  /// The share of the time that is gone: 0 if there is no limit, and 1 once the deadline has passed.
  [[nodiscard]] double progress() const { return passed() ? 1 : elapsed() / length_; }

  /// Deadlines that start now and heed the same flag: of a given length, or for a share of what is left.
  [[nodiscard]] Deadline lasting(Seconds length) const { return Deadline(length, interrupted_); }
  [[nodiscard]] Deadline share(double part) const { return lasting(part * left()); }

 private:
  Seconds start_;
  Seconds length_;
  const std::atomic<bool>* interrupted_;
};

}  // namespace gridwright
