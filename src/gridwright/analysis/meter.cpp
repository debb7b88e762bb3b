#include <algorithm>
#include <cmath>

#include <gridwright/analysis/meter.hpp>

namespace gridwright {
namespace {

/// A run is far above its allocation when its CPU time is half as much again, and more by over a minute.
constexpr Amount least_overrun = 60'000'000;

/// Keeps every product of a count and a time within an Amount.
constexpr double most_units = 1e12;

std::int64_t microseconds(Seconds length) {
  return std::llround(std::clamp(length, 0.0, 4 * longest_time) * microseconds_in_a_second);
}

/// A workload without a schedule has only run times. Its jobs count as starting at once.
bool is_unscheduled(const JobTable& jobs, Row row) {
  const JobState state = jobs.state[row];
  return jobs.runtime[row] > 0 && state != JobState::pending && state != JobState::held && state != JobState::rejected;
}

double nodes_of(const JobTable& jobs, Row row) { return std::max(jobs.nodes[row], 1); }

std::int64_t gpus_held(const JobTable& jobs, Row row) {
  if (is_known(jobs.allocated_gpus[row])) return jobs.allocated_gpus[row];
  return jobs.gpus[row] > 0 ? static_cast<std::int64_t>(std::min(jobs.gpus[row] * nodes_of(jobs, row), most_units)) : 0;
}

std::int64_t kibibytes_held(const JobTable& jobs, Row row) {
  const double asked =
      known_or(jobs.memory[row] * nodes_of(jobs, row), jobs.memory_per_core[row] * jobs.cores_held(row));
  const double mebibytes = known_or(jobs.allocated_memory[row], asked);
  return mebibytes > 0 ? std::llround(std::min(mebibytes, most_units) * 1024) : 0;
}

/// The part of a run that lies in a window. An amount's share is the difference of two running totals, so that
/// neighbouring parts round alike.
class Part {
 public:
  Part(Time start, Time end, const Window& window) : is_whole_(window.from <= start && end <= window.to) {
    if (is_whole_) return;
    length_ = std::max<std::int64_t>(microseconds(end - start), 1);
    from_ = microseconds(std::max(window.from, start) - start);
    to_ = window.to >= end ? length_ : microseconds(window.to - start);
  }

  [[nodiscard]] Amount of(Amount total) const { return is_whole_ ? total : up_to(total, to_) - up_to(total, from_); }

 private:
  [[nodiscard]] Amount up_to(Amount total, Amount time) const {
    return total / length_ * time + total % length_ * time / length_;
  }

  bool is_whole_;
  Amount length_ = 1;
  Amount from_ = 0;
  Amount to_ = 0;
};

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  wall += other.wall;
  core += other.core;
  cpu += other.cpu;
  gpu += other.gpu;
  memory += other.memory;
  charged += other.charged;
  excess += other.excess;
  measured_core += other.measured_core;
  measured_cpu += other.measured_cpu;
  wasted += other.wasted;
  total_wait += other.total_wait;
  total_limit_share += other.total_limit_share;
  waits += other.waits;
  limits += other.limits;
  jobs += other.jobs;
  started += other.started;
  running += other.running;
  with_cpu_time += other.with_cpu_time;
  over_allocation += other.over_allocation;
  return *this;
}

Meter::Meter(const JobTable& jobs, Row row, ChargeRule rule)
    : jobs_(jobs),
      row_(row),
      rule_(rule),
      start_(known_or(jobs.start[row], jobs.submit[row])),
      end_(start_),
      has_started_(is_known(jobs.start[row]) || is_unscheduled(jobs, row)) {
  if (!has_started_) return;
  const Seconds suspended = known_or(jobs.suspended[row], 0);
  end_ = std::max(start_, known_or(jobs.end[row], start_ + known_or(jobs.runtime[row], 0) + suspended));
  wall_ = microseconds(std::fmin(end_ - start_ - suspended, jobs.runtime[row]));
}

bool Meter::touches(const Window& window) const {
  return window.contains(start_) || (start_ < window.from && window.from < end_ && window.from < window.to);
}

Usage Meter::usage_in(const Window& window) const {
  Usage usage;
  if (!touches(window)) return usage;
  usage.jobs = 1;
  if (!has_started_) return usage;
  const bool is_running = jobs_.state[row_] == JobState::running || jobs_.state[row_] == JobState::suspended;
  usage.started = 1;
  usage.running = is_running ? 1 : 0;
  if (window.contains(start_)) count_start(usage);

  const Part part(start_, end_, window);
  const Amount cores = jobs_.cores_held(row_);
  usage.wall = part.of(wall_);
  usage.core = usage.charged = usage.wall * cores;
  if (jobs_.allocated_cores[row_] != 0) {  // Else it held nothing, whatever it asked for.
    usage.gpu = usage.wall * gpus_held(jobs_, row_);
    usage.memory = usage.wall * kibibytes_held(jobs_, row_);
  }
  if (const double weight = jobs_.billing[row_]; rule_ == ChargeRule::billing && weight >= 0) {
    constexpr int precision = 1'000'000;
    usage.charged = part.of(Amount{wall_} * std::llround(std::min(weight, most_units) * precision) / precision);
  }
  if (!is_known(jobs_.cpu_seconds[row_])) return usage;

  const Amount cpu = microseconds(jobs_.cpu_seconds[row_]);
  const Amount held = wall_ * cores;
  usage.with_cpu_time = 1;
  usage.cpu = part.of(cpu);
  usage.over_allocation = cpu - held > std::max(held / 2, least_overrun) ? 1 : 0;
  if (rule_ == ChargeRule::cpu) usage.charged = usage.cpu;
  if (rule_ == ChargeRule::higher && cpu > held) {
    usage.excess = part.of(cpu - held);
    usage.charged += usage.excess;
  }
  if (is_running) return usage;  // Its CPU time is not complete.
  usage.measured_core = usage.core;
  usage.measured_cpu = usage.cpu;
  usage.wasted = part.of(std::max<Amount>(held - cpu, 0));
  return usage;
}

void Meter::count_start(Usage& usage) const {
  if (is_known(jobs_.start[row_])) {
    usage.waits = 1;
    usage.total_wait = std::max(0.0, start_ - jobs_.ready(row_));
  }
  if (const Seconds limit = jobs_.limit[row_]; limit > 0 && limit < forever && usage.running == 0) {
    usage.limits = 1;
    usage.total_limit_share = std::min(static_cast<double>(wall_) / microseconds_in_a_second / limit, 1.0);
  }
}

}  // namespace gridwright
