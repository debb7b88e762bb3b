#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/analysis/usage.hpp>
#include <gridwright/core/datum.hpp>
#include <gridwright/formats/read_options.hpp>
#include <gridwright/model/log.hpp>

namespace gridwright {

/// A question about usage, as a user puts it. Empty text leaves a choice at its default.
struct UsageRequest {
  std::vector<std::string> logs;
  std::optional<Log> in_memory;  ///< In place of the logs.
  ReadOptions reading;
  std::string from;
  std::string to;
  std::vector<std::string> by;
  std::map<std::string, std::vector<std::string>> only;  ///< From a column, such as `user`, to the names to keep.
  std::string filter;
  ChargeRule charge = ChargeRule::higher;
  std::string rates_file;
  std::string sort;  ///< A figure, with or without its unit.
  std::optional<std::size_t> top;
  bool is_reported = false;  ///< Whether `rows_by` will be asked for other keys.
};

/// Reads the logs and answers the request. Throws InputError.
class UsageStudy {
 public:
  explicit UsageStudy(const UsageRequest& request);
  UsageStudy(const UsageStudy&) = delete;
  UsageStudy& operator=(const UsageStudy&) = delete;

  /// The zone, window, charging rule and currency, and the records that were left out.
  [[nodiscard]] Datum terms() const;

  /// The names of the values that say what a row is about, which come before its figures.
  [[nodiscard]] std::vector<std::string> labels() const;

  /// Rows are made on demand, since there may be one for each of millions of runs.
  [[nodiscard]] std::size_t size() const { return report_.lines().size(); }
  [[nodiscard]] Datum row(std::size_t position) const { return row(query_, report_, report_.lines()[position]); }

  /// The rows that the request would give with other keys, order and `top`.
  [[nodiscard]] std::vector<Datum> rows_by(std::vector<std::string> keys, const std::string& sort = {},
                                           std::size_t top = SIZE_MAX) const;

  [[nodiscard]] const JobTable& jobs() const { return log_.jobs; }

  /// The sum of the rows that are not among the top ones; null if there are none.
  [[nodiscard]] Datum others() const;
  [[nodiscard]] Datum total() const { return figures(report_.total()); }

  /// A list: what each allocation grants, and what is used and left at the end of the window.
  [[nodiscard]] Datum allocations() const;

  /// A list of the runs that are furthest above their allocation.
  [[nodiscard]] Datum overruns() const;

  /// All but the rows: the total, those three, and the terms.
  [[nodiscard]] Datum overview() const;

  [[nodiscard]] std::vector<std::string> notices() const;

 private:
  /// If the window lies outside the logs, or begins well before they do.
  [[nodiscard]] std::optional<std::string> coverage_notice() const;
  /// Adds them to a record.
  [[nodiscard]] Datum figures(const UsageLine& line, Datum record = {}) const;
  [[nodiscard]] Datum moment(Time time) const;
  [[nodiscard]] double money(Amount smallest_units) const;
  [[nodiscard]] Datum row(const UsageQuery& query, const UsageReport& report, const UsageLine& line) const;

  Log log_;
  std::optional<Rates> rates_;
  UsageQuery query_;
  UsageReport report_;
};

}  // namespace gridwright
