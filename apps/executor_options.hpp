#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string_view>

#include <gridwright/search/executor.hpp>

#include "command.hpp"

// What the commands that share out work have in common.
namespace gridwright::cli {

inline constexpr Option threads_option{"threads", "N", "Threads to use; by default every core, or one per MPI rank"};

/// Threads in `gridwright`, and ranks in `gridwright-mpi`: each program defines it. 0 threads means the default.
std::unique_ptr<Executor> make_executor(std::size_t threads);

/// The executor that `--threads` asks for.
std::unique_ptr<Executor> executor_of(const Arguments& arguments);

/// An option's whole number, or `otherwise` if it was not given. Throws InputError.
std::size_t count_option(const Arguments& arguments, std::string_view option, std::size_t otherwise,
                         std::size_t least = 1, std::size_t most = std::size_t{1} << 53);

/// From now on the first Ctrl-C or SIGTERM raises the flag that this returns, and the next ends the program.
const std::atomic<bool>& catch_interruption();

}  // namespace gridwright::cli
