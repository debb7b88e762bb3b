#include <algorithm>
#include <cmath>

#include <gridwright/core/distribution.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/model/cell.hpp>
#include <gridwright/study/workload/daily_cycle.hpp>
#include <gridwright/study/workload/generators.hpp>
#include <gridwright/study/workload/lublin.hpp>

namespace gridwright {
namespace {

using enum SettingType;

enum class Model : std::uint8_t { poisson, daily, regular, lublin, uniform };

class Generator {
 public:
  Generator(const Scope& settings, std::uint64_t seed)
      : settings_(settings), seed_(seed), model_(settings.choice<Model>("model")), count_(settings.integer("jobs")) {}

  JobTable generate(Log& log) {
    draw_arrivals();
    if (model_ == Model::lublin) {
      const auto machine = static_cast<std::int32_t>(settings_.integer("machine_cores"));
      log.cores = std::max(log.cores.value_or(0), machine);
      draw_lublin_jobs(machine);
    } else {
      draw("cores");
      draw(settings_.has("work") ? "work" : "runtime");
    }
    for (const std::string_view name : {"limit", "memory", "gpus", "input", "output"}) {
      if (settings_.has(name)) draw(name);
    }
    if (!settings_.has("limit") && !jobs_.runtime.empty() && settings_.has("overestimate")) draw_limits();
    draw_users();
    for (const std::string_view name : {"group", "account", "queue", "qos", "site"}) label(name);
    return std::move(jobs_);
  }

 private:
  [[nodiscard]] Random stream(std::string_view quantity) const {
    return {seed_, fmt::format("generator {} {}", settings_.name(), quantity)};
  }

  void draw_arrivals() {
    Random random = stream("arrivals");
    const Seconds mean_gap = model_ == Model::lublin ? 0 : settings_.number("interval");
    std::optional<DailyCycle> cycle;
    const bool has_rates = model_ == Model::regular && settings_.has("daily_rates");
    if (model_ == Model::lublin || model_ == Model::daily || has_rates) cycle.emplace(daily_rates());
    const Seconds begin = settings_.number("begin");
    const Seconds first = cycle ? cycle->unwarp(begin) : begin;
    Seconds steady = first;
    jobs_.submit.reserve(count_);
    for (Row row = 0; row < count_; ++row) {
      if (model_ == Model::regular) {
        steady = first + row * mean_gap;
      } else if (model_ == Model::uniform) {
        steady += random.uniform(0, 2 * mean_gap);
      } else {
        steady += model_ == Model::lublin ? lublin::draw_gap(random) : random.exponential(mean_gap);
      }
      if (!(steady <= longest_time)) throw settings_.error("jobs", "the last of these would arrive after 1e12 s");
      const Seconds time = cycle ? cycle->warp(steady) : steady;
      jobs_.submit.push_back(Time(model_ == Model::lublin ? std::floor(time) : time));
    }
  }

  [[nodiscard]] std::vector<double> daily_rates() const {
    if (!settings_.has("daily_rates")) return lublin::daily_rates();
    std::vector<double> rates = settings_.numbers("daily_rates");
    if (std::ranges::count(rates, 0) == std::ssize(rates)) throw settings_.error("daily_rates", "give a rate above 0");
    return rates;
  }

  void draw_lublin_jobs(std::int32_t machine) {
    Random sizes = stream("cores");
    Random lengths = stream("runtime");
    for (Row row = 0; row < count_; ++row) {
      jobs_.cores.push_back(lublin::draw_cores(sizes, machine));
      jobs_.runtime.push_back(lublin::draw_runtime(lengths, jobs_.cores[row]));
    }
  }

  void draw(std::string_view name) {
    const JobColumn& column = *find_job_column(name);
    const Distribution values(settings_.text(name), column.type == CellType::mebibytes ? mebibyte : 1);
    Random random = stream(name);
    for (Row row = 0; row < count_; ++row) {
      double value = values(random);
      if (column.type == CellType::count) value = std::max(std::round(value), name == "cores" ? 1.0 : 0.0);
      if (!is_valid_cell(column.type, value))
        throw settings_.error(name, fmt::format("a draw of {} is too large", value));
      column.set_number(jobs_, row, value);
    }
  }

  void draw_limits() {
    const Distribution factors(settings_.text("overestimate"));
    Random random = stream("limit");
    for (Row row = 0; row < count_; ++row) {
      jobs_.limit.push_back(
          std::clamp(std::ceil(jobs_.runtime[row] * factors(random) / minute) * minute, minute, longest_time));
    }
  }

  void draw_users() {
    if (!settings_.has("users")) return label("user");
    const std::string prefix = settings_.text_or("user", "user");
    std::vector<NameId> users(settings_.integer("users"));
    for (std::size_t i = 0; i < users.size(); ++i) users[i] = jobs_.user.intern(prefix + std::to_string(i + 1));
    Random random = stream("users");
    for (Row row = 0; row < count_; ++row) jobs_.user.set_id(row, users[random.between(0, std::ssize(users) - 1)]);
  }

  void label(std::string_view name) {
    if (!settings_.has(name)) return;
    NameColumn& column = jobs_.*std::get<NameColumn JobTable::*>(find_job_column(name)->member);
    const NameId id = column.intern(settings_.text(name));
    for (Row row = 0; row < count_; ++row) column.set_id(row, id);
  }

  const Scope& settings_;
  std::uint64_t seed_;
  Model model_;
  std::size_t count_;
  JobTable jobs_;
};

}  // namespace

Setting generator_setting() {
  return entries_setting(
      "generator", "A source of made-up jobs. They join those of other generators and of any files.",
      {
          choice_setting("model", {"poisson", "daily", "regular", "lublin", "uniform"},
                         "Arrivals at random, at random with a daily cycle, or evenly spaced; or the arrivals, sizes "
                         "and run times of the Lublin-Feitelson model; or gaps of up to twice the mean."),
          count_setting("jobs", "", "How many jobs.", 1e8),
          {"interval", duration, "", "The mean time between arrivals; not under `lublin`."},
          {"begin", duration, "0", "When arrivals begin. The clock reads 0 at midnight."},
          {.name = "daily_rates",
           .type = number,
           .help = "Relative arrival rates for equal parts of the day, also under `regular`; by default those of "
                   "Lublin and Feitelson.",
           .is_list = true,
           .most = 1e15},
          {.name = "machine_cores",
           .type = integer,
           .fallback = "128",
           .help = "Under `lublin`, the machine that the jobs are sized for.",
           .least = 2,
           .most = 1e9},
          {"cores", distribution, "1", "Cores, rounded and at least 1."},
          {"runtime", distribution, "", "Run time."},
          {"work", distribution, "", "Operations per core, in place of a run time."},
          {"limit", distribution, "", "The wall time requested."},
          {"overestimate", distribution, "", "In place of `limit`: a factor on the run time, rounded up to minutes."},
          {"memory", distribution, "", "Memory per node, in MiB."},
          {"gpus", distribution, "", "GPUs per node."},
          {"input", distribution, "", "Bytes to send before the run."},
          {"output", distribution, "", "Bytes to return after it."},
          count_setting("users", "", "Spreads the jobs at random over this many users, numbered after `user`.", 1e7),
          {"user", text, "", "The jobs' user."},
          {"group", text, "", "Their group."},
          {"account", text, "", "Their account."},
          {"queue", text, "", "Their queue."},
          {"qos", text, "", "Their quality of service."},
          {"site", text, "", "The site that they must run at."},
      });
}

void generate_jobs(const Scope& generator, std::uint64_t seed, Log& log) {
  JobTable jobs = Generator(generator, seed).generate(log);
  if (log.jobs.size() == 0) {
    log.jobs = std::move(jobs);
    return;
  }
  // Plain numbers could be ids of the log.
  for (Row row = 0; !log.jobs.id.empty() && row < jobs.size(); ++row) {
    jobs.id.set(row, fmt::format("g{}-{}", generator.name(), row + 1));
  }
  log.jobs.append(std::move(jobs));
}

}  // namespace gridwright
