#include <algorithm>
#include <filesystem>

#include <gridwright/analysis/data_audit.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/usual_settings.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/file_kind.hpp>
#include <gridwright/formats/placement/problem_reader.hpp>
#include <gridwright/study/data/extended_grid.hpp>
#include <gridwright/study/data/workflow_plans.hpp>
#include <gridwright/study/data/workflow_study.hpp>
#include <gridwright/study/grid/platform_settings.hpp>

namespace gridwright {
namespace {

/// The network as a plan sees it: no transfer slows another.
class IdleNetwork final : public Network {
 public:
  IdleNetwork(Engine& engine, IdleRoutes routes) : engine_(engine), routes_(std::move(routes)) {}

  void send(const Message& message) override {
    engine_.schedule(engine_.now() + routes_(message.from, message.to).time(message.bytes), Phase::normal,
                     message.delivered, message.tag);
  }
  [[nodiscard]] double probe(Endpoint from, Endpoint to) override { return routes_(from, to).bandwidth; }

 private:
  Engine& engine_;
  IdleRoutes routes_;
};

/// When the last task ends, if all of them have completed.
Seconds makespan_of(const Ledger& ledger) {
  Seconds last = 0;
  for (Row task = 0; task < ledger.jobs().size(); ++task) {
    if (ledger.state(task) != JobState::completed) return unknown<double>;
    last = std::max(last, ledger.end(task).seconds());
  }
  return last;
}

class WorkflowStudy final : public GridExtension {
 public:
  WorkflowStudy(const Scope& scenario, const JobTable& tasks, const GridSetup& setup,
                std::shared_ptr<const TaskFlow> flow)
      : flow_(std::move(flow)), ids_(tasks.id), routes_(idle_routes_of(setup)) {
    for (const GridSite& site : setup.sites) {
      site_names_.push_back(site.name);
      endpoints_.push_back(site.endpoint);
    }
    check_connected(scenario, setup, endpoints_);
    const Scope workflow = scenario.table("workflow");
    policy_ = workflow.has("plan") ? "plan" : workflow.text("scheduler");
    if (policy_ == "critical-path" || policy_ == "fifo") {
      priority_ = workflow.choice<TaskPriority>("scheduler");
      plan_.makespan = rehearse(tasks, setup);
    } else {
      plan_ = workflow.has("plan") ? read_workflow_plan(workflow, tasks, *flow_, setup)
                                   : make_workflow_plan(workflow, tasks, *flow_, setup, routes_());
    }
  }

  [[nodiscard]] std::unique_ptr<ExtensionRun> begin(Grid& grid, Network* network) const override {
    return std::make_unique<TaskRun>(*this, grid, network);
  }

 private:
  class TaskRun final : public ExtensionRun {
   public:
    TaskRun(const WorkflowStudy& study, Grid& grid, Network* network)
        : study_(study), run_(study.start(grid, network)), ledger_(grid.ledger()) {
      ledger_.on_end([this](Row /*task*/) {
        if (++ended_ == ledger_.jobs().size()) makespan_ = makespan_of(ledger_);
      });
    }

    void arrive(Row task) override { run_->submit(task); }
    [[nodiscard]] Obstacle obstacle(Row task) const override { return run_->obstacle(task); }
    [[nodiscard]] ExtensionRecord close() override { return study_.record_of(run_->take_log(), makespan_); }

   private:
    const WorkflowStudy& study_;
    std::unique_ptr<WorkflowRun> run_;
    Ledger& ledger_;
    std::size_t ended_ = 0;
    Seconds makespan_ = unknown<double>;
  };

  [[nodiscard]] std::unique_ptr<WorkflowRun> start(Grid& grid, Network* network) const {
    if (priority_) return make_list_scheduler(grid, network, *flow_, *priority_, routes_());
    return make_plan_follower(grid, network, *flow_, plan_.processors);
  }

  /// What a dynamic scheduler would achieve without contention or failures.
  [[nodiscard]] Seconds rehearse(const JobTable& tasks, const GridSetup& setup) const {
    Engine engine;
    engine.run_until(Time(0));
    Ledger ledger(tasks);
    IdleNetwork network(engine, routes_());
    Grid grid(engine, ledger, setup.sites, setup.information, &network);
    const std::unique_ptr<WorkflowRun> run = start(grid, &network);
    for (Row task = 0; task < tasks.size(); ++task) run->submit(task);
    engine.run();
    return makespan_of(ledger);
  }

  [[nodiscard]] ExtensionRecord record_of(WorkflowLog log, Seconds makespan) const {
    const auto study = std::static_pointer_cast<const WorkflowStudy>(shared_from_this());
    const auto kept = std::make_shared<const WorkflowLog>(std::move(log));
    ExtensionRecord record{.transfers = {kept, &kept->transfers}};
    record.figures.set("policy", policy_).set("planned_makespan", plan_.makespan);
    record.figures.set("makespan_ratio", makespan / plan_.makespan);
    record.files = {{"task_transfers.csv", [=](Output& output) { study->write_transfers(*kept, output); }}};
    record.audit = [=](const JobTable& runs) {
      std::vector<Endpoint> by_name(runs.site.names().size());
      for (SiteId site = 0; site < study->endpoints_.size(); ++site) {
        if (const auto name = runs.site.names().find(study->site_names_[site]))
          by_name[*name] = study->endpoints_[site];
      }
      return audit_workflow(runs, study->flow_->edges, kept->transfers, kept->edges, by_name);
    };
    return record;
  }

  void write_transfers(const WorkflowLog& log, Output& output) const {
    CsvWriter csv(output, "parent,child,bytes,start,end");
    for (std::size_t i = 0; i < log.edges.size(); ++i) {
      const Traffic& edge = flow_->edges[log.edges[i]];
      csv.row(ids_[edge.from], ids_[edge.to], edge.volume, log.transfers[i].start, log.transfers[i].end);
    }
  }

  std::shared_ptr<const TaskFlow> flow_;
  TextColumn ids_;
  std::vector<std::string> site_names_;
  std::vector<Endpoint> endpoints_;
  std::function<IdleRoutes()> routes_;
  std::string policy_;
  std::optional<TaskPriority> priority_;  ///< Of a dynamic scheduler, whose plan is only a makespan.
  WorkflowPlan plan_;
};

double recorded_speed(const Scope& scenario, std::vector<std::string>& notices) {
  if (const Scope workflow = scenario.table("workflow"); workflow.has("recorded_speed"))
    return workflow.number("recorded_speed");
  double lowest = forever;
  const auto consider = [&](const Scope& machine) {
    for (const Scope& nodes : machine.entries("nodes")) {
      if (nodes.has("speed") || !nodes.has("like")) lowest = std::min(lowest, nodes.number_or("speed", 1));
    }
  };
  for (const Scope& site : scenario.entries("site")) consider(site.inheriting(scenario));
  if (!scenario.has("site") && !scenario.has("platform")) consider(scenario);
  std::vector<std::string> given_later;
  if (const auto platform = scenario.has("site") ? nullptr : read_platform(scenario, given_later)) {
    for (const Platform::Node& node : platform->nodes()) {
      if (node.host.cores > 0) lowest = std::min(lowest, node.host.speed);
    }
  }
  if (lowest == forever || lowest == 1) return 1;
  notices.push_back(fmt::format(
      "recorded run times are taken to hold at the lowest speed, {:g}; workflow.recorded_speed changes that", lowest));
  return lowest;
}

void refuse_other_jobs(const Scope& scenario) {
  for (const std::string_view table : {"data", "broker", "control"}) {
    if (scenario.has(table)) throw scenario.error(table, "this does not go with a [workflow]; leave one out");
  }
  for (const std::string_view source : {"file", "generator"}) {
    const Scope workload = scenario.table("workload");
    if (workload.has(source))
      throw workload.error(source, "the tasks of a [workflow] are its only jobs; leave one out");
  }
  if (!scenario.has("site") && !scenario.has("platform") && !scenario.has("cores") && !scenario.has("nodes")) {
    throw InputError("a workflow needs somewhere to run: a scenario with a [platform] or sites, or --cores");
  }
}

}  // namespace

Setting workflow_setting() {
  using enum SettingType;
  return table_setting(
      "workflow", "Runs a workflow's tasks as the jobs; see [Workflows](workflows.md).",
      {
          {"file", path, "", "In WfFormat 1.5."},
          choice_setting("scheduler", {"critical-path", "fifo", "heft", "cpop", "ga"},
                         "The first two give free cores to ready tasks as the run goes; the others plan ahead."),
          {"plan", path, "", "In place of a scheduler: what `place` printed, as CSV or JSON."},
          count_setting("evaluations", "1000", "How many plans `ga` tries.", 1e9),
          positive(number_setting(
              "recorded_speed", "",
              "The speed at which a task takes its recorded run time; by default the lowest of the hosts or sites.",
              1e18)),
      });
}

bool is_workflow_file(const std::string& path) {
  std::error_code missing;
  if (to_lower(path).find(".json") == std::string::npos || !std::filesystem::is_regular_file(path, missing))
    return false;
  Input input(path);
  return kind_of_file(input.head()) == FileKind::wfformat;
}

Workflow read_recorded_workflow(Input& input, std::vector<std::string>& notices) {
  return std::get<Workflow>(read_placement_problem(input, {.processors = "1", .bandwidth = 1}, notices));
}

Workload workflow_workload(const Scope& scenario) {
  refuse_other_jobs(scenario);
  const Scope settings = scenario.table("workflow");
  Input input(settings.text("file"));
  if (kind_of_file(input.head()) != FileKind::wfformat)
    throw settings.error("file", "this is not WfFormat, which has a 'workflow' with 'tasks'");
  Workload workload;
  Workflow workflow = read_recorded_workflow(input, workload.notices);
  JobTable& jobs = workload.jobs;
  const double speed = recorded_speed(scenario, workload.notices);
  for (Row task = 0; task < workflow.tasks.count; ++task) {
    jobs.id.set(task, workflow.tasks.names[task]);
    if (workflow.execution[task][0] > longest_time) {
      throw InputError(Place{input.name()}, "the task {} runs for more than 1e12 s", quote(jobs.id[task]));
    }
    jobs.submit.push_back(Time(0));
    jobs.cores.push_back(1);
    jobs.work.push_back(workflow.execution[task][0] * speed);
  }
  std::vector<std::int32_t> order = topological_order(workflow);
  const auto flow = std::make_shared<const TaskFlow>(std::move(workflow.edges), std::move(order));
  workload.extend = [flow](const Scope& all, const JobTable& tasks, GridSetup& setup,
                           std::vector<std::string>& /*notices*/) {
    setup.extension = std::make_shared<WorkflowStudy>(all, tasks, setup, flow);
  };
  return workload;
}

}  // namespace gridwright
