#include <algorithm>
#include <array>

#include <gridwright/formats/logs/log_format.hpp>
#include <gridwright/formats/logs/records.hpp>
#include <gridwright/formats/logs/slurm_fields.hpp>

// Slurm's jobcomp/filetxt: `Key=value` between blanks, with nothing quoted.
namespace gridwright::logs {
namespace {

constexpr std::string_view record_start = "\nJobId=";

bool begins_record(std::string_view line) { return line.starts_with("JobId=") && contains(line, " UserId="); }

/// A record in three parts, around the job's name and folder, which may hold anything.
class Record {
 public:
  explicit Record(std::string_view text) {
    const std::size_t name = text.find(" Name=");
    const std::size_t state = text.rfind(" JobState=");
    if (!begins_record(text) || name >= state || state == std::string_view::npos) {
      throw InputError("{} is not a jobcomp record", quote(text));
    }
    name_ = text.substr(0, state).substr(name + std::string_view(" Name=").size());
    const std::string_view rest = text.substr(state);
    const std::size_t folder = std::min(rest.find(" WorkDir="), rest.size());
    const std::size_t tail = std::min(rest.rfind(" ReservationName="), rest.size());
    for (std::string_view part : {text.substr(0, name), rest.substr(0, folder), rest.substr(tail)}) {
      while (!part.empty() && count_ < pairs_.size()) {
        std::string_view value = take_word(part);
        const std::string_view key = take_piece(value, '=');
        pairs_[count_++] = {key, value == "(null)" || value == "unknown" ? std::string_view() : value};
      }
    }
  }

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] bool has(std::string_view key) const { return find(key) != nullptr; }
  [[nodiscard]] std::string_view operator[](std::string_view key) const { return has(key) ? *find(key) : ""; }

 private:
  [[nodiscard]] const std::string_view* find(std::string_view key) const {
    for (std::size_t i = 0; i < count_; ++i) {
      if (pairs_[i].first == key) return &pairs_[i].second;
    }
    return nullptr;
  }

  std::string_view name_;
  std::array<std::pair<std::string_view, std::string_view>, 48> pairs_;
  std::size_t count_ = 0;
};

/// As sacct writes it, so that the two logs agree.
std::string id_of(const Record& record) {
  if (!record["ArrayTaskId"].empty()) return fmt::format("{}_{}", record["ArrayJobId"], record["ArrayTaskId"]);
  if (!record["HetJobOffset"].empty()) return fmt::format("{}+{}", record["HetJobId"], record["HetJobOffset"]);
  return std::string(record["JobId"]);
}

std::string_view without_number(std::string_view name) { return take_piece(name, '('); }

void add_record(const Record& record, StampReader& stamps, const WantedColumns& wanted, JobTable& jobs) {
  const std::string id = id_of(record);
  Run run{id,
          record["Cluster"],
          record.name(),
          without_number(record["UserId"]),
          without_number(record["GroupId"]),
          record["Account"],
          record["Partition"],
          record["QOS"],
          record["NodeList"],
          slurm_state(record["JobState"])};
  set_times({stamps.needed("SubmitTime", record["SubmitTime"]), stamps.loose(record["EligibleTime"]),
             stamps.needed("StartTime", record["StartTime"]), stamps.needed("EndTime", record["EndTime"])},
            run);
  run.submit = known_or(run.submit, known_or(run.start, run.end));
  run.limit = slurm_limit(record["TimeLimit"]);
  run.reservation = record["ReservationName"];
  TresReader(run).add_list(record["Tres"]);
  const double cores = needed_number("ProcCnt", record["ProcCnt"]);
  if (run.hosts.empty()) {
    run.start = Run::none;
  } else {
    // Tres is what was asked for. Unweighted billing follows the CPUs.
    if (run.billing == run.cores) run.billing = cores;
    run.cores = cores;
    run.nodes = loose_number(record["NodeCnt"]);
  }
  if (run.end < run.start && run.start - run.end < hour) {
    throw InputError("the job ends before it starts; if clocks went back, pass the controller's zone with --tz");
  }
  if (!is_known(run.gpus)) run.gpus = gres_gpus(record["Gres"], run) * std::fmax(run.nodes, 1);
  if (run.state == JobState::pending) run.state = JobState::requeued;
  add_run(run, wanted, jobs);
}

/// Removes a record: a line, and more if the job's name or folder holds a newline.
std::string_view take_record(std::string_view& rest) {
  const std::string_view all = rest;
  if (begins_record(all.substr(0, all.find('\n')))) {
    const std::string_view ahead = all.substr(0, all.find(record_start));
    const std::size_t tail = ahead.rfind(" ReservationName=");
    const std::size_t last_key = tail != std::string_view::npos ? tail : ahead.rfind(" ProcCnt=");
    if (last_key != std::string_view::npos) rest.remove_prefix(last_key);
  }
  take_until(rest, '\n');
  return all.substr(0, all.size() - rest.size() - 1);
}

class JobcompReader : public LogReader {
 public:
  using LogReader::LogReader;

  void read(Input& input) override {
    // Old versions end a record at WorkDir, so only its neighbours tell that one was cut short.
    const bool has_exit_codes = contains(input.head(), " ExitCode=");
    const auto parse = [&](Chunk& chunk) {
      StampReader stamps(options_.zone);
      for (std::string_view rest = chunk.text; !rest.empty();) {
        const std::string_view text = take_record(rest);
        if (trim(text).empty() || text.starts_with('#')) continue;
        read_record(chunk, text, [&] {
          const Record record(text);
          if (!record.has("ExitCode") &&
              (is_unfinished(chunk, text) || (has_exit_codes && record.has("ReservationName")))) {
            throw InputError("the record is cut short");
          }
          add_record(record, stamps, options_.wanted, chunk.jobs);
        });
      }
    };
    read_chunks(input, {parse, [](std::string_view text) { return text.rfind(record_start) + 1; }}, options_.skip_bad,
                log_);
  }
};

}  // namespace

LogFormat jobcomp_format() {
  return {"jobcomp",
          [](std::string_view head, const ReadOptions&) { return !first_record(head, begins_record).empty(); },
          open_reader<JobcompReader>};
}

}  // namespace gridwright::logs
