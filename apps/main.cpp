#include <cstdio>
#include <new>

#include <gridwright/core/error.hpp>

#include "command.hpp"

int main(int argc, char** argv) {
  const auto fail = [](const char* message, int status) {
    std::fprintf(stderr, "gridwright: %s\n", message);
    return status;
  };
  try {
    gridwright::cli::run_command_line(gridwright::cli::all_commands(), argc, argv);
    return 0;
  } catch (const gridwright::InputError& fault) {
    return fail(fault.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", 1);
  } catch (const std::exception& fault) {
    return fail(fault.what(), 1);
  }
}
