#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gridwright/core/calendar.hpp>
#include <gridwright/core/time.hpp>
#include <gridwright/model/cluster/credentials.hpp>
#include <gridwright/model/cluster/node_set.hpp>

namespace gridwright {

inline constexpr Seconds week = 7 * day;

/// From `start` up to, but not including, `end`.
struct Span {
  Time start;
  Time end;
};

/// Whole nodes that are kept for certain jobs, or for none. The scheduler knows of it in advance.
struct Reservation {
  std::string name;
  NodeSet nodes;
  Span span{Time::dawn(), Time::never()};

  /// If there are any, it holds only at these times of each week: seconds from Monday 0:00, local time, in order.
  std::vector<std::pair<Seconds, Seconds>> weekly;

  /// Any match admits a job, unless it also matches a name written with a leading `!`. `ALL` matches every name.
  ByCredential<std::vector<std::string>> access;
  Seconds longest_overlap = 0;  ///< Also admits any job that overlaps it by no more than this.
  bool must_be_named = false;   ///< Only by a job that asks for it.

  [[nodiscard]] bool admits(const Credentials& names) const;

  /// Whether a job may ask for it by name. With no access list, any may.
  [[nodiscard]] bool may_be_named_by(const Credentials& names) const;
};

/// The days, from 0 for Monday, of `mon`, `Monday`, `mon-fri` or `all`. None for other text.
std::vector<int> parse_weekdays(std::string_view text);

/// Sets `weekly` from times of day on days numbered from 0 for Monday. An end not after the start is on the next day.
void repeat_daily(Reservation& reservation, const std::vector<int>& days, Seconds start, Seconds end);

/// The times at which a reservation holds.
class Occurrences {
 public:
  /// Without an origin, the clock reads 0 on a Monday at midnight.
  Occurrences(const Reservation& reservation, Zone zone, std::optional<double> origin);

  /// The first that ends after `time`. It starts `never` if there is none.
  Span first_after(Time time);

 private:
  [[nodiscard]] Span find(Time time) const;

  const Reservation* reservation_;
  Zone zone_;
  double origin_;

  // Occurrences in a row, of which the first is the first that ends after `known_from_`.
  std::vector<Span> known_;
  Time known_from_;
};

}  // namespace gridwright
