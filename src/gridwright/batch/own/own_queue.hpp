#pragma once

#include <gridwright/batch/own/own_rules.hpp>

namespace gridwright {

/// Keeps the books for a scheduler of one's own, and checks its decisions. A pool and a cluster each complete it.
class OwnQueue : public BatchView {
 public:
  [[nodiscard]] Time now() const final { return now_; }
  [[nodiscard]] std::span<const BatchJob> waiting() const final { return waiting_; }
  [[nodiscard]] bool fits(Row job) final;
  void start(Row job) final;
  void wake_at(Time time) final;
  [[nodiscard]] Random& random() final { return random_; }

 protected:
  explicit OwnQueue(const OwnRules& rules);
  ~OwnQueue() = default;

  [[nodiscard]] virtual bool has_room_for(const BatchJob& job) = 0;
  [[nodiscard]] virtual std::string why_no_room_for(const BatchJob& job) = 0;

  /// Follows a `has_room_for` that was true.
  virtual void launch(const BatchJob& job) = 0;

  void add_waiting(const BatchJob& job) { waiting_.push_back(job); }
  void remove_waiting(Row job);
  void add_running(const BatchJob& job);
  BatchJob remove_running(Row job);
  void finish(Row job, Time now) { scheduler_->finished(remove_running(job), now); }

  /// Calls the scheduler, and returns when it wants to be called again.
  Time pass(Time now);

  std::vector<BatchJob> running_;  ///< By their expected end.

 private:
  [[nodiscard]] const BatchJob* find_waiting(Row job);
  [[noreturn]] void refuse(std::string_view what) const;

  std::string name_;
  std::unique_ptr<BatchScheduler> scheduler_;
  Random random_;
  Time now_;
  Time alarm_ = Time::never();
  std::vector<BatchJob> waiting_;
  std::vector<bool> has_started_;  ///< In this pass, by position in `waiting_`; empty if none has.
  std::size_t last_found_ = 0;
  std::size_t idle_passes_ = 0;
};

std::unique_ptr<PoolPolicy> make_own_pool_policy(const OwnRules& rules, Passes passes, std::int32_t cores,
                                                 const JobTable& jobs);

}  // namespace gridwright
