#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/optorsim/optorsim.hpp>
#include <gridwright/formats/optorsim/optorsim_files.hpp>

namespace gridwright {
namespace {

constexpr std::string_view known_keys =
    "grid.configuration.file job.configuration.file bandwidth.configuration.file number.jobs scheduler "
    "computing.element users optimiser dt access.pattern.generator shape initial.file.distribution fill.all.sites "
    "job.delay max.queue.size auction.flag hop.count timeout timeout.reduction.factor background.bandwidth "
    "data.directory default.background time.of.day scale.factor "
    // These decide how OptorSim runs and what it prints, not what it simulates.
    "random.seed auction.log gui histogram.browser map.info statistics time.advance";

constexpr double megabyte = 1e6;
constexpr double millisecond = 1e-3;

std::string text_of(double number) { return fmt::format("{}", number); }
std::string site_name(std::size_t site) { return fmt::format("site{}", site); }

class Parameters {
 public:
  explicit Parameters(Input& input) : file_{input.name(), 1} {
    for_each_line(input, [this](std::string_view line, const Place& place) {
      if (line.starts_with('!')) return;
      const std::string key = to_lower(take_while(line, [](char c) { return !is_blank(c) && c != '=' && c != ':'; }));
      if (!is_one_of(key, known_keys)) {
        throw InputError(place, "unknown parameter {}; {}", quote(key), suggest(key, split(known_keys, " ")));
      }
      if (line = trim(line); line.starts_with('=') || line.starts_with(':')) line.remove_prefix(1);
      values_[key] = {std::string(trim(line)), place};
    });
  }

  [[nodiscard]] bool has(const std::string& key) const { return values_.contains(key); }
  [[nodiscard]] const Place& place(const std::string& key) const { return has(key) ? values_.at(key).second : file_; }

  [[nodiscard]] const std::string& text(const std::string& key) const {
    if (has(key) && !values_.at(key).first.empty()) return values_.at(key).first;
    throw InputError(has(key) ? place(key) : Place{file_.source}, "the parameter {} is missing", key);
  }

  [[nodiscard]] double number(const std::string& key) const { return read_amount(text(key), key, place(key)); }
  [[nodiscard]] double number_or(const std::string& key, double otherwise) const {
    return has(key) ? number(key) : otherwise;
  }

  [[nodiscard]] bool flag(const std::string& key) const {
    const std::optional<bool> value = has(key) ? parse_flag(text(key)) : false;
    return value ? *value : throw InputError(place(key), "{} is {}; give yes or no", key, quote(text(key)));
  }

  /// The word that its number, from 1, stands for.
  [[nodiscard]] std::string choice(const std::string& key, std::string_view words) const {
    const std::vector<std::string_view> choices = split(words, " ");
    const std::int64_t chosen = parse_integer(text(key)).value_or(0);
    if (chosen >= 1 && chosen <= std::ssize(choices)) return std::string(choices[chosen - 1]);
    throw InputError(place(key), "{} is {}; give a number from 1 to {}, for {}", key, quote(text(key)), choices.size(),
                     join(choices, ", "));
  }

 private:
  Place file_;
  std::map<std::string, std::pair<std::string, Place>> values_;
};

class Translator {
 public:
  Translator(Input& input, const std::function<Input(const std::string&)>& open) : given_(input), open_(open) {}

  std::vector<TranslatedSetting> translate() {
    for (const std::string key : {"computing.element", "scale.factor"}) {
      if (given_.number_or(key, 1) != 1) throw InputError(given_.place(key), "{} can only be 1", key);
    }
    Input grid = open_named("grid.configuration.file");
    const std::vector<OptorSite> sites = read_optor_grid(grid);
    Input jobs = open_named("job.configuration.file");
    set_policies();
    set_arrivals();
    set_sites(sites);
    set_links(sites);
    set_jobs(read_optor_jobs(jobs, sites), sites);
    return std::move(settings_);
  }

 private:
  void set(std::vector<std::string> key, std::string value, const Place& place) {
    settings_.push_back({std::move(key), {std::move(value)}, place});
  }

  [[nodiscard]] Input open(const std::string& path, const Place& place) const {
    try {
      return open_(path);
    } catch (const InputError& fault) {
      throw InputError(place, "{}; as in OptorSim, paths start at the working folder", fault.what());
    }
  }

  [[nodiscard]] Input open_named(const std::string& key) const { return open(given_.text(key), given_.place(key)); }

  void set_policies() {
    const auto choose = [&](const std::string& ours, const std::string& key, std::string_view words) {
      std::string word = given_.choice(key, words);
      set({"data", ours}, word, given_.place(key));
      return word;
    };
    const auto copy = [&](const std::string& ours, const std::string& key, double unit, double usual) {
      const double value = given_.number_or(key, usual);
      if (value != usual) set({"data", ours}, text_of(value * unit), given_.place(key));
    };
    const Place& place = given_.place("optimiser");
    set({"network", "model"}, "optorsim", place);
    set({"data", "access"}, "streamed", place);
    set({"data", "broker_knows"}, "dataset", place);
    set({"data", "compute_step"}, text_of(millisecond), place);
    choose("broker", "scheduler", "random shortest-queue access-cost queue-access-cost");
    const bool is_economic =
        choose("optimiser", "optimiser", "none lru lfu economic-binomial economic-zipf").starts_with('e');
    if (choose("pattern", "access.pattern.generator", "sequential random walk gaussian-walk pareto") == "pareto") {
      copy("shape", "shape", 1, 0.85);
    }
    copy("window", "dt", millisecond, 1e6);
    copy("max_queue", "max.queue.size", 1, forever);
    if (given_.flag("fill.all.sites")) set({"data", "prefill"}, "true", given_.place("fill.all.sites"));
    if (given_.flag("auction.flag") && is_economic) set({"data", "auction"}, "true", given_.place("auction.flag"));
    copy("auction_timeout", "timeout", millisecond, 500);
    copy("auction_reduction", "timeout.reduction.factor", 1, 0.4);
    copy("auction_reach", "hop.count", 1, 50);
  }

  void set_arrivals() {
    const auto generate = [&](const std::string& ours, std::string value, const std::string& key) {
      set({"workload", "generator", "users", ours}, std::move(value), given_.place(key));
    };
    const std::string users = given_.has("users") ? given_.choice("users", "regular uniform daily") : "regular";
    Seconds gap = users == "daily" ? 0 : given_.number("job.delay") * millisecond;
    const Seconds begin = given_.number_or("time.of.day", 0) * hour + (users == "regular" ? gap : 0);
    if (users == "daily") {
      TranslatedSetting rates{{"workload", "generator", "users", "daily_rates"}, {}, given_.place("users")};
      double jobs_a_day = 0;
      for (int from_peak = -15; from_peak < 9; ++from_peak) {
        const double jobs = std::floor(100 * std::exp(-from_peak * from_peak / 15.0));
        rates.values.push_back(text_of(jobs));
        jobs_a_day += jobs;
      }
      settings_.push_back(std::move(rates));
      gap = day / jobs_a_day;
    }
    generate("model", users == "uniform" ? "uniform" : "regular", "users");
    generate("jobs", given_.text("number.jobs"), "number.jobs");
    generate("interval", text_of(gap), "job.delay");
    generate("begin", text_of(begin), "time.of.day");
    generate("work", "0", "number.jobs");
  }

  void set_sites(const std::vector<OptorSite>& sites) {
    for (std::size_t id = 0; id < sites.size(); ++id) {
      const OptorSite& site = sites[id];
      const std::string name = site_name(id);
      set({"platform", "router", name, "name"}, name, site.place);
      if (site.speed > 0) set({"site", name, "nodes", "0", "speed"}, text_of(site.speed), site.place);
      if (site.speed == 0 && !site.megabytes) continue;
      set({"data", "store", name, "size"}, text_of(site.megabytes.value_or(0) * megabyte), site.place);
    }
  }

  void set_links(const std::vector<OptorSite>& sites) {
    std::vector<std::vector<OptorBackground>> backgrounds;
    if (given_.flag("background.bandwidth")) {
      Input input = open_named("bandwidth.configuration.file");
      backgrounds = read_optor_backgrounds(input, sites.size());
    }
    for (std::size_t from = 0; from < sites.size(); ++from) {
      for (std::size_t to = from + 1; to < sites.size(); ++to) {
        if (sites[from].megabits[to] == 0) continue;
        const std::string name = fmt::format("{}-{}", from, to);
        set({"platform", "link", name, "from"}, site_name(from), sites[from].place);
        set({"platform", "link", name, "to"}, site_name(to), sites[from].place);
        set({"platform", "link", name, "bandwidth"}, text_of(sites[from].megabits[to]) + "Mbps", sites[from].place);
        if (!backgrounds.empty()) set_background(name, backgrounds[to][from]);
      }
    }
  }

  void set_background(const std::string& link, const OptorBackground& background) {
    const std::string& file = background.file == "-" ? given_.text("default.background") : background.file;
    Input input = open((std::filesystem::path(given_.text("data.directory")) / file).string(), background.place);
    std::vector<double> shares = read_optor_shares(input);
    const std::int64_t shift = std::llround(2 * background.hours) + std::ssize(shares);
    std::ranges::rotate(shares, shares.begin() + shift % std::ssize(shares));
    TranslatedSetting setting{{"platform", "link", link, "daily_shares"}, {}, background.place};
    std::ranges::transform(shares, std::back_inserter(setting.values), text_of);
    settings_.push_back(std::move(setting));
  }

  /// None if they are placed at random.
  [[nodiscard]] std::vector<std::string> master_sites(const std::vector<OptorSite>& sites) const {
    const std::string key = "initial.file.distribution";
    std::vector<std::string> names;
    if (equal_ignoring_case(given_.text(key), "random")) return names;
    for (const std::string_view word : split(given_.text(key), ", ")) {
      const std::int64_t site = parse_integer(word).value_or(-1);
      if (site < 0 || site >= std::ssize(sites) || !sites[site].megabytes) {
        throw InputError(given_.place(key), "the files would have no copy: the grid has no site {} with storage",
                         quote(word));
      }
      names.push_back(site_name(site));
    }
    return names;
  }

  void set_jobs(const OptorJobs& found, const std::vector<OptorSite>& sites) {
    const std::vector<std::string> masters = master_sites(sites);
    for (const OptorFile& file : found.files) {
      set({"data", "file", file.name, "size"}, text_of(file.megabytes * megabyte), file.place);
      set({"data", "file", file.name, "index"}, text_of(file.index), file.place);
      if (masters.empty()) set({"data", "file", file.name, "spread"}, "random", file.place);
      if (!masters.empty()) settings_.push_back({{"data", "file", file.name, "at"}, masters, file.place});
    }
    for (const OptorJob& job : found.jobs) {
      const auto key = [&](const char* name) { return std::vector<std::string>{"data", "dataset", job.name, name}; };
      settings_.push_back({key("files"), job.files, job.place});
      set(key("weight"), text_of(job.fraction ? job.probability : 0), job.place);
      set(key("fraction"), text_of(job.fraction.value_or(0)), job.place);
      // OptorSim takes these for milliseconds at a speed of 1, whatever its comments say.
      set(key("work_per_file"), text_of(job.latency * millisecond), job.place);
      set(key("work_per_byte"), text_of(job.factor * millisecond / megabyte), job.place);
      if (job.sites.empty()) continue;
      settings_.push_back({key("sites"), {}, job.place});
      std::ranges::transform(job.sites, std::back_inserter(settings_.back().values), site_name);
    }
  }

  Parameters given_;
  const std::function<Input(const std::string&)>& open_;
  std::vector<TranslatedSetting> settings_;
};

}  // namespace

bool is_optorsim_file(const std::string& path) {
  constexpr std::uintmax_t largest = 100'000;
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing) || std::filesystem::file_size(path, missing) > largest)
    return false;
  try {
    const std::string text = to_lower(Input(path).head());
    const auto has = [&](std::string_view key) { return text.find(key) != std::string::npos; };
    return has("grid.configuration.file") || has("job.configuration.file");
  } catch (const InputError&) {
    return false;  // Whatever reads it next will say what is wrong.
  }
}

std::vector<TranslatedSetting> read_optorsim(Input& parameters, const std::function<Input(const std::string&)>& open) {
  return Translator(parameters, open).translate();
}

}  // namespace gridwright
