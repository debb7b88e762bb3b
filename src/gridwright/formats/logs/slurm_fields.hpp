#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include <gridwright/core/calendar.hpp>
#include <gridwright/formats/logs/run.hpp>

// What sacct's text, sacct's JSON and jobcomp have in common.
namespace gridwright::logs {

/// The instants that a clock reading can mean; both unknown for "None" or "Unknown".
using Stamp = Zone::Instants;

/// Reads Slurm's local times and Unix seconds. It remembers the days that it has seen, so each thread needs its own.
class StampReader {
 public:
  explicit StampReader(Zone zone, DateOrder order = DateOrder::unknown) : zone_(std::move(zone)), order_(order) {}

  /// Unknown for junk. Throws InputError for a date with two readings.
  Stamp loose(std::string_view text);

  /// Throws InputError for junk.
  Stamp needed(std::string_view what, std::string_view text);

 private:
  struct Day {
    int date = 0;         ///< As YYYYMMDD.
    double midnight = 0;  ///< Unknown if the clocks change on that day, or there is no such day.
  };

  [[nodiscard]] Stamp other(std::string_view text) const;

  Zone zone_;
  DateOrder order_;
  std::array<Day, 64> days_;
};

struct SlurmTimes {
  Stamp submit, eligible, start, end;
  Seconds elapsed = Run::none;
  Seconds suspended = Run::none;
};

/// Sets a run's times. Elapsed outranks the stamps, and tells which of the repeated autumn hours they mean.
/// Returns false if the stamps are an hour off, as when clocks changed in a zone other than the one given.
bool set_times(const SlurmTimes& times, Run& run);

JobState slurm_state(std::string_view text);

/// A time limit given as a duration or in minutes; `forever` for "UNLIMITED" and "Partition_Limit".
Seconds slurm_limit(std::string_view text);

/// Notes one of a run's trackable resources, such as `gres/gpu:a100`. Memory is in MiB.
class TresReader {
 public:
  explicit TresReader(Run& run) : run_(run) {}

  void add(std::string_view name, double count);

  /// A list such as `cpu=2,mem=4G,gres/gpu=1`.
  void add_list(std::string_view list);

 private:
  Run& run_;
  bool has_gpu_total_ = false;
};

/// Counts the GPUs of an older list such as `gpu:a100:2`, and notes their type.
double gres_gpus(std::string_view list, Run& run);

/// Notes the dependencies and `--exclusive` of an sbatch command.
void read_submit_line(std::string_view command, Run& run);

}  // namespace gridwright::logs
