#include <algorithm>

#include <gridwright/core/text.hpp>
#include <gridwright/study/balancing/settings.hpp>
#include <gridwright/study/model.hpp>
#include <gridwright/study/model_kind.hpp>
#include <gridwright/study/simulation.hpp>
#include <gridwright/study/volumes/volume_model.hpp>

namespace gridwright {
namespace {

/// A model that a scenario selects by having its table. `make` ends with `check_settings_were_used`.
struct ModelKind {
  Setting (*declare)();
  std::unique_ptr<Model> (*make)(Settings& settings, Log files);
  Datum (*describe)(const Model& model, const Scope& table);
};

Datum describe_policy(const Model& /*model*/, const Scope& table) {
  return Datum().set("policy", table.text("policy"));
}

const std::vector<ModelKind>& model_kinds() {
  static const std::vector<ModelKind> kinds{
      {balancing::declare_settings, balancing::make_balancing_model, describe_policy},
      {volumes_setting, make_volume_model, describe_volume_model},
  };
  return kinds;
}

const std::vector<Setting>& model_tables() {
  static const std::vector<Setting> tables = model_settings();
  return tables;
}

const ModelKind* kind_of(const Scope& scenario) {
  const std::vector<Setting>& tables = model_tables();
  const auto table = std::ranges::find_if(tables, [&](const Setting& setting) { return scenario.has(setting.name); });
  return table == tables.end() ? nullptr : &model_kinds()[table - tables.begin()];
}

}  // namespace

std::vector<Setting> model_settings() {
  std::vector<Setting> tables;
  std::ranges::transform(model_kinds(), std::back_inserter(tables), [](ModelKind kind) { return kind.declare(); });
  return tables;
}

std::string_view model_table(const Scope& scenario) {
  const ModelKind* kind = kind_of(scenario);
  return kind == nullptr ? std::string_view() : model_tables()[kind - model_kinds().data()].name;
}

Datum describe_model(const Model& model, const Scope& scenario) {
  const std::string_view name = model_table(scenario);
  return Datum().set("model", name).merge(kind_of(scenario)->describe(model, scenario.table(name)));
}

Log read_model_files(const Scope& scenario) {
  const bool may_have_none = kind_of(scenario) != nullptr || has_no_submissions(scenario);
  return may_have_none && !scenario.table("workload").has("file") ? Log() : read_workload_files(scenario);
}

std::unique_ptr<Model> make_model(Settings& settings, Log files, std::shared_ptr<FileCache> cache) {
  const Scope scenario(settings);
  if (const ModelKind* kind = kind_of(scenario)) return kind->make(settings, std::move(files));
  Workload workload = workload_of(scenario, std::move(files));
  if (cache) workload.other_files = std::move(cache);
  return std::make_unique<Simulation>(settings, std::move(workload));
}

Result run_model(const Model& model, bool is_audited) {
  Result result = model.run();
  if (is_audited) {
    Faults faults = model.audit(result);
    const std::size_t count = faults.size();
    faults.resize(std::min<std::size_t>(count, 10));
    if (count > 0) {
      throw std::runtime_error(
          fmt::format("the audit found {} faults, which is a bug in Gridwright:\n  {}", count, join(faults, "\n  ")));
    }
    result.summary.set("audit", "passed");
  }
  return model.measured(std::move(result));
}

}  // namespace gridwright
