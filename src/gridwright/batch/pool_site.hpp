#pragma once

#include <memory>

#include <gridwright/batch/own/own_rules.hpp>
#include <gridwright/batch/run_times.hpp>
#include <gridwright/core/slots.hpp>
#include <gridwright/engine/alarm.hpp>
#include <gridwright/engine/site.hpp>
#include <gridwright/model/pool.hpp>

namespace gridwright {

/// A pool of cores behind a queue. The site knows how long jobs really run, and its policy does not.
class PoolSite final : public Site {
 public:
  PoolSite(Engine& engine, Ledger& ledger, Pool pool, const SchedulerRules& rules,
           std::shared_ptr<const Pace> pace = nullptr, OwnRules own = {});

  void submit(Row job) override;
  double withdraw(Row job) override;
  void capacity_changed(std::int32_t cores) override;
  [[nodiscard]] std::vector<Row> jobs_beyond_capacity() const override;
  [[nodiscard]] Obstacle obstacle(Row job) override;

 private:
  struct Run {
    Row job;
    std::int32_t cores;  ///< 0 once the run is over.
    Seconds estimate;    ///< As it is booked now.
    Time start;
    Time end;
    bool is_cut;
    EventId finish_event;
    EventId overdue_event;
  };

  void finished(std::uint64_t slot);
  void overdue(std::uint64_t slot);
  void wake(std::uint64_t /*unused*/);

  void carry_out_decisions();
  void start_jobs();
  void watch_booking(std::uint32_t slot);
  void release(std::uint32_t slot);
  [[nodiscard]] std::vector<Run> running() const;

  Pool pool_;
  SchedulerRules rules_;
  OwnRules own_;
  std::int32_t usable_cores_;
  RunTimes times_;
  std::unique_ptr<PoolPolicy> policy_;
  Decisions decisions_;
  Alarm alarm_;
  Slots<Run> runs_;
};

}  // namespace gridwright
