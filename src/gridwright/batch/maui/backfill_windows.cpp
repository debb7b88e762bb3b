#include <algorithm>

#include <gridwright/batch/maui/backfill_windows.hpp>
#include <gridwright/batch/maui/doubts.hpp>

namespace gridwright::maui {

void BackfillWindows::fill(Level level, const Starter& start) {
  const Availability& availability = state_.availability;
  const Time now = state_.now();
  gaps_.clear();
  ((window_ = availability.open()) &= availability.planned()).for_each([&](NodeId node) {
    gaps_.emplace_back(availability.full_from(node, now) - now, node);
  });
  std::ranges::sort(gaps_, std::greater());
  window_ = availability.open();
  misfits_.clear();
  level_ = level;

  for (length_ = 0; length_ < forever;) {
    for (; !gaps_.empty() && (gaps_.back().first <= length_ || !availability.open().contains(gaps_.back().second));
         gaps_.pop_back()) {
      window_.erase(gaps_.back().second);
    }
    free_cores_ = 0;
    (window_ &= availability.open()).for_each([&](NodeId node) { free_cores_ += availability.free_now(node).cores; });
    if (free_cores_ < queue_.narrowest()) return;
    length_ = gaps_.empty() ? forever : gaps_.back().first;
    fill_window(start);
  }
}

inline bool BackfillWindows::is_candidate(const Entry& entry) const {
  const Entry::List last_list = level_ == Level::soft ? Entry::List::soft : Entry::List::hard;
  return entry.cores <= free_cores_ && entry.estimate <= length_ && entry.list <= last_list && !entry.is_reserved &&
         !priority_.standing(entry).never_backfills;
}

bool BackfillWindows::is_tried_before(const Entry* a, const Entry* b) const {
  return rules_.backfill == Backfill::best_fit && worth(*a) != worth(*b) ? worth(*a) > worth(*b) : outranks(a, b);
}

void BackfillWindows::list_candidates() {
  candidates_.clear();
  const std::vector<Entry*>& entries = queue_.entries();
  // NOLINTNEXTLINE(modernize-loop-convert): revealed jobs join the list meanwhile.
  for (std::size_t rank = 0; rank < entries.size(); ++rank) {
    if (!is_candidate(*entries[rank])) continue;
    candidates_.push_back(entries[rank]);
    if (rules_.backfill_depth > 0) queue_.reveal_followers(*entries[rank]);
    if (candidates_.size() == rules_.backfill_depth) break;
  }
  if (rules_.backfill == Backfill::best_fit)
    std::ranges::sort(candidates_, [this](const Entry* a, const Entry* b) { return is_tried_before(a, b); });
  if (rules_.backfill == Backfill::greedy) put_best_combination_first();
}

/// Takes in a job that was revealed, which is to be tried `after` the candidate at that position.
void BackfillWindows::add_candidate(Entry& entry, std::size_t after) {
  if (!is_candidate(entry)) return;
  const auto place = std::upper_bound(candidates_.begin() + static_cast<std::ptrdiff_t>(after) + 1, candidates_.end(),
                                      &entry, [this](const Entry* a, const Entry* b) { return is_tried_before(a, b); });
  candidates_.insert(place, &entry);
}

void BackfillWindows::fill_window(const Starter& start) {
  list_candidates();
  std::size_t turn = 0;
  const auto could_start = [&](const Entry& entry) {
    return entry.cores <= free_cores_ && state_.place_now(entry.id, level_, &window_);
  };
  const auto has_passed = [&](const Entry& entry) { return is_tried_before(&entry, candidates_[turn]); };
  Doubts doubts(state_, queue_, length_, could_start, has_passed, [&](Entry& entry) { add_candidate(entry, turn); });
  for (; turn < candidates_.size() && free_cores_ > 0; ++turn) {
    Entry& entry = *candidates_[turn];
    const Fit fit = entry.cores <= free_cores_ ? misfits_.place_now(entry.id, level_, &window_) : Fit::no_nodes;
    if (fit == Fit::over_limit_there) doubts.add(entry);
    if (fit != Fit::placed) continue;
    free_cores_ -= entry.cores;
    for (Entry* revealed : queue_.reveal_followers(entry)) add_candidate(*revealed, turn);
    start(entry);
    doubts.review();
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

/// No combination is worth more. For cores, that is the most that any number of jobs of these widths add up to.
double BackfillWindows::best_conceivable() const {
  if (rules_.backfill_metric != BackfillMetric::cores) return forever;
  std::vector<bool> is_sum(free_cores_ + 1);
  is_sum[0] = true;
  std::int64_t most = 0;
  for (auto job = candidates_.begin(); job != candidates_.end() && most < free_cores_; ++job) {
    const std::int32_t width = (*job)->cores;
    if (is_sum[width]) continue;
    for (std::int64_t sum = width; sum <= free_cores_; ++sum) {
      if (!is_sum[sum - width]) continue;
      is_sum[sum] = true;
      most = std::max(most, sum);
    }
  }
  return static_cast<double>(most);
}

/// Tries combinations depth first in order of priority, so that of equally good ones the first is kept.
void BackfillWindows::put_best_combination_first() {
  if (candidates_.empty()) return;
  const double unbeatable = best_conceivable();
  const std::int32_t narrowest = std::ranges::min(candidates_, {}, &Entry::cores)->cores;
  std::int64_t cores_left = free_cores_;
  std::vector<std::size_t> taken;
  std::vector<Entry*> best;
  double value = 0;
  double best_value = 0;
  for (std::size_t next = 0, tried = 0; tried < rules_.most_schedules; ++tried) {
    for (; next < candidates_.size() && cores_left >= narrowest; ++next) {
      Entry& entry = *candidates_[next];
      if (entry.cores > cores_left) continue;
      for (Entry* revealed : queue_.reveal_followers(entry)) add_candidate(*revealed, next);
      taken.push_back(next);
      cores_left -= entry.cores;
      value += worth(entry);
    }
    if (value > best_value) {
      best.clear();
      for (const std::size_t position : taken) best.push_back(candidates_[position]);
      best_value = value;
    }
    if (taken.empty() || best_value >= unbeatable) break;
    cores_left += candidates_[taken.back()]->cores;
    value -= worth(*candidates_[taken.back()]);
    next = taken.back() + 1;
    taken.pop_back();
  }
  std::erase_if(candidates_, [&](Entry* entry) { return std::ranges::binary_search(best, entry, outranks); });
  candidates_.insert(candidates_.begin(), best.begin(), best.end());
}

}  // namespace gridwright::maui
