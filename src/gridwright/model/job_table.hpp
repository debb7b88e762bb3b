#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <gridwright/core/column.hpp>

namespace gridwright {

/// How a run ended, or where it stands.
enum class JobState : std::uint8_t {
  unstated,
  pending,
  running,
  suspended,
  completed,
  failed,
  timeout,
  cancelled,
  requeued,
  preempted,
  node_failure,
  resized,
  held,
  rejected,
};

std::string_view to_string(JobState state);

/// Our own names and the usual ones of schedulers, in any letter case.
std::optional<JobState> parse_job_state(std::string_view text);

/// The most rows that a table may have.
inline constexpr std::size_t most_jobs = 1'000'000'000;

/// Jobs, a row per run: what every log is read into, and what every simulation consumes and produces.
/// Only `submit` must have a value in every row. A copy shares the columns' memory, so it is cheap.
/// `job_columns()` gives each column's meaning and unit.
struct JobTable {
  TextColumn id;
  NameColumn cluster;
  Column<std::int32_t> attempt;
  TextColumn name;

  Column<Time> submit;
  Column<Time> eligible;
  TextColumn after;
  Column<Seconds> runtime;
  Column<double> work;
  Column<Seconds> limit;

  Column<std::int32_t> cores;
  Column<std::int32_t> nodes;
  Column<double> memory;
  Column<double> memory_per_core;
  Column<double> disk;
  Column<std::int32_t> gpus;
  NameColumn gpu_type;
  NameColumn features;
  NameColumn licenses;
  Column<std::int32_t> exclusive;
  NameColumn groups;
  NameColumn reservation;

  NameColumn user;
  NameColumn group;
  NameColumn account;
  NameColumn queue;
  NameColumn qos;
  NameColumn site;
  NameColumn host;

  Column<double> input;
  Column<double> output;
  NameColumn data_location;
  TextColumn files;

  Column<Time> start;
  Column<Time> end;
  Column<JobState> state;
  NameColumn reason;
  TextColumn hosts;
  Column<std::int32_t> allocated_cores;
  Column<std::int32_t> allocated_gpus;
  Column<double> allocated_memory;
  Column<Seconds> cpu_seconds;
  Column<Seconds> suspended;
  Column<double> billing;
  Column<double> cost;
  Column<Time> logged_start;
  Column<Time> logged_end;

  /// The Unix time at which the table's clock reads 0, if the clock is tied to the calendar.
  std::optional<double> origin;

  [[nodiscard]] std::size_t size() const { return submit.size(); }

  /// Cores asked for, else those allocated, else 1.
  [[nodiscard]] std::int32_t cores_asked(Row row) const {
    return known_or(cores[row], known_or(allocated_cores[row], 1));
  }

  /// Cores allocated, else those asked for, else 1.
  [[nodiscard]] std::int32_t cores_held(Row row) const {
    return known_or(allocated_cores[row], known_or(cores[row], 1));
  }

  /// When the job was free to start. Waits count from here.
  [[nodiscard]] Time ready(Row row) const { return eligible[row] > submit[row] ? eligible[row] : submit[row]; }

  /// Adds another table's rows, moved onto this table's clock.
  void append(JobTable other);

  /// Keeps the given rows, in the given order. Needs memory for one more column at a time.
  void keep(std::span<const Row> rows);

  /// Makes room in the columns that are in use.
  void reserve(std::size_t rows);

  /// Drops the rows from `rows` on, including one that is half filled.
  void truncate(std::size_t rows);
};

}  // namespace gridwright
