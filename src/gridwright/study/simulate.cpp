#include <algorithm>

#include <gridwright/analysis/grouping.hpp>
#include <gridwright/analysis/metrics.hpp>
#include <gridwright/study/comparison.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/result_files.hpp>
#include <gridwright/study/simulate.hpp>

namespace gridwright {

Result simulate(Settings& settings, const SimulateOptions& options) {
  const Scope scenario(settings);
  for (const std::string& key : options.by) group_jobs({}, key);
  if (options.folder) check_result_can_be_saved(*options.folder, settings);

  Log files = read_model_files(scenario);
  const std::unique_ptr<Model> model = make_model(settings, options.baseline ? files : std::exchange(files, {}));
  const Workload* workload = model->given_jobs();
  if (workload == nullptr && (options.baseline || !options.by.empty()))
    throw InputError("this model has no jobs to break down or compare; 'gridwright sweep' compares any model");
  options.on_notices(model->notices());

  Result result = run_model(*model, options.is_audited);
  for (const std::string& key : options.by)
    result.summary.set("by_" + key, metrics_by(key, result.jobs, workload->logged));
  if (options.baseline) {
    result.summary.set("comparison", compare(*options.baseline, settings, files, options.seeds, options.by));
  } else if (options.is_matched && workload != nullptr) {
    result.summary.set("match", match_with_log(*workload, result.jobs));
  }

  if (!options.folder) return result;
  save_result(*options.folder, settings, result);
  if (std::ranges::count(scenario.table("workload").list("file"), "-") > 0)
    options.on_notices(
        {fmt::format("the jobs came from {}, so scenario.toml repeats the run only if it is given the same",
                     scenario.table("workload").supplied("file") != nullptr ? "memory" : "standard input")});
  return result;
}

}  // namespace gridwright
