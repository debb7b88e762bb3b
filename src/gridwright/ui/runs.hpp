#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include <gridwright/core/datum.hpp>

namespace gridwright {
struct Source;
}

namespace gridwright::ui {

class Worker;

/// Checks and runs forms, and keeps the latest results in memory. Any thread may call anything.
class Runs {
 public:
  /// The form's `faults` and `notices`, its `toml`, and facts for its drawing. `isWhole` is missing if building the
  /// model took too long, or a later check took this one's place.
  Datum check(const Datum& form);

  /// Waits for the run's end. Returns `faults`, `notices`, and the `id` and `summary` of a result; or `isCancelled`.
  /// Throws InputError if another run is under way.
  Datum run(const Datum& form, const std::string& label);

  /// Of the run that is under way; null if there is none.
  [[nodiscard]] Datum progress() const;
  void cancel();

  /// The `id`, `label` and `scenario` of each result, oldest first. Those that are `isOfJobs` share a report, and so do
  /// the others.
  [[nodiscard]] Datum results() const;

  /// The page of one result, or of several against the first.
  [[nodiscard]] std::string report(const std::vector<std::string_view>& ids) const;

 private:
  struct Kept {
    std::string id;
    Datum form;
    std::shared_ptr<const Source> source;
  };

  Datum follow(Worker& worker, const Datum& form, const std::string& label);

  mutable std::mutex mutex_;
  std::weak_ptr<Worker> checker_;
  std::weak_ptr<Worker> runner_;
  bool is_cancelled_ = false;
  Datum progress_;
  std::size_t finished_ = 0;
  std::deque<Kept> kept_;
};

}  // namespace gridwright::ui
