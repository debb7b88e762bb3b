#include <algorithm>
#include <map>

#include <gridwright/formats/logs/log_format.hpp>
#include <gridwright/formats/logs/lsf_record.hpp>
#include <gridwright/formats/logs/records.hpp>

// lsb.events has a record for each thing that happens to a job. They are joined on the job's id and array index.
namespace gridwright::logs {
namespace {

constexpr std::size_t type_field = 1, time_field = 3, id_field = 4;

/// An element of a job that has started and not yet ended.
struct Started {
  double time, cores, nodes;
  std::string hosts;
  Suspension suspension;
};

/// What JOB_NEW said. Texts are numbered, since a busy cluster has very many jobs waiting.
struct Submission {
  double submit, not_before, limit, cores;
  NameId user, queue, project, requirement;
  bool is_exclusive, is_array;
  std::string name, after;
  std::map<double, Started> running;
};

class EventsReader : public LogReader {
 public:
  using LogReader::LogReader;

  void read(Input& input) override {
    const auto parse = [&](Chunk& chunk) {
      read_lsf_records(chunk, [&](const LsfRecord& record) { read_event(record, chunk); });
    };
    read_chunks(input, {.whole_records = whole_lsf_records, .in_order = parse}, options_.skip_bad, log_);
  }

  void finish() override {
    for (const auto& [id, job] : jobs_) {
      for (const auto& [index, started] : job.running) {
        add(id, index, job, {.state = JobState::running, .end = std::max(latest_, started.time)}, log_.jobs);
      }
    }
    log_.skipped.add("submitted_before_the_log", orphans_);
    remark_on(orphans_, "run", "left out, as the JOB_NEW record is in an older lsb.events file that was not given");
  }

 private:
  void read_event(const LsfRecord& record, Chunk& chunk) {
    const std::string_view type = record[type_field];
    const double time = needed_number("the event time", record[time_field]);
    check_time(time);
    latest_ = std::max(latest_, time);
    if (type == "JOB_NEW") return submit(record);
    if (type == "JOB_START") return start(record, time, is_unfinished(chunk, record.text()));
    if (type == "JOB_STATUS") return change_status(record, time, chunk);
    if (type == "JOB_SWITCH") return switch_queue(record);
    if (type == "JOB_MODIFY2") return modify(record);
    if (type == "JOB_CLEAN") clean(record);
  }

  static std::int64_t id_at(const LsfRecord& record, std::size_t at) {
    const double id = digits_value(record[at]);
    if (!is_known(id)) throw InputError("the job id is {}, which is not a number", quote(record[at]));
    return static_cast<std::int64_t>(id);
  }

  Submission* find(std::int64_t id) {
    const auto found = jobs_.find(id);
    return found == jobs_.end() ? nullptr : &found->second;
  }

  /// A new file begins with copies of the records of every job that is still known, which replay it from here.
  void submit(const LsfRecord& record) {
    constexpr std::size_t options = 6, cores = 7, submit = 8, not_before = 9, user = 14, run_limit = 24;
    std::size_t at = user + 1;
    while (at <= record.size() && !record.is_quoted(at)) ++at;  // The limits, of which later versions have more.
    const std::size_t queue = at + 3;
    const std::size_t asked_hosts = queue + 10;
    const std::size_t dependency = asked_hosts + 1 + record.count("hosts asked for", asked_hosts);
    for (at = dependency; record.is_quoted(at);) ++at;  // The last two strings are the name and the command.
    const std::string_view name = record[at - 2];
    const std::size_t project = at + 3 * record.count("files to transfer", at) + 2;
    record.require(project + 1);

    Submission job{needed_number("the submission time", record[submit]),
                   loose_number(record[not_before]),
                   digits_value(record[run_limit]),
                   needed_number("the count of processors", record[cores]),
                   names_.intern(record[user]),
                   names_.intern(record[queue]),
                   names_.intern(record[project]),
                   names_.intern(record[queue + 1]),
                   is_lsf_exclusive(record[options]),
                   contains(name, "[")};
    check_time(job.submit);
    if (options_.wanted.name) job.name = name;
    if (options_.wanted.requests) job.after = lsf_dependencies(record[dependency]);
    jobs_.insert_or_assign(id_at(record, id_field), std::move(job));
  }

  void start(const LsfRecord& record, double time, bool may_be_cut) {
    constexpr std::size_t host_count = 9;
    const std::size_t count = record.count("execution hosts", host_count);
    std::size_t index = host_count + count + 4;
    if (record.is_quoted(index)) ++index;  // LSF has a user group here.
    record.require(index + (may_be_cut ? 1 : 0));
    Run run{.submit = time};
    std::string hosts;
    read_lsf_hosts(record, host_count + 1, count, run, options_.wanted.hosts ? &hosts : nullptr);
    check_run(run);
    const double element = needed_number("the array index", record[index]);
    if (Submission* job = find(id_at(record, id_field))) job->running[element] = {time, run.cores, run.nodes, hosts};
  }

  void change_status(const LsfRecord& record, double time, Chunk& chunk) {
    constexpr std::size_t status_field = 5, cpu_field = 8, end_field = 9, has_usage_field = 10, usage_figures = 19;
    constexpr double pending = 1, held = 2, running = 4, stopped_by_system = 8, stopped_by_user = 16, exited = 32,
                     done = 64;
    const bool has_usage = record[has_usage_field] == "1";
    const std::size_t index_field = has_usage_field + (has_usage ? usage_figures : 0) + 2;
    record.require(index_field + (is_unfinished(chunk, record.text()) ? 1 : 0));
    const double status = needed_number("the status", record[status_field]);
    const double index = needed_number("the array index", record[index_field]);
    const std::int64_t id = id_at(record, id_field);
    Submission* job = find(id);
    // A dispatch that fails sends the job back to the queue, and lsb.acct has no record of it.
    if (job != nullptr && (status == pending || status == held)) job->running.erase(index);
    if (job != nullptr && job->running.contains(index)) {
      Suspension& suspension = job->running[index].suspension;
      if (status == stopped_by_system || status == stopped_by_user) suspension.begin(time);
      if (status == running) suspension.end(time);
    }
    // The result of a post-execution command has further bits, and repeats the CPU time.
    if (status != exited && status != done) return;
    if (job == nullptr) {
      ++orphans_;
      return;
    }
    const bool is_lsf = contains(record[2], ".");
    const Run outcome{
        .state = lsf_state(status, is_lsf ? loose_number(record[index_field + 1]) : 0, job->running.contains(index)),
        .end = known_or(needed_time("the end time", record[end_field]), time),
        .cpu_seconds = has_usage ? lsf_cpu_time(record, has_usage_field + 1) : positive(record[cpu_field])};
    add(id, index, *job, outcome, chunk.jobs);
    job->running.erase(index);
  }

  static double positive(std::string_view text) { return loose_number(text) > 0 ? loose_number(text) : Run::none; }

  void switch_queue(const LsfRecord& record) {
    constexpr std::size_t id = 5, queue = 6;
    record.require(queue);
    if (Submission* job = find(id_at(record, id))) job->queue = names_.intern(record[queue]);
  }

  /// `bmod -q`. Which fields follow depends on the options, so this reads no further than the queue.
  void modify(const LsfRecord& record) {
    constexpr std::size_t options_field = 5, user_field = 9, numbers_after_user = 7;
    constexpr std::int64_t name_bit = 1, queue_bit = 2;
    const auto number = [&](std::size_t at) {
      return static_cast<std::int64_t>(known_or(digits_value(record[at]), 0));
    };
    std::size_t at = user_field;
    while (at <= record.size() && !record.is_quoted(at)) ++at;  // LSF has more options than OpenLava.
    const std::int64_t options = number(options_field);
    const std::size_t queue = at + numbers_after_user + 1 + ((options & name_bit) != 0 ? 1 : 0);
    Submission* job = find(number(id_field));
    if (job != nullptr && (options & queue_bit) != 0 && record.is_quoted(queue))
      job->queue = names_.intern(record[queue]);
  }

  void clean(const LsfRecord& record) {
    const auto found = jobs_.find(id_at(record, id_field));
    if (found != jobs_.end() && !found->second.is_array) jobs_.erase(found);
  }

  void add(std::int64_t id, double index, const Submission& job, Run run, JobTable& jobs) const {
    const std::string name = lsf_id(std::to_string(id), index);
    run.id = name;
    run.name = job.name;
    run.user = names_[job.user];
    run.queue = names_[job.queue];
    run.account = names_[job.project];
    run.submit = job.submit;
    run.eligible = job.not_before;
    run.limit = job.limit;
    run.cores = job.cores;
    run.is_exclusive = job.is_exclusive;
    run.after = job.after;
    if (const auto started = job.running.find(index); started != job.running.end()) {
      run.start = started->second.time;
      run.cores = started->second.cores;
      run.nodes = started->second.nodes;
      run.hosts = started->second.hosts;
      run.suspended = started->second.suspension.until(run.end);
    }
    read_lsf_reservation(names_[job.requirement], run);
    add_run(run, options_.wanted, jobs);
  }

  std::map<std::int64_t, Submission> jobs_;
  Names names_;
  double latest_ = 0;
  std::size_t orphans_ = 0;
};

/// The first line is `#` and a number: in an archive the time at which it was closed, in the live file an offset.
double position_of(std::string_view head) {
  std::string_view rest = after(after(first_record(head, is_lsf_record), "\" \""), "\" ");
  const double first_event = known_or(digits_value(take_word(rest)), forever);
  if (!head.starts_with('#')) return first_event;
  head.remove_prefix(1);
  const double mark = digits_value(take_while(head, is_digit));
  return mark >= first_event ? mark : forever;
}

bool is_lsb_events(std::string_view head, const ReadOptions& /*options*/) {
  const auto has = [&](auto... types) { return (contains(head, types) || ...); };
  if (first_record(head, is_lsf_record).empty()) {
    return head.starts_with('#') && is_known(digits_value(trim(head.substr(1))));  // Just after a rotation.
  }
  return !has("\"JOB_FINISH\" \"") &&
         has("\"JOB_NEW\" \"", "\"JOB_START\" \"", "\"JOB_STATUS\" \"", "\"LOAD_INDEX\" \"", "\"MBD_START\" \"");
}

}  // namespace

LogFormat lsb_events_format() { return {"lsb.events", is_lsb_events, open_reader<EventsReader>, position_of}; }

}  // namespace gridwright::logs
