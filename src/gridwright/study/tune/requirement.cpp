#include <algorithm>
#include <cmath>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/study/tune/requirement.hpp>

namespace gridwright {
namespace {

/// That of a metric which a run does not have.
constexpr double utmost_violation = 1e6;

std::optional<double> parse_amount(std::string_view text, std::string_view metric) {
  if (const std::optional<double> number = parse_number(text)) return number;
  if (text.ends_with('%')) {
    const std::optional<double> percent = parse_number(trim(text.substr(0, text.size() - 1)));
    return percent ? std::optional(*percent / 100) : percent;
  }
  return metric.ends_with("bytes") ? parse_bytes(text) : parse_duration(text);
}

}  // namespace

Requirement::Requirement(std::string_view text) : text_(trim(text)) {
  metric_ = trim(take_while(text, [](char c) { return c != '<' && c != '>'; }));
  const std::string_view sign = take_while(text, [](char c) { return c == '<' || c == '>' || c == '='; });
  text = trim(text);
  is_upper_ = sign.starts_with('<');
  is_strict_ = sign.size() == 1;
  is_relative_ = text.ends_with('x') || text.ends_with('X');
  const std::optional<double> amount =
      is_relative_ ? parse_number(trim(text.substr(0, text.size() - 1))) : parse_amount(text, metric_);
  if (metric_.empty() || !is_one_of(sign, "< <= > >=") || !amount) {
    throw InputError(
        "--require: {} is not a requirement; write it in quotes, as 'p95_wait<=4h', 'utilization>=80%' or, against "
        "the baseline, 'max_wait<=1.5x'",
        quote(text_));
  }
  amount_ = *amount;
}

double Requirement::bound(const Datum& baseline) const {
  return is_relative_ ? amount_ * baseline[metric_].number() : amount_;
}

double Requirement::violation(const Datum& metrics, const Datum& baseline) const {
  const double limit = bound(baseline);
  const double excess = (metrics[metric_].number() - limit) * (is_upper_ ? 1 : -1);
  if (std::isnan(excess)) return utmost_violation;
  if (excess < 0 || (excess == 0 && !is_strict_)) return 0;
  return std::clamp(excess / (limit != 0 ? std::abs(limit) : 1), 1e-12, utmost_violation);
}

Datum Requirement::judge(const Datum& metrics, const Datum& baseline) const {
  Datum finding;
  finding.set("bound", bound(baseline)).set("value", metrics[metric_]).set("holds", violation(metrics, baseline) == 0);
  return finding;
}

}  // namespace gridwright
