#include <algorithm>
#include <atomic>

#include <simdjson.h>

#include <gridwright/formats/logs/log_format.hpp>
#include <gridwright/formats/logs/records.hpp>
#include <gridwright/formats/logs/slurm_fields.hpp>

// `sacct --json`, a job at a time: a year's dump is far too large to parse as one document.
namespace gridwright::logs {
namespace {

using Json = simdjson::simdjson_result<simdjson::dom::element>;
constexpr std::size_t not_found = std::string_view::npos;

/// The position after the next `"jobs": [`.
std::size_t find_jobs(std::string_view text) {
  for (std::string_view rest = text; !(rest = after(rest, "\"jobs\"")).empty();) {
    const std::string_view marks = take_while(rest, [](char c) { return is_blank(c) || c == ':'; });
    if (contains(marks, ":") && rest.starts_with('[')) return text.size() - rest.size() + 1;
  }
  return not_found;
}

/// The length of what `text` begins with: a job, or all from the end of one list of jobs to the start of the next.
std::size_t item_length(std::string_view text) {
  if (text.front() == ']') return find_jobs(text);
  if (text.front() != '{') return text.find_first_of("{]");
  std::size_t depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '{') ++depth;
    if (text[i] == '}' && --depth == 0) return i + 1;
    if (text[i] != '"') continue;
    for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
  }
  return not_found;
}

bool skip_commas(std::string_view& rest) {
  take_while(rest, [](char c) { return is_blank(c) || c == ','; });
  return !rest.empty();
}

std::size_t whole_items(std::string_view text) {
  std::size_t whole = 0;
  for (std::string_view rest = text; skip_commas(rest); whole = text.size() - rest.size()) {
    const std::size_t length = item_length(rest);
    if (length == not_found) break;
    rest.remove_prefix(length);
  }
  return whole;
}

/// A string, or the first of a list of them.
std::string_view text_of(Json value) {
  std::string_view text;
  const bool is_text = (value.is_array() ? value.at(0) : value).get(text) == simdjson::SUCCESS;
  return is_text ? text : std::string_view();
}

/// A plain number, or since Slurm 23.02 {set, infinite, number}.
double number_of(Json value) {
  double number = 0;
  if (value.get(number) == simdjson::SUCCESS) return number;
  const auto is_true = [&](std::string_view key) {
    bool flag = false;
    return value[key].get(flag) == simdjson::SUCCESS && flag;
  };
  if (is_true("infinite")) return forever;
  return is_true("set") && value["number"].get(number) == simdjson::SUCCESS ? number : Run::none;
}

template <class Visitor>
void for_each_item(Json list, Visitor visit) {
  simdjson::dom::array items;
  if (list.get(items) != simdjson::SUCCESS) return;
  for (simdjson::dom::element item : items) visit(Json(simdjson::dom::element(item)));
}

Seconds cpu_time(Json item) {
  Json total = item["time"]["total"];
  return known_or(number_of(total["seconds"]), 0) + known_or(number_of(total["microseconds"]), 0) / 1e6;
}

/// Some versions leave the job's total at 0, and some the steps' too, whose usage then has it in milliseconds.
Seconds job_cpu_time(Json job) {
  if (const Seconds own = cpu_time(job); own > 0) return own;
  Seconds total = 0;
  for_each_item(job["steps"], [&](Json step) {
    Seconds used = cpu_time(step);
    for_each_item(step["tres"]["requested"]["total"], [&](Json tres) {
      if (used == 0 && text_of(tres["type"]) == "cpu") used = known_or(number_of(tres["count"]), 0) / 1000;
    });
    total += used;
  });
  return total > 0 ? total : Run::none;
}

std::string id_of(Json job) {
  const double id = number_of(job["job_id"]);
  if (!is_known(id)) throw InputError("this job has no job_id");
  const double array = number_of(job["array"]["job_id"]);
  const double task = number_of(job["array"]["task_id"]);
  const double leader = number_of(job["het"]["job_id"]);
  if (array > 0 && is_known(task)) return fmt::format("{:.0f}_{:.0f}", array, task);
  if (leader > 0) return fmt::format("{:.0f}+{:.0f}", leader, known_or(number_of(job["het"]["job_offset"]), 0));
  return fmt::format("{:.0f}", id);
}

void read_size(Json job, Run& run) {
  TresReader reader(run);
  for_each_item(job["tres"][is_known(run.start) ? "allocated" : "requested"], [&](Json tres) {
    const std::string_view type = text_of(tres["type"]);
    const std::string_view name = text_of(tres["name"]);
    const std::string_view gpu_type = run.gpu_type;
    reader.add(name.empty() ? std::string(type) : fmt::format("{}/{}", type, name), number_of(tres["count"]));
    run.gpu_type = name.starts_with("gpu:") ? after(name, ":") : gpu_type;  // Not a view of the joined name.
  });
  run.cores = known_or(run.cores, number_of(job["required"]["CPUs"]));
  run.memory_per_core = number_of(job["required"]["memory_per_cpu"]);
  if (!is_known(run.cores) && run.end > run.start) throw InputError("the job ran, and has no count of CPUs");
}

void add_job(Json job, const WantedColumns& wanted, JobTable& jobs) {
  const std::string id = id_of(job);
  Run run{id,
          text_of(job["cluster"]),
          text_of(job["name"]),
          text_of(job["user"]),
          text_of(job["group"]),
          text_of(job["account"]),
          text_of(job["partition"]),
          text_of(job["qos"]),
          text_of(job["nodes"]),
          slurm_state(text_of(job["state"]["current"]))};
  if (run.user.empty()) run.user = text_of(job["association"]["user"]);
  Json time = job["time"];
  const auto stamp = [&](std::string_view key) {
    constexpr double slurm_infinity = 0xfffffffe;
    const double value = number_of(time[key]);
    return value > 0 && value < slurm_infinity ? Stamp{value, value} : Stamp{Run::none, Run::none};
  };
  if (!is_known(number_of(time["start"])) && !time["start"].is_object()) {
    throw InputError("this job has no time.start; is the file from sacct --json?");
  }
  set_times({stamp("submission"), stamp("eligible"), stamp("start"), stamp("end"), number_of(time["elapsed"]),
             number_of(time["suspended"])},
            run);
  if (run.hosts == "None assigned" || run.state == JobState::pending) run.start = Run::none;
  if (is_known(run.start) && !is_known(stamp("end").earlier)) run.state = JobState::running;
  // An unset limit is the partition's.
  if (time["limit"].error() == simdjson::SUCCESS) run.limit = known_or(number_of(time["limit"]) * minute, forever);
  run.cpu_seconds = job_cpu_time(job);
  read_size(job, run);
  run.features = text_of(job["constraints"]);
  run.reservation = text_of(job["reservation"]["name"]);
  read_submit_line(text_of(job["submit_line"]), run);
  add_run(run, wanted, jobs);
}

class JsonReader : public LogReader {
 public:
  using LogReader::LogReader;

  void read(Input& input) override {
    input.skip(find_jobs(input.head()));
    is_closed_ = false;
    const std::size_t damaged = log_.skipped["damaged"];
    read_chunks(input, {[&](Chunk& chunk) { parse(chunk); }, whole_items}, options_.skip_bad, log_);
    if (is_closed_ || log_.skipped["damaged"] > damaged) return;
    const std::string_view cause = "the list of jobs is never closed, so the dump is cut short";
    if (!options_.skip_bad) throw InputError(Place{input.name()}, "{}; export it again, or pass --skip-bad", cause);
    log_.notices.push_back(Place{input.name()}.locate(cause));
  }

 private:
  void parse(Chunk& chunk) {
    simdjson::dom::parser parser;
    for (std::string_view rest = chunk.text; skip_commas(rest);) {
      const std::size_t length = item_length(rest);
      const std::string_view item = rest.substr(0, length);
      rest.remove_prefix(item.size());
      if (item.front() == ']') {
        if (length == not_found) is_closed_ = true;
        continue;
      }
      try {
        add_job(parse_item(parser, item), options_.wanted, chunk.jobs);
      } catch (const InputError& fault) {
        chunk.damaged(&item.front(), fault.what());
      }
    }
  }

  static Json parse_item(simdjson::dom::parser& parser, std::string_view item) {
    Json job = parser.parse(item.data(), item.size(), /*realloc_if_needed=*/false);
    if (job.error() == simdjson::UTF8_ERROR) {
      // Slurm passes on the bytes of a job's name, whatever they are.
      std::string plain(item);
      std::ranges::replace_if(plain, [](char c) { return (c & 0x80) != 0; }, '?');
      job = parser.parse(plain.data(), plain.size());
    }
    if (job.error() != simdjson::SUCCESS) throw InputError("this job is cut short, or is not valid JSON");
    return job;
  }

  std::atomic<bool> is_closed_ = false;
};

bool is_sacct_json(std::string_view head, const ReadOptions& /*options*/) {
  return trim(head).starts_with('{') && find_jobs(head) != not_found;
}

}  // namespace

LogFormat sacct_json_format() { return {"sacct-json", is_sacct_json, open_reader<JsonReader>}; }

}  // namespace gridwright::logs
