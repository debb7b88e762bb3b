#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include <gridwright/search/executor.hpp>
#include <gridwright/study/sweep/variants.hpp>

// What sweeps and tuning keep of a run, and how they compare runs.
namespace gridwright {

/// How far a long call has come.
struct Progress {
  std::size_t done = 0;
  std::size_t total = 0;
  Seconds left = 0;
};

/// The caller's view of a long call. The functions are called on the leader, never two at a time.
struct Watch {
  std::function<void(const std::string&)> on_notice = [](const std::string&) {};
  std::function<void(const Progress&)> on_progress = [](const Progress&) {};
  const std::atomic<bool>* stop = nullptr;  ///< Once raised, no more runs are started.
};

/// A metric, and which way is better.
struct Criterion {
  std::string metric;
  bool is_maximized = false;

  /// Lower is better.
  [[nodiscard]] double cost(double value) const { return is_maximized ? -value : value; }
  [[nodiscard]] std::string_view option() const { return is_maximized ? "--maximize" : "--minimize"; }
};

/// The numbers of a summary.
Datum metrics_of(const Datum& summary);

/// Runs a variant. The outcome is a record of its `metrics`, and of what
/// `lost_work` needs; or else of the `error` that stopped it. The whole summary is copied out if there is a place.
Datum run_variant(const Variants& variants, const Choice& choice, const Conditions& conditions, bool is_audited,
                  Datum* summary = nullptr);

inline bool has_failed(const Datum& outcome) { return outcome["metrics"].is_null(); }

/// Roughly how many jobs a run refuses, cuts short or leaves out that the baseline ran; 0 only if there are none.
double lost_work(const Datum& outcome, const Datum& baseline);

/// Throws InputError, naming the option, unless `name` is one of the `metrics`.
void check_metric(std::string_view name, std::span<const std::string> metrics, std::string_view option);

/// The few of some metrics that people look at first. There must be one.
std::vector<std::string> usual_metrics(const Datum& metrics);

/// The jitter that gives a spread to a model that repeats itself under another seed; 0 if it does not, or has no jobs.
Seconds jitter_for(const Datum& outcome, const Datum& with_next_seed);
std::string jitter_notice(Seconds jitter);

/// The conditions of one of several seeds. The first is the scenario as it stands.
inline Conditions nth_seed(std::size_t index, Seconds jitter) { return {index, index > 0 ? jitter : 0}; }

/// Runs of one variant, each beside the baseline's with the same seed.
class PairedRuns {
 public:
  void add(const Datum& outcome, const Datum& baseline);

  /// The counts of `runs` and of those that `failed`, the first `error`, and whether any `loses_work`. Then records by
  /// metric: the `mean` with its 95% `interval`, the mean `difference` from the baseline with its 95% `noise`, and
  /// whether the one is `within_noise` of the other. Intervals are half widths, and null for a single run.
  [[nodiscard]] Datum figures() const;

 private:
  struct Samples {
    std::string metric;
    std::vector<double> values;
    std::vector<double> differences;
  };

  std::vector<Samples> samples_;
  std::size_t runs_ = 0;
  std::size_t failed_ = 0;
  Datum error_;
  bool loses_work_ = false;
};

/// Shares out `work(0)` to `work(count - 1)`, and gives every rank all the results.
std::vector<Datum> gather(Executor& executor, std::size_t count, const std::function<Datum(std::size_t)>& work);

}  // namespace gridwright
