#include <algorithm>
#include <unordered_map>

#include <gridwright/batch/own/own_cluster_policy.hpp>
#include <gridwright/batch/own/own_queue.hpp>

namespace gridwright {
namespace {

class OwnClusterPolicy final : public ClusterPolicy, OwnQueue {
 public:
  OwnClusterPolicy(const OwnRules& rules, const JobTable& jobs, ClusterState& state, Dispatcher& dispatcher)
      : OwnQueue(rules), jobs_(jobs), state_(state), dispatcher_(dispatcher), cores_(state.cluster.cores()) {}

  void queued(JobId id) override {
    ids_[state_.jobs[id].row] = id;
    add_waiting(seen(id));
    wake_now();
  }

  void withdrawn(JobId id) override {
    ids_.erase(state_.jobs[id].row);
    remove_waiting(state_.jobs[id].row);
    wake_now();
  }

  void running(JobId id) override {
    BatchJob run = seen(id);
    run.cores = state_.jobs[id].held_cores;
    run.start = state_.now();
    run.expected_end = booked_until(id);
    ids_[run.row] = id;
    add_running(run);
  }

  void stopped(JobId id) override {
    ids_.erase(state_.jobs[id].row);
    finish(state_.jobs[id].row, state_.now());
    wake_now();
  }

  void disturbed() override {
    for (BatchJob& run : running_) run.expected_end = booked_until(ids_.at(run.row));
    std::ranges::stable_sort(running_, std::less(), &BatchJob::expected_end);
    wake_now();
  }

  void nodes_opened() override { wake_now(); }
  void wake() override { dispatcher_.wake_at(pass(state_.now())); }

  Obstacle obstacle(JobId id) override {
    Obstacle found = state_.obstacle_to(id);
    if (found.cause.empty()) found = {"scheduler", "nodes were free, but the scheduler did not start it"};
    found.ahead = std::ranges::find(waiting(), state_.jobs[id].row, &BatchJob::row) - waiting().begin();
    return found;
  }

 private:
  void wake_now() { dispatcher_.wake_at(state_.now()); }

  [[nodiscard]] BatchJob seen(JobId id) const {
    const ClusterJob& job = state_.jobs[id];
    return {jobs_, job.row, job.demand.cores, job.estimate, job.queued};
  }

  [[nodiscard]] Time booked_until(JobId id) const { return state_.availability[state_.jobs[id].hold].span.end; }

  [[nodiscard]] std::int64_t cores() const override { return cores_; }
  [[nodiscard]] std::int64_t free_cores() const override { return state_.availability.free_cores(); }
  [[nodiscard]] std::vector<BatchJob> running() const override { return running_; }

  bool has_room_for(const BatchJob& job) override { return state_.place_now(ids_.at(job.row), Level::hard); }
  std::string why_no_room_for(const BatchJob& job) override { return state_.obstacle_to(ids_.at(job.row)).detail; }
  void launch(const BatchJob& job) override { dispatcher_.start(ids_.at(job.row)); }

  const JobTable& jobs_;
  ClusterState& state_;
  Dispatcher& dispatcher_;
  std::int64_t cores_;
  std::unordered_map<Row, JobId> ids_;
};

}  // namespace

PolicyFactory own_cluster_policy(const OwnRules& rules, NodeChoice node_choice, const JobTable& jobs) {
  return [rules, node_choice, &jobs](ClusterState& state, Dispatcher& dispatcher) {
    state.search.set_order(node_order(node_choice, state.cluster));
    return std::make_unique<OwnClusterPolicy>(rules, jobs, state, dispatcher);
  };
}

}  // namespace gridwright
