#include <algorithm>
#include <map>

#include <gridwright/core/column.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_bars = 256;

std::size_t position_in(const std::vector<Datum>& list, const Datum& index) {
  if (index.number() >= 0 && index.number() < static_cast<double>(list.size())) return as_count(index);
  throw InputError("summary.json is damaged: its lists of tasks and processors do not agree; run 'place' again");
}

std::string answer_of(const Datum& result) {
  const std::string items = format_count(result["assignment"].items().size(), result["item"].text());
  const std::string value = figure_text("objective", result["objective"]);
  const std::string& minimized = result["minimized"].text();
  std::string answer;
  if (!result["migrations"].is_null()) {
    answer = fmt::format("The plan of {} empties {} and leaves {} in use",
                         format_count(result["migrations"].items().size(), "migration"),
                         format_count(result["emptied"].items().size(), "pool"), value);
  } else if (is_one_of(minimized, "pools bins")) {
    answer = fmt::format("The placement of {} uses {}", items,
                         format_count(as_count(result["objective"]), result["target"].text()));
  } else {
    answer = fmt::format(
        "{} on {} have {} of {}", items, format_count(result["processors"].items().size(), "processor"),
        minimized == "total" ? "a total cost" : (minimized == "makespan" ? "a makespan" : "a greatest load"), value);
  }
  if (result["optimal"].number() > 0) return answer + ", which is proven to be the least.";
  return fmt::format("{}; no placement can do better than {}.", answer,
                     figure_text("bound", rounded(result["bound"].number())));
}

/// The first of the records that bars have room for.
std::span<const Datum> first_of(const Datum& records, Block& bars) {
  const std::size_t all = records.items().size();
  if (all > most_bars)
    bars.note(fmt::format("The first {} of {}.", most_bars, format_number(static_cast<double>(all))));
  return std::span(records.items()).first(std::min(all, most_bars));
}

Block load_chart(const Datum& processors) {
  Block bars("bars", "Load per processor");
  bars.column("Processor", Unit::text).column("Execution", Unit::number);
  const bool talks =
      std::ranges::any_of(processors.items(), [](const Datum& at) { return at["communication"].number() > 0; });
  if (talks) bars.column("Communication", Unit::number);
  for (const Datum& at : first_of(processors, bars)) {
    std::vector<Datum> cells{at["name"], at["execution"]};
    if (talks) cells.push_back(at["communication"]);
    bars.row(std::move(cells));
  }
  return std::move(bars.with("stacked").with("upright").with("axis", "Load"));
}

/// How full each of their limits is.
Block limits_chart(std::string_view target, const Datum& records) {
  Block bars("bars", fmt::format("How full each {} is", target));
  if (records.items().empty() || records.items().front()["limits"].items().empty()) return bars;
  bars.column(label_of(target), Unit::text).with("upright").with("axis", "Used");
  for (const Datum& limit : records.items().front()["limits"].items()) bars.column(limit["name"].text(), Unit::share);
  for (const Datum& at : first_of(records, bars)) {
    std::vector<Datum> cells{at["name"]};
    for (const Datum& limit : at["limits"].items())
      cells.emplace_back(limit["used"].number() / limit["capacity"].number());
    bars.row(std::move(cells));
  }
  return bars;
}

Block traffic_chart(const Datum& result) {
  constexpr std::size_t most_across = 64;
  Block map("heatmap", "Traffic between processors");
  const std::vector<Datum>& processors = result["processors"].items();
  const std::size_t together = (processors.size() + most_across - 1) / most_across;
  std::map<std::pair<std::size_t, std::size_t>, double> volumes;
  const auto block_of = [&](const Datum& processor) { return position_in(processors, processor) / together; };
  for (const Datum& at : result["traffic"].items()) {
    if (at["from"].number() != at["to"].number())
      volumes[{block_of(at["from"]), block_of(at["to"])}] += at["volume"].number();
  }
  if (volumes.empty()) return map;
  map.column("From", Unit::text).column("To", Unit::text).column("Volume", Unit::number);
  for (std::size_t from = 0; from * together < processors.size(); ++from) {
    for (std::size_t to = 0; to * together < processors.size(); ++to) {
      const auto found = volumes.find({from, to});
      map.row({processors[from * together]["name"], processors[to * together]["name"],
               found == volumes.end() ? Datum() : found->second});
    }
  }
  if (together > 1)
    map.note(fmt::format("Each row and column holds {} processors, and is named after the first.", together));
  return map;
}

Block workflow_chart(const Datum& result) {
  constexpr std::size_t most_tasks = 50'000;
  Block chart("gantt", "The planned schedule");
  chart.column("Position", Unit::text)
      .column("Processor", Unit::text)
      .column("Start", Unit::time)
      .column("End", Unit::time);
  chart.column("Task", Unit::text).with("wide").with("axis", "Processor");
  const std::vector<Datum>& processors = result["processors"].items();
  const std::vector<Datum>& names = result["names"].items();
  const std::size_t tasks = result["start"].items().size();
  for (std::size_t task = 0; task < std::min(tasks, most_tasks); ++task) {
    const auto own = [&](std::string_view key) { return result[key].items()[position_in(result[key].items(), task)]; };
    const std::size_t on = position_in(processors, own("assignment"));
    chart.row({std::to_string(on), processors[on]["name"], own("start"), own("end"),
               task < names.size() ? names[task] : fmt::format("task {}", task)});
  }
  if (tasks > most_tasks)
    chart.note(fmt::format("The first {} of {}.", format_number(most_tasks), format_count(tasks, "task")));
  Datum bands = Datum::list();
  for (std::size_t i = 0; i < processors.size(); ++i)
    bands.push_back(Datum().set("name", processors[i]["name"]).set("from", i));
  return std::move(chart.with("bands", bands));
}

Block pool_chart(const Datum& pools) {
  Block bars("bars", "How full each pool is");
  const bool has_iops = std::ranges::any_of(
      pools.items(), [](const Datum& pool) { return pool["iops"].number() > 0 && !pool["max_iops"].is_null(); });
  bars.column("Pool", Unit::text).column("Capacity", Unit::share).with("axis", "Promised").with("wide");
  if (has_iops) bars.column("IOPS", Unit::share);
  for (const Datum& pool : first_of(pools, bars)) {
    std::vector<Datum> cells{pool["name"], pool["fill"]};
    if (has_iops) cells.emplace_back(pool["iops"].number() / pool["max_iops"].number());
    bars.row(std::move(cells));
  }
  return std::move(bars.with("upright", pools.items().size() > 20));
}

}  // namespace

void describe_placement(Page& page, const Datum& result) {
  page.open("Placement by " + result["method"].text(), answer_of(result));
  for (const std::string_view key : split("objective bound gap mean_fill rejected violated moved evaluations", " "))
    page.figure(key, result[key]);
  if (result["rejected"].number() > 0)
    page.caution(fmt::format("{} of them could not be placed.", figure_text("rejected", result["rejected"])));

  page.section("Where things go");
  page.add(workflow_chart(result));
  page.add(load_chart(result["processors"]));
  page.add(traffic_chart(result));
  page.add(limits_chart("processor", result["processors"]));
  page.add(limits_chart("bin", result["bins"]));
  page.add(pool_chart(result["pools"]));
  page.add(records_table("Not placed", result["rejections"].items(), "id filter reason"));
  page.add(records_table("Migrations, in order", result["migrations"].items()));
  page.section("The search");
  page.add(convergence_chart(result, "objective", "Objective"));
  page.add(records_table("Methods", result["methods"].items(),
                         "method objective gap pools_in_use mean_fill rejected violated evaluations seconds"));
}

}  // namespace gridwright
