#include <algorithm>
#include <set>

#include <simdjson.h>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/batsim.hpp>
#include <gridwright/formats/file_kind.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {
namespace {

namespace json = simdjson::ondemand;

constexpr std::size_t most_notices = 5;

struct BatsimProfile {
  std::string type;
  Seconds length = unknown<double>;  ///< Of a sequence, unknown until it is first needed.
  double repeats = 1;
  std::vector<std::string> parts;
  bool fails = false;
};

double number_in(json::value value, std::string_view key, CellType type) {
  double number = 0;
  if (value.get_double().get(number) == simdjson::SUCCESS && is_valid_cell(type, number)) return number;
  throw InputError("{} is {}, not {} in range", key, quote(trim(value.raw_json_token())),
                   type == CellType::count ? "a whole number" : "a number");
}

/// Ids and the names of profiles are also written as numbers.
std::string_view name_in(json::value value, std::string_view key) {
  const json::json_type type = value.type();
  if (type == json::json_type::string) return value.get_string();
  if (type == json::json_type::number) return trim(value.raw_json_token());
  throw InputError("{} is {}, not a name", key, quote(trim(value.raw_json_token())));
}

class BatsimReader {
 public:
  BatsimReader(Input& input, const ReadOptions& options)
      : name_(input.name()), options_(options), text_(input.read_all(simdjson::SIMDJSON_MAXSIZE_BYTES)) {
    text_.reserve(text_.size() + simdjson::SIMDJSON_PADDING);
  }

  Log read() {
    try {
      json::parser parser;
      json::document document = parser.iterate(text_.data(), text_.size(), text_.capacity());
      // The profiles may come after the jobs that name them.
      read_all_but_jobs(document);
      document.rewind();
      for (json::value job : document["jobs"].get_array()) read_job_or_skip(job);
    } catch (const simdjson::simdjson_error& fault) {
      throw InputError(place(), "this is cut short, or is no Batsim workload of 'jobs' and 'profiles': {}",
                       fault.what());
    } catch (const InputError& fault) {
      throw InputError(place(), "{}", fault.what());
    }
    for (const std::string& key : unused_)
      log_.ignored.push_back(fmt::format("{}: Batsim leaves it to its scheduler", quote(key)));
    return std::move(log_);
  }

 private:
  [[nodiscard]] Place place() const {
    return {name_, position_ == nullptr ? 0 : 1 + count_lines({text_.data(), position_})};
  }

  void read_all_but_jobs(json::document& document) {
    for (json::field field : document.get_object()) {
      const std::string_view key = field.unescaped_key();
      position_ = field.value().raw_json_token().data();
      if (key == "nb_res") {
        if (const double cores = number_in(field.value(), key, CellType::count); cores > 0)
          log_.cores = static_cast<std::int32_t>(cores);
      } else if (key == "profiles") {
        for (json::field profile : field.value().get_object()) {
          const std::string_view name = profile.unescaped_key();
          read_profile(name, profile.value());
        }
      }
    }
    position_ = nullptr;
    if (const char* rest = nullptr; document.current_location().get(rest) == simdjson::SUCCESS) {
      position_ = rest;
      throw InputError("there is more after the workload; give each its own file");
    }
  }

  void read_profile(std::string_view name, json::value fields) {
    position_ = fields.raw_json_token().data();
    const NameId id = profile_names_.intern(name);
    if (id < profiles_.size()) throw InputError("the profile name {} is empty or is used twice", quote(name));
    BatsimProfile& profile = profiles_.emplace_back();
    for (json::field field : fields.get_object()) {
      const std::string_view key = field.unescaped_key();
      if (key == "type") profile.type = name_in(field.value(), key);
      if (key == "delay") profile.length = number_in(field.value(), key, CellType::duration);
      if (key == "repeat") profile.repeats = number_in(field.value(), key, CellType::count);
      if (key == "ret") profile.fails = number_in(field.value(), key, CellType::instant) != 0;
      if (key != "seq") continue;
      for (json::value part : field.value().get_array()) profile.parts.emplace_back(name_in(part, key));
    }
  }

  /// A sequence ends with the first of its parts that fails.
  const BatsimProfile& resolved(std::string_view name, int depth = 0) {
    constexpr int deepest = 100;
    const NameId id = profile_names_.find(name).value_or(0);
    if (id == 0) throw InputError("there is no profile {}", quote(name));
    BatsimProfile& profile = profiles_[id];
    if (profile.type == "delay" || profile.type == "DelayProfile") {
      if (!is_known(profile.length)) throw InputError("profile {} has no delay", quote(name));
      return profile;
    }
    if (profile.type != "composed" && profile.type != "SequentialCompositionProfile") {
      throw InputError("profile {} is of the type {}; only delays and sequences of them state a run time", quote(name),
                       quote(profile.type));
    }
    if (is_known(profile.length)) return profile;
    if (depth == deepest) throw InputError("profile {} holds itself, or lies {} deep", quote(name), deepest);
    Seconds length = 0;
    bool has_failed = false;
    for (std::size_t i = 0; i < profile.parts.size() && profile.repeats > 0 && !has_failed; ++i) {
      const BatsimProfile& part = resolved(profile.parts[i], depth + 1);
      length += part.length;
      has_failed = part.fails;
    }
    if (!has_failed) length *= profile.repeats;
    if (length > longest_time) throw InputError("profile {} lasts beyond the limit of 1e12 s", quote(name));
    profile.length = length;
    profile.fails |= has_failed;
    return profile;
  }

  void read_job_or_skip(json::value job) {
    position_ = job.raw_json_token().data();
    try {
      read_job(job);
    } catch (const InputError& fault) {
      if (!options_.skip_bad) throw InputError("{}; mend it, or pass --skip-bad", fault.what());
      if (log_.skipped["damaged"] < most_notices) log_.notices.push_back(place().locate(fault.what()));
      log_.skipped.add("damaged");
    }
  }

  void read_job(json::value job) {
    std::string_view id;
    std::string_view profile_name;
    double submit = unknown<double>;
    double cores = 0;
    Seconds limit = -1;
    for (json::field field : job.get_object()) {
      const std::string_view key = field.unescaped_key();
      if (key == "id") {
        id = name_in(field.value(), key);
      } else if (key == "profile") {
        profile_name = name_in(field.value(), key);
      } else if (key == "subtime") {
        submit = number_in(field.value(), key, CellType::instant);
      } else if (key == "res") {
        cores = number_in(field.value(), key, CellType::count);
      } else if (key == "walltime") {
        limit = number_in(field.value(), key, CellType::instant);
      } else if (!unused_.contains(key)) {
        unused_.emplace(key);
      }
    }
    if (id.empty() || profile_name.empty() || !is_known(submit) || cores == 0)
      throw InputError("a job needs an id, a subtime, a profile, and a res of 1 or more");
    if (limit <= 0 && limit != -1) throw InputError("walltime is {}; it is above 0, or -1 for none", limit);
    const BatsimProfile& profile = resolved(profile_name);

    JobTable& jobs = log_.jobs;
    const auto row = static_cast<Row>(jobs.size());
    jobs.id.set(row, id);
    jobs.submit.set(row, Time(submit));
    jobs.cores.set(row, static_cast<std::int32_t>(cores));
    jobs.runtime.set(row, profile.length);
    if (limit > 0) jobs.limit.set(row, limit);
    if (profile.fails) jobs.state.set(row, JobState::failed);
  }

  std::string name_;
  const ReadOptions& options_;
  std::string text_;
  const char* position_ = nullptr;
  Names profile_names_;
  std::vector<BatsimProfile> profiles_{1};
  std::set<std::string, std::less<>> unused_;
  Log log_;
};

}  // namespace

bool is_batsim(std::string_view head) {
  return trim(head).starts_with('{') &&
         (has_json_key(head, "subtime") || has_json_key(head, "nb_res") || has_json_key(head, "profiles"));
}

Log read_batsim(Input& input, const ReadOptions& options) { return BatsimReader(input, options).read(); }

}  // namespace gridwright
