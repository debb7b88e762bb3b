#pragma once

#include <memory>
#include <string>
#include <vector>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/core/scope.hpp>
#include <gridwright/model/log.hpp>
#include <gridwright/study/result.hpp>

namespace gridwright {

class FileCache;
struct Workload;

/// What a scenario simulates, checked and ready to run any number of times, on any threads.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual const std::vector<std::string>& notices() const = 0;

  /// Null if the model is given no jobs.
  [[nodiscard]] virtual const Workload* given_jobs() const { return nullptr; }

  [[nodiscard]] virtual Result run() const = 0;

  /// What is wrong with a result of `run`: nothing, unless Gridwright has a bug.
  [[nodiscard]] virtual Faults audit(const Result& result) const = 0;

  /// A result of `run` without what only set the scene, such as a warm-up.
  [[nodiscard]] virtual Result measured(Result result) const { return result; }
};

/// The top-level tables that each select a model other than jobs at sites.
std::vector<Setting> model_settings();

/// The logs that a scenario names, if any. One reading serves every variation of it that names the same logs.
Log read_model_files(const Scope& scenario);

/// Reads every setting that the model needs, and so resolves `settings`. Throws InputError.
/// Models that are given one cache read a configuration or a platform once between them.
std::unique_ptr<Model> make_model(Settings& settings, Log files, std::shared_ptr<FileCache> cache = {});

/// The measured part of one run. An audit that finds a fault throws std::runtime_error.
Result run_model(const Model& model, bool is_audited = false);

}  // namespace gridwright
