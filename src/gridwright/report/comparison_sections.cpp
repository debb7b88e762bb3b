#include <algorithm>
#include <cmath>
#include <map>

#include <gridwright/analysis/metrics.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/report/sections.hpp>

namespace gridwright {
namespace {

/// The mean waits of the groups that both runs have.
std::vector<Datum> changes_by(std::string_view key, std::span<const GroupWaits> baseline, const JobTable& changed) {
  std::map<std::string_view, double> before;
  for (const GroupWaits& group : baseline) before[group.name] = group.mean_wait;
  std::vector<Datum> changes;
  for (const GroupWaits& group : waits_by(key, changed)) {
    const auto found = before.find(group.name);
    if (found == before.end() || group.name.empty()) continue;
    Datum& change = changes.emplace_back().set(key, group.name).set("jobs", group.jobs);
    change.set("baseline", found->second).set("changed", group.mean_wait);
    change.set("difference", group.mean_wait - found->second);
  }
  return changes;
}

}  // namespace

std::string in_words(std::string_view key) { return key == "spent" ? "spending" : "the " + to_lower(label_of(key)); }

std::string change_text(std::string_view key, const Datum& before, const Datum& after) {
  const double change = after[key].number() - before[key].number();
  if (!is_known(change)) return fmt::format("cannot be compared by {}", in_words(key));
  if (change == 0) return fmt::format("leaves {} at {}", in_words(key), figure_text(key, after[key]));
  const double percent = 100 * std::abs(change / before[key].number());
  return fmt::format("{} {}{}, from {} to {}", change < 0 ? "lowers" : "raises", in_words(key),
                     std::isfinite(percent) ? fmt::format(" by {}%", format_number(percent, percent < 10 ? 1 : 0)) : "",
                     figure_text(key, before[key]), figure_text(key, after[key]));
}

Block gains_chart(std::string_view key, std::span<const Datum> groups, std::string_view metric) {
  constexpr std::size_t shown_at_each_end = 7;
  std::vector<const Datum*> changed;
  std::size_t gain = 0;
  std::size_t lose = 0;
  for (const Datum& group : groups) {
    const double difference = known_or(group["difference"].number(), 0);
    if (difference != 0 && groups.size() > 1) changed.push_back(&group);
    if (std::abs(difference) > known_or(group["noise"].number(), 0)) ++(difference < 0 ? gain : lose);
  }
  std::ranges::stable_sort(changed, {}, [](const Datum* group) { return (*group)["difference"].number(); });
  const Unit unit = unit_of(metric);
  Block bars("bars", fmt::format("Who gains and loses, by {}", key == "size" ? "cores of the job" : key));
  bars.column(label_of(key), Unit::text).column("Change", unit).column("Noise", unit, "noise");
  bars.column("Before", unit).column("After", unit).column("Jobs", Unit::count);
  bars.with("signed").with("axis", "Change in " + to_lower(label_of(metric)));
  const bool has_noise = !groups.empty() && !groups.front()["noise"].is_null();
  bars.note(fmt::format("Gains are to the left. Gaining{}: {} of {}; losing: {}.", has_noise ? " beyond the noise" : "",
                        gain, groups.size(), lose));
  if (changed.size() > 2 * shown_at_each_end) {
    changed.erase(changed.begin() + shown_at_each_end, changed.end() - shown_at_each_end);
    bars.note(fmt::format("These are the {} at each end.", shown_at_each_end));
  }
  if (key == "size")
    std::ranges::sort(changed, natural_less, [](const Datum* group) { return (*group)["size"].text(); });
  for (const Datum* group : changed) {
    const Datum& at = *group;
    bars.row({at[key], at["difference"], at["noise"], at["baseline"], at["changed"], at["jobs"]});
  }
  return bars;
}

void add_differences(Page& page, std::span<const Source> sources) {
  const Source& baseline = sources.front();
  page.section("Differences");
  Block table("table", fmt::format("Against “{}”", baseline.label));
  table.column("Figure", Unit::text).column(baseline.label, Unit::number).with("wide");
  for (const Source& source : sources.subspan(1))
    table.column(source.label, Unit::number).column("Relative change", Unit::number);
  for (const std::string_view key : split(compared_keys, " ")) {
    if (baseline.summary[key].is_null()) continue;
    std::vector<Datum> cells{label_of(key), baseline.summary[key]};
    for (const Source& source : sources.subspan(1)) {
      const double change = source.summary[key].number() / baseline.summary[key].number() - 1;
      cells.push_back(source.summary[key]);
      cells.push_back(std::isfinite(change) && change != 0 ? fmt::format("{:+.1f}%", 100 * change) : Datum());
    }
    cells.emplace_back(to_string(unit_of(key)));
    table.row(std::move(cells));
  }
  page.add(
      table.note("Each is one run, so a small difference may be chance. “gridwright sweep --seeds” measures that."));

  std::vector<std::vector<Block>> charts(sources.size() - 1);
  for (const std::string_view key : {"user", "account", "size"}) {
    const std::vector<GroupWaits> before = waits_by(key, baseline.jobs);
    for (std::size_t run = 0; run < charts.size(); ++run) {
      Block chart = gains_chart(key, changes_by(key, before, sources[run + 1].jobs));
      if (!chart.is_empty()) charts[run].push_back(std::move(chart));
    }
  }
  Picker runs;
  for (std::size_t run = 0; run < charts.size(); ++run) {
    if (!charts[run].empty()) runs.add(sources[run + 1].label, std::move(charts[run]));
  }
  page.add(runs.take("Under"));
}

void add_comparison(Page& page, const Datum& comparison) {
  if (comparison.is_null()) return;
  page.section("What the change does");
  const std::size_t seeds = as_count(comparison["seeds"]);
  Block table("table", "As the mean of " + format_count(seeds, "seed"));
  table.column("Figure", Unit::text).column("Logged", Unit::number).column("Baseline", Unit::number);
  table.column("Changed", Unit::number).column("Change", Unit::number).column("Noise", Unit::number, "noise");
  for (const std::string_view key : split(compared_keys, " ")) {
    if (comparison["baseline"][key].is_null()) continue;
    table.row({label_of(key), comparison["logged"][key], comparison["baseline"][key], comparison["changed"][key],
               comparison["difference"][key], comparison["noise"][key], to_string(unit_of(key))});
  }
  table.note("Noise is the 95% interval of the change between seeds.");
  page.add(table.with("wide"));
  for (const std::string key : {"user", "account", "size"}) page.add(gains_chart(key, comparison["by_" + key].items()));
}

}  // namespace gridwright
