#pragma once

namespace gridwright {

/// Puts off Ctrl-C, SIGTERM and SIGHUP while it lives, on all threads. It is for the moment that a few renames take.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();
};

}  // namespace gridwright
