#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/options/placement_options.hpp>
#include <gridwright/options/requests.hpp>
#include <gridwright/options/scenario_options.hpp>
#include <gridwright/options/typed_paths.hpp>
#include <gridwright/report/html.hpp>
#include <gridwright/report/report.hpp>
#include <gridwright/study/own/extensions.hpp>
#include <gridwright/study/result_files.hpp>

#include "call.hpp"

namespace gridwright::python {
namespace {

using Flag = std::atomic<bool>;

/// What a command gave, with all that a report of it needs.
struct Outcome {
  Extensions extensions;
  std::optional<Settings> settings;
  Result result;
  std::unique_ptr<UsageStudy> usage;
  Log log;
  Datum seed;  ///< Of a search, for its report.
  std::vector<std::string> notices;
  std::string failure;  ///< What the program would say as it exits with 1, after printing the result.

  void note(std::span<const std::string> more) { append_all(notices, more); }

  [[nodiscard]] std::vector<ResultFile> files() const {
    return settings ? result_files(*settings, result) : result.files;
  }

  void keep_file(const std::string& name, std::string text) {
    result.files.push_back({name, [whole = std::move(text)](Output& output) { output.write(whole); }});
  }

  Watch watch(const Flag& stop) {
    return {.on_notice = [this](const std::string& notice) { notices.push_back(notice); }, .stop = &stop};
  }
};

void run_simulate(const Arguments& arguments, const Flag& /*stop*/, Outcome& outcome) {
  Settings& settings = outcome.settings.emplace(scenario_of(arguments));
  SimulateOptions options = simulate_options_of(arguments, 0);
  options.on_notices = [&](const std::vector<std::string>& notices) { outcome.note(notices); };
  outcome.result = simulate(settings, options);
  outcome.log.jobs = outcome.result.jobs;
}

void run_usage(const Arguments& arguments, const Flag& /*stop*/, Outcome& outcome) {
  UsageRequest request = usage_request_of(arguments, outcome.notices);
  request.is_reported = true;
  outcome.usage = std::make_unique<UsageStudy>(request);
  outcome.note(outcome.usage->notices());
  Datum rows = Datum::list();
  for (std::size_t row = 0; row < outcome.usage->size(); ++row) rows.push_back(outcome.usage->row(row));
  outcome.result.summary.set("rows", std::move(rows)).merge(outcome.usage->overview());
}

void run_read(const Arguments& arguments, const Flag& /*stop*/, Outcome& outcome) {
  outcome.log = whole_log_of(arguments);
  outcome.note(outcome.log.notices);
}

void run_sweep(const Arguments& arguments, const Flag& stop, Outcome& outcome) {
  ThreadExecutor executor(threads_of(arguments));
  const std::optional<SweepResult> result = sweep(sweep_request_of(arguments), executor, outcome.watch(stop));
  if (!result) return;
  outcome.result.summary = result->to_datum();
  outcome.failure = sweep_failure(*result);
  // As text, since the result keeps its folder locked.
  for (const ResultFile& file : result->files()) outcome.keep_file(file.name, written_text(file.write));
}

void run_tune(const Arguments& arguments, const Flag& stop, Outcome& outcome) {
  ThreadExecutor executor(threads_of(arguments));
  TuneRequest request = tune_request_of(arguments);
  outcome.result.summary = tune(request, executor, outcome.watch(stop));
  outcome.seed = Scope(request.scenario).integer("seed");
  outcome.failure = tune_failure(outcome.result.summary);
}

void run_place(const Arguments& arguments, const Flag& stop, Outcome& outcome) {
  for (const auto& [name, values] : arguments.options) check_option("place", "--" + name, placement_options());
  ThreadExecutor executor(threads_of(arguments));
  PlaceRequest request = place_request_of(arguments);
  outcome.seed = request.settings.search.seed;
  request.settings.interrupted = &stop;
  request.on_notices = [&](std::span<const std::string> notices) { outcome.note(notices); };
  outcome.result.summary = place_file(request, executor);
}

std::vector<std::string> texts_of(py::handle list) {
  std::vector<std::string> texts;
  for (const py::handle text : list) texts.push_back(to_text(text));
  return texts;
}

void add_policy(Extensions& extensions, py::handle entry) {
  if (!add_batch_policy(extensions, entry) && !add_grid_policy(extensions, entry) && !add_balancer(extensions, entry))
    throw std::logic_error("a policy is of no known kind");
}

void check_policy(const py::object& entry) {
  Extensions extensions;
  add_policy(extensions, entry);
}

/// Runs a command on an `arguments.Arguments`.
template <void (*Command)(const Arguments&, const Flag&, Outcome&)>
std::unique_ptr<Outcome> run(const py::object& given) {
  auto outcome = std::make_unique<Outcome>();
  Extensions& extensions = outcome->extensions;
  // A copy, which keeps the entries alive whatever is registered meanwhile.
  const py::list policies(given.attr("policies").attr("values")());
  for (const py::handle entry : policies) add_policy(extensions, entry);
  if (const py::object jobs = given.attr("jobs"); !jobs.is_none()) supply_jobs(extensions, jobs);
  Arguments arguments = arguments_of(given);
  arguments.declaration = &extensions.declaration();
  try {
    run_released([&](const Flag& stop) { Command(arguments, stop, *outcome); });
  } catch (const InputError& fault) {
    throw InputError("{}", with_typed_path(fault.what(), arguments));
  }
  return outcome;
}

/// Of pairs of a label and an outcome or a folder.
py::str report(const py::list& results, bool is_anonymous) {
  std::vector<std::pair<std::string, const Outcome*>> parts;
  for (const py::handle pair : results) {
    const py::object result = pair[py::int_(1)];
    parts.emplace_back(to_text(pair[py::int_(0)]), result.is_none() ? nullptr : result.cast<const Outcome*>());
  }
  std::string html;
  run_released([&](const Flag& /*stop*/) {
    std::vector<Source> sources;
    for (const auto& [label, outcome] : parts) {
      if (outcome != nullptr && outcome->usage) {
        if (parts.size() > 1) throw InputError("only simulations go side by side; report on usage alone");
        html = usage_report_html(*outcome->usage, {is_anonymous});
        return;
      }
      if (outcome == nullptr) {
        sources.push_back(source_in_folder(label));
        continue;
      }
      const Result& result = outcome->result;
      if (result.summary.is_null())
        throw InputError("a usage result has no report once it is pickled; pickle its report() too");
      sources.push_back(source_in_memory(result.summary, result.jobs, outcome->files()));
      if (!outcome->seed.is_null()) sources.back().summary.set("seed", outcome->seed);
      if (!label.empty()) sources.back().label = label;
    }
    html = report_html(std::move(sources), {is_anonymous});
  });
  return to_python(std::string_view(html));
}

py::list notices_of(const Outcome& outcome) {
  py::list all;
  for (const std::string& notice : outcome.notices) all.append(printable(notice));
  return all;
}

/// Keeps what a report and `jobs` need. A report of usage needs the whole study, so nothing is kept of that.
py::tuple reduce_outcome(const py::object& self) {
  const auto& outcome = self.cast<const Outcome&>();
  py::dict files;
  for (const ResultFile& file : outcome.files()) {
    const bool repeats_the_log = outcome.settings && file.name == "jobs.csv";
    if (!repeats_the_log) files[py::str(file.name)] = py::bytes(written_text(file.write));
  }
  const Datum facts =
      Datum().set("summary", outcome.usage ? Datum() : outcome.result.summary).set("seed", outcome.seed);
  return py::make_tuple(py::type::of(self), py::make_tuple(py::bytes(to_json_line(facts)), files, outcome.log));
}

std::unique_ptr<Outcome> restore_outcome(const std::string& json, const py::dict& files, const Log& log) {
  auto outcome = std::make_unique<Outcome>();
  const Datum facts = from_json(json);
  outcome->result.summary = facts["summary"];
  outcome->seed = facts["seed"];
  for (const auto& [name, text] : files) outcome->keep_file(to_text(name), text.cast<std::string>());
  outcome->result.jobs = log.jobs;
  outcome->log = log;
  return outcome;
}

}  // namespace

Arguments arguments_of(py::handle given) {
  Arguments arguments{.inputs = texts_of(given.attr("inputs"))};
  for (const auto& [name, values] : py::dict(given.attr("options")))
    arguments.options[to_text(name)] = texts_of(values);
  return arguments;
}

void bind_commands(py::module_& module) {
  py::class_<Outcome>(module, "Outcome")
      .def(py::init(&restore_outcome))
      .def("__reduce__", reduce_outcome)
      .def("__deepcopy__", [](const py::object& self, const py::object& /*memo*/) { return self; })
      .def("summary", [](const Outcome& outcome) { return to_python(outcome.result.summary); })
      .def("log", [](const Outcome& outcome) { return outcome.log; })
      .def("failure", [](const Outcome& outcome) { return outcome.failure; })
      .def("notices", notices_of);
  const py::arg arguments("arguments");
  module.def("simulate", run<run_simulate>, arguments)
      .def("usage", run<run_usage>, arguments)
      .def("read", run<run_read>, arguments)
      .def("sweep", run<run_sweep>, arguments)
      .def("tune", run<run_tune>, arguments)
      .def("place", run<run_place>, arguments)
      .def("check_policy", check_policy, py::arg("entry"))
      .def("report", report, py::arg("results"), py::arg("anonymize"))
      .def(
          "save_report",
          [](const py::str& path, const py::str& html) {
            check_report_can_be_saved(to_text(path));
            save_report(to_text(path), to_text(html));
          },
          py::arg("path"), py::arg("html"));
}

}  // namespace gridwright::python
