#include <algorithm>
#include <utility>

#include <gridwright/batch/cluster/closures.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>

namespace gridwright {

Closures::Closures(const Cluster& cluster) {
  for (const Reservation& reservation : cluster.reservations) {
    coming_.push_back({coming_.size(), &reservation, {reservation, cluster.zone, cluster.origin}});
    const Span span = reservation.span;
    steady_from_ = std::max(steady_from_, span.end < Time::never() ? span.end : span.start);
    first_end_ = std::min(first_end_, span.end);
  }
  std::ranges::stable_sort(coming_, std::less(), [](const Entry& entry) { return entry.reservation->span.start; });
}

void Closures::advance(Time now) {
  if (now >= week_end_) count_week(now);
  if (first_end_ > now) return;
  std::erase_if(coming_, [now](const Entry& entry) { return entry.reservation->span.end <= now; });
  first_end_ = Time::never();
  for (const Entry& entry : coming_) first_end_ = std::min(first_end_, entry.reservation->span.end);
}

void Closures::count_week(Time now) {
  // A repeating reservation wakes the scheduler every day on which jobs wait.
  constexpr std::size_t most_weeks = 10'000;
  week_end_ = now + 7 * day;
  const auto repeating = std::ranges::find_if(coming_, [](const Entry& it) { return !it.reservation->weekly.empty(); });
  if (repeating == coming_.end() || ++weeks_ <= most_weeks) return;
  throw InputError("the run would follow the repeating reservation {} for more than {}; check the jobs' times",
                   quote(repeating->reservation->name), format_count(most_weeks, "week"));
}

bool Closures::closes(Entry& entry, const ClusterJob& job, Span span) {
  const Reservation& reservation = *entry.reservation;
  if (std::cmp_equal(job.demand.reservation, entry.index)) return false;
  if (job.identity->is_admitted[entry.index] && !reservation.must_be_named) return false;
  for (Span held = entry.occurrences.first_after(span.start); held.start < span.end;
       held = entry.occurrences.first_after(held.end)) {
    if (std::min(held.end, span.end) - std::max(held.start, span.start) > reservation.longest_overlap) return true;
    if (held.end >= span.end) break;
  }
  return false;
}

void Closures::restrict(const ClusterJob& job, Span span, NodeSet& nodes, NodeSet& welcome) {
  welcome.clear();
  bool is_within_its_own = job.demand.reservation < 0;
  for (auto entry = coming_.begin(); entry != coming_.end() && entry->reservation->span.start < span.end; ++entry) {
    const Span held = entry->occurrences.first_after(span.start);
    if (std::cmp_equal(job.demand.reservation, entry->index)) {
      is_within_its_own = held.start <= span.start && span.end <= held.end;
      nodes &= entry->reservation->nodes;
    } else if (closes(*entry, job, span)) {
      nodes -= entry->reservation->nodes;
    } else if (held.start < span.end && job.identity->is_admitted[entry->index]) {
      welcome |= entry->reservation->nodes;
    }
  }
  if (!is_within_its_own) nodes.clear();
}

const Reservation* Closures::obstacle(const ClusterJob& job, Span span, const NodeSet& nodes) {
  for (Entry& entry : coming_) {
    const bool is_its_own = std::cmp_equal(job.demand.reservation, entry.index);
    if (is_its_own || (closes(entry, job, span) && entry.reservation->nodes.intersects(nodes)))
      return entry.reservation;
  }
  return nullptr;
}

Time Closures::next_opening(Time time) {
  Time next = Time::never();
  for (auto entry = coming_.begin(); entry != coming_.end() && entry->reservation->span.start < next; ++entry) {
    const Span held = entry->occurrences.first_after(time);
    for (const Time opening : {held.start, held.end - entry->reservation->longest_overlap, held.end}) {
      if (opening > time) next = std::min(next, opening);
    }
  }
  return next;
}

}  // namespace gridwright
