#pragma once

#include <gridwright/place/workflow/task_graph.hpp>
#include <gridwright/search/problem.hpp>

namespace gridwright {

/// The two list schedulers of Topcuoglu, Hariri and Wu (2002).
Placement heft(const TaskGraph& graph, const Deadline& deadline);
Placement cpop(const TaskGraph& graph, const Deadline& deadline);

/// No schedule is shorter: the critical path, or the work that must be done between some two times.
double workflow_bound(const TaskGraph& graph, const Deadline& deadline);

/// The genes are each task's processor, and then the tasks in the order that they start.
class ScheduleSearch : public SearchProblem {
 public:
  explicit ScheduleSearch(const TaskGraph& graph) : graph_(graph), ranks_(graph.longest_paths(Direction::backward)) {}

  [[nodiscard]] Genome encode(const Placement& schedule) const;
  [[nodiscard]] Placement decode(const Genome& genes) const;

  Genome create(Trial& trial) const override;
  Genome cross(const Genome& better, const Genome& other, Trial& trial) const override;
  Score evaluate(Genome& genes, Trial& trial) const override;

 private:
  const TaskGraph& graph_;
  std::vector<double> ranks_;
};

}  // namespace gridwright
