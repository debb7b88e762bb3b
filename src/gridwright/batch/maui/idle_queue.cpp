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
  single_out(id);
  std::erase(entries_, &by_job_[id]);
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
  priority_.update(entries_, state_.now());
  reveal_overtakers(entries_);
  sort_by_rank(entries_);
  followers_.note_work(entries_.size());
  if (follower_rules_.allow_any() && followers_.is_worth_looking(entries_.size())) hide_followers();
  if (eligibility_drifts_) apply_idle_limits();
}

void IdleQueue::hide_followers() {
  std::vector<Followers::Candidate> candidates;
  for (std::size_t rank = 0; rank < entries_.size(); ++rank) {
    if (const auto candidate = follower_rules_.candidate(*entries_[rank], rank)) candidates.push_back(*candidate);
  }
  followers_.hide(candidates, entries_.size(), [this](JobId leader, JobId follower) {
    return follower_rules_.can_lead(by_job_[leader], by_job_[follower]);
  });
  for (auto job = candidates.rbegin(); job != candidates.rend(); ++job) {
    if (!followers_.is_hidden(job->id)) continue;
    Entry& leader = by_job_[followers_.leader_of(job->id)];
    leader.oldest = std::min(leader.oldest, by_job_[job->id].oldest);
  }
  std::erase_if(entries_, [this](const Entry* entry) { return followers_.is_hidden(entry->id); });
}

/// They are counted in order of priority, so a credential keeps its best jobs.
void IdleQueue::apply_idle_limits() {
  const Time now = state_.now();
  state_.throttles.reset(Stage::idle);
  const auto is_on_idle_jobs = [](const Throttle& throttle) { return throttle.rule->stage == Stage::idle; };
  // NOLINTNEXTLINE(modernize-loop-convert): revealed jobs join the list meanwhile.
  for (std::size_t rank = 0; rank < entries_.size(); ++rank) {
    Entry* const entry = entries_[rank];
    const ClusterJob& job = state_.jobs[entry->id];
    if (entry->list > List::hard) continue;
    if (rules_.blocks_negative_priority && entry->priority < 0) {
      entry->list = List::blocked;
    } else if (state_.throttles.passed_by(job, Stage::idle, Level::hard, now) != nullptr) {
      entry->list = List::over_limit;
    } else if (std::ranges::any_of(job.identity->throttles, is_on_idle_jobs)) {
      reveal_followers(*entry);
      if (state_.throttles.passed_by(job, Stage::idle, Level::soft, now) != nullptr) entry->list = List::hard;
      state_.throttles.count(job, Stage::idle);
    }
  }
}

void IdleQueue::end_iteration() {
  std::erase_if(entries_, [](const Entry* entry) { return entry->list == List::gone; });
}

/// Appends those directly behind the leader to `followers`.
void IdleQueue::unchain(Entry& leader, std::vector<Entry*>& followers) {
  leader.oldest = leader.arrival;
  followers_.release(leader.id,
                     [&](JobId id) { follower_rules_.catch_up(*followers.emplace_back(&by_job_[id]), leader); });
}

/// Appends, with their priorities, the followers that may now outrank their leaders.
void IdleQueue::reveal_overtakers(std::vector<Entry*>& ranked) {
  for (std::size_t next = 0; next < ranked.size(); ++next) {
    if (!FollowerRules::may_be_overtaken(*ranked[next])) continue;
    const std::size_t known = ranked.size();
    unchain(*ranked[next], ranked);
    priority_.update(std::span(ranked).subspan(known), state_.now());
  }
}

std::span<Entry* const> IdleQueue::reveal_followers(Entry& leader) {
  if (!leads(leader)) return {};
  joined_.clear();
  unchain(leader, joined_);
  priority_.update(joined_, state_.now());
  return rank_joined();
}

std::span<Entry* const> IdleQueue::reveal_followers_to_come(const Entry& leader,
                                                            const std::function<bool(const Entry&)>& has_passed) {
  joined_.clear();
  for (std::vector<const Entry*> passed{&leader}; !passed.empty();) {
    const Entry& last = *passed.back();
    passed.pop_back();
    followers_.release_if(last.id, [&](JobId id) {
      Entry* const follower = &by_job_[id];
      follower_rules_.catch_up(*follower, last);
      priority_.update({&follower, 1}, state_.now());
      const bool stays = has_passed(*follower);
      stays ? passed.push_back(follower) : joined_.push_back(follower);
      return !stays;
    });
  }
  return rank_joined();
}

std::span<Entry* const> IdleQueue::rank_joined() {
  reveal_overtakers(joined_);
  for (Entry* entry : joined_) entries_.insert(std::ranges::upper_bound(entries_, entry, outranks), entry);
  return joined_;
}

/// Brings a job into sight, with no followers.
void IdleQueue::single_out(JobId id) {
  for (const JobId leader : followers_.chain_to(id)) unchain(by_job_[leader], entries_);
}

IdleQueue::Place IdleQueue::place_of(JobId id, Time as_of) {
  followers_.watch(id);
  if (followers_.is_hidden(id)) single_out(id);
  std::vector<Entry> copies = arrivals_;
  for (const Entry* entry : entries_) copies.push_back(*entry);
  std::vector<Entry*> each(copies.size());
  std::ranges::transform(copies, each.begin(), [](Entry& copy) { return &copy; });
  priority_.update(each, as_of);

  Place place{*std::ranges::find(copies, id, &Entry::id)};
  const Entry* first = &place.entry;
  const auto may_lead_some_ahead = [&](const Entry& other) {
    place.ahead += outranks(&other, &place.entry) ? 1 : 0;
    first = std::min(first, &other, outranks);
    return other.priority >= place.entry.priority && followers_.leads(other.id);
  };
  std::vector<JobId> leaders;
  for (const Entry& other : copies) {
    if (may_lead_some_ahead(other)) leaders.push_back(other.id);
  }
  followers_.visit_behind(std::move(leaders), [&](JobId leader, JobId follower) {
    Entry* const other = &by_job_[follower];
    follower_rules_.catch_up(*other, by_job_[leader]);
    priority_.update({&other, 1}, as_of);
    return may_lead_some_ahead(*other);
  });
  place.first = first->id;
  return place;
}

}  // namespace gridwright::maui
