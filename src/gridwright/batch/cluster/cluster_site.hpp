#pragma once

#include <memory>
#include <vector>

#include <gridwright/batch/cluster/cluster_policy.hpp>
#include <gridwright/batch/cluster/intake.hpp>
#include <gridwright/batch/cluster/node_record.hpp>
#include <gridwright/batch/run_times.hpp>
#include <gridwright/engine/alarm.hpp>
#include <gridwright/engine/site.hpp>

namespace gridwright {

/// Nodes behind a scheduler. The site runs the jobs that its policy starts, and knows how long they really take.
class ClusterSite final : public Site, private Dispatcher {
 public:
  /// Of the rules, only the estimates and the overrun are the site's business.
  ClusterSite(Engine& engine, Ledger& ledger, std::shared_ptr<const Cluster> cluster, const SchedulerRules& rules,
              const PolicyFactory& make_policy, std::shared_ptr<const Pace> pace = nullptr);
  ~ClusterSite() override = default;

  void submit(Row row) override;
  [[nodiscard]] std::string_view refusal(Row row) override;
  double withdraw(Row row) override;

  /// Keeps the nodes at the front of the list that this many cores fill.
  void capacity_changed(std::int32_t cores) override;
  [[nodiscard]] std::vector<Row> jobs_beyond_capacity() const override;
  [[nodiscard]] Obstacle obstacle(Row row) override;
  [[nodiscard]] Datum figures() const override;

 private:
  /// A stretch of running, from a start or a resumption.
  struct Stretch {
    Time start;
    Time computes_from;  ///< After staging.
    RunTimes::Course course;
    double speed;
    Seconds limit;   ///< What is left of it, from `computes_from`.
    Seconds booked;  ///< From `computes_from`.
    double share_at_first_start;
    Time suspended_at;
    EventId finish_event;
    EventId overdue_event;
  };

  void start(JobId id) override;
  void preempt(JobId victim, Preemption how) override;
  void resume_suspended() override;
  void hold(JobId id, std::string_view reason) override;
  void wake_at(Time time) override { alarm_.set(time); }

  void finished(std::uint64_t id);
  void overdue(std::uint64_t id);
  void wake(std::uint64_t /*unused*/);
  void outage_changes(std::uint64_t change);
  void reservations_change(std::uint64_t /*unused*/);

  void estimate(ClusterJob& job);
  void enqueue(JobId id);
  void run(JobId id, Seconds staging);
  void watch_booking(JobId id);
  double halt(JobId id);
  void leave_nodes(JobId id);
  void requeue(JobId id, double share_left, std::string_view reason);
  void forget(JobId id);
  void note_activity();

  std::shared_ptr<const Cluster> cluster_;
  ClusterState state_;
  Intake intake_;
  RunTimes times_;
  NodeRecord record_;
  Alarm alarm_;
  Alarm reservation_alarm_;
  std::unique_ptr<ClusterPolicy> policy_;

  std::vector<Stretch> stretches_;  ///< By job.
  std::vector<JobId> suspended_;
  std::uint32_t arrivals_ = 0;
  std::size_t nodes_in_capacity_;
  Time last_activity_;

  /// Jobs that the policy ended. The ledger hears of them after it has finished, since listeners may call back.
  struct Ending {
    Row row;
    JobState state;
    std::string reason;
  };
  std::vector<Ending> endings_;
};

}  // namespace gridwright
