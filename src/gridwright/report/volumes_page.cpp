#include <algorithm>
#include <map>

#include <gridwright/core/text.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

Block curve_chart(const Datum& summary, std::string_view key, std::string_view title, Unit unit) {
  const std::vector<std::string>& names = summary["schedulers"].keys();
  Block chart("lines", title);
  chart.column("Requests", Unit::count).with("axis", label_of(key));
  for (const std::string& name : names) chart.column(name, unit);
  std::map<double, std::vector<Datum>> rows;
  bool has_any = false;
  for (const Datum& point : summary["curve"].items()) {
    std::vector<Datum>& cells = rows.try_emplace(point["requests"].number(), names.size() + 1).first->second;
    cells.front() = point["requests"];
    const auto scheduler = std::ranges::find(names, point["scheduler"].text());
    if (scheduler != names.end()) cells[1 + scheduler - names.begin()] = point[key];
    has_any = has_any || point[key].number() > 0;
  }
  if (!has_any) return chart;
  for (auto& [requests, cells] : rows) chart.row(std::move(cells));
  return chart;
}

}  // namespace

void describe_volumes(Page& page, const Datum& summary) {
  std::vector<Datum> schedulers;
  for (const std::string& name : summary["schedulers"].keys())
    schedulers.push_back(Datum().set("scheduler", name).merge(summary["schedulers"][name]));
  if (schedulers.empty()) return;
  // The one that breaks fewest promises, and then needs fewest pools.
  const Datum& best = *std::ranges::min_element(schedulers, {}, [](const Datum& at) {
    return std::pair(at["violated"].number(), at["mean_pools_in_use"].number());
  });
  page.open(
      "Volumes over time",
      fmt::format("Under “{}”, {} of {} requests are placed, and over time they keep {} of {} pools in use on average.",
                  best["scheduler"].text(), figure_text("", best["placed"]), figure_text("", summary["requests"]),
                  figure_text("", best["mean_pools_in_use"]), figure_text("", summary["pools"])));
  for (const std::string_view key : split("mean_pools_in_use mean_fill rejected violated mean_delay", " "))
    page.figure(key, best[key]);
  page.section("As requests arrive");
  page.add(curve_chart(summary, "share_in_use", "Pools in use", Unit::share));
  page.add(curve_chart(summary, "mean_fill", "Mean fill of those in use", Unit::share));
  page.add(curve_chart(summary, "rejected", "Rejected", Unit::number));
  page.add(curve_chart(summary, "violated", "Volumes whose IOPS cannot be honoured", Unit::number));
  page.add(records_table("Schedulers", schedulers,
                         "scheduler method pools_in_use mean_pools_in_use mean_fill rejected violated mean_delay"));
}

}  // namespace gridwright
