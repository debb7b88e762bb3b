#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <variant>
#include <vector>

#include <gridwright/core/error.hpp>
#include <gridwright/model/matrix.hpp>

// Problems of putting work on processors, and their answers. Every number is non-negative.
namespace gridwright {

/// The cost of a forbidden processor, and the distance between processors that are not connected.
inline constexpr double impossible = std::numeric_limits<double>::infinity();

inline constexpr std::size_t most_processors = 4096;
inline constexpr std::size_t most_table_cells = 50'000'000;
inline constexpr double largest_cost = 1e30;

/// Throws InputError unless there is something to place and somewhere to put it, within the limits above.
void check_placement_size(std::size_t items, std::size_t processors, bool needs_table, const Place& place);

/// A refusal of the exact method that the other methods do not share.
struct ProgrammeTooLarge : InputError {
  using InputError::InputError;
};

/// The processor of each module or task.
using Assignment = std::vector<std::int32_t>;

/// What one module or task sends to another.
struct Traffic {
  std::int32_t from = 0;
  std::int32_t to = 0;
  double volume = 0;
};

/// Something that modules use up on their processor, such as memory.
struct ResourceLimit {
  std::string name;
  std::vector<double> need;      ///< Of each module.
  std::vector<double> capacity;  ///< Of each processor; may be infinite.
};

/// The most that counts as within a capacity, so that 0.1 and 0.2 fit into 0.3.
constexpr double with_rounding(double capacity) { return capacity * (1 + 1e-12); }

/// How many things there are, and their names if they have any.
struct Roster {
  std::size_t count = 0;
  std::vector<std::string> names;

  /// Its name, or else its number from 0.
  [[nodiscard]] std::string label(std::size_t index) const;

  /// The same for a message, with a name in quotes.
  [[nodiscard]] std::string mention(std::size_t index) const;
};

enum class Objective : std::uint8_t {
  total,       ///< All execution costs plus all traffic costs.
  bottleneck,  ///< The same for the busiest processor alone; both ends of some traffic pay for it.
};

/// Modules that talk to each other. Independent tasks are the case of a bottleneck without traffic.
struct AllocationProblem {
  Roster modules;
  Roster processors;
  Matrix execution;              ///< By module and processor; empty if running costs nothing.
  std::vector<Traffic> traffic;  ///< Each costs `traffic_weight * volume * distance[from's][to's]`.
  Matrix distance;
  double traffic_weight = 1;
  std::vector<ResourceLimit> limits;
  std::vector<std::vector<std::int32_t>> together;  ///< Each group shares a processor.
  std::vector<std::vector<std::int32_t>> apart;     ///< No two of a group share one.
  Objective objective = Objective::total;

  [[nodiscard]] double execution_cost(std::size_t module, std::size_t processor) const {
    return execution.empty() ? 0 : execution[module][processor];
  }
};

/// Processors as a workflow sees them.
struct Processors {
  Roster roster;
  std::vector<double> speed;  ///< 1 runs a task in its recorded time; empty if only the links are known.
  Matrix bandwidth;           ///< Bytes a second from one to another; may be infinite.
  Matrix latency;
};

/// Tasks with precedence. A processor runs one task at a time, and transfers do not slow each other.
struct Workflow {
  Roster tasks;
  Processors processors;
  Matrix execution;            ///< By task and processor.
  std::vector<Traffic> edges;  ///< `to` starts after `from` has ended and the volume has arrived.

  [[nodiscard]] double transfer_time(double volume, std::size_t from, std::size_t to) const {
    return from == to ? 0 : processors.latency[from][to] + volume / processors.bandwidth[from][to];
  }
};

/// The tasks with each after its parents. Throws InputError that names a cycle.
std::vector<std::int32_t> topological_order(const Workflow& workflow, const Place& place = {});

using PlacementProblem = std::variant<AllocationProblem, Workflow>;

const Roster& processors_of(const PlacementProblem& problem);

struct Placement {
  Assignment assignment;
  std::vector<double> start;  ///< Only for a workflow.
  double objective = impossible;
};

}  // namespace gridwright
