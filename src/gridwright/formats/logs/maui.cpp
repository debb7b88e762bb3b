#include <algorithm>
#include <array>
#include <map>

#include <gridwright/formats/logs/log_format.hpp>
#include <gridwright/formats/logs/records.hpp>
#include <gridwright/formats/logs/run.hpp>

// Maui's workload traces, and Moab's event logs, which repeat the same fields after five of their own.
namespace gridwright::logs {
namespace {

/// Positions in a Maui record, from 1 as in its manual.
namespace field {
constexpr std::size_t id = 1, nodes = 2, tasks = 3, user = 4, group = 5, limit = 6, state = 7, queue = 8, submit = 9,
                      start = 11, end = 12, memory_relation = 16, node_memory = 17, features = 20, eligible = 21,
                      tasks_held = 22, tasks_per_node = 23, qos = 24, flags = 25, account = 26, command = 27, cpu = 30,
                      task_cores = 32, task_memory = 33, task_disk = 34, earliest_start = 36, hosts = 38,
                      reservation = 41, count = 44;
}

constexpr auto moab_keys = std::to_array<std::pair<std::string_view, std::size_t>>({
    {"REQUESTEDNC", field::nodes},
    {"REQUESTEDTC", field::tasks},
    {"UNAME", field::user},
    {"GNAME", field::group},
    {"WCLIMIT", field::limit},
    {"STATE", field::state},
    {"RCLASS", field::queue},
    {"SUBMITTIME", field::submit},
    {"STARTTIME", field::start},
    {"COMPLETETIME", field::end},
    {"RMEMCMP", field::memory_relation},
    {"RMEM", field::node_memory},
    {"RFEATURES", field::features},
    {"SYSTEMQUEUETIME", field::eligible},
    {"TASKS", field::tasks_held},
    {"TASKSPERNODE", field::tasks_per_node},
    {"QOS", field::qos},
    {"FLAGS", field::flags},
    {"ACCOUNT", field::account},
    {"DPROCS", field::task_cores},
    {"DMEM", field::task_memory},
    {"DDISK", field::task_disk},
    {"STARTDATE", field::earliest_start},
    {"TASKMAP", field::hosts},
    {"REQRSV", field::reservation},
});

using Fields = std::array<std::string_view, field::count + 1>;

/// Fills the fields from `first` on, and returns the position of the last.
std::size_t read_fields(std::string_view text, std::size_t first, Fields& fields) {
  for (; first < fields.size(); ++first) {
    const std::string_view word = take_word(text);
    if (word.empty()) break;
    if (word != "[NONE]" && word != "-") fields[first] = word;
  }
  return first - 1;
}

void require_fields(std::size_t found, std::size_t least) {
  if (found < least) throw InputError("this record has {} of a job's {} fields", found, field::count);
}

/// `[a][b]` as `a&b`.
std::string joined_features(std::string_view list) {
  std::string features;
  for (const std::string_view feature : split(list, "[]:,")) append_item(features, feature, '&');
  return features;
}

/// The request per task, where cores, nodes and memory alone cannot express it.
std::string task_group(const Fields& fields, double tasks, double task_cores, const Run& run) {
  const double per_node = loose_number(fields[field::tasks_per_node]);
  const double disk = size_in_mebibytes(fields[field::task_disk], 1);
  const std::string_view relation = fields[field::memory_relation];
  const double node_memory =
      relation.starts_with('<') ? 0 : size_in_mebibytes(fields[field::node_memory], 1) + (relation == ">" ? 1 : 0);
  const bool is_needed = task_cores > 1 || per_node > 0 || node_memory > 0 || disk > 0;
  if (!is_needed) return {};
  std::string text = fmt::format("tasks={} cores={}", tasks, task_cores);
  const auto add = [&](std::string_view key, double value) {
    if (value > 0) text += fmt::format(" {}={}", key, value);
  };
  add("per_node", per_node);
  add("memory", size_in_mebibytes(fields[field::task_memory], 1));
  add("disk", disk);
  add("node_memory", node_memory);
  return run.features.empty() ? text : text + " features=" + run.features;
}

Run run_of(const Fields& fields, const WantedColumns& wanted) {
  const auto number = [&](std::string_view what, std::size_t at) {
    return fields[at].empty() ? 0 : needed_number(what, fields[at]);
  };
  const auto time = [&](std::string_view what, std::size_t at) {
    return fields[at].empty() ? Run::none : needed_time(what, fields[at]);
  };
  Run run{.id = fields[field::id],
          .name = fields[field::command],
          .user = fields[field::user],
          .group = fields[field::group],
          .account = fields[field::account],
          .hosts = fields[field::hosts]};
  std::string_view queue = fields[field::queue];
  take_while(queue, [](char c) { return c == '['; });
  run.queue = take_while(queue, [](char c) { return c != ':' && c != ']'; });
  const std::string_view qos = fields[field::qos];
  run.qos = qos.substr(qos.find(':') + 1);  // Asked for, then given.
  if (run.qos == "[NONE]" || run.qos == "-") run.qos = {};

  const bool never_ran = fields[field::state] == "NotRun";
  run.state = never_ran ? JobState::cancelled : parse_job_state(fields[field::state]).value_or(JobState::unstated);
  run.submit = number("the submission time", field::submit);
  run.end = time("the completion time", field::end);
  if (!never_ran) run.start = time("the start time", field::start);
  // A made-up trace may begin at time 0.
  if (!never_ran && run.submit == 0 && run.end > 0) run.start = known_or(run.start, 0);
  run.eligible = std::fmax(loose_number(fields[field::eligible]), loose_number(fields[field::earliest_start]));
  run.limit = clock_seconds(fields[field::limit]);
  if (const double cpu = number("the CPU time", field::cpu); cpu > 0) run.cpu_seconds = cpu;

  const double held = number("the count of tasks allocated", field::tasks_held);
  const double tasks = held > 0 ? held : std::max(number("the count of tasks", field::tasks), 1.0);
  const double task_cores = std::max(number("the count of processors per task", field::task_cores), 1.0);
  run.cores = tasks * task_cores;
  run.nodes = loose_number(fields[field::nodes]);
  run.memory_per_core = size_in_mebibytes(fields[field::task_memory], 1) / task_cores;
  if (!wanted.requests) return run;
  run.is_exclusive = contains(fields[field::flags], "DEDICATED");
  run.reservation = fields[field::reservation];
  run.features = joined_features(fields[field::features]);
  run.groups = task_group(fields, tasks, task_cores, run);
  return run;
}

bool is_version_line(std::string_view line) { return line.starts_with("VERSION "); }

bool is_trace_record(std::string_view line) {
  Fields fields;
  return read_fields(line, field::id, fields) >= field::task_cores && is_known(digits_value(fields[field::submit])) &&
         is_known(digits_value(fields[field::tasks])) && !fields[field::state].empty() &&
         is_letter(fields[field::state].front());
}

class MauiReader : public LogReader {
 public:
  using LogReader::LogReader;

  void read(Input& input) override {
    const auto parse = [&](Chunk& chunk) {
      read_lines(chunk, [&](std::string_view line) {
        if (is_version_line(line)) return;
        Fields fields;
        require_fields(read_fields(line, field::id, fields), is_unfinished(chunk, line) ? field::count : field::hosts);
        add_run(run_of(fields, options_.wanted), options_.wanted, chunk.jobs);
      });
    };
    read_chunks(input, {.parse = parse}, options_.skip_bad, log_);
  }
};

/// The five fields that begin each of Moab's lines.
struct MoabEvent {
  explicit MoabEvent(std::string_view line) : rest(line) {
    const std::string_view clock = take_word(rest);
    std::string_view stamp = take_word(rest);
    if (clock.size() == 8 && clock[2] == ':' && clock[5] == ':') time = digits_value(take_piece(stamp, ':'));
    object = take_word(rest);
    id = take_word(rest);
    type = take_word(rest);
  }

  std::string_view rest, object, id, type;
  double time = unknown<double>;
};

bool is_moab_event(std::string_view line) {
  const MoabEvent event(line);
  return is_known(event.time) && !event.type.empty() && is_letter(event.object.front());
}

class MoabReader : public LogReader {
 public:
  using LogReader::LogReader;

  void read(Input& input) override {
    const auto parse = [&](Chunk& chunk) {
      read_lines(chunk, [&](std::string_view line) { read_event(line, chunk); });
    };
    read_chunks(input, {.in_order = parse}, options_.skip_bad, log_);
  }

  void finish() override {
    for (const auto& [id, line] : started_) add_run(running(line), options_.wanted, log_.jobs);
  }

 private:
  void read_event(std::string_view line, Chunk& chunk) {
    const MoabEvent event(line);
    if (!is_moab_event(line)) throw InputError("{} is not a Moab event", quote(line));
    const bool is_start = equal_ignoring_case(event.type, "jobstart");
    const bool is_end = is_one_of(event.type, "jobend jobcancel jobpreempt");
    check_time(event.time);
    latest_ = std::max(latest_, event.time);
    if (event.object != "job" || !(is_start || is_end)) return;
    if (is_unfinished(chunk, line) && !contains(line, "TASKMAP=") && split(event.rest, " ").size() < field::count) {
      throw InputError("the record is cut short");
    }
    if (is_start) {
      check_run(running(line));  // Damage must show now, while its line is known.
      started_.insert_or_assign(std::string(event.id), line);
      return;
    }
    Run run = run_of(fields_of(event), options_.wanted);
    if (!(run.end >= run.start)) run.end = event.time;
    if (equal_ignoring_case(event.type, "jobcancel")) run.state = JobState::cancelled;
    if (equal_ignoring_case(event.type, "jobpreempt")) run.state = JobState::preempted;
    if (run.state == JobState::running || run.state == JobState::pending) run.state = JobState::unstated;
    add_run(run, options_.wanted, chunk.jobs);
    started_.erase(std::string(event.id));
  }

  [[nodiscard]] Run running(std::string_view line) const {
    const MoabEvent event(line);
    Run run = run_of(fields_of(event), options_.wanted);
    run.state = JobState::running;
    run.start = known_or(run.start, event.time);
    run.end = std::max(run.start, latest_);
    return run;
  }

  static Fields fields_of(const MoabEvent& event) {
    Fields fields;
    fields[field::id] = event.id;
    std::string_view rest = event.rest;
    if (!contains(take_word(rest), "=")) {
      require_fields(read_fields(event.rest, field::nodes, fields), field::hosts);
      return fields;
    }
    for (rest = trim(event.rest); !rest.empty();) {
      std::string_view value = take_word(rest);
      const auto key =
          std::ranges::find(moab_keys, take_piece(value, '='), [](const auto& pair) { return pair.first; });
      if (key != moab_keys.end() && value != "[NONE]") fields[key->second] = value;
    }
    if (fields[field::submit].empty()) throw InputError("the record has no SUBMITTIME");
    return fields;
  }

  std::map<std::string, std::string> started_;
  double latest_ = 0;
};

}  // namespace

LogFormat maui_format() {
  return {"maui",
          [](std::string_view head, const ReadOptions&) { return !first_record(head, is_trace_record).empty(); },
          open_reader<MauiReader>};
}

LogFormat moab_format() {
  return {"moab", [](std::string_view head, const ReadOptions&) { return !first_record(head, is_moab_event).empty(); },
          open_reader<MoabReader>,
          [](std::string_view head) { return MoabEvent(first_record(head, is_moab_event)).time; }};
}

}  // namespace gridwright::logs
