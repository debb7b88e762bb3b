#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <gridwright/place/exact/programme.hpp>
#include <gridwright/search/bytes.hpp>
#include <gridwright/search/deadline.hpp>

// COIN-OR CBC, in the program `gridwright-cbc` that stands beside this one.
namespace gridwright {

struct SolverLimits {
  double cutoff = impossible;  ///< Only solutions that cost less are wanted.
  std::size_t nodes = 0;       ///< 0 for no limit.
};

struct SolverReport {
  bool is_complete = false;  ///< The whole tree has been searched.
  double bound = 0;
  std::size_t nodes = 0;
  std::vector<double> values;  ///< A better solution, if this report brings one.
};

/// Calls `on_report` as the solver goes, and returns the last report, with the best solution.
SolverReport solve_programme(const Programme& programme, const SolverLimits& limits, const Deadline& deadline,
                             const std::function<void(const SolverReport&)>& on_report = {});

/// The two programs talk over a socket. Sending is false, and receiving gives nothing, once the other end has gone.
bool send_message(int socket, const Bytes& message);
std::optional<Bytes> receive_message(int socket);

}  // namespace gridwright
