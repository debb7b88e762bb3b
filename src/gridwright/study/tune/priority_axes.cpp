#include <algorithm>
#include <cmath>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/model/cluster/maui_rules.hpp>
#include <gridwright/study/batch/configuration.hpp>
#include <gridwright/study/tune/priority_axes.hpp>

namespace gridwright {
namespace {

class WeightList {
 public:
  explicit WeightList(const PresentValues& present) : present_(present) {}

  /// The range grows to hold the present value with room to spare.
  void add(const std::string& key, double low, double high) {
    constexpr double room = 4;
    const double now = value_of(key);
    if (present_.of(key) && now < low) low = std::min(room * now, 0.0);
    texts.push_back(fmt::format("{}={}..{}:log", key, low, std::max(high, room * now)));
  }

  /// A weight that the site leaves at 0 would act on priorities and targets that it has not set.
  void add_if_in_use(const std::string& key, double low, double high) {
    if (value_of(key) != 0) add(key, low, high);
  }

  std::vector<std::string> texts;
  std::string enabler;  ///< Gives the weights an effect where they have none.

 private:
  [[nodiscard]] double value_of(const std::string& key) const {
    return parse_number(present_.of(key).value_or("0")).value_or(0);
  }

  const PresentValues& present_;
};

void add_slurm_weights(WeightList& weights) {
  constexpr double most = 999'999;
  for (const char* factor : {"Age", "Fairshare", "JobSize"})
    weights.add(fmt::format("config.PriorityWeight{}", factor), 0, most);
  for (const char* factor : {"Partition", "QOS", "Assoc"})
    weights.add_if_in_use(fmt::format("config.PriorityWeight{}", factor), 0, most);
  weights.texts.emplace_back("config.PriorityFavorSmall=NO,YES");
  weights.enabler = "config.PriorityType=priority/multifactor";
}

void add_maui_weights(WeightList& weights) {
  weights.add("config.QUEUETIMEWEIGHT", 1, 1000);
  weights.add("config.XFACTORWEIGHT", 0, 10'000);
  weights.add("config.PROCWEIGHT", 0, 10'000);
  for (const maui::TermInfo& term : maui::terms) {
    if (!is_one_of(term.name, "QUEUETIME XFACTOR PROC"))
      weights.add_if_in_use(fmt::format("config.{}WEIGHT", term.name), 0, 10'000);
  }
}

void add_own_weights(WeightList& weights) {
  weights.add("scheduler.priority.queue_minutes", 0.01, 100);
  weights.add("scheduler.priority.xfactor", 0, 10'000);
  weights.add("scheduler.priority.cores", -1000, 1000);
  weights.add("scheduler.priority.limit_hours", -10'000, 10'000);
  weights.add("scheduler.priority.core_hours", -1000, 1000);
  weights.add_if_in_use("scheduler.priority.fair_share", 0, 10'000);
  weights.add_if_in_use("scheduler.priority.staging_minutes", -100, 100);
  weights.enabler = "scheduler.order=priority";
}

/// Empty under a policy of our own, though the machine may come from a scheduler's files.
std::string_view scheduler_in_use(Settings settings) {
  const Scope scenario(settings);
  const Scope scheduler = scenario.table("scheduler");
  const std::string_view dialect = dialect_name(scenario);
  return !scheduler.has("policy") || scheduler.text("policy") == dialect ? dialect : "";
}

std::vector<Axis> those_with_effect(const Variants& scenario, const std::vector<std::string>& texts) {
  const Variants variants = scenario.along(read_axes(texts, scenario.scenario().declaration(), Grain::fine));
  const std::vector<bool> is_idle = variants.build(variants.last_choice()).is_idle;
  std::vector<Axis> axes;
  for (std::size_t i = 0; i < is_idle.size(); ++i) {
    if (!is_idle[i]) axes.push_back(variants.axes()[i]);
  }
  return axes;
}

}  // namespace

std::vector<Axis> priority_axes(const Variants& scenario, const PresentValues& present) {
  const std::string_view policy = scheduler_in_use(scenario.scenario());
  WeightList weights(present);
  (policy == "slurm" ? add_slurm_weights : (policy == "maui" ? add_maui_weights : add_own_weights))(weights);
  std::vector<Axis> axes = those_with_effect(scenario, weights.texts);
  if (axes.empty() && !weights.enabler.empty()) {
    weights.texts.insert(weights.texts.begin(), weights.enabler);
    axes = those_with_effect(scenario, weights.texts);
  }
  if (count_combinations(axes) == 1)
    throw InputError("this model has no priority weights to tune; name the settings with --vary KEY=LOW..HIGH");
  return axes;
}

}  // namespace gridwright
