#include <algorithm>
#include <cmath>

#include <gridwright/analysis/volume_audit.hpp>
#include <gridwright/core/distribution.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/volumes/storage_setup.hpp>
#include <gridwright/study/volumes/timeline_figures.hpp>
#include <gridwright/study/volumes/volume_model.hpp>

namespace gridwright {
namespace {

constexpr Seconds default_window = 10;
constexpr std::size_t default_samples = 20;
constexpr double gibibyte = 1024.0 * 1024 * 1024;

class RequestGenerator {
 public:
  explicit RequestGenerator(const Scope& table)
      : count_(table.integer("count")),
        interval_(1 / table.number("rate")),
        size_(table.text("size_gb"), gibibyte),
        iops_(table.text("iops")),
        throughput_(table.text("throughput")) {
    if (table.has("lifetime")) lifetime_.emplace(table.text("lifetime"));
  }

  /// Each quantity has its own stream, so that asking for IOPS does not change the sizes.
  [[nodiscard]] std::vector<Volume> generate(std::uint64_t seed) const {
    constexpr double most = 1e15;
    Random arrivals(seed, "arrivals");
    Random sizes(seed, "sizes");
    Random iops(seed, "iops");
    Random throughputs(seed, "throughputs");
    Random lifetimes(seed, "lifetimes");
    std::vector<Volume> volumes(count_);
    Seconds now = 0;
    for (Volume& volume : volumes) {
      volume = {std::min(most, std::ceil(size_(sizes))), std::min(most, iops_(iops)),
                std::min(most, throughput_(throughputs)), now += arrivals.exponential(interval_),
                lifetime_ ? (*lifetime_)(lifetimes) : forever};
    }
    return volumes;
  }

 private:
  std::size_t count_;
  Seconds interval_;
  Distribution size_;
  Distribution iops_;
  Distribution throughput_;
  std::optional<Distribution> lifetime_;
};

class VolumeModel : public Model {
 public:
  explicit VolumeModel(Settings& settings) {
    const Scope scenario(settings);
    const Scope table = scenario.table("volumes");
    if (table.has("file") == table.has("requests")) throw table.error("file", "give either this or volumes.requests");
    CinderConfig config(scenario);
    storage_ = read_storage(scenario, config.options(), false, notices_).storage;
    seed_ = scenario.integer("seed");
    runs_ = table.integer("runs");
    if (table.has("requests")) storage_.volumes = generator_.emplace(table.table("requests")).generate(seed_of(0));
    const std::size_t requests = storage_.requests().size();
    if (requests == 0) throw table.error("file", "every volume has a pool already, so there is nothing to simulate");
    sample_step_ =
        table.has("sample_step") ? table.integer("sample_step") : (requests + default_samples - 1) / default_samples;
    note_unknown_promises(storage_, notices_);

    for (const Scope& entry : table.entries("scheduler")) {
      add_scheduler(entry.name(), entry.inheriting(table), entry.table("config").inheriting(config.options()));
    }
    if (schedulers_.empty()) add_scheduler(table.text("method"), table, config.options());
    append_all(notices_, config.check_all_were_used());
    append_all(notices_, check_settings_were_used(settings));
  }

  [[nodiscard]] const std::vector<std::string>& notices() const override { return notices_; }

  [[nodiscard]] Datum describe() const {
    Datum names = Datum::list();
    for (const std::string& name : names_) names.push_back(name);
    Datum facts;
    facts.set("pools", storage_.pools.size()).set("requests", storage_.requests().size());
    return facts.set("runs", runs_).set("schedulers", names);
  }

  [[nodiscard]] Result run() const override {
    std::vector<TimelineFigures> figures(schedulers_.size());
    const auto first_runs = std::make_shared<std::vector<NamedTimeline>>();
    for_each_run([&](std::size_t run, std::size_t scheduler, const Storage& storage, Timeline timeline) {
      figures[scheduler].add(storage, timeline);
      if (run == 0) first_runs->push_back({names_[scheduler], std::move(timeline)});
    });
    Datum schedulers = Datum::record();
    Datum curve = Datum::list();
    for (std::size_t i = 0; i < figures.size(); ++i) {
      Datum record;
      record.set("method", name_of(schedulers_[i].method)).set("window", schedulers_[i].window);
      schedulers.set(names_[i], record.merge(figures[i].means()));
      figures[i].add_curve(names_[i], curve);
    }
    Result result;
    result.summary.set("model", "volumes").set("pools", storage_.pools.size());
    result.summary.set("requests", storage_.requests().size()).set("runs", runs_);
    if (figures.size() == 1) result.summary.merge(figures.front().means());
    result.summary.set("schedulers", std::move(schedulers)).set("curve", curve);
    result.files = {{"curve.csv", [curve](Output& output) { output.write(to_csv(curve)); }},
                    {"volumes.csv", [storage = storage_, first_runs](Output& output) {
                       write_timelines(storage, *first_runs, output);
                     }}};
    return result;
  }

  /// A result keeps only the first run's stays, so the runs are made again, and must give the same figures.
  [[nodiscard]] Faults audit(const Result& result) const override {
    Faults faults;
    std::vector<TimelineFigures> figures(schedulers_.size());
    for_each_run([&](std::size_t /*run*/, std::size_t scheduler, const Storage& storage, const Timeline& timeline) {
      append_all(faults, audit_volumes(storage, schedulers_[scheduler].rules, timeline.stays));
      std::vector<VolumeId> decided;
      decided.reserve(timeline.verdicts.size());
      for (const Verdict& verdict : timeline.verdicts) decided.push_back(verdict.volume);
      std::ranges::sort(decided);
      if (decided != storage.requests()) faults.emplace_back("not every request was decided once");
      figures[scheduler].add(storage, timeline);
    });
    for (std::size_t i = 0; i < figures.size(); ++i) {
      const Datum& claimed = result.summary["schedulers"][names_[i]];
      if (to_json(Datum(claimed).merge(figures[i].means())) == to_json(claimed)) continue;
      faults.push_back(fmt::format("the figures of {} are not those of its runs", quote(names_[i])));
    }
    return faults;
  }

 private:
  [[nodiscard]] std::uint64_t seed_of(std::size_t run) const { return Random(seed_, "volumes", run)(); }

  void add_scheduler(const std::string& name, const Scope& table, const Scope& options) {
    const Method method =
        std::array{Method::ffd, Method::bfd, Method::ga, Method::cinder}[table.choice<std::size_t>("method")];
    VolumeScheduler& scheduler = schedulers_.emplace_back(
        VolumeScheduler{method, read_volume_rules(table, options, method, storage_),
                        table.number_or("window", method == Method::cinder ? 0 : default_window)});
    if (method == Method::ga) scheduler.evaluations = table.integer("evaluations");
    if (names_.empty()) note_hints(storage_, options, scheduler.rules, notices_);
    names_.push_back(name);
  }

  template <class Take>
  void for_each_run(Take take) const {
    Storage storage = storage_;
    for (std::size_t run = 0; run < runs_; ++run) {
      if (generator_ && run > 0) storage.volumes = generator_->generate(seed_of(run));
      for (std::size_t i = 0; i < schedulers_.size(); ++i) {
        take(run, i, storage, simulate_volumes(storage, schedulers_[i], sample_step_, seed_of(run)));
      }
    }
  }

  Storage storage_;  ///< With the first run's volumes.
  std::optional<RequestGenerator> generator_;
  std::vector<VolumeScheduler> schedulers_;
  std::vector<std::string> names_;
  std::uint64_t seed_ = 0;
  std::size_t runs_ = 1;
  std::size_t sample_step_ = 1;
  std::vector<std::string> notices_;
};

}  // namespace

// NOLINTNEXTLINE(performance-unnecessary-value-param): the signature is that of every model.
std::unique_ptr<Model> make_volume_model(Settings& settings, Log files) {
  if (files.jobs.size() > 0) throw InputError("volumes have no jobs; name a file of requests in volumes.file");
  return std::make_unique<VolumeModel>(settings);
}

Datum describe_volume_model(const Model& model, const Scope& /*table*/) {
  return dynamic_cast<const VolumeModel&>(model).describe();
}

}  // namespace gridwright
