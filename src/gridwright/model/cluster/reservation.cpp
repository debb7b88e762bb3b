#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/model/cluster/reservation.hpp>

namespace gridwright {

bool Reservation::admits(const Credentials& names) const {
  bool is_listed = false;
  for (const Credential kind : all_credentials) {
    for (const std::string& entry : access[kind]) {
      const bool denies = entry.starts_with('!');
      if (denies && entry.substr(1) == names[kind]) return false;
      is_listed |= entry == names[kind] || entry == "ALL";
    }
  }
  const auto only_denies = [](const std::vector<std::string>& list) {
    return !list.empty() && std::ranges::all_of(list, [](const std::string& entry) { return entry.starts_with('!'); });
  };
  const auto allows = [&](const std::vector<std::string>& list) { return !list.empty() && !only_denies(list); };
  return is_listed || (std::ranges::any_of(access.items, only_denies) && std::ranges::none_of(access.items, allows));
}

bool Reservation::may_be_named_by(const Credentials& names) const {
  return admits(names) || std::ranges::all_of(access.items, &std::vector<std::string>::empty);
}

std::vector<int> parse_weekdays(std::string_view text) {
  const auto number_of = [](std::string_view name) {
    constexpr std::array<std::string_view, 7> days{"monday", "tuesday",  "wednesday", "thursday",
                                                   "friday", "saturday", "sunday"};
    const auto is_named = [lower = to_lower(name)](std::string_view full) {
      return lower.size() >= 3 && full.starts_with(lower);
    };
    return static_cast<int>(std::ranges::find_if(days, is_named) - days.begin());
  };
  if (is_one_of(text, "all")) text = "mon-sun";
  const int first = number_of(take_until(text, '-'));
  const int last = text.empty() ? first : number_of(text);
  if (std::max(first, last) == 7) return {};
  std::vector<int> days{first};
  while (days.back() != last) days.push_back((days.back() + 1) % 7);
  return days;
}

void repeat_daily(Reservation& reservation, const std::vector<int>& days, Seconds start, Seconds end) {
  for (const int number : days) {
    reservation.weekly.emplace_back(number * day + start, number * day + end + (end > start ? 0 : day));
  }
  std::ranges::sort(reservation.weekly);
}

Occurrences::Occurrences(const Reservation& reservation, Zone zone, std::optional<double> origin)
    : reservation_(&reservation), zone_(origin ? std::move(zone) : Zone()), origin_(origin.value_or(4 * day)) {}

Span Occurrences::first_after(Time time) {
  if (reservation_->weekly.empty())
    return reservation_->span.end > time ? reservation_->span : Span{Time::never(), Time::never()};
  constexpr Seconds longest_remembered = 60 * week;
  if (known_.empty() || time < known_from_ || time > known_from_ + longest_remembered) {
    known_from_ = time;
    known_ = {find(time)};
  }
  while (known_.back().end <= time) known_.push_back(find(known_.back().end));
  return *std::ranges::partition_point(known_, [time](Span span) { return span.end <= time; });
}

Span Occurrences::find(Time time) const {
  const Span& valid = reservation_->span;
  time = std::max(time, valid.start);
  const CivilTime today = zone_.civil(origin_ + time.seconds());
  for (int monday = today.day - today.weekday() - 7; time < valid.end; monday += 7) {
    const auto at = [&](Seconds of_week) {
      return Time(zone_.unix_time({today.year, today.month, monday, 0, 0, of_week}) - origin_);
    };
    for (const auto& [start, end] : reservation_->weekly) {
      if (at(end) <= time) continue;
      if (at(start) >= valid.end) return {Time::never(), Time::never()};
      return {std::max(at(start), valid.start), std::min(at(end), valid.end)};
    }
  }
  return {Time::never(), Time::never()};
}

}  // namespace gridwright
