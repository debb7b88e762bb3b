#include <algorithm>
#include <utility>

#include <gridwright/batch/maui/idle_queue.hpp>
#include <gridwright/core/lists.hpp>

namespace gridwright::maui {
namespace {

using List = Entry::List;

/// The order changes little between iterations, which insertion makes use of.
void sort_by_rank(std::vector<Entry*>& entries) {
  std::ptrdiff_t moves_left = 16 * std::ssize(entries);
  for (auto next = entries.begin(); next != entries.end(); ++next) {
    if (next == entries.begin() || !outranks(*next, next[-1])) continue;
    const auto place = std::upper_bound(entries.begin(), next, *next, outranks);
    if ((moves_left -= next - place) < 0) return std::sort(entries.begin(), entries.end(), outranks);
    Entry* const moved = *next;
    std::copy_backward(place, next, next + 1);
    *place = moved;
  }
}

}  // namespace

void IdleQueue::remove(JobId id) {
  if (std::erase_if(arrivals_, [id](const Entry& entry) { return entry.id == id; }) > 0) return;
  Entry& entry = by_job_[id];
  if (entry.is_hidden || entry.first_follower != nullptr) reveal_all();
  std::erase(entries_, &entry);
}

std::span<Entry* const> IdleQueue::begin_iteration() {
  joined_.clear();
  if (!arrivals_.empty()) by_job_.resize(state_.jobs.all().size());
  for (const Entry& arrival : arrivals_) joined_.push_back(&(by_job_[arrival.id] = arrival));
  arrivals_.clear();
  append_all(entries_, joined_);

  narrowest_ = any_number;
  for (Entry* entry : entries_) {
    sort_into_list(*entry);
    if (entry->list <= List::hard) narrowest_ = std::min(narrowest_, entry->cores);
  }
  return joined_;
}

inline void IdleQueue::sort_into_list(Entry& entry) {
  const Time now = state_.now();
  if (entry.list == List::over_limit && !rules_.always_accrues) entry.since = now - rules_.poll_interval;
  entry.list = List::soft;
  if (entry.deferred_until > now || (has_share_caps_ && priority_.is_past_share_cap(entry, now))) {
    entry.list = List::blocked;
  } else if (has_limits_ && state_.limit_on(entry.id, Level::soft) != nullptr) {
    entry.list = state_.limit_on(entry.id, Level::hard) != nullptr ? List::over_limit : List::hard;
  }
  entry.is_reserved &= rules_.reserving == Reserving::highest && entry.list == List::soft;
}

void IdleQueue::rank() {
  // Looking for followers costs as much as several iterations, and gains nothing on a short queue.
  constexpr std::size_t long_queue = 64;
  constexpr std::size_t iterations_apart = 64;
  if (entries_.size() > long_queue && iterations_++ % iterations_apart == 0) followers_.hide(entries_);
  priority_.update(entries_, state_.now());
  sort_by_rank(entries_);
  if (eligibility_drifts_) apply_idle_limits();
}

/// They are counted in order of priority, so a credential keeps its best jobs.
void IdleQueue::apply_idle_limits() {
  const Time now = state_.now();
  state_.throttles.reset(Stage::idle);
  for (Entry* entry : entries_) {
    const ClusterJob& job = state_.jobs[entry->id];
    if (entry->list > List::hard) continue;
    if (rules_.blocks_negative_priority && entry->priority < 0) {
      entry->list = List::blocked;
    } else if (state_.throttles.passed_by(job, Stage::idle, Level::hard, now) != nullptr) {
      entry->list = List::over_limit;
    } else {
      if (state_.throttles.passed_by(job, Stage::idle, Level::soft, now) != nullptr) entry->list = List::hard;
      state_.throttles.count(job, Stage::idle);
    }
  }
}

void IdleQueue::end_iteration() {
  std::erase_if(entries_, [](const Entry* entry) { return entry->list == List::gone; });
}

/// Leaves the leader's followers in `joined_`. What limits have done to it meanwhile, they have done to them.
void IdleQueue::unchain(Entry& leader) {
  joined_.clear();
  for (Entry* entry = std::exchange(leader.first_follower, nullptr); entry != nullptr; entry = entry->next_follower) {
    entry->is_hidden = false;
    entry->list = leader.list;
    entry->since = std::max(entry->since, leader.since);
    joined_.push_back(entry);
  }
}

std::span<Entry* const> IdleQueue::reveal_followers(Entry& leader) {
  if (leader.first_follower == nullptr) return {};
  unchain(leader);
  priority_.update(joined_, state_.now());
  for (Entry* entry : joined_) entries_.insert(std::ranges::upper_bound(entries_, entry, outranks), entry);
  return joined_;
}

void IdleQueue::reveal_all() {
  for (std::size_t next = 0; next < entries_.size(); ++next) {
    unchain(*entries_[next]);
    append_all(entries_, joined_);
  }
  iterations_ = 0;
}

std::vector<Entry> IdleQueue::snapshot(Time as_of) {
  reveal_all();
  std::vector<Entry> copies = arrivals_;
  for (const Entry* entry : entries_) copies.push_back(*entry);
  std::vector<Entry*> each(copies.size());
  std::ranges::transform(copies, each.begin(), [](Entry& copy) { return &copy; });
  priority_.update(each, as_of);
  std::ranges::sort(copies, outranks, [](const Entry& copy) { return &copy; });
  return copies;
}

}  // namespace gridwright::maui
