#include <algorithm>
#include <cmath>

#include <gridwright/core/distribution.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/grid/data/access_pattern.hpp>
#include <gridwright/grid/data/staging_site.hpp>
#include <gridwright/study/data/job_files.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_files = 10'000'000;
constexpr std::size_t most_accesses = 100'000'000;
constexpr double largest_file = 1e15;
constexpr std::string_view write_mark = "write:";
constexpr std::string_view separators = " ,;";

/// The names of files and of groups of them.
class FileNames {
 public:
  /// False if the name is taken.
  bool add(std::string_view name, FileId first, FileId end) {
    if (names_.intern(name) != ranges_.size()) return false;
    ranges_.emplace_back(first, end);
    return true;
  }

  [[nodiscard]] bool has(std::string_view name) const { return names_.find(name).has_value(); }

  /// Throws InputError.
  [[nodiscard]] std::pair<FileId, FileId> range(std::string_view name) const {
    if (const NameId id = names_.find(name).value_or(0)) return ranges_[id];
    throw InputError("no store has a copy of {}, as no data.file has that name; {}", quote(name),
                     suggest(name, names_.all()));
  }

 private:
  Names names_;
  std::vector<std::pair<FileId, FileId>> ranges_{{0, 0}};
};

FileNames read_files(const Scope& data, std::uint64_t seed, std::vector<DataFile>& files) {
  FileNames names;
  double index = 0;
  for (const Scope& entry : data.entries("file")) {
    const auto count = static_cast<FileId>(entry.number_or("count", 1));
    const auto first = static_cast<FileId>(files.size());
    if (first + count > most_files) throw entry.error("count", "there may be at most 10,000,000 files");
    if (entry.name().find_first_of(separators) != std::string::npos || entry.name().starts_with(write_mark)) {
      throw entry.error("name", "a file's name has no blank, comma or semicolon, and does not begin with 'write:'");
    }
    const auto add = [&](const std::string& name, FileId from, FileId end) {
      if (!names.add(name, from, end)) throw entry.error("name", fmt::format("two files are named {}", quote(name)));
    };
    add(entry.name(), first, first + count);
    const Distribution sizes(entry.text("size"));
    Random random(seed, "size of " + entry.name());
    index = entry.number_or("index", index);
    for (FileId i = 0; i < count; ++i) {
      files.push_back(
          {entry.name() + (entry.has("count") ? std::to_string(i) : ""), std::round(sizes(random)), index++});
      if (!(files.back().bytes <= largest_file)) throw entry.error("size", "a file has at most 1 PB");
      if (entry.has("count")) add(files.back().name, first + i, first + i + 1);
    }
  }
  if (files.empty()) throw data.error("file", "a data grid needs files; add a [[data.file]]");
  return names;
}

std::vector<FileId> without_repeats(std::vector<FileId> files) {
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

struct Dataset {
  std::string name;
  std::vector<FileId> files;
  AccessDrawer drawer;
  std::size_t accesses;
  double writes;
  double work_per_file;
  double work_per_byte;
  bool is_used = false;
};

class JobFileDrawer {
 public:
  JobFileDrawer(const Scope& scenario, DataLayout& layout)
      : data_(scenario.table("data")),
        layout_(layout),
        seed_(static_cast<std::uint64_t>(scenario.integer("seed"))),
        names_(read_files(data_, seed_, layout.files)),
        is_staged_(data_.text("access") == "staged") {
    for (const Scope& entry : data_.entries("dataset")) read_dataset(entry);
    knows_dataset_ = !datasets_.empty() && data_.text("broker_knows") == "dataset";
    if (!knows_dataset_) return;
    for (const Dataset& dataset : datasets_) layout_.file_sets.push_back(without_repeats(dataset.files));
  }

  void draw(Workload& workload) {
    JobTable& jobs = workload.jobs;
    const bool labels_jobs = jobs.group.empty();
    TextColumn listed;
    layout_.jobs.resize(jobs.size());
    for (Row row = 0; row < jobs.size(); ++row) {
      JobFiles& job = layout_.jobs[row];
      try {
        Random random(seed_, "files of job", row);
        job.sites = dataset_of(trim(jobs.files[row]), random);
        job.sites == 0 ? take_listed(jobs.files[row], job) : take_drawn(datasets_[job.sites - 1], random, job);
        share_out_work(jobs, row, job);
      } catch (const InputError& fault) {
        throw InputError("job {}: {}", quote(jobs.id[row]), fault.what());
      }
      if (job.sites > 0 && labels_jobs) jobs.group.set(row, datasets_[job.sites - 1].name);
      job.set = knows_dataset_ && job.sites > 0 ? job.sites - 1 : layout_.file_sets.size();
      if (job.set == layout_.file_sets.size()) layout_.file_sets.push_back(distinct_files(job));
      listed.set(row, text_of(job));
    }
    jobs.files = std::move(listed);
    if (accesses_ == 0)
      throw data_.error("file", "no job uses a file; give jobs a 'files' column, or add a [[data.dataset]]");
    for (const Dataset& dataset : datasets_) {
      if (!dataset.is_used) workload.notices.push_back("no job uses the dataset " + quote(dataset.name));
    }
  }

 private:
  void read_dataset(const Scope& entry) {
    std::vector files = indices_below<FileId>(entry.has("files") ? 0 : layout_.files.size());
    for (const std::string& name : entry.list("files")) {
      if (!names_.has(name)) static_cast<void>(entry.parsed("files", [&](const auto&) { return names_.range(name); }));
      for (auto [file, end] = names_.range(name); file < end; ++file) files.push_back(file);
      if (files.size() > most_files) throw entry.error("files", "a dataset has at most 10,000,000 files");
    }
    if (files.empty()) throw entry.error("files", "give at least one file");
    const auto pattern = data_.choice<AccessPattern>("pattern");
    const bool is_geometric = pattern == AccessPattern::geometric;
    const double shape = pattern < AccessPattern::zipf ? 0 : data_.number_or("shape", is_geometric ? 0.05 : 0.85);
    if (is_geometric && shape > 1) throw data_.error("shape", "under 'geometric' this is a chance, of at most 1");
    const auto size = static_cast<double>(files.size());
    const double accesses = entry.has("accesses") ? entry.number("accesses") : entry.number("fraction") * size + 1e-6;
    if (pattern == AccessPattern::sample && std::floor(accesses) > size) {
      throw entry.error("accesses",
                        fmt::format("a sample cannot be larger than its {}", format_count(files.size(), "file")));
    }
    if (entry.number("writes") > 0 && is_staged_) throw entry.error("writes", writes_need_streaming);
    dataset_names_.intern(entry.name());
    weights_.push_back(entry.number("weight") + (weights_.empty() ? 0 : weights_.back()));
    datasets_.push_back({entry.name(), files, AccessDrawer(pattern, files.size(), shape),
                         static_cast<std::size_t>(accesses), entry.number("writes"), entry.number("work_per_file"),
                         entry.number("work_per_byte")});
  }

  /// Its position plus one; 0 for none.
  [[nodiscard]] std::uint32_t dataset_of(std::string_view listed, Random& random) const {
    if (!listed.empty()) return names_.has(listed) ? 0 : dataset_names_.find(listed).value_or(0);
    if (weights_.empty() || weights_.back() == 0) return 0;
    return 1 + std::upper_bound(weights_.begin(), weights_.end() - 1, random.uniform() * weights_.back()) -
           weights_.begin();
  }

  void count_accesses(std::size_t more) {
    if ((accesses_ += more) > most_accesses) throw InputError("a run has at most 100,000,000 accesses to files");
  }

  void take_listed(std::string_view listed, JobFiles& job) {
    for (std::string_view name : split(listed, separators)) {
      const bool is_write = name.starts_with(write_mark);
      if (is_write && is_staged_) throw InputError("{}", writes_need_streaming);
      auto [file, end] = names_.range(name.substr(is_write ? write_mark.size() : 0));
      for (count_accesses(end - file); file < end; ++file) job.accesses.push_back({file, is_write});
    }
  }

  void take_drawn(Dataset& dataset, Random& random, JobFiles& job) {
    dataset.is_used = true;
    count_accesses(dataset.accesses);
    job.accesses.reserve(dataset.accesses);
    for (const std::uint32_t position : dataset.drawer.draw(dataset.accesses, random)) {
      job.accesses.push_back({dataset.files[position], random.chance(dataset.writes)});
    }
  }

  /// Each access has the work that its dataset gives it, and a part of the job's own by its size.
  void share_out_work(JobTable& jobs, Row row, JobFiles& job) const {
    const Dataset* dataset = job.sites > 0 ? &datasets_[job.sites - 1] : nullptr;
    const auto size = [&](const FileAccess& access) { return std::max(layout_.files[access.file].bytes, 1.0); };
    double bytes = 0;
    double added = 0;
    for (FileAccess& access : job.accesses) {
      bytes += size(access);
      if (dataset == nullptr) continue;
      added += access.share = dataset->work_per_file + dataset->work_per_byte * layout_.files[access.file].bytes;
    }
    if (added > 0 && is_known(jobs.runtime[row])) {
      throw InputError("its dataset adds work, which needs the job's own length as 'work', not 'runtime'");
    }
    const double own = added > 0 ? jobs.work[row] : 1;
    for (FileAccess& access : job.accesses) access.share = (access.share + own * size(access) / bytes) / (own + added);
    if (added > 0) jobs.work.set(row, own + added);
  }

  [[nodiscard]] std::string text_of(const JobFiles& job) const {
    std::string text;
    for (const FileAccess& access : job.accesses) {
      text.append(text.empty() ? "" : " ")
          .append(access.is_write ? write_mark : "")
          .append(layout_.files[access.file].name);
    }
    return text;
  }

  static constexpr std::string_view writes_need_streaming = "only streamed jobs write; set data.access to 'streamed'";

  Scope data_;
  DataLayout& layout_;
  std::uint64_t seed_;
  FileNames names_;
  bool is_staged_;
  bool knows_dataset_ = false;
  std::vector<Dataset> datasets_;
  Names dataset_names_;
  std::vector<double> weights_;  ///< Summed up to each dataset.
  std::size_t accesses_ = 0;
};

void chain_users_jobs(const Scope& data, Workload& workload) {
  JobTable& jobs = workload.jobs;
  if (!workload.dependencies->links().empty())
    throw data.error("one_by_one", "the jobs have dependencies of their own");
  std::vector<std::string_view> previous(jobs.user.names().size());
  jobs.after = {};
  for (Row row = 0; row < jobs.size(); ++row)
    jobs.after.set(row, std::exchange(previous[jobs.user.id(row)], jobs.id[row]));
  workload.dependencies = std::make_shared<Dependencies>(jobs, workload.notices);
}

}  // namespace

DataLayout draw_job_files(const Scope& scenario, Workload& workload) {
  DataLayout layout;
  JobFileDrawer(scenario, layout).draw(workload);
  if (scenario.table("data").flag("one_by_one")) chain_users_jobs(scenario.table("data"), workload);
  return layout;
}

}  // namespace gridwright
