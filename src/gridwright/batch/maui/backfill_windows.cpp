#include <algorithm>

#include <gridwright/batch/maui/backfill_windows.hpp>

namespace gridwright::maui {

void BackfillWindows::fill(const std::vector<Entry*>& jobs, Level level, const Starter& start) {
  const Availability& availability = state_.availability;
  const Time now = state_.now();
  gaps_.clear();
  ((window_ = availability.open()) &= availability.planned()).for_each([&](NodeId node) {
    gaps_.emplace_back(availability.full_from(node, now) - now, node);
  });
  std::ranges::sort(gaps_, std::greater());
  window_ = availability.open();

  for (Seconds length = 0; length < forever;) {
    for (; !gaps_.empty() && (gaps_.back().first <= length || !availability.open().contains(gaps_.back().second));
         gaps_.pop_back()) {
      window_.erase(gaps_.back().second);
    }
    std::int64_t free_cores = 0;
    (window_ &= availability.open()).for_each([&](NodeId node) { free_cores += availability.free_now(node).cores; });
    if (free_cores == 0) return;
    length = gaps_.empty() ? forever : gaps_.back().first;
    fill_window(jobs, level, length, free_cores, start);
  }
}

void BackfillWindows::fill_window(const std::vector<Entry*>& jobs, Level level, Seconds length, std::int64_t free_cores,
                                  const Starter& start) {
  const Entry::List last_list = level == Level::soft ? Entry::List::soft : Entry::List::hard;
  const auto is_candidate = [&](const Entry* entry) {
    return entry->cores <= free_cores && entry->list <= last_list && !entry->is_reserved &&
           state_.jobs[entry->id].estimate <= length && !priority_.standing(*entry).never_backfills;
  };
  const auto is_tried_before = [this](const Entry* a, const Entry* b) {
    return rules_.backfill == Backfill::best_fit && worth(*a) != worth(*b) ? worth(*a) > worth(*b) : outranks(a, b);
  };
  candidates_.clear();
  for (Entry* entry : jobs) {
    if (!is_candidate(entry)) continue;
    candidates_.push_back(entry);
    if (candidates_.size() == rules_.backfill_depth) break;
  }
  if (rules_.backfill == Backfill::best_fit) std::ranges::sort(candidates_, is_tried_before);
  if (rules_.backfill == Backfill::greedy) put_best_combination_first(free_cores);

  for (std::size_t next = 0; next < candidates_.size() && free_cores > 0; ++next) {
    Entry& entry = *candidates_[next];
    if (entry.cores > free_cores || !state_.place_now(entry.id, level, &window_)) continue;
    free_cores -= entry.cores;
    for (Entry* revealed : start(entry)) {
      if (is_candidate(revealed))
        candidates_.insert(std::ranges::upper_bound(candidates_, revealed, is_tried_before), revealed);
    }
  }
}

double BackfillWindows::worth(const Entry& entry) const {
  switch (rules_.backfill_metric) {
    case BackfillMetric::nodes:
      return state_.jobs[entry.id].demand.nodes;
    case BackfillMetric::seconds:
      return entry.limit;
    case BackfillMetric::core_seconds:
      return entry.cores * entry.limit;
    default:
      return entry.cores;
  }
}

/// Tries combinations depth first in order of priority, so that of equally good ones the first is kept.
void BackfillWindows::put_best_combination_first(std::int64_t free_cores) {
  std::vector<std::size_t> taken;
  std::vector<std::size_t> best;
  double value = 0;
  double best_value = 0;
  for (std::size_t next = 0, tried = 0; tried < rules_.most_schedules; ++tried) {
    for (; next < candidates_.size() && free_cores > 0; ++next) {
      if (candidates_[next]->cores > free_cores) continue;
      taken.push_back(next);
      free_cores -= candidates_[next]->cores;
      value += worth(*candidates_[next]);
    }
    if (value > best_value) {
      best = taken;
      best_value = value;
    }
    const bool cannot_be_beaten = free_cores == 0 && rules_.backfill_metric == BackfillMetric::cores;
    if (taken.empty() || cannot_be_beaten) break;
    free_cores += candidates_[taken.back()]->cores;
    value -= worth(*candidates_[taken.back()]);
    next = taken.back() + 1;
    taken.pop_back();
  }
  auto front = candidates_.begin();
  for (const std::size_t chosen : best) {
    const auto at = candidates_.begin() + static_cast<std::ptrdiff_t>(chosen);
    std::rotate(front++, at, at + 1);
  }
}

}  // namespace gridwright::maui
