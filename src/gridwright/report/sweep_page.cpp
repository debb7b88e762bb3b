#include <algorithm>
#include <cmath>
#include <map>

#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/report/provenance.hpp>
#include <gridwright/report/sections.hpp>
#include <gridwright/study/sweep/sweep_result.hpp>

namespace gridwright {
namespace {

constexpr std::size_t most_lines = 8;
constexpr std::size_t most_points = 100;
constexpr std::size_t most_metrics = 12;
constexpr std::size_t most_ranked = 500;

/// A varied key, and its values in the order given.
struct Dimension {
  std::string label;
  std::vector<Datum> values;
  std::vector<std::string> names;

  /// Evenly spaced numbers go on a scale, and all else side by side.
  [[nodiscard]] bool has_scale() const {
    const auto gap = [&](std::size_t i) { return values[i].number() - values[i - 1].number(); };
    for (std::size_t i = 1; i < values.size(); ++i) {
      if (!(gap(i) > 0 && gap(i) < 4 * gap(1) && gap(1) < 4 * gap(i))) return false;
    }
    return values.size() > 2;
  }

  /// At most `most` evenly spread positions.
  [[nodiscard]] std::vector<std::size_t> spread(std::size_t most) const {
    std::vector<std::size_t> positions(std::min(most, values.size()));
    for (std::size_t i = 1; i < positions.size(); ++i) positions[i] = i * (values.size() - 1) / (positions.size() - 1);
    return positions;
  }
};

using Point = std::vector<std::size_t>;

class SweepPage {
 public:
  SweepPage(Page& page, const Datum& sweep, bool is_anonymous)
      : page_(page),
        sweep_(sweep),
        objective_(sweep["objective"]["metric"].text()),
        dimensions_(sweep["varied"].items().size()) {
    std::vector<std::map<std::string, std::size_t>> positions(dimensions_.size());
    for (const Datum& combination : sweep["combinations"].items()) {
      Point point;
      for (std::size_t i = 0; i < dimensions_.size(); ++i) {
        const std::string& key = sweep["varied"].items()[i].text();
        const Datum& value = combination["values"][key];
        Dimension& dimension = dimensions_[i];
        const auto [found, is_new] = positions[i].try_emplace(setting_text(value), positions[i].size());
        point.push_back(found->second);
        if (!is_new) continue;
        const bool is_hidden = is_anonymous && may_name_someone(key, found->first);
        dimension.label = is_anonymous ? anonymous_key(key) : key;
        dimension.values.push_back(is_hidden ? Datum() : value);
        dimension.names.push_back(is_hidden ? fmt::format("value {}", found->second + 1) : found->first);
      }
      ranked_.push_back(&*combinations_.emplace(point, &combination).first);
    }
    if (ranked_.empty()) throw InputError("this sweep has no combinations");
    std::ranges::stable_sort(ranked_, {},
                             [](const auto* entry) { return known_or((*entry->second)["rank"].number(), forever); });
  }

  void write() {
    add_opening();
    page_.section("How the settings act");
    Picker metrics;
    for (const std::string& metric : varying_metrics()) metrics.add(label_of(metric), charts(metric));
    page_.add(metrics.take(
        "Figure", sweep_["seeds"].number() > 1
                      ? fmt::format("Bands and whiskers are 95% intervals over {} seeds.", sweep_["seeds"].number())
                      : ""));
    page_.section("Ranking");
    page_.add(ranking());
  }

 private:
  [[nodiscard]] const Point& best_point() const { return ranked_.front()->first; }
  [[nodiscard]] const Datum& best() const { return *ranked_.front()->second; }

  [[nodiscard]] Datum figure(const Point& point, std::string_view part, std::string_view metric) const {
    const auto found = combinations_.find(point);
    return found == combinations_.end() ? Datum() : (*found->second)[part][metric];
  }

  /// The best combination's values, of all keys but the two given.
  [[nodiscard]] std::string best_values(std::size_t but = SIZE_MAX, std::size_t nor = SIZE_MAX) const {
    std::vector<std::string> values;
    for (std::size_t i = 0; i < dimensions_.size(); ++i) {
      if (i != but && i != nor) values.push_back(dimensions_[i].label + " = " + dimensions_[i].names[best_point()[i]]);
    }
    return join(values, ", ");
  }

  void add_opening() {
    const Datum& baseline = sweep_["baseline"]["mean"];
    const std::string tried = format_count(ranked_.size(), "combination");
    const bool is_compared = best()["is_baseline"].number() == 0 && !baseline[objective_].is_null();
    std::string answer = fmt::format("Of {}, {} is best", tried, dimensions_.empty() ? "the baseline" : best_values());
    answer += is_compared ? ": it " + change_text(objective_, baseline, best()["mean"])
                          : fmt::format(", with {} at {}", in_words(objective_),
                                        figure_text(objective_, best()["mean"][objective_]));
    if (is_compared && best()["within_noise"][objective_].number() > 0) answer += ", which is within the noise";
    if (is_compared && best()["difference"][objective_].number() == 0)
      answer = fmt::format("Of {}, none does better than the baseline on {}", tried, in_words(objective_));
    page_.open("Sweep", best()["mean"][objective_].is_null() ? "No combination ran to its end." : answer + ".");
    const std::vector<std::string> metrics = varying_metrics();
    for (const std::string& metric : std::span(metrics).first(std::min<std::size_t>(metrics.size(), 5)))
      page_.figure(metric, best()["mean"][metric], "baseline", is_compared ? baseline[metric] : Datum());

    const auto losing =
        std::ranges::count_if(ranked_, [](const auto* entry) { return (*entry->second)["loses_work"].number() > 0; });
    if (losing > 0)
      page_.caution(fmt::format(
          "{} of them lose work that the baseline ran, which flatters their figures. They are ranked last.", losing));
    if (sweep_["failed"].number() > 0) page_.caution(fmt::format("{} of the runs failed.", sweep_["failed"].number()));
    if (sweep_["seeds"].number() == 1)
      page_.caution("Each combination ran once, so a small difference may be chance. --seeds measures that.");
  }

  /// The objective, and then those that differ between combinations, the usual ones first.
  [[nodiscard]] std::vector<std::string> varying_metrics() const {
    std::vector<std::string> metrics{objective_};
    std::vector<std::string_view> candidates = split(compared_keys, " ");
    for (const Datum& metric : sweep_["metrics"].items()) candidates.emplace_back(metric.text());
    for (const std::string_view metric : candidates) {
      const double first = best()["mean"][metric].number();
      const auto differs = [&](const auto* entry) {
        return std::abs((*entry->second)["mean"][metric].number() - first) > 0;
      };
      if (metrics.size() < most_metrics && !contains(metrics, metric) && std::ranges::any_of(ranked_, differs))
        metrics.emplace_back(metric);
    }
    return metrics;
  }

  [[nodiscard]] std::vector<Block> charts(const std::string& metric) const {
    std::vector order = indices_below<std::size_t>(dimensions_.size());
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return dimensions_[i].values.size(); });
    std::vector<Block> blocks;
    if (order.empty()) return blocks;
    blocks.push_back(along(order[0], order.size() > 1 ? order[1] : SIZE_MAX, metric));
    if (order.size() > 1) blocks.push_back(heatmap(order[0], order[1], metric));
    for (std::size_t i = 2; i < order.size(); ++i) blocks.push_back(along(order[i], SIZE_MAX, metric));
    return blocks;
  }

  void note_the_rest(Block& chart, std::size_t x, std::size_t y, bool is_thinned) const {
    if (const std::string rest = best_values(x, y); !rest.empty())
      chart.note(fmt::format("With {}, as in the best.", rest));
    if (is_thinned) chart.note("Only some evenly spread values are drawn; runs.csv has them all.");
  }

  /// A series for each value of `by`, if that is a dimension.
  [[nodiscard]] Block along(std::size_t x, std::size_t by, const std::string& metric) const {
    const Dimension& axis = dimensions_[x];
    const bool is_ordered = axis.values.size() > 2 && axis.values.front().kind() == Datum::Kind::number;
    Block chart(is_ordered ? "lines" : "bars", fmt::format("{} by {}", label_of(metric), axis.label));
    chart.column(axis.label, axis.has_scale() ? Unit::number : Unit::text)
        .with("axis", label_of(metric))
        .with("points")
        .with("upright");
    const std::vector<std::size_t> series =
        by == SIZE_MAX ? std::vector<std::size_t>{0} : dimensions_[by].spread(most_lines);
    for (const std::size_t value : series) {
      chart.column(by == SIZE_MAX ? label_of(metric) : dimensions_[by].names[value], unit_of(metric));
      chart.column("95% interval", unit_of(metric), "noise");
    }
    Point point = best_point();
    for (const std::size_t position : axis.spread(most_points)) {
      point[x] = position;
      std::vector<Datum> cells{axis.has_scale() ? axis.values[position] : axis.names[position]};
      for (const std::size_t value : series) {
        if (by != SIZE_MAX) point[by] = value;
        cells.insert(cells.end(), {figure(point, "mean", metric), figure(point, "interval", metric)});
      }
      chart.row(std::move(cells));
    }
    if (by != SIZE_MAX) chart.note(fmt::format("A colour for each {}.", dimensions_[by].label));
    note_the_rest(chart, x, by,
                  axis.values.size() > most_points || (by != SIZE_MAX && dimensions_[by].values.size() > most_lines));
    return chart;
  }

  [[nodiscard]] Block heatmap(std::size_t x, std::size_t y, const std::string& metric) const {
    constexpr std::size_t most_across = 40;
    Block chart("heatmap", label_of(metric) + " as a map");
    chart.column(dimensions_[x].label, Unit::text).column(dimensions_[y].label, Unit::text).figure_column(metric);
    chart.column("95% interval", unit_of(metric));
    Point point = best_point();
    for (const std::size_t across : dimensions_[x].spread(most_across)) {
      for (const std::size_t up : dimensions_[y].spread(most_across)) {
        std::tie(point[x], point[y]) = std::pair(across, up);
        chart.row({dimensions_[x].names[across], dimensions_[y].names[up], figure(point, "mean", metric),
                   figure(point, "interval", metric)});
      }
    }
    note_the_rest(chart, x, y, dimensions_[x].values.size() > most_across);
    return chart;
  }

  [[nodiscard]] Block ranking() const {
    const Unit unit = unit_of(objective_);
    Block table("table", "By " + in_words(objective_));
    table.column("Rank", Unit::count).with("wide");
    for (const Dimension& dimension : dimensions_) table.column(dimension.label, Unit::text);
    table.figure_column(objective_).column("95% interval", unit, "noise").column("Against the baseline", unit);
    table.column("Noise", unit, "noise").column("Remark", Unit::text);
    if (ranked_.size() > most_ranked) table.note(fmt::format("The best {}; runs.csv has them all.", most_ranked));
    for (const auto* entry : std::span(ranked_).first(std::min(ranked_.size(), most_ranked))) {
      const Datum& at = *entry->second;
      std::vector<Datum> cells{at["rank"]};
      for (std::size_t i = 0; i < dimensions_.size(); ++i) cells.emplace_back(dimensions_[i].names[entry->first[i]]);
      for (const char* part : {"mean", "interval", "difference", "noise"}) cells.push_back(at[part][objective_]);
      cells.emplace_back(remark_on(at));
      table.row(std::move(cells));
    }
    return table;
  }

  [[nodiscard]] std::string remark_on(const Datum& combination) const {
    if (combination["failed"].number() > 0) return "failed: " + combination["error"].text();
    if (combination["loses_work"].number() > 0) return "loses work";
    if (combination["is_baseline"].number() > 0) return "baseline";
    return combination["within_noise"][objective_].number() > 0 ? "within noise" : "";
  }

  Page& page_;
  const Datum& sweep_;
  std::string objective_;
  std::vector<Dimension> dimensions_;
  std::map<Point, const Datum*> combinations_;
  std::vector<const std::pair<const Point, const Datum*>*> ranked_;
};

}  // namespace

void check_sweep_can_be_reported(double combinations) {
  constexpr double most = 50'000;
  if (combinations > most)
    throw InputError("a report holds up to {} combinations, not {}", format_number(most), format_number(combinations));
}

std::string sweep_report_html(const SweepResult& sweep, const ReportOptions& options) {
  const std::size_t count = sweep.plan().combinations;
  check_sweep_can_be_reported(static_cast<double>(count));
  Datum combinations = Datum::list();
  for (std::size_t i = 0; i < count; ++i) combinations.push_back(sweep.combination(i));
  std::vector<Source> sources;
  sources.push_back(
      source_in_memory(std::move(sweep.overview().set("combinations", std::move(combinations))), {}, sweep.files()));
  return report_html(std::move(sources), options);
}

void describe_sweep(Page& page, const Datum& sweep, bool is_anonymous) { SweepPage(page, sweep, is_anonymous).write(); }

}  // namespace gridwright
