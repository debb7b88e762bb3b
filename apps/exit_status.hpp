#pragma once

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include <gridwright/core/error.hpp>

namespace gridwright::cli {

/// Prints the exception that is being handled, and gives the status to exit with.
inline int report_fault() {
  const auto fail = [](const char* message, int status) {
    std::fprintf(stderr, "gridwright: %s\n", message);
    return status;
  };
  try {
    throw;
  } catch (const InputError& fault) {
    return fail(fault.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& fault) {
    const bool lacks_threads = std::string_view(fault.what()).starts_with("pthread_create");
    return fail(lacks_threads ? "cannot start a thread: out of memory, or at the limit on processes" : fault.what(), 1);
  } catch (...) {
    std::abort();
  }
}

inline void prepare_for_faults() {
  // oneTBB's threads start further threads, and nothing catches it if they cannot.
  std::set_terminate([] {
    if (!std::current_exception()) std::abort();
    std::_Exit(report_fault());
  });
  // A file that passes `ulimit -f` is then reported as a full disk is.
  std::signal(SIGXFSZ, SIG_IGN);
  // A file that took the place of a closed standard stream would get what is printed.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// Runs a program, prints its fault if it has one, and gives the status to exit with.
template <class Program>
int exit_status_of(Program program) {
  try {
    prepare_for_faults();
    program();
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write standard output");
    return 0;
  } catch (const std::exception&) {
    return report_fault();
  }
}

}  // namespace gridwright::cli
