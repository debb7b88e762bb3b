#pragma once

#include <memory>
#include <span>
#include <vector>

#include <gridwright/engine/network/courier.hpp>
#include <gridwright/grid/grid.hpp>
#include <gridwright/grid/idle_routes.hpp>
#include <gridwright/model/placement.hpp>

namespace gridwright {

/// The dependencies of a workflow whose tasks are the jobs of a run, row for row.
struct TaskFlow {
  /// `order` has each task after its parents.
  TaskFlow(std::vector<Traffic> all_edges, std::vector<std::int32_t> order);

  std::vector<Traffic> edges;
  std::vector<std::int32_t> topological;
  std::vector<std::vector<std::uint32_t>> edges_in;
  std::vector<std::vector<std::uint32_t>> edges_out;
};

/// The transfers of a run, and the edge that each was for.
struct WorkflowLog {
  std::vector<Transfer> transfers;
  std::vector<std::uint32_t> edges;
};

/// Takes a workflow's tasks through a grid. A task's inputs set off as soon as they exist and it has a site, and it is
/// sent to the site once they are all there and it has been given a core. A subclass decides on both.
class WorkflowRun {
 public:
  /// The network may be null. All must outlive this.
  WorkflowRun(Grid& grid, Network* network, const TaskFlow& flow);
  WorkflowRun(const WorkflowRun&) = delete;
  WorkflowRun& operator=(const WorkflowRun&) = delete;
  virtual ~WorkflowRun() = default;

  void submit(Row task) { parent_done(task); }

  /// What holds back a task that has not been sent to its site.
  [[nodiscard]] Obstacle obstacle(Row task) const;

  /// Call it once, at the end.
  [[nodiscard]] WorkflowLog take_log() { return {courier_.take_log(), std::move(carried_)}; }

 protected:
  /// All of its parents have completed.
  virtual void ready(Row task) = 0;

  /// Also if it failed, or will never run because a parent did.
  virtual void over(Row task) = 0;

  /// Gives a task its site, once.
  void assign(Row task, SiteId site);
  void give_core(Row task) { step_done(task); }
  [[nodiscard]] SiteId site_of(Row task) const { return tasks_[task].site; }

  Grid& grid_;
  const TaskFlow& flow_;
  Courier courier_;

 private:
  struct Task {
    SiteId site = no_site;
    std::uint32_t parents_left = 0;  ///< And its own submission.
    std::uint32_t steps_left = 0;    ///< Inputs to arrive, its being ready, and a core.
    std::uint32_t transfers = 0;     ///< On their way to it.
  };

  void task_ended(Row task);
  void give_up(std::uint64_t task);
  void parent_done(Row task);
  void carry(std::uint32_t edge);
  void delivered(std::uint64_t transfer);
  void step_done(Row task);

  std::vector<Task> tasks_;
  std::vector<std::uint32_t> carried_;
};

enum class TaskPriority : std::uint8_t { critical_path, fifo };

/// Whenever a core is free, gives the most urgent ready task the free core that would finish it first.
std::unique_ptr<WorkflowRun> make_list_scheduler(Grid& grid, Network* network, const TaskFlow& flow,
                                                 TaskPriority priority, const IdleRoutes& routes);

/// A processor's part of a plan.
struct PlannedProcessor {
  SiteId site = 0;
  std::vector<Row> tasks;  ///< In order.
};

/// Keeps to a plan's processors and order, but not to its times. The plan must outlive the run.
std::unique_ptr<WorkflowRun> make_plan_follower(Grid& grid, Network* network, const TaskFlow& flow,
                                                std::span<const PlannedProcessor> plan);

}  // namespace gridwright
