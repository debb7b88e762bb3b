#include <gridwright/grid/workflow/workflow_run.hpp>

namespace gridwright {
namespace {

class PlanFollower final : public WorkflowRun {
 public:
  PlanFollower(Grid& grid, Network* network, const TaskFlow& flow, std::span<const PlannedProcessor> plan)
      : WorkflowRun(grid, network, flow), processor_of_(flow.topological.size()) {
    for (const PlannedProcessor& processor : plan) {
      for (const Row task : processor.tasks) {
        processor_of_[task] = ahead_.size();
        assign(task, processor.site);
      }
      ahead_.emplace_back(processor.tasks);
      if (!processor.tasks.empty()) give_core(processor.tasks.front());
    }
  }

 private:
  void ready(Row /*task*/) override {}

  void over(Row task) override {
    std::span<const Row>& ahead = ahead_[processor_of_[task]];
    if (ahead.empty() || ahead.front() != task) return;
    while (!ahead.empty() && grid_.ledger().is_over(ahead.front())) ahead = ahead.subspan(1);
    if (!ahead.empty()) give_core(ahead.front());
  }

  std::vector<std::uint32_t> processor_of_;
  std::vector<std::span<const Row>> ahead_;  ///< By processor, from the task that has it.
};

}  // namespace

std::unique_ptr<WorkflowRun> make_plan_follower(Grid& grid, Network* network, const TaskFlow& flow,
                                                std::span<const PlannedProcessor> plan) {
  return std::make_unique<PlanFollower>(grid, network, flow, plan);
}

}  // namespace gridwright
