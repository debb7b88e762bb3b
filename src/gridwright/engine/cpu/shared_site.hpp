#pragma once

#include <memory>
#include <span>

#include <gridwright/engine/cpu/shared_cpu.hpp>
#include <gridwright/engine/site.hpp>
#include <gridwright/model/pool.hpp>

namespace gridwright {

/// A site without a queue. Cores of one speed are shared as one, and a job stays with the speed at which it would
/// advance fastest when it arrives. The time that a job is without its cores is recorded as `suspended`.
class SharedSite final : public Site {
 public:
  /// A pool for each speed.
  SharedSite(Engine& engine, Ledger& ledger, CpuSharing sharing, std::span<const Pool> pools,
             std::shared_ptr<const Pace> pace = nullptr);

  void submit(Row job) override;
  double withdraw(Row job) override;
  void capacity_changed(std::int32_t cores) override;
  [[nodiscard]] std::vector<Row> jobs_beyond_capacity() const override;

 private:
  struct Machine {
    Pool pool;
    std::unique_ptr<SharedCpu> cpu;
    std::int32_t cores_before;  ///< The last change of capacity.
  };

  struct Run {
    Row job;
    SharedCpu* cpu;
    TaskId task;
    Seconds length;
  };

  void finished(std::uint64_t slot);
  void close(std::uint32_t slot, Seconds used);

  std::shared_ptr<const Pace> pace_;
  std::vector<Machine> machines_;
  Slots<Run> runs_;
};

}  // namespace gridwright
