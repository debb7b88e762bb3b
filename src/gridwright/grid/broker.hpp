#pragma once

#include <memory>
#include <vector>

#include <gridwright/core/slots.hpp>
#include <gridwright/engine/alarm.hpp>
#include <gridwright/grid/market.hpp>

namespace gridwright {

/// How one user's experiment went.
struct ExperimentOutcome {
  ExperimentLimits limits{};
  std::size_t completed = 0;
  std::size_t on_time = 0;
  double spent = 0;
  Time end;  ///< When its last job came back.
};

/// Gets one user's jobs done within a deadline and a budget: it asks for offers, has its strategy plan, sends jobs
/// within a limit per site, and plans again as it learns. Before a job is sent, the most that it can cost is set
/// aside, so the budget is never exceeded.
class Broker final : public Sender {
 public:
  /// The grid and the experiment must outlive the broker.
  Broker(Grid& grid, const Experiment& experiment, std::uint64_t seed);

  /// One of the experiment's jobs is free to go.
  void submit(Row job);

  void came_back(std::uint32_t tag, Fate fate, double paid) override;

  [[nodiscard]] const ExperimentOutcome& outcome() const { return outcome_; }

 private:
  struct Flight {
    JobNeed need;
    std::uint32_t site;
    Time sent;  ///< Unknown once it is back.
    Seconds transfer_time;
    double most_cost;
  };

  /// The jobs that are planned for a site, and the offer that they were planned on.
  struct Queue {
    std::vector<JobNeed> needs;
    std::size_t next = 0;
    Offer offer;
    Time planned;
    double cost = 0;
  };

  [[nodiscard]] JobNeed need_of(Row job) const;
  [[nodiscard]] double uncommitted() const;
  [[nodiscard]] bool plans_ahead() const { return experiment_.strategy.planning == Planning::ahead; }
  [[nodiscard]] std::size_t waiting() const { return queued_ + unplaced_.size() + fresh_.size(); }
  [[nodiscard]] bool is_plan_stale();
  [[nodiscard]] Time next_review() const;

  void wake_soon();
  void wake(std::uint64_t /*unused*/);
  void set_limits();
  void note_change(std::uint32_t site);
  void forget_plan();
  void plan_all();
  void plan(std::vector<JobNeed> needs);
  void place_bound(const JobNeed& need);
  void enqueue(const JobNeed& need, std::uint32_t site);
  void empty_queue(Queue& queue, std::vector<JobNeed>& into);
  void dispatch();
  void serve(std::uint32_t site);
  void give_up(const JobNeed& need, std::string_view reason);
  void give_up_all(std::string_view reason);

  Grid& grid_;
  Engine& engine_;
  Ledger& ledger_;
  const Experiment& experiment_;
  Market market_;
  Plan plan_;
  std::unique_ptr<Strategy> strategy_;
  Alarm alarm_;
  ExperimentOutcome outcome_;
  Time deadline_ = unknown<Time>;
  double committed_ = 0;
  double queued_cost_ = 0;

  std::vector<JobNeed> fresh_;     ///< Not yet shown to the strategy.
  std::vector<JobNeed> unplaced_;  ///< Left out by it.
  std::vector<Queue> queues_;
  std::size_t queued_ = 0;
  std::vector<std::uint32_t> to_serve_;
  std::vector<std::uint32_t>
      changed_;  ///< Sites with news since the last plan, of a strategy that does not plan ahead.
  Slots<Flight> flights_;

  std::size_t submitted_ = 0;
  std::size_t news_ = 0;  ///< Arrivals and returns since all jobs were last planned.
  bool must_plan_ = true;
  Time last_news_;
  Time review_ = Time::never();
};

}  // namespace gridwright
