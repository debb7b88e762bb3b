#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <gridwright/analysis/grouping.hpp>
#include <gridwright/analysis/meter.hpp>
#include <gridwright/analysis/rates.hpp>
#include <gridwright/core/calendar.hpp>

// Who used what, and what it costs.
namespace gridwright {

/// One line of a report or bill.
struct UsageLine {
  Usage usage;
  Amount cost = 0;  ///< In the currency's smallest unit.
  Row row = 0;      ///< One of its runs.
  std::uint32_t period = 0;
};

/// A figure that a line has, such as `core_seconds`.
struct UsageFigure {
  std::string_view key;
  double (*of)(const Usage& usage);  ///< NaN if unknown.
};

std::span<const UsageFigure> usage_figures();

/// Those of `grouping_keys` and `period_names`, and `job` for a line per run.
std::vector<std::string_view> usage_keys();

struct UsageQuery {
  Window window;
  Zone zone;
  ChargeRule charge = ChargeRule::higher;
  std::vector<std::string> keys;
  std::function<bool(Row)> selects;  ///< Every run, if empty.
  const Rates* rates = nullptr;

  /// Lines go from the highest value down; in the order of their keys if this is empty.
  std::function<double(const UsageLine&)> rank;
  std::size_t top = SIZE_MAX;
};

/// Divides a table's runs among lines. Time is linear in the runs and the periods that each touches.
class UsageReport {
 public:
  /// Both arguments must outlive the report. Throws InputError.
  UsageReport(const JobTable& jobs, const UsageQuery& query);

  [[nodiscard]] std::span<const UsageLine> lines() const { return lines_; }

  /// The sum of the lines that are not among the top ones; nothing if there are none.
  [[nodiscard]] const std::optional<UsageLine>& others() const { return others_; }

  /// A run counts once here, however many periods it touches. The cost is the sum of the lines' costs.
  [[nodiscard]] const UsageLine& total() const { return total_; }

  /// What a line has for the query's `key`th key.
  [[nodiscard]] std::string label(const UsageLine& line, std::size_t key) const;

  /// The runs that are furthest above their allocation, worst first.
  [[nodiscard]] std::span<const UsageLine> overruns() const { return overruns_; }

  /// Jobs that were still waiting when the log was written. They are not yet runs.
  [[nodiscard]] std::size_t waiting() const { return waiting_; }

 private:
  class Builder;

  const JobTable& jobs_;
  const UsageQuery& query_;
  std::vector<Groups> groups_;  ///< For each key; empty for a period or `job`.
  std::vector<Time> cuts_;      ///< Between the periods.
  std::vector<UsageLine> lines_;
  std::optional<UsageLine> others_;
  UsageLine total_;
  std::vector<UsageLine> overruns_;
  std::size_t waiting_ = 0;
};

}  // namespace gridwright
