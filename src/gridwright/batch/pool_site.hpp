#pragma once

#include <memory>

#include <gridwright/batch/estimator.hpp>
#include <gridwright/batch/pool_policy.hpp>
#include <gridwright/core/slots.hpp>
#include <gridwright/engine/alarm.hpp>
#include <gridwright/engine/ledger.hpp>
#include <gridwright/engine/site.hpp>
#include <gridwright/model/pool.hpp>

namespace gridwright {

/// A pool of cores behind a queue. The site knows how long jobs really run, and its policy does not.
class PoolSite final : public Site {
 public:
  PoolSite(Engine& engine, Ledger& ledger, Pool pool, const SchedulerRules& rules);

  void submit(Row job) override;
  void cancel(Row job) override;
  void capacity_changed(std::int32_t cores) override;

 private:
  struct Run {
    Request request;  ///< With the estimate that is booked now.
    Time start;
    Time end;
    bool is_cut;
    EventId finish_event;
    EventId overdue_event;
  };

  [[nodiscard]] Seconds time_needed(Row job) const;
  [[nodiscard]] Seconds limit_of(Row job) const;

  void finished(std::uint64_t slot);
  void overdue(std::uint64_t slot);
  void wake(std::uint64_t /*unused*/);

  void carry_out_decisions();
  void watch_booking(std::uint32_t slot);
  void end_run(std::uint32_t slot, JobState state);

  Engine& engine_;
  Ledger& ledger_;
  const JobTable& jobs_;
  Pool pool_;
  std::int32_t usable_cores_;
  Estimator estimator_;
  std::unique_ptr<PoolPolicy> policy_;
  Decisions decisions_;
  Alarm alarm_;
  Slots<Run> runs_;
};

}  // namespace gridwright
