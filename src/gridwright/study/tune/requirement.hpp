#pragma once

#include <string>
#include <string_view>

#include <gridwright/core/datum.hpp>

namespace gridwright {

/// A bound on a metric: `p95_wait<=4h`, `utilization>=80%`, or as a multiple of the baseline's, `max_wait<=1.5x`.
class Requirement {
 public:
  /// Throws InputError.
  explicit Requirement(std::string_view text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::string& metric() const { return metric_; }
  [[nodiscard]] bool is_relative() const { return is_relative_; }

  /// By how much some metrics miss the bound, as a share of it; 0 only if they keep it.
  [[nodiscard]] double violation(const Datum& metrics, const Datum& baseline) const;

  /// The `bound`, the `value` and whether it `holds`.
  [[nodiscard]] Datum judge(const Datum& metrics, const Datum& baseline) const;

 private:
  [[nodiscard]] double bound(const Datum& baseline) const;

  std::string text_;
  std::string metric_;
  double amount_ = 0;
  bool is_upper_ = true;
  bool is_strict_ = false;
  bool is_relative_ = false;
};

}  // namespace gridwright
