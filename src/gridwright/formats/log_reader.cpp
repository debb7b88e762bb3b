#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <set>

#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/batsim.hpp>
#include <gridwright/formats/file_kind.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/formats/job_rows.hpp>
#include <gridwright/formats/log_folder.hpp>
#include <gridwright/formats/log_reader.hpp>
#include <gridwright/formats/logs/log_format.hpp>
#include <gridwright/formats/logs/repeats.hpp>
#include <gridwright/formats/result_folder.hpp>
#include <gridwright/formats/swf.hpp>
#include <gridwright/formats/typed_text.hpp>

namespace gridwright {
namespace {

namespace fs = std::filesystem;
using logs::LogFormat;

/// The first that recognises a file reads it, so the more particular come first. SWF and job tables come last.
std::span<const LogFormat> scheduler_formats() {
  static const std::array formats{logs::lsb_events_format(), logs::lsb_acct_format(),    logs::pbs_format(),
                                  logs::jobcomp_format(),    logs::sacct_json_format(),  logs::moab_format(),
                                  logs::maui_format(),       logs::grid_engine_format(), logs::sacct_format()};
  return formats;
}

const LogFormat* scheduler_format(std::string_view head, const ReadOptions& options) {
  if (is_batsim(head)) return nullptr;  // It has a list of jobs, as sacct's JSON does.
  const std::span<const LogFormat> formats = scheduler_formats();
  const auto found =
      std::ranges::find_if(formats, [&](const LogFormat& format) { return format.recognises(head, options); });
  return found == formats.end() ? nullptr : &*found;
}

InputError unknown_format(Input& input) {
  std::string_view head = input.head();
  if (trim(head).empty()) return {Place{input.name()}, "the file is empty"};
  if (const FileKind kind = kind_of_file(head); kind != FileKind::unknown)
    return {Place{input.name()}, "this is no log or job table ({}); {}", to_string(kind), use_of(kind)};
  const std::size_t line = 1 + count_lines(take_while(head, is_blank));
  const std::string_view first = trim(take_until(head, '\n'));
  std::string_view remedy = "a job table needs a header such as 'submit,runtime,cores'";
  if (std::ranges::count(first, '|') >= 3) remedy = "for sacct without a header, name the columns with --columns";
  if (split(first, ",;\t|").size() > 1000) remedy = "a table may have at most 1,000 columns";
  if (trim(head).starts_with("------")) remedy = "if it is from sacct, export it again with --parsable2";
  if (!look_alike_remedy(first).empty()) remedy = look_alike_remedy(first);
  return {Place{input.name(), line}, "{} does not begin a log of any known format; {}", quote(first), remedy};
}

/// Gathers any number of files into one log.
class Gatherer {
 public:
  explicit Gatherer(const ReadOptions& options) : options_(options) { logs_.jobs.origin = 0; }

  void add_path(const std::string& path, bool is_alone) {
    std::error_code missing;
    if (!fs::is_directory(path, missing)) return add_file(path, is_alone ? Need::log : Need::log_or_nothing);
    std::vector<std::string> files;
    list_folder(path, files, notices_);
    const std::size_t before = files_;
    for (const std::string& file : files) add_file(file, Need::nothing);
    if (files_ > before) return;
    throw InputError(Place{printable(path)}, "this folder holds no log of any known format{}",
                     notices_.empty() ? "" : "; " + notices_.back());
  }

  /// Reads a file at once. False if its format is unknown.
  bool read(Input& input, const std::string& path = {}) {
    const LogFormat* format = scheduler_format(input.head(), options_);
    if (format == nullptr) return read_table(input, path);
    reader_of(*format).read(input);
    return true;
  }

  Log finish() {
    for (auto& [position, file] : waiting_) {
      Input input = file.input ? std::move(*file.input) : Input(file.path);
      read(input);
    }
    for (const auto& [name, reader] : readers_) reader->finish();
    // Without a calendar, every run of a job seems to start at the same time.
    if (!readers_.empty())
      merge_repeats(logs_, logs_.jobs.origin ? logs::Repeats::evolving : logs::Repeats::identical, options_.zone);
    if (tables_ && !readers_.empty()) append(logs_, std::move(*tables_));
    Log all = tables_ && readers_.empty() ? std::move(*tables_) : std::move(logs_);
    if (tables_ && (files_ > 1 || may_be_joined_)) merge_repeats(all, logs::Repeats::identical, options_.zone);
    all.format = join(formats_, ", ");
    append_all(all.notices, notices_);
    if (!passed_over_.empty()) all.notices.push_back(passed_over_notice());
    return all;
  }

 private:
  enum class Need : std::uint8_t { log, log_or_nothing, nothing };

  /// A file that must be read in its turn. It is opened again then, unless it is a pipe.
  struct Waiting {
    std::string path;
    std::optional<Input> input;
  };

  void add_file(const std::string& path, Need need) {
    std::error_code missing;
    const bool is_regular = path != "-" && fs::is_regular_file(path, missing);
    std::optional<Input> input;
    try {
      input.emplace(path);
    } catch (const NotText&) {
      if (need != Need::nothing) throw;
      return passed_over_.push_back(path);
    }
    // A log is empty just after its rotation.
    if (need != Need::log && trim(input->head()).empty()) return;
    const LogFormat* format = scheduler_format(input->head(), options_);
    if (format != nullptr && format->position != nullptr) {
      const double position = format->position(input->head());
      waiting_.emplace(position, Waiting{path, is_regular ? std::nullopt : std::move(input)});
    } else if ((format == nullptr && need == Need::nothing && !is_named_as_table(path)) || !read(*input, path)) {
      if (need != Need::nothing) throw unknown_format(*input);
      return passed_over_.push_back(path);
    }
    ++files_;
  }

  /// Much that is no job table has a line that could head one.
  static bool is_named_as_table(const std::string& path) {
    const std::string name = to_lower(fs::path(path).filename().string());
    return std::ranges::any_of(split(name, "."), [](std::string_view part) { return is_one_of(part, "csv tsv swf"); });
  }

  logs::LogReader& reader_of(const LogFormat& format) {
    note_format(format.name);
    std::unique_ptr<logs::LogReader>& reader = readers_[format.name];
    if (!reader) reader = format.open(options_, logs_);
    return *reader;
  }

  bool read_table(Input& input, const fs::path& path) {
    const bool batsim = is_batsim(input.head());
    const bool swf = !batsim && is_swf(input.head(), options_);
    if (!batsim && !swf && !is_job_csv(input.head(), options_)) return false;
    note_format(batsim ? "batsim" : swf ? "swf" : "csv");
    const Datum summary =
        path.filename().string().starts_with("jobs.csv") ? summary_in(path.parent_path().string()) : Datum();
    const auto read_csv = summary.is_null() ? read_job_csv : read_result_jobs;
    Log table = (batsim ? read_batsim : swf ? read_swf : read_csv)(input, options_);
    if (const double origin = summary["origin"].number(); std::abs(origin) <= longest_time) table.jobs.origin = origin;
    may_be_joined_ = !swf && summary.is_null() && !table.jobs.start.empty();
    if (!table.jobs.origin && has_unix_times(table.jobs)) table.jobs.origin = 0;
    // Jobs without an id or a start are not known again by their rows.
    std::error_code no_file;
    const fs::path file = fs::canonical(path, no_file);
    const bool is_repeat = !no_file && !table_files_.insert(file).second;
    if (!tables_) {
      tables_ = std::move(table);
    } else if (is_repeat) {
      tables_->skipped.add("duplicate", table.jobs.size());
    } else {
      append(*tables_, std::move(table));
    }
    return true;
  }

  static void append(Log& all, Log next) {
    const auto is_undated_beside = [](const JobTable& jobs, const JobTable& other) {
      return jobs.size() > 0 && !jobs.origin && other.size() > 0 && other.origin == 0.0;
    };
    if (is_undated_beside(all.jobs, next.jobs) || is_undated_beside(next.jobs, all.jobs)) {
      throw InputError(
          "some of these files have dates and others count from 0, which would put their jobs in 1970; give dates or "
          "Unix seconds in all");
    }
    all.jobs.append(std::move(next.jobs));
    all.cores = std::max(all.cores, next.cores);
    all.skipped.add(next.skipped);
    append_all(all.ignored, next.ignored);
    append_all(all.notices, next.notices);
  }

  void note_format(std::string_view name) {
    if (!contains(formats_, name)) formats_.push_back(name);
  }

  [[nodiscard]] std::string passed_over_notice() const {
    constexpr std::size_t most_named = 5;
    const std::span<const std::string> named = std::span(passed_over_).first(std::min(passed_over_.size(), most_named));
    return fmt::format("passed over {} of no known format: {}{}", format_count(passed_over_.size(), "file"),
                       join(named, ", "), named.size() < passed_over_.size() ? ", ..." : "");
  }

  const ReadOptions& options_;
  Log logs_;                   ///< Of schedulers.
  std::optional<Log> tables_;  ///< Each has a clock of its own.
  std::map<std::string_view, std::unique_ptr<logs::LogReader>> readers_;
  std::multimap<double, Waiting> waiting_;
  std::vector<std::string_view> formats_;
  std::set<fs::path> table_files_;
  std::vector<std::string> passed_over_;
  std::vector<std::string> notices_;
  std::size_t files_ = 0;
  bool may_be_joined_ = false;  ///< Whether the one table could be several exports that overlap.
};

}  // namespace

bool is_marked_log(std::string_view head, const ReadOptions& options) {
  return is_batsim(head) || scheduler_format(head, options) != nullptr;
}

Log read_log(Input& input, const ReadOptions& options) {
  Gatherer gatherer(options);
  if (!gatherer.read(input)) throw unknown_format(input);
  return gatherer.finish();
}

Log read_logs(std::span<const std::string> paths, const ReadOptions& options) {
  Gatherer gatherer(options);
  for (const std::string& path : paths) gatherer.add_path(path, paths.size() == 1);
  return gatherer.finish();
}

}  // namespace gridwright
