#include <algorithm>

#include <gridwright/batch/own/own_queue.hpp>
#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>

namespace gridwright {

OwnQueue::OwnQueue(const OwnRules& rules) : random_(rules.random) {
  const SchedulerKind kind = rules.scheduler.value_or(SchedulerKind());
  name_ = kind.name;
  scheduler_ = kind.make();
}

void OwnQueue::refuse(std::string_view what) const {
  throw InputError("at {} s, the scheduler {} {}", now_.seconds(), quote(name_), what);
}

const BatchJob* OwnQueue::find_waiting(Row job) {
  // Most schedulers go through the queue in order, so the search goes on from the last one.
  for (std::size_t step = 0; step < waiting_.size(); ++step, ++last_found_) {
    if (last_found_ >= waiting_.size()) last_found_ = 0;
    if (waiting_[last_found_].row != job) continue;
    return !has_started_.empty() && has_started_[last_found_] ? nullptr : &waiting_[last_found_];
  }
  return nullptr;
}

bool OwnQueue::fits(Row job) {
  const BatchJob* found = find_waiting(job);
  return found != nullptr && has_room_for(*found);
}

void OwnQueue::start(Row job) {
  const BatchJob* found = find_waiting(job);
  if (found == nullptr) {
    const auto run = std::ranges::find(running_, job, &BatchJob::row);
    refuse(run == running_.end() ? fmt::format("started the job of row {}, which is not waiting", job)
                                 : fmt::format("started job {}, which is already running", quote(run->id())));
  }
  if (!has_room_for(*found)) refuse(fmt::format("started job {}, but {}", quote(found->id()), why_no_room_for(*found)));
  has_started_.resize(waiting_.size());
  has_started_[found - waiting_.data()] = true;
  launch(*found);
}

void OwnQueue::wake_at(Time time) {
  if (!(time > now_) || (time > Time(longest_time) && time != Time::never()))
    refuse(fmt::format("asked to be woken at {} s; give a later time, up to 1e12", time.seconds()));
  alarm_ = time;
}

void OwnQueue::remove_waiting(Row job) { waiting_.erase(std::ranges::find(waiting_, job, &BatchJob::row)); }

void OwnQueue::add_running(const BatchJob& job) {
  running_.insert(std::ranges::upper_bound(running_, job.expected_end, std::less(), &BatchJob::expected_end), job);
}

BatchJob OwnQueue::remove_running(Row job) {
  const auto found = std::ranges::find(running_, job, &BatchJob::row);
  const BatchJob removed = *found;
  running_.erase(found);
  return removed;
}

Time OwnQueue::pass(Time now) {
  constexpr std::size_t most_idle_passes = 1'000'000;
  now_ = now;
  const bool is_woken = alarm_ <= now;
  if (is_woken) alarm_ = Time::never();
  if (waiting_.empty()) return alarm_;
  last_found_ = 0;
  scheduler_->schedule(*this);

  idle_passes_ = is_woken && running_.empty() ? idle_passes_ + 1 : 0;
  if (idle_passes_ > most_idle_passes) {
    refuse(fmt::format("has been woken a million times on an idle machine, and has still not started job {}",
                       quote(waiting_.front().id())));
  }
  if (!has_started_.empty()) {
    std::erase_if(waiting_, [this](const BatchJob& job) -> bool { return has_started_[&job - waiting_.data()]; });
    has_started_.clear();
  }
  return alarm_;
}

}  // namespace gridwright
