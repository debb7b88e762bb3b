#include <gridwright/core/lists.hpp>
#include <gridwright/engine/dependency_gate.hpp>
#include <gridwright/grid/balancing/cluster.hpp>
#include <gridwright/study/balancing/audit.hpp>
#include <gridwright/study/balancing/model.hpp>
#include <gridwright/study/balancing/read_setup.hpp>
#include <gridwright/study/balancing/results.hpp>
#include <gridwright/study/balancing/settings.hpp>
#include <gridwright/study/scenario.hpp>
#include <gridwright/study/summary.hpp>

namespace gridwright::balancing {
namespace {

/// The ledger has only the hosts of lost runs.
TextColumn hosts_of(const JobTable& runs, const Outcome& outcome) {
  TextColumn hosts;
  hosts.reserve(runs.size());
  auto node = outcome.record.last_nodes.begin();
  for (Row row = 0; row < runs.size(); ++row) {
    if (runs.state[row] == JobState::requeued) {
      hosts.set(row, runs.hosts[row]);
    } else if (const NodeId last = *node++; last != no_node) {
      hosts.set(row, outcome.setup->nodes[last].name);
    }
  }
  return hosts;
}

}  // namespace

std::unique_ptr<Model> make_balancing_model(Settings& settings, Log files) {
  return std::make_unique<BalancingModel>(settings, std::move(files));
}

BalancingModel::BalancingModel(Settings& settings, Log files) {
  const Scope scenario(settings);
  if (files.jobs.size() == 0 && !scenario.table("workload").has("file") && !scenario.table("workload").has("generator"))
    throw scenario.error("balancing", "there are no tasks; give a log, workload.file or a workload.generator");
  workload_ = prepare_workload(scenario, with_generated_jobs(scenario, std::move(files)));
  notices_ = workload_.notices;
  setup_ = std::make_shared<Setup>(read_setup(scenario, workload_, notices_));
  append_all(notices_, check_settings_were_used(settings));
}

Result BalancingModel::run() const {
  const JobTable& jobs = workload_.jobs;
  Engine engine;
  Ledger ledger(jobs);
  BalancedCluster cluster(engine, ledger, *setup_);
  DependencyGate gate(engine, ledger, *workload_.dependencies, Callback::to<&BalancedCluster::arrive>(&cluster));
  engine.run();
  gate.give_up();

  const auto outcome = std::make_shared<const Outcome>(Outcome{setup_, cluster.close(), jobs.id});
  Result result{.jobs = std::move(ledger).close(), .files = files_of(outcome), .details = outcome};
  result.jobs.hosts = hosts_of(result.jobs, *outcome);
  result.summary = summary_of(result.jobs).merge(outcome->figures());
  return result;
}

Datum BalancingModel::summary_of(const JobTable& runs) const {
  MachineFacts machine{setup_->policy};
  for (const NodeSpec& node : setup_->nodes)
    machine.speed += (node.speed - machine.speed) * node.cores / (machine.cores += node.cores);
  Datum summary = summarise(workload_, machine, runs);
  return summary.set("throughput", summary["completed"].number() / summary["makespan"].number());
}

Faults BalancingModel::audit(const Result& result) const {
  const Outcome& outcome = *std::any_cast<std::shared_ptr<const Outcome>>(result.details);
  Faults faults = audit_jobs(workload_.jobs, result.jobs);
  append_all(faults, audit_dependencies(result.jobs));
  append_all(faults, audit_steps(workload_.jobs, result.jobs, *setup_, outcome.record));
  return faults;
}

Result BalancingModel::measured(Result result) const {
  if (drop_warm_up(workload_, result.jobs)) result.summary.merge(summary_of(result.jobs));
  return result;
}

}  // namespace gridwright::balancing
