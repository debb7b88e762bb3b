#pragma once

#include <vector>

#include <gridwright/grid/balancing/view.hpp>
#include <gridwright/search/problem.hpp>

namespace gridwright::balancing {

/// Where some waiting tasks should be, so that the sum of their estimated ends is least. A gene is a task's node, as a
/// position in `node`. An end counts the queue, the task's move, and its exchanges with teammates on other nodes.
class Reassignment final : public SearchProblem {
 public:
  /// Takes up to `most_tasks`, evenly from the ends of the queues that would take longest.
  Reassignment(const View& view, std::size_t most_tasks);

  [[nodiscard]] std::size_t size() const { return tasks_.size(); }
  [[nodiscard]] Row task(std::size_t position) const { return tasks_[position].row; }
  [[nodiscard]] NodeId node(std::int32_t gene) const { return nodes_[gene].id; }

  /// Every task stays where it is.
  [[nodiscard]] Genome unchanged() const;

  /// Each task in turn goes where it would end soonest, given those before it.
  [[nodiscard]] Genome greedy() const;

  [[nodiscard]] Genome create(Trial& trial) const override;
  [[nodiscard]] Genome cross(const Genome& better, const Genome& other, Trial& trial) const override;
  Score evaluate(Genome& genes, Trial& trial) const override;

 private:
  struct Host {
    NodeId id;
    double cores;
    Seconds backlog;  ///< The core time of the tasks that stay out of this.
  };

  struct Waiting {
    Row row;
    std::int32_t home;
    Seconds move_time;
    std::vector<Seconds> lengths;            ///< By node, with its exchanges with teammates that have started.
    std::vector<std::size_t> earlier_mates;  ///< Positions of tasks.
  };

  void describe_tasks(const View& view);
  [[nodiscard]] Seconds length(const Genome& genes, std::size_t position, std::int32_t gene) const;
  [[nodiscard]] Seconds start(std::size_t position, std::int32_t gene, Seconds backlog) const;
  [[nodiscard]] Score score(const Genome& genes) const;
  void mutate(Genome& genes, Random& random) const;

  std::vector<Host> nodes_;
  std::vector<Waiting> tasks_;  ///< Those of one node are in its queue's order.
  Seconds exchange_time_;
};

}  // namespace gridwright::balancing
