#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace gridwright {

/// A function that can be left half way and taken up again. It and its caller never run at the same time.
class Strand {
 public:
  Strand() = default;
  Strand(const Strand&) = delete;
  Strand& operator=(const Strand&) = delete;

  /// The function has returned by now.
  virtual ~Strand() = default;

  /// Runs the function until it suspends or returns.
  virtual void resume() = 0;

  /// Called from within the function.
  virtual void suspend() = 0;
};

/// Makes a strand of a function that never throws. The first `resume` starts it.
using StrandMaker = std::function<std::unique_ptr<Strand>(std::function<void()> function)>;

/// Stacks that are switched within the calling thread. Only the pages that a function touches take memory.
/// A maker serves one run at a time.
StrandMaker fibers(std::size_t stack_bytes = std::size_t{1} << 20);

/// A thread for each: far slower, but safe for code that keeps state per thread, as an interpreter does.
StrandMaker threads();

}  // namespace gridwright
