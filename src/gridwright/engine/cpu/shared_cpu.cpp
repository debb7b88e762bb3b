#include <algorithm>
#include <utility>

#include <gridwright/engine/cpu/shared_cpu.hpp>

namespace gridwright {

SharedCpu::SharedCpu(Engine& engine, CpuSharing sharing, std::int32_t cores, const Pace* pace, Callback done)
    : engine_(engine),
      sharing_(sharing),
      cores_(cores),
      pace_(pace),
      done_(done),
      alarm_(engine, Phase::normal, Callback::to<&SharedCpu::finish>(this)) {}

TaskId SharedCpu::start(Seconds length, std::int32_t cores, std::uint64_t tag) {
  catch_up();
  const TaskId task = tasks_.push_back(length, cores, tag);
  await_next();
  return task;
}

Seconds SharedCpu::stop(TaskId task) {
  catch_up();
  const Seconds left = tasks_.remove(task);
  await_next();
  return left;
}

void SharedCpu::resize(std::int32_t cores) {
  catch_up();
  cores_ = cores;
  await_next();
}

TaskList::Rates SharedCpu::rates() const {
  const std::int64_t places = tasks_.places();
  if (places <= cores_) return {0, 1, 1};
  const std::int64_t each = places / cores_;
  const std::int64_t fuller_cores = places % cores_;
  if (sharing_ == CpuSharing::fair || fuller_cores == 0) return {0, 1, cores_ / static_cast<double>(places)};
  return {(cores_ - fuller_cores) * each, 1 / static_cast<double>(each), 1 / static_cast<double>(each + 1)};
}

void SharedCpu::catch_up() {
  const Time now = engine_.now();
  const Time from = std::exchange(advanced_to_, now);
  if (from == now || tasks_.places() == 0 || cores_ == 0) return;
  tasks_.advance(rates(), pace_ != nullptr ? pace_->progress(from, now) : now - from);
}

void SharedCpu::await_next() {
  if (tasks_.places() == 0 || cores_ == 0) return alarm_.set(Time::never());
  const TaskList::Due due = tasks_.next_due(rates());
  next_ = due.task;
  alarm_.set(pace_ != nullptr ? pace_->finish(engine_.now(), due.after) : engine_.now() + due.after);
}

void SharedCpu::finish(std::uint64_t /*unused*/) {
  const std::uint64_t tag = tasks_.tag(next_);
  stop(next_);
  done_(tag);
}

}  // namespace gridwright
