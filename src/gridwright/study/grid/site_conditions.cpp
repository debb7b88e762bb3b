#include <algorithm>
#include <array>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/formats/platform/trace_file.hpp>
#include <gridwright/model/platform/platform.hpp>
#include <gridwright/study/batch/rule_settings.hpp>
#include <gridwright/study/grid/site_conditions.hpp>

namespace gridwright {
namespace {

using enum SettingType;

constexpr std::size_t hours_in_a_day = 24;

Setting local_load_setting() {
  constexpr double most_load = 0.99;
  return table_setting(
      "local_load", "The share of the site's speed that its owners use themselves, in its local time.",
      {
          number_setting("peak", "0", "At the busiest hours of a working day.", most_load),
          number_setting("off_peak", "0", "At the quietest.", most_load),
          number_setting("holiday", "0", "A factor on the load at weekends and on holidays.", 1),
          {.name = "weekend", .type = text, .fallback = "sat,sun", .help = "Days of the week.", .is_list = true},
          names_setting("holidays", "Dates such as `2025-04-18`, or `12-25` for every year."),
          {.name = "shape",
           .type = number,
           .fallback = "0,0,0,0,0,0,0,0.1,0.2,0.4,0.8,1,1,0.6,0.6,0.9,1,1,0.5,0.2,0.1,0,0,0",
           .help = "For each hour from midnight: 0 is `off_peak`, and 1 is `peak`.",
           .is_list = true,
           .most = 1},
      });
}

LocalClock read_clock(const Scope& scenario, const Scope& entry, const Workload& workload) {
  const auto parse_start = [&](const std::string& date) {
    if (const std::optional<double> time = parse_date(date, workload.zone)) return *time;
    throw InputError("{} is not a date such as 2025-03-01 09:00", quote(date));
  };
  return {entry.has("tz") ? entry.parsed("tz", [](const std::string& name) { return Zone(name); }) : workload.zone,
          workload.jobs.origin ? *workload.jobs.origin : scenario.parsed("start_date", parse_start)};
}

CivilTime parse_holiday(const Scope& settings, const std::string& text) {
  // A leap year, so that 02-29 is a date.
  const bool is_yearly = std::ranges::count(text, '-') == 1 && text.size() <= 5;
  const std::optional<double> time = parse_date(is_yearly ? "2024-" + text : text, Zone());
  if (!time) throw settings.error("holidays", fmt::format("{} is not a date such as 2025-04-18 or 12-25", quote(text)));
  CivilTime date = Zone().civil(*time);
  if (is_yearly) date.year = 0;
  return date;
}

LocalLoad read_local_load(const Scope& settings, const LocalClock& clock) {
  LocalLoad load{settings.number("peak"), settings.number("off_peak"), settings.number("holiday"),
                 settings.numbers("shape")};
  if (load.shape.size() != hours_in_a_day) throw settings.error("shape", "give 24 values, one for each hour");
  for (const int weekday : read_weekdays(settings, "weekend")) load.is_weekend[weekday] = true;
  for (const std::string& date : settings.list("holidays")) load.holidays.push_back(parse_holiday(settings, date));
  load.clock = clock;
  return load;
}

std::shared_ptr<const StepTrace> read_speed_trace(const Scope& entry) {
  if (!entry.has("speed_trace")) return nullptr;
  return entry.parsed("speed_trace", [](const std::string& file) {
    std::shared_ptr<const StepTrace> trace = read_trace(file, TraceKind::factor);
    if (trace->period > 0 || trace->points.back().value > 0) return trace;
    throw InputError("the speed falls to 0 for good; use an availability_trace for a site that goes away");
  });
}

}  // namespace

Distribution read_spell(const Scope& table, std::string_view name) {
  Distribution spell(table.text(name));
  Random random(0, "trial");
  for (int draws = 0; draws < 1000; ++draws) {
    if (spell(random) > 0) return spell;
  }
  throw table.error(name, "this is always 0; give a time above 0");
}

Setting baud_setting() {
  return {"baud", text, "", "The rate of its port, in bit/s or as `1Gbps`. Unlimited by default."};
}

double read_baud(const Scope& table) {
  if (!table.has("baud")) return forever;
  return table.parsed("baud", [](const std::string& rate) {
    if (is_one_of(rate, "unlimited infinite inf")) return forever;
    if (const double bytes = parse_bandwidth(rate, 0.125).value_or(0); bytes >= Platform::least_bandwidth) return bytes;
    throw InputError("{} is not a rate of at least 0.008 bit/s, such as 9600 or 1Gbps", quote(rate));
  });
}

Setting start_date_setting() {
  return {
      "start_date", text, "2024-01-01",
      "The date at which the clock reads 0, for sites' calendars, unless the jobs have dates. By default a Monday."};
}

Setting failure_setting() {
  return table_setting(
      "failure", "How sites fail, and what becomes of their jobs.",
      {
          {"uptime", distribution, "", "From a repair to the next failure."},
          {"downtime", distribution, "", "From a failure to its repair."},
          count_setting("cores", "", "Lost in each failure; by default all.", 1e9),
          positive(time_setting(
              "checkpoint", "",
              "A job saves its progress after each such time of computing. Without it, a lost run starts again.")),
          time_setting("checkpoint_cost", "0", "The time that a checkpoint takes."),
          {.name = "retries",
           .type = integer,
           .fallback = "100",
           .help = "How often a job is tried again after losing a run or a transfer.",
           .most = 1e6},
      });
}

std::vector<Setting> site_condition_settings() {
  Setting failure = failure_setting();
  failure.help = "As `failure`, for this site alone. What it leaves out comes from there.";
  return {
      number_setting("price", "", "Per core-second used. Free by default.", 1e15),
      {.name = "hourly_price",
       .type = number,
       .help =
           "In place of `price`: one for each local hour from midnight. A job keeps the price at which it was sent.",
       .is_list = true,
       .most = 1e15},
      number_setting("discount", "0.5", "In a tender, the share of its price that the site gives up when it is idle.",
                     1),
      {"arch", text, "", "Its architecture, for brokers to select by."},
      {"os", text, "", "Its operating system, likewise."},
      {"tz", text, "", "Its time zone, such as `Asia/Tokyo` or `+09:00`; by default the scenario's."},
      baud_setting(),
      {"node", text, "", "Where it is on the platform; by default at the node of its own name."},
      {"speed_trace", path, "", "Lines of a time and a factor on its speed."},
      {"availability_trace", path, "", "Lines of a time and the share of its cores that work. A fall is a failure."},
      local_load_setting(),
      failure,
  };
}

void read_failure_and_pace(const Scope& failure, std::shared_ptr<const StepTrace> speed, std::optional<LocalLoad> load,
                           GridSite& site) {
  FailureRules& rules = site.failure;
  if (failure.has("uptime") || failure.has("downtime")) {
    rules.cycle = {read_spell(failure, "uptime"), Distribution(failure.text("downtime")),
                   static_cast<std::int32_t>(failure.number_or("cores", 1e9))};
  }
  if (rules.can_fail() || failure.has("retries")) rules.retries = static_cast<std::int32_t>(failure.integer("retries"));
  double useful_share = 1;
  if (rules.can_fail() && failure.has("checkpoint")) {
    rules.checkpoint = failure.number("checkpoint");
    useful_share = rules.checkpoint / (rules.checkpoint + failure.number("checkpoint_cost"));
  }
  if (speed || load || useful_share < 1) {
    site.pace = std::make_shared<VaryingPace>(std::move(speed), std::move(load), useful_share);
  }
}

bool keeps_local_time(const Scope& entry) {
  return entry.has("hourly_price") || entry.has("local_load") || entry.has("tz");
}

void read_site_conditions(const Scope& scenario, const Scope& entry, const Workload& workload, GridSite& site) {
  site.arch = entry.text_or("arch", "");
  site.os = entry.text_or("os", "");
  if (keeps_local_time(entry)) site.clock = read_clock(scenario, entry, workload);
  site.prices = {entry.number_or("price", 0)};
  if (entry.has("hourly_price")) {
    site.prices = entry.numbers("hourly_price");
    if (site.prices.size() != hours_in_a_day || entry.has("price")) {
      throw entry.error("hourly_price", "give 24 prices, one for each hour, and no `price` beside them");
    }
  }
  if (entry.has("availability_trace")) {
    site.failure.trace =
        entry.parsed("availability_trace", [](const std::string& file) { return read_trace(file, TraceKind::share); });
  }
  std::optional<LocalLoad> load;
  if (entry.has("local_load")) load = read_local_load(entry.table("local_load"), site.clock);
  const Scope shared = scenario.table("failure");
  read_failure_and_pace(entry.has("failure") ? entry.table("failure").inheriting(shared) : shared,
                        read_speed_trace(entry), std::move(load), site);
}

}  // namespace gridwright
