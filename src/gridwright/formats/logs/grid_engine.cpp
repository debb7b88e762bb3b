#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include <gridwright/core/units.hpp>
#include <gridwright/formats/logs/log_format.hpp>
#include <gridwright/formats/logs/records.hpp>
#include <gridwright/formats/logs/run.hpp>

// Grid Engine's `accounting` file: fields between colons, with nothing escaped.
namespace gridwright::logs {
namespace {

/// From 1, as in accounting(5).
namespace field {
constexpr std::size_t queue = 1, host = 2, group = 3, owner = 4, name = 5, id = 6, account = 7, submit = 9, start = 10,
                      end = 11, failed = 12, exit_status = 13, project = 32, slots = 35, task = 36, cpu = 37,
                      requests = 40, parallel_task = 42, count = 43;
}

class Record {
 public:
  /// False unless the line has the fields of a record.
  bool read(std::string_view line) {
    fields_.assign(1, {});
    while (!line.empty()) fields_.push_back(take_piece(line, ':'));
    if (fields_.size() <= field::count) return false;
    // A name may hold colons, so look for the numbers that follow it.
    std::size_t surplus = 0;
    while (surplus + field::count < fields_.size() && !has_times_at(surplus)) ++surplus;
    if (surplus + field::count < fields_.size()) merge(field::name, surplus);
    // So may the requests, as in h_rt=1:00:00. A number with a point follows them, and then NONE or a task's id.
    for (surplus = 0; surplus + field::count < fields_.size(); ++surplus) {
      const std::string_view task = fields_[field::parallel_task + surplus];
      if (is_known(loose_number(fields_[field::requests + 1 + surplus])) && !is_known(loose_number(task)) &&
          !contains(task, " ") && !contains(task, "=")) {
        merge(field::requests, surplus);
        break;
      }
    }
    return true;
  }

  [[nodiscard]] std::string_view operator[](std::size_t at) const { return fields_[at] == "NONE" ? "" : fields_[at]; }

  [[nodiscard]] bool has_times_at(std::size_t shift) const {
    constexpr std::size_t shortest_time = 9;
    const auto is_number = [&](std::size_t at) { return is_known(digits_value(fields_[at + shift])); };
    const auto is_time = [&](std::size_t at) {
      return is_number(at) && (fields_[at + shift].size() >= shortest_time || fields_[at + shift] == "0");
    };
    return is_number(field::id) && is_time(field::submit) && is_time(field::start) && is_time(field::end) &&
           (fields_[field::submit + shift] != "0" || !is_number(field::account));
  }

  /// Univa's versions from 8.2 write milliseconds.
  [[nodiscard]] double time(std::string_view what, std::size_t at) const {
    const double value = needed_time(what, fields_[at]);
    return value > 1e11 ? value / 1000 : value;
  }

 private:
  void merge(std::size_t at, std::size_t more) {
    fields_[at] = {fields_[at].begin(), fields_[at + more].end()};
    const auto next = fields_.begin() + static_cast<std::ptrdiff_t>(at) + 1;
    fields_.erase(next, next + static_cast<std::ptrdiff_t>(more));
  }

  std::vector<std::string_view> fields_;
};

/// Reads `-l h_rt=3600,gpu=1` among the options of a submission. Memory is asked for per slot.
void read_requests(std::string_view options, Run& run) {
  while (!options.empty()) {
    if (take_word(options) != "-l") continue;
    for (std::string_view list = take_word(options); !list.empty();) {
      std::string_view value = take_piece(list, ',');
      const std::string_view key = take_piece(value, '=');
      if (key == "h_rt") run.limit = equal_ignoring_case(value, "infinity") ? forever : clock_seconds(value);
      if (key == "gpu" || key == "gpus" || key == "ngpus") run.gpus = loose_number(value);
      if (key == "exclusive" || key == "excl") run.is_exclusive = parse_flag(value).value_or(true);
      if (key == "m_mem_free" || key == "mem_free" || (key == "h_vmem" && !is_known(run.memory_per_core))) {
        run.memory_per_core = size_in_mebibytes(value, 1 / mebibyte);
      }
    }
  }
}

/// The codes are those of sge_status(5).
JobState state_of(const Record& record, const Run& run) {
  constexpr double migrating = 24, rescheduling = 25, over_limit = 37;
  const double failure = loose_number(record[field::failed]);
  const bool only_cleanup_failed = failure >= 12 && failure <= 16;
  if (failure == 0 || only_cleanup_failed)
    return record[field::exit_status] == "0" ? JobState::completed : JobState::failed;
  if (failure == migrating || failure == rescheduling) return JobState::requeued;
  return failure == over_limit || run.end - run.start >= run.limit ? JobState::timeout : JobState::failed;
}

class GridEngineReader : public LogReader {
 public:
  using LogReader::LogReader;

  void read(Input& input) override {
    const auto parse = [&](Chunk& chunk) {
      read_lines(chunk, [&](std::string_view line) { read_line(trim(line), chunk); });
    };
    read_chunks(input, {.in_order = parse}, options_.skip_bad, log_);
  }

  /// Adds each parallel task's CPU time to the run of its job in which it began. Tasks hold no slots of their own.
  void finish() override {
    JobTable& jobs = log_.jobs;
    std::size_t unclaimed = 0;
    for (Row row = 0; row < jobs.size() && !tasks_.empty(); ++row) {
      const auto job = tasks_.find(jobs.id[row]);
      if (job == tasks_.end() || !is_known(jobs.start[row])) continue;
      for (auto& [key, task] : job->second) {
        if (Time(key.first) < jobs.start[row] - clock_skew || Time(key.first) > jobs.end[row]) continue;
        jobs.cpu_seconds.set(row, std::min(known_or(jobs.cpu_seconds[row], 0) + task.cpu_seconds, longest_time));
        task.is_claimed = true;
      }
    }
    for (const auto& [id, tasks] : tasks_) {
      unclaimed += std::ranges::count_if(tasks, [](const auto& task) { return !task.second.is_claimed; });
    }
    remark_on(unclaimed, "parallel task", "left out, as the job itself has no record yet");
  }

 private:
  static constexpr Seconds clock_skew = 2;

  struct Task {
    Seconds cpu_seconds = 0;
    bool is_claimed = false;
  };

  void read_line(std::string_view line, Chunk& chunk) {
    if (!record_.read(line)) throw InputError("this record has fewer than Grid Engine's {} fields", field::count);
    needed_number("the job number", record_[field::id]);
    const std::string_view task = record_[field::task];
    const std::string id =
        digits_value(task) > 0 ? fmt::format("{}.{}", record_[field::id], task) : std::string(record_[field::id]);
    const std::string_view project = record_[field::project];
    Run run{.id = id,
            .name = record_[field::name],
            .user = record_[field::owner],
            .group = record_[field::group],
            .account = project.empty() ? record_[field::account] : project,
            .queue = record_[field::queue],
            .hosts = record_[field::host]};
    run.start = record_.time("the start time", field::start);
    run.end = record_.time("the end time", field::end);
    run.submit = known_or(record_.time("the submission time", field::submit), known_or(run.start, 0));
    run.cores = needed_number("the count of slots", record_[field::slots]);
    run.cpu_seconds = needed_number("the CPU time", record_[field::cpu]);
    if (!record_[field::parallel_task].empty()) {
      const std::size_t name = std::hash<std::string_view>()(record_[field::parallel_task]);
      if (is_known(run.start)) tasks_[id][{run.start, name}] = {std::max(run.cpu_seconds, 0.0)};
      return;
    }
    read_requests(record_[field::requests], run);
    run.state = state_of(record_, run);
    add_run(run, options_.wanted, chunk.jobs);
  }

  Record record_;

  /// By job, then by start and name, so that a task that is listed twice counts once.
  std::map<std::string, std::map<std::pair<double, std::size_t>, Task>, std::less<>> tasks_;
};

bool is_grid_engine(std::string_view head, const ReadOptions& /*options*/) {
  const auto is_record = [](std::string_view line) {
    Record record;
    return record.read(line) && record.has_times_at(0);
  };
  return !first_record(head, is_record).empty() || (head.starts_with("# Version:") && contains(head, "DO NOT MODIFY"));
}

}  // namespace

LogFormat grid_engine_format() { return {"grid-engine", is_grid_engine, open_reader<GridEngineReader>}; }

}  // namespace gridwright::logs
