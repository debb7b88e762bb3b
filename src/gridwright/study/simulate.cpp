#include <map>

#include <gridwright/analysis/grouping.hpp>
#include <gridwright/analysis/metrics.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/job_csv.hpp>
#include <gridwright/study/comparison.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/model_kind.hpp>
#include <gridwright/study/result_files.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/simulate.hpp>

namespace gridwright {
namespace {

std::map<std::string, std::string> values_by_key(const Settings& settings) {
  std::map<std::string, std::string> values;
  for (const Settings* setting : settings_with_values(settings)) values[setting->key()] = join(setting->values(), ",");
  return values;
}

/// What was set anew, each as `KEY = VALUE`, and `KEY =` for what was removed.
Datum changes_between(const Settings& baseline, const Settings& changed) {
  std::map<std::string, std::string> before = values_by_key(baseline);
  std::map<std::string, std::string> after = values_by_key(changed);
  for (const auto& [key, value] : before) after.try_emplace(key);
  Datum changes = Datum::list();
  for (const auto& [key, value] : after) {
    if (before[key] != value) changes.push_back(trim(fmt::format("{} = {}", key, value)));
  }
  return changes;
}

}  // namespace

Result simulate(Settings& settings, const SimulateOptions& options) {
  const Datum changes = options.baseline ? changes_between(*options.baseline, settings) : Datum();
  const Scope scenario(settings);
  for (const std::string& key : options.by) group_jobs({}, key);
  if (options.folder) check_result_can_be_saved(*options.folder, settings);

  Log files = read_model_files(scenario);
  const std::unique_ptr<Model> model = make_model(settings, options.baseline ? files : std::exchange(files, {}));
  const Workload* workload = model->given_jobs();
  if (workload == nullptr && (options.baseline || !options.by.empty()))
    throw InputError("this model has no jobs to break down or compare; 'gridwright sweep' compares any model");
  if (options.baseline && !model_table(scenario).empty())
    throw InputError("simulate compares only jobs at sites; 'gridwright sweep' compares any model");
  options.on_notices(model->notices());

  Result result = run_model(*model, options.is_audited);
  for (const std::string& key : options.by)
    result.summary.set("by_" + key, metrics_by(key, result.jobs, workload->logged));
  if (options.baseline) {
    Result compared = compare(*options.baseline, settings, files, options.seeds, options.by);
    result.summary.set("comparison", compared.summary.set("changes", changes));
    result.files.push_back(
        {"baseline.csv", [jobs = std::move(compared.jobs)](Output& output) { write_job_csv(jobs, output); }});
  } else if (options.is_matched && workload != nullptr) {
    result.summary.set("match", match_with_log(*workload, result.jobs));
  }

  if (!options.folder) return result;
  save_result(*options.folder, settings, result);
  if (contains(scenario.table("workload").list("file"), "-"))
    options.on_notices(
        {fmt::format("the jobs came from {}, so scenario.toml repeats the run only if it is given the same",
                     scenario.table("workload").supplied("file") != nullptr ? "memory" : "standard input")});
  return result;
}

}  // namespace gridwright
