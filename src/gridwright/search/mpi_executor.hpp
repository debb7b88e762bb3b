#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include <gridwright/search/executor.hpp>

// Link gridwright::search_mpi for these.
namespace gridwright {

/// Calls `program(is_leader)` on this rank between the start and the end of MPI. A rank that returns or throws
/// releases the others from their executors, so that none waits for ever. The leader throws the fault of the lowest
/// rank that had one; the others return quietly.
void run_on_ranks(int& argc, char**& argv, const std::function<void(bool)>& program);

/// An executor over `threads` threads on every rank, the leader included. Only inside `run_on_ranks`.
std::unique_ptr<Executor> make_mpi_executor(std::size_t threads);

}  // namespace gridwright
