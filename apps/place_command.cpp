#include <algorithm>
#include <array>
#include <filesystem>

#include <unistd.h>

#include <gridwright/analysis/placement_audit.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/placement/launch_files.hpp>
#include <gridwright/formats/result_folder.hpp>

#include "executor_options.hpp"
#include "placement_options.hpp"
#include "placement_report.hpp"
#include "printing.hpp"

namespace gridwright::cli {
namespace {

/// One line on a terminal, rewritten ten times a second and wiped at the end.
class ProgressLine {
 public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() {
    if (shown_at_ > 0) fmt::print(stderr, "\r\x1b[K");
  }

  void show(Method method, const Milestone& now) {
    if (!is_terminal_ || now.elapsed < shown_at_ + 0.1) return;
    shown_at_ = now.elapsed;
    fmt::print(stderr, "\r\x1b[K{}: {:.1f} s, {}, best {}", name_of(method), now.elapsed,
               format_count(now.evaluations, "evaluation"),
               now.score.violation > 0 ? "not yet feasible" : format_cost(now.score.cost));
  }

 private:
  bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  Seconds shown_at_ = 0;
};

/// The files that the options ask for. They are opened before the search, so that a bad path wastes no time.
class Deliveries {
 public:
  Deliveries(const Arguments& arguments, const PlacementProblem& problem)
      : problem_(problem),
        folder_(arguments.value("out")),
        inputs_(arguments.inputs),
        hosts_(arguments.items("hosts")) {
    for (const char* option : {"traffic", "distance", "processors"}) {
      for (const std::string& path : arguments.values(option)) inputs_.push_back(path);
    }
    if (folder_) check_result_folder(*folder_, std::array<std::string, 2>{"assignment.csv", "history.csv"}, inputs_);
    open(arguments, "rankfile", rankfile_);
    open(arguments, "hostfile", hostfile_);
    if (rankfile_ || hostfile_) {
      if (hosts_.empty()) hosts_ = processors_of(problem).names;
      check_hosts(hosts_, processors_of(problem).count);
    } else if (!hosts_.empty()) {
      throw InputError("--hosts has no effect without --rankfile or --hostfile");
    }
    if (arguments.has("export")) export_programme(arguments);
  }

  void deliver(const Outcome& outcome, const Datum& summary) {
    if (rankfile_) save(*rankfile_, rankfile_text(outcome.placement.assignment, hosts_));
    if (hostfile_) save(*hostfile_, hostfile_text(outcome.placement.assignment, hosts_));
    if (!folder_) return;
    const std::array<ResultFile, 2> files{
        ResultFile{"assignment.csv", [&](Output& out) { out.write(assignment_csv(problem_, outcome.placement)); }},
        ResultFile{"history.csv",
                   [&](Output& out) { out.write(to_csv(history_rows(outcome, summary["seconds"].number() >= 0))); }}};
    write_result_folder(*folder_, files, summary, inputs_);
  }

 private:
  static void save(OutputFile& file, std::string_view text) {
    file.write(text);
    file.commit();
  }

  void open(const Arguments& arguments, std::string_view option, std::optional<OutputFile>& file) {
    const std::optional<std::string> path = arguments.value(option);
    if (!path) return;
    std::error_code missing;
    for (const std::string& taken : inputs_) {
      if (taken != *path && !std::filesystem::equivalent(*path, taken, missing)) continue;
      throw InputError(Place{*path}, "--{} would overwrite another file of this run; choose another name", option);
    }
    if (std::filesystem::exists(*path, missing) && !std::filesystem::is_regular_file(*path, missing)) {
      throw InputError(Place{*path}, "--{} needs the name of an ordinary file", option);
    }
    file.emplace(inputs_.emplace_back(*path));
  }

  void export_programme(const Arguments& arguments) {
    const std::string path = to_lower(arguments.values("export").back());
    if (!path.ends_with(".lp") && !path.ends_with(".mps"))
      throw InputError("--export needs a name that ends in .lp or .mps");
    const std::string text =
        programme_text(problem_, path.ends_with(".lp") ? ProgrammeFormat::lp : ProgrammeFormat::mps);
    std::optional<OutputFile> file;
    open(arguments, "export", file);
    if (file) save(*file, text);
  }

  const PlacementProblem& problem_;
  std::optional<std::string> folder_;
  std::vector<std::string> inputs_;  ///< And the files opened so far.
  std::vector<std::string> hosts_;
  std::optional<OutputFile> rankfile_;
  std::optional<OutputFile> hostfile_;
};

Faults faults_of(const PlacementProblem& problem, const Placement& placement) {
  return std::visit([&](const auto& one) { return audit_placement(one, placement); }, problem);
}

void audit(const PlacementProblem& problem, const Outcome& outcome) {
  Faults faults = faults_of(problem, outcome.placement);
  if (outcome.bound > outcome.placement.objective) faults.emplace_back("the bound exceeds the objective");
  if (faults.empty()) return;
  throw std::runtime_error(fmt::format("the audit found a fault in the answer of {}, which is a bug in Gridwright: {}",
                                       outcome.method, faults.front()));
}

[[noreturn]] void report_none_found(const PlacementProblem& problem, const Outcome& outcome) {
  const std::string miss = outcome.placement.assignment.empty()
                               ? ""
                               : " In the nearest miss, " + faults_of(problem, outcome.placement).front() + ".";
  throw std::runtime_error(fmt::format(
      "{} found no feasible placement{}, but one may exist.{} Allow more --time, or ask --method exact for a proof.",
      outcome.method, outcome.stopped ? " in the time" : "", miss));
}

/// Among several, a method that the problem is too big for is left out with a notice.
std::vector<Outcome> run_methods(const PlacementProblem& problem, const std::vector<Method>& methods,
                                 PlaceSettings settings, Executor& executor) {
  std::vector<Outcome> outcomes;
  for (const Method method : methods) {
    try {
      ProgressLine progress;
      settings.search.on_progress = [&](const Milestone& now) { progress.show(method, now); };
      outcomes.push_back(place(problem, method, settings, executor));
    } catch (const ProgrammeTooLarge& refusal) {
      if (methods.size() == 1) throw;
      print_notices(std::array{fmt::format("exact was left out: {}", refusal.what())});
    }
  }
  return outcomes;
}

void run_place(const Arguments& arguments) {
  const Format format = chosen_format(arguments);
  std::vector<std::string_view> names = method_names();
  names.emplace_back("all");
  const std::size_t chosen = arguments.choice("method", names);
  const bool compares = names[chosen] == "all";
  if (arguments.has("threshold") && !compares && names[chosen] != name_of(Method::merge)) {
    throw InputError("--threshold has no effect without --method merge");
  }
  PlaceSettings settings = place_settings_of(arguments);
  const bool is_timed = settings.search.evaluations == 0 || settings.time != forever;
  const std::unique_ptr<Executor> executor = executor_of(arguments);
  const PlacementProblem problem = placement_problem_of(arguments);
  std::optional<Deliveries> deliveries;
  if (executor->is_leader()) deliveries.emplace(arguments, problem);

  settings.interrupted = &catch_interruption();
  const std::vector<Outcome> outcomes = run_methods(
      problem, compares ? methods_for(problem) : std::vector{static_cast<Method>(chosen)}, settings, *executor);
  if (!deliveries) return;

  Outcome best = outcomes.back();
  double bound = 0;
  Datum rows = Datum::list();
  for (const Outcome& outcome : outcomes) {
    if (outcome.is_feasible()) audit(problem, outcome);
    if (outcome.placement.objective < best.placement.objective) best = outcome;
    bound = std::max(bound, outcome.bound);
    rows.push_back(outcome_figures(outcome, is_timed));
  }
  if (!best.is_feasible()) report_none_found(problem, best);
  best.bound = std::min(bound, best.placement.objective);
  Datum summary = outcome_record(best, is_timed);
  if (compares) summary.set("methods", rows);
  deliveries->deliver(best, summary);

  if (format == Format::json) return print(to_json(summary));
  if (format == Format::csv) return print(compares ? to_csv(rows) : assignment_csv(problem, best.placement));
  print((compares ? comparison_text(outcomes, is_timed) + '\n' : "") + outcome_text(problem, best, is_timed));
}

}  // namespace

Command place_command() {
  return {
      .name = "place",
      .summary = "Place modules, tasks or a workflow on processors",
      .inputs = "FILE",
      .inputs_help = "A problem as JSON, a CSV matrix of costs, a WfFormat workflow, or numbers with --as",
      .options = with_placement_options({
          {"rankfile", "FILE", "Write the answer as an Open MPI rankfile"},
          {"hostfile", "FILE", "Write the answer as a Slurm host file"},
          {"hosts", "NAME,...", "The host of each processor, for those files; by default the processors' names", true},
          {"export", "FILE", "Write the 0-1 programme as FILE.lp or FILE.mps"},
          {"out", "DIR", "Write assignment.csv, history.csv and summary.json there"},
          format_option,
      }),
      .example = "gridwright place examples/placement/solver.json --time 0.5s",
      .run = run_place};
}

}  // namespace gridwright::cli
