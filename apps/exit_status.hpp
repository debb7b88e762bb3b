#pragma once

#include <cstdio>
#include <new>

#include <gridwright/core/error.hpp>

namespace gridwright::cli {

/// Runs a program, prints its fault if it has one, and gives the status to exit with.
template <class Program>
int exit_status_of(Program program) {
  const auto fail = [](const char* message, int status) {
    std::fprintf(stderr, "gridwright: %s\n", message);
    return status;
  };
  try {
    program();
    return 0;
  } catch (const InputError& fault) {
    return fail(fault.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& fault) {
    return fail(fault.what(), 1);
  }
}

}  // namespace gridwright::cli
