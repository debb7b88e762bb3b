#pragma once

#include <string>
#include <string_view>

#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/job_table.hpp>

namespace gridwright::logs {

/// One run as a scheduler's record describes it. Times are Unix seconds and sizes MiB; NaN is unknown.
struct Run {
  static constexpr double none = unknown<double>;

  std::string_view id, cluster, name, user, group, account, queue, qos, hosts;
  JobState state = JobState::unstated;

  double submit = none;
  double eligible = none;
  double start = none;  ///< Unknown if it never started.
  double end = none;    ///< For a run that is still going, when the log was written.
  Seconds suspended = 0;
  Seconds limit = none;
  Seconds cpu_seconds = none;

  double cores = none;
  double nodes = none;
  double gpus = none;    ///< In total.
  double memory = none;  ///< In total.
  double memory_per_core = none;
  double billing = none;
  bool lacks_allocation = false;  ///< It started, but the record names nothing that it held.

  bool is_exclusive = false;
  std::string_view gpu_type, reservation;
  std::string features, licenses, after, groups;
};

/// Adds up the time for which a run was suspended, from the records of each change.
class Suspension {
 public:
  void begin(double time) { since_ = known_or(since_, time); }
  void end(double time) {
    past_ = until(time);
    since_ = Run::none;
  }

  /// With the part that has not ended by then.
  [[nodiscard]] Seconds until(double time) const { return past_ + (time > since_ ? time - since_ : 0); }

 private:
  Seconds past_ = 0;
  double since_ = Run::none;
};

/// Throws InputError for a time before 1970, or thousands of years on.
void check_time(double time);

/// Throws InputError if the run makes no sense.
void check_run(const Run& run);

/// Checks the run, and then adds its row.
void add_run(const Run& run, const WantedColumns& wanted, JobTable& jobs);

/// Adds an item to a list such as `Run::features`.
void append_item(std::string& list, std::string_view item, char separator);

}  // namespace gridwright::logs
