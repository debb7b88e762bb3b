#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include <gridwright/core/interruption.hpp>

#include "bindings.hpp"

namespace gridwright::python {

/// Runs library code without the GIL. Ctrl-C abandons it with KeyboardInterrupt, and an exception in a callback on any
/// thread abandons it with that exception. `work` is given the flag that is raised in either case.
void run_released(const std::function<void(const std::atomic<bool>&)>& work);

/// One `run_released`, as the flag that stops it.
struct Call : std::atomic<bool> {
  /// The one that this thread works for.
  static Call& current();

  /// Ends it with the Python exception that is being handled. Needs the GIL.
  [[noreturn]] void abandon();

  std::exception_ptr fault;

  /// Held by a run that has Python policies. Threads that took turns at the GIL for each callback would be slower than
  /// one alone.
  std::recursive_mutex turn;
};

/// Runs Python code from within `run_released`.
template <class Step>
auto call_back(Step step) {
  check_interruption();
  const py::gil_scoped_acquire gil;
  try {
    return step();
  } catch (const py::error_already_set&) {
    Call::current().abandon();
  }
}

}  // namespace gridwright::python
