#include <algorithm>
#include <exception>
#include <ranges>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/study/batch/configuration.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/sweep/variants.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {
namespace {

/// A setting from a place with a line may be without effect; one from an option may not.
Place lenient(std::string source) { return {std::move(source), 1}; }

/// Every value of a list, and of a range its ends and one step, since a model takes or refuses the rest alike.
std::vector<std::int32_t> positions_to_check(const Axis& axis) {
  std::vector<std::int32_t> positions(axis.is_range() ? std::min<std::size_t>(axis.size(), 3) : axis.size());
  for (std::size_t i = 0; i < positions.size(); ++i) positions[i] = static_cast<std::int32_t>(i);
  positions.back() = static_cast<std::int32_t>(axis.size() - 1);
  return positions;
}

/// Where the number of a node's copies is varied and not set, the baseline is the site as it is, without any.
void start_without_copies(Settings& scenario, const std::vector<Axis>& axes) {
  Settings given = scenario;
  for (const Scope& entry : Scope(given).entries("nodes")) {
    const std::string key = fmt::format("nodes.{}.count", entry.name());
    const auto is_count = [&](const Axis& axis) { return is_same_key(axis.key(), key); };
    if (entry.has("like") && !entry.has("count") && std::ranges::any_of(axes, is_count))
      scenario.set(key, "0", {"--vary"});
  }
}

bool tells_of_idle_setting(const std::string& notice) {
  return notice.ends_with("has no effect on this model") || notice.starts_with("nor have ");
}

}  // namespace

double count_combinations(const std::vector<Axis>& axes) {
  double count = 1;
  for (const Axis& axis : axes) count *= static_cast<double>(axis.size());
  return count;
}

bool changes_reading(std::string_view key) {
  return is_one_of(key,
                   "tz workload.file workload.skip_bad workload.columns workload.ignore_columns workload.date_order "
                   "workload.decimal_mark");
}

Variants::Variants(Settings scenario, std::vector<Axis> axes)
    : scenario_(std::move(scenario)),
      axes_(std::move(axes)),
      seed_(Scope(scenario_).integer("seed")),
      other_files_(std::make_shared<FileCache>()) {
  start_without_copies(scenario_, axes_);
  read_files();
}

void Variants::read_files() {
  std::vector<Choice> readings{Choice(axes_.size())};
  std::vector<bool> is_left_out(axes_.size(), true);
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (!changes_reading(axes_[axis].key())) continue;
    is_left_out[axis] = false;
    const std::size_t before = readings.size();
    for (std::size_t i = before; i < before * axes_[axis].size(); ++i) {
      readings.push_back(readings[i % before]);
      readings.back()[axis] = static_cast<std::int32_t>(i / before);
    }
  }
  for (const Choice& choice : readings) {
    Settings settings = settings_of(choice, is_left_out);
    files_.emplace(reading_part(choice), read_model_files(Scope(settings)));
  }
  if (files_.contains({})) return;
  Settings baseline = scenario_;
  const Scope scenario(baseline);
  files_.emplace(Choice(), scenario.table("workload").has("file") ? read_model_files(scenario) : Log());
}

Variants Variants::along(std::vector<Axis> axes) const {
  Variants other = *this;
  other.axes_ = std::move(axes);
  return other;
}

Variants Variants::based_on(const Choice& choice) const {
  Variants other = *this;
  other.scenario_ = settings_of(choice, build(choice).is_idle);
  return other;
}

Variants Variants::with_fixed_jobs() const {
  Variants fixed = *this;
  Settings settings = scenario_;
  const Scope scenario(settings);
  if (!scenario.table("workload").has("generator")) return fixed;
  fixed.files_[{}] = with_generated_jobs(scenario, files({}));
  fixed.scenario_.set("workload.generator", "", lenient("the generators"));
  return fixed;
}

Choice Variants::reading_part(const Choice& choice) const {
  Choice part;
  for (std::size_t axis = 0; axis < choice.size(); ++axis) {
    if (changes_reading(axes_[axis].key())) part.push_back(choice[axis]);
  }
  return part;
}

const Log& Variants::files(const Choice& choice) const { return files_.at(reading_part(choice)); }

Choice Variants::choice(std::size_t combination) const {
  Choice choice(axes_.size());
  for (std::size_t axis = axes_.size(); axis-- > 0; combination /= axes_[axis].size())
    choice[axis] = static_cast<std::int32_t>(combination % axes_[axis].size());
  return choice;
}

Choice Variants::last_choice() const {
  Choice last;
  for (const Axis& axis : axes_) last.push_back(static_cast<std::int32_t>(axis.size() - 1));
  return last;
}

Datum Variants::values(const Choice& choice) const {
  Datum record = Datum::record();
  for (std::size_t i = 0; i < choice.size(); ++i) record.set(axes_[i].key(), axes_[i].datum(axes_[i].value(choice[i])));
  return record;
}

Settings Variants::settings_of(const Choice& choice, const std::vector<bool>& is_left_out) const {
  Settings settings = scenario_;
  for (std::size_t i = 0; i < choice.size(); ++i) {
    if (!is_left_out[i]) settings.set(axes_[i].key(), axes_[i].value(choice[i]), {"--vary"});
  }
  return settings;
}

Variant Variants::build(const Choice& choice, const Conditions& conditions) const {
  std::vector<bool> is_idle(choice.size());
  std::vector<std::string> excused;
  for (;;) {
    Settings settings = settings_of(choice, is_idle);
    for (const std::string& key : excused) {
      Settings& setting = settings.at(key, {});
      setting.assign(setting.values(), lenient("--set"));
    }
    if (conditions.later_seed > 0)
      settings.set("seed", std::to_string(seed_ + std::int64_t(conditions.later_seed)), lenient("--seeds"));
    if (conditions.jitter > 0 && !Scope(settings).table("workload").has("jitter"))
      settings.set("workload.jitter", fmt::format("{}", conditions.jitter), lenient("--seeds"));
    if (conditions.from)
      settings.set("workload.from", fmt::format("{}s", conditions.from->seconds()), lenient("--train"));
    try {
      std::unique_ptr<Model> model =
          make_model(settings, conditions.jobs != nullptr ? *conditions.jobs : files(choice), other_files_);
      return {std::move(settings), std::move(model), std::move(is_idle), std::move(excused)};
    } catch (const IdleSetting& idle) {
      std::size_t axis = 0;
      while (axis < choice.size() && (is_idle[axis] || !is_same_key(axes_[axis].key(), idle.key()))) ++axis;
      if (axis < choice.size()) {
        is_idle[axis] = true;
        continue;
      }
      // An option may lose its effect under what is varied, if it has one on the baseline.
      const bool is_baseline = choice.empty() && conditions.jobs == nullptr;
      const bool is_set = !Settings(settings).at(idle.key(), {}).values().empty();
      if (is_baseline || !is_set || contains(excused, idle.key())) throw;
      excused.push_back(idle.key());
    }
  }
}

/// The first combination in which an axis has an effect. Other axes are moved one at a time, and then all at once.
Choice Variants::where_it_matters(std::size_t axis) const {
  std::vector<Choice> trials{Choice(axes_.size())};
  for (std::size_t other = 0; other < axes_.size(); ++other) {
    for (const std::int32_t position : positions_to_check(axes_[other])) {
      if (position > 0) trials.emplace_back(axes_.size())[other] = position;
    }
  }
  trials.push_back(last_choice());
  constexpr double most_crossed = 256;
  const double combinations = count_combinations(axes_);
  for (std::size_t i = 0; combinations <= most_crossed && i < static_cast<std::size_t>(combinations); ++i)
    trials.push_back(choice(i));

  std::exception_ptr first_fault;
  std::optional<Choice> without_effect;
  for (const Choice& trial : trials) {
    try {
      if (!build(trial).is_idle[axis]) return trial;
      without_effect = trial;
    } catch (const InputError&) {
      if (!first_fault) first_fault = std::current_exception();
    }
  }
  if (!without_effect) std::rethrow_exception(first_fault);
  // The model's own words say why.
  std::vector<bool> is_left_out = build(*without_effect).is_idle;
  is_left_out[axis] = false;
  Settings settings = settings_of(*without_effect, is_left_out);
  static_cast<void>(make_model(settings, files(*without_effect)));
  throw InputError(Place{"--vary"}, "{} has no effect on this model", printable(axes_[axis].key()));
}

std::vector<std::string> Variants::check() const {
  constexpr std::size_t most_notices = 20;
  std::vector<std::string> notices;
  std::optional<std::vector<std::string>> always_excused;
  const auto note = [&](const Variant& variant) {
    for (const std::string& notice : variant.model->notices()) {
      // A setting that only some variants have no use for is nothing to warn of.
      const bool is_excuse =
          notice.starts_with(lenient("--set").locate("")) || (always_excused && tells_of_idle_setting(notice));
      if (!is_excuse && notices.size() < most_notices && !contains(notices, notice)) notices.push_back(notice);
    }
    if (!always_excused) always_excused = variant.excused;
    std::erase_if(*always_excused, [&](const std::string& key) { return !contains(variant.excused, key); });
  };
  try {
    note(build({}));
  } catch (const IdleSetting&) {
    throw;
  } catch (const InputError&) {
    // The axes may supply what the baseline lacks, such as the size of the machine.
    if (axes_.empty()) throw;
  }
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    Choice trial = where_it_matters(axis);
    for (const std::int32_t position : positions_to_check(axes_[axis])) {
      Choice second_chance = last_choice();
      trial[axis] = second_chance[axis] = position;
      try {
        note(build(trial));
      } catch (const InputError&) {
        // A value that only clashes with that of another axis fails its own runs and no more.
        if (build(second_chance).is_idle[axis]) throw;
      }
    }
  }
  if (always_excused && !always_excused->empty())
    throw InputError("{} has no effect on this model; leave it out", printable(always_excused->front()));
  return notices;
}

PresentValues::PresentValues(Settings resolved)
    : resolved_(std::move(resolved)), configured_(configured_settings(Scope(resolved_))) {}

std::optional<std::string> PresentValues::of(std::string_view key) const {
  Settings settings = resolved_;
  const Settings& setting = settings.at(key, {});
  if (!setting.values().empty()) return join(setting.values(), ",");
  for (const SettingReport& report : configured_ | std::views::reverse) {
    if (is_same_key("config." + report.name, key)) return report.value;
  }
  return std::nullopt;
}

}  // namespace gridwright
