#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string_view>

#include <gridwright/search/executor.hpp>

#include "command.hpp"

// What the commands that share out work have in common.
namespace gridwright::cli {

/// Threads in `gridwright`, and ranks in `gridwright-mpi`: each program defines it. 0 threads means the default.
std::unique_ptr<Executor> make_executor(std::size_t threads);

/// The executor that `--threads` asks for.
std::unique_ptr<Executor> executor_of(const Arguments& arguments);

/// From now on the first Ctrl-C or SIGTERM raises the flag that this returns, and the next ends the program.
const std::atomic<bool>& catch_interruption();

}  // namespace gridwright::cli
