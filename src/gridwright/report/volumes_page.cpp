#include <algorithm>
#include <map>
#include <tuple>

#include <gridwright/core/text.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

/// One scheduler in one run.
struct Contender {
  const Source* run;
  std::string scheduler;
  std::string label;  ///< Within a chart.

  [[nodiscard]] const Datum& figures() const { return run->summary["schedulers"][scheduler]; }
};

Block curve_chart(std::span<const Contender> contenders, std::string_view key, std::string_view title, Unit unit) {
  Block chart("lines", title);
  chart.column("Requests", Unit::count).with("axis", label_of(key)).with("bridged");
  std::map<double, std::vector<Datum>> rows;
  bool has_any = false;
  for (std::size_t i = 0; i < contenders.size(); ++i) {
    chart.column(contenders[i].label, unit);
    for (const Datum& point : contenders[i].run->summary["curve"].items()) {
      if (point["scheduler"].text() != contenders[i].scheduler) continue;
      std::vector<Datum>& cells = rows.try_emplace(point["requests"].number(), contenders.size() + 1).first->second;
      cells.front() = point["requests"];
      cells[1 + i] = point[key];
      has_any = has_any || point[key].number() > 0;
    }
  }
  if (!has_any) return chart;
  for (auto& [requests, cells] : rows) chart.row(std::move(cells));
  return chart;
}

std::vector<Block> curve_charts(std::span<const Contender> contenders) {
  std::vector<Block> charts{curve_chart(contenders, "share_in_use", "Pools in use", Unit::share),
                            curve_chart(contenders, "mean_fill", "Mean fill of those in use", Unit::share),
                            curve_chart(contenders, "rejected", "Rejected", Unit::number),
                            curve_chart(contenders, "violated", "Volumes whose IOPS cannot be honoured", Unit::number)};
  std::erase_if(charts, [](const Block& chart) { return chart.is_empty(); });
  return charts;
}

/// Where several runs each have several schedulers, the reader picks one to follow through the runs.
void add_curves(Page& page, std::span<const Contender> contenders, std::size_t runs, const std::string& best) {
  page.section("As requests arrive");
  if (runs == 1 || contenders.size() == runs) {
    for (Block& chart : curve_charts(contenders)) page.add(chart);
    return;
  }
  std::map<std::string, std::vector<Contender>> by_scheduler;
  for (const Contender& contender : contenders) by_scheduler[contender.scheduler].push_back(contender);
  Picker picker;
  picker.add(best, curve_charts(by_scheduler.extract(best).mapped()));
  for (const auto& [scheduler, same] : by_scheduler) picker.add(scheduler, curve_charts(same));
  page.add(picker.take("Scheduler"));
}

}  // namespace

void describe_volumes(Page& page, std::span<const Source> sources) {
  const bool is_single = sources.size() == 1;
  std::vector<Contender> contenders;
  std::vector<Datum> rows;
  for (const Source& source : sources) {
    for (const std::string& name : source.summary["schedulers"].keys()) {
      const Contender& added = contenders.emplace_back(Contender{&source, name, is_single ? name : source.label});
      rows.push_back(
          Datum().set("run", is_single ? Datum() : source.label).set("scheduler", name).merge(added.figures()));
    }
  }
  if (contenders.empty()) return;
  // The one that breaks fewest promises, then turns fewest away, and then needs fewest pools.
  const Contender& best = *std::ranges::min_element(contenders, {}, [](const Contender& each) {
    const Datum& at = each.figures();
    return std::tuple(at["violated"].number(), at["rejected"].number(), at["mean_pools_in_use"].number());
  });
  const Datum& summary = best.run->summary;
  page.open(is_single ? "Volumes over time" : fmt::format("{} runs side by side", sources.size()),
            fmt::format(
                "Under “{}”{}, {} of {} requests are placed, and over time they keep {} of {} pools in use on average.",
                best.scheduler, is_single ? "" : fmt::format(" in “{}”", best.run->label),
                figure_text("", best.figures()["placed"]), figure_text("", summary["requests"]),
                figure_text("", best.figures()["mean_pools_in_use"]), figure_text("", summary["pools"])));
  const auto requests_of = [](const Source& source) { return source.summary["requests"].number(); };
  if (std::ranges::count(sources, summary["requests"].number(), requests_of) < std::ssize(sources))
    page.caution("These runs were not given the same requests, so a difference may come from those.");
  const Source& baseline = sources.front();
  const Datum& beside = best.run == &baseline ? Datum() : baseline.summary["schedulers"][best.scheduler];
  for (const std::string_view key : split("mean_pools_in_use mean_fill rejected violated mean_delay", " "))
    page.figure(key, best.figures()[key], baseline.label, beside[key]);
  add_curves(page, contenders, sources.size(), best.scheduler);
  page.section("At the end");
  page.add(records_table("Schedulers", rows,
                         "run scheduler method pools_in_use mean_pools_in_use mean_fill rejected violated mean_delay")
               .with("wide"));
}

}  // namespace gridwright
