#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace gridwright {

/// A date and time of day, in no particular zone. Fields out of range carry over: month 13 is next January.
struct CivilTime {
  int year = 1970;
  int month = 1;
  int day = 1;
  int hour = 0;
  int minute = 0;
  double second = 0;

  /// 0 for Monday to 6 for Sunday.
  [[nodiscard]] int weekday() const;
};

/// Converts between Unix seconds and the calendar of one place. Cheap to copy and safe to share between threads.
class Zone {
 public:
  /// The two instants that a clock reading can mean; they differ in the hour that is repeated in autumn.
  struct Instants {
    double earlier;
    double later;
  };

  /// UTC.
  Zone();

  /// An IANA name such as `Europe/Berlin`, or an offset east of Greenwich such as `+01:00`. Throws InputError.
  explicit Zone(std::string_view name);

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] Instants instants(const CivilTime& civil) const;
  [[nodiscard]] double unix_time(const CivilTime& civil) const { return instants(civil).earlier; }
  [[nodiscard]] CivilTime civil(double unix_time) const;

  /// "2025-03-01 14:00:00"
  [[nodiscard]] std::string format(double unix_time) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

/// How to read `01/02/2025`.
enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

/// Unix seconds of a date with an optional time and offset: ISO 8601, `2025-03`, `2013/3/15/0:0`, `15.3.2025`,
/// `15 Mar 2025`, `3/15/2025 2:30 PM`. Nothing for other text; throws InputError if only `order` could decide.
std::optional<double> parse_date(std::string_view text, const Zone& zone, DateOrder order = DateOrder::unknown);

}  // namespace gridwright
