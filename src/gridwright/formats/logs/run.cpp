#include <algorithm>
#include <cmath>

#include <gridwright/core/error.hpp>
#include <gridwright/formats/logs/run.hpp>

namespace gridwright::logs {
namespace {

constexpr double most_units = 1e9;
constexpr double most_amount = 1e12;
constexpr double latest_time = 1e11;

/// A column costs no memory until a value is set, so those that say nothing are not.
void set_count(Column<std::int32_t>& column, Row row, double count) {
  if (count >= 1 && count <= most_units) column.set(row, static_cast<std::int32_t>(count));
}

void set_amount(Column<double>& column, Row row, double amount) {
  if (amount > 0 && amount <= most_amount) column.set(row, amount);
}

void add_requests(const Run& run, Row row, JobTable& jobs) {
  const double nodes = run.nodes >= 1 ? run.nodes : 1;
  set_count(jobs.nodes, row, run.nodes);
  set_count(jobs.gpus, row, std::ceil(run.gpus / nodes));
  set_count(jobs.exclusive, row, run.is_exclusive ? 1 : 0);
  if (run.memory_per_core > 0) {
    set_amount(jobs.memory_per_core, row, run.memory_per_core);
  } else {
    set_amount(jobs.memory, row, run.memory / nodes);
  }
  jobs.gpu_type.set(row, run.gpu_type);
  jobs.features.set(row, run.features);
  jobs.licenses.set(row, run.licenses);
  jobs.groups.set(row, run.groups);
  jobs.reservation.set(row, run.reservation);
  jobs.after.set(row, run.after);
}

void add_outcome(const Run& run, const WantedColumns& wanted, Row row, JobTable& jobs) {
  const Seconds suspended = run.suspended > 0 ? std::min(run.suspended, run.end - run.start) : 0;
  jobs.start.set(row, Time(run.start));
  jobs.end.set(row, Time(run.end));
  jobs.runtime.set(row, run.end - run.start - suspended);
  set_amount(jobs.suspended, row, suspended);
  if (run.cpu_seconds >= 0) jobs.cpu_seconds.set(row, run.cpu_seconds);
  if (wanted.hosts) jobs.hosts.set(row, run.hosts);
  if (run.lacks_allocation) return jobs.allocated_cores.set(row, 0);
  set_count(jobs.allocated_gpus, row, run.gpus);
  if (wanted.allocated_memory) {
    set_amount(jobs.allocated_memory, row, known_or(run.memory, run.memory_per_core * run.cores));
  }
  if (wanted.billing && run.billing >= 0 && run.billing <= most_amount) jobs.billing.set(row, run.billing);
}

}  // namespace

void check_time(double time) {
  if (time < 0 || time > latest_time) throw InputError("{} is not a time in Unix seconds", time);
}

void check_run(const Run& run) {
  if (!is_known(run.submit)) throw InputError("the record has no time of submission");
  for (const double time : {run.submit, run.start, run.end}) check_time(time);
  if (is_known(run.start) && !is_known(run.end)) throw InputError("the job has a start and no end");
  if (run.end < run.start) throw InputError("the job ends {} s before it starts", run.start - run.end);
  if (run.cores < 0 || run.cores > most_units) throw InputError("{} is not a number of cores", run.cores);
  if (run.cpu_seconds > longest_time) throw InputError("{} s is not a CPU time", run.cpu_seconds);
}

void add_run(const Run& run, const WantedColumns& wanted, JobTable& jobs) {
  check_run(run);
  const auto row = static_cast<Row>(jobs.size());
  jobs.id.set(row, run.id);
  jobs.cluster.set(row, run.cluster);
  jobs.user.set(row, run.user);
  if (wanted.affiliations) {
    jobs.group.set(row, run.group);
    jobs.account.set(row, run.account);
    jobs.queue.set(row, run.queue);
    jobs.qos.set(row, run.qos);
  }
  jobs.state.set(row, run.state);
  if (wanted.name) jobs.name.set(row, run.name);
  if (is_known(run.cores)) jobs.cores.set(row, static_cast<std::int32_t>(run.cores));
  if (run.limit > 0) jobs.limit.set(row, run.limit > longest_time ? forever : run.limit);
  if (run.eligible > run.submit && run.eligible <= known_or(run.start, latest_time)) {
    jobs.eligible.set(row, Time(run.eligible));
  }
  if (wanted.requests) add_requests(run, row, jobs);
  if (is_known(run.start)) add_outcome(run, wanted, row, jobs);
  jobs.submit.set(row, Time(run.submit));
}

void append_item(std::string& list, std::string_view item, char separator) {
  if (!list.empty() && !item.empty()) list += separator;
  list += item;
}

}  // namespace gridwright::logs
