#pragma once

#include <atomic>

// Abandons a long call from outside, as an embedding program does at Ctrl-C.
namespace gridwright {

/// Unwinds such a call. It is no std::exception, so that nothing takes it for a run that failed.
struct Interrupted {};

/// While this lives, the work that this thread does or hands to others throws Interrupted soon after the flag is
/// raised.
class Interruptible {
 public:
  /// Null for work that is not to be interrupted.
  explicit Interruptible(const std::atomic<bool>* flag);
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;
  ~Interruptible();

  /// This thread's flag, for another that is to work for it.
  static const std::atomic<bool>* flag();

 private:
  const std::atomic<bool>* outer_;
};

/// Throws Interrupted if this thread's flag is raised.
void check_interruption();

}  // namespace gridwright
