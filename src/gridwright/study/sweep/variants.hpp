#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/model/cluster/setting_report.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/sweep/axis.hpp>

namespace gridwright {

/// A position on each axis. The baseline, which changes nothing, has none.
using Choice = std::vector<std::int32_t>;

/// What a run is made under, apart from its settings.
struct Conditions {
  std::size_t later_seed = 0;  ///< Added to the scenario's seed.
  Seconds jitter = 0;
  const Log* jobs = nullptr;  ///< In place of the scenario's files.
  std::optional<Time> from;   ///< In place of `workload.from`.
};

struct Variant {
  Settings settings;  ///< Resolved.
  std::unique_ptr<Model> model;
  std::vector<bool> is_idle;  ///< For each axis, whether it was left out since it has no effect beside the others.
  std::vector<std::string> excused;  ///< Options that have no effect here, though they may elsewhere.
};

/// A scenario under every combination of some axes. Its files are read once, and any number of threads may build.
class Variants {
 public:
  /// Reads the files. Throws InputError.
  Variants(Settings scenario, std::vector<Axis> axes);

  /// The same scenario, files and all, along other axes. None may change how the files are read.
  [[nodiscard]] Variants along(std::vector<Axis> axes) const;

  /// The same with a combination as the baseline.
  [[nodiscard]] Variants based_on(const Choice& choice) const;

  /// The same with the generators' jobs among those of the files, and the generators gone.
  [[nodiscard]] Variants with_fixed_jobs() const;

  [[nodiscard]] const Settings& scenario() const { return scenario_; }
  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] std::int64_t seed() const { return seed_; }
  [[nodiscard]] const Log& files(const Choice& choice) const;

  /// Combinations are numbered with the last axis changing fastest.
  [[nodiscard]] Choice choice(std::size_t combination) const;
  [[nodiscard]] Choice last_choice() const;

  /// A record of the varied keys.
  [[nodiscard]] Datum values(const Choice& choice) const;

  /// Throws InputError.
  [[nodiscard]] Variant build(const Choice& choice, const Conditions& conditions = {}) const;

  /// Throws InputError for a key that has an effect in no combination, and for a value that the model refuses.
  /// Returns the notices of the models that it built.
  [[nodiscard]] std::vector<std::string> check() const;

 private:
  [[nodiscard]] Choice reading_part(const Choice& choice) const;
  [[nodiscard]] Settings settings_of(const Choice& choice, const std::vector<bool>& is_left_out) const;
  [[nodiscard]] Choice where_it_matters(std::size_t axis) const;
  void read_files();

  Settings scenario_;
  std::vector<Axis> axes_;
  std::int64_t seed_;
  std::map<Choice, Log> files_;  ///< By the positions on those axes that change what is read.
  std::shared_ptr<FileCache> other_files_;
};

/// How many combinations there are, which may be more than an integer holds.
double count_combinations(const std::vector<Axis>& axes);

/// Whether a key changes which files are read, or how.
bool changes_reading(std::string_view key);

/// The values that a scenario's settings have before anything is varied.
class PresentValues {
 public:
  /// Takes the settings of a model that was built.
  explicit PresentValues(Settings resolved);

  /// Nothing if the setting is not set and has no default of ours.
  [[nodiscard]] std::optional<std::string> of(std::string_view key) const;

  /// Those of the scheduler's own files, with `config.KEY` on top.
  [[nodiscard]] const std::vector<SettingReport>& configured() const { return configured_; }

 private:
  Settings resolved_;
  std::vector<SettingReport> configured_;
};

}  // namespace gridwright
