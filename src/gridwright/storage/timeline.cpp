#include <algorithm>
#include <cmath>

#include <gridwright/engine/engine.hpp>
#include <gridwright/storage/timeline.hpp>

namespace gridwright {
namespace {

class VolumeSimulation {
 public:
  VolumeSimulation(const Storage& storage, const VolumeScheduler& scheduler, std::size_t sample_step,
                   std::uint64_t seed)
      : storage_(storage),
        scheduler_(scheduler),
        sample_step_(sample_step),
        settings_{.search = {.seed = seed, .evaluations = scheduler.evaluations, .population = 0}},
        placer_(storage, scheduler.rules, seed),
        ledger_(placer_.ledger()),
        requests_(storage.requests()),
        watched_(storage.pools.size()) {
    std::ranges::stable_sort(requests_, {}, [&](VolumeId volume) { return storage.volumes[volume].arrival; });
    for (const VolumeId volume : requests_) arrivals_.emplace_back(storage.volumes[volume].arrival);
    timeline_.was_violated.resize(storage.volumes.size());
  }

  Timeline run() {
    const Seconds opening = counted_until_ = arrivals_.front().seconds();
    for (const Stay& stay : todays_stays(storage_)) begin(stay, storage_.volumes[stay.volume].arrival);
    engine_.add_arrivals(arrivals_, Callback::to<&VolumeSimulation::arrive>(this));
    while (timeline_.verdicts.size() < requests_.size()) engine_.step();
    const Seconds length = counted_until_ - opening;
    timeline_.mean_pools_in_use = length > 0 ? pool_seconds_ / length : static_cast<double>(ledger_.pools_in_use());
    timeline_.unweighable = placer_.weighers().unweighable();
    return std::move(timeline_);
  }

 private:
  [[nodiscard]] Seconds now() const { return engine_.now().seconds(); }

  void arrive(std::uint64_t position) {
    waiting_.push_back(requests_[position]);
    if (waiting_.size() > 1) return;
    const Seconds window = scheduler_.window;
    const Seconds due = window > 0 ? std::max(now(), window * std::ceil(now() / window)) : now();
    engine_.schedule(Time(due), Phase::last, Callback::to<&VolumeSimulation::decide>(this));
  }

  /// The batch is entered afresh, one volume at a time, so that a sample can fall inside it.
  void decide(std::uint64_t /*nothing*/) {
    count_pool_time();
    SerialExecutor alone;
    const VolumeDecisions decisions = placer_.place(waiting_, scheduler_.method, settings_, alone);
    waiting_.clear();
    placer_.retract(decisions);
    for (const Verdict& verdict : decisions.verdicts) {
      timeline_.verdicts.push_back(verdict);
      timeline_.decided.push_back(now());
      if (verdict.pool == unplaced) {
        ++rejected_;
      } else {
        ledger_.add(verdict.volume, verdict.pool);
        begin({verdict.volume, verdict.pool, now()}, now());
      }
      const std::size_t count = timeline_.verdicts.size();
      if (count % sample_step_ != 0 && count != requests_.size()) continue;
      timeline_.samples.push_back({count, now(), ledger_.pools_in_use(), ledger_.mean_fill(), rejected_, violated_});
    }
  }

  void begin(Stay stay, Seconds born) {
    const Volume& volume = storage_.volumes[stay.volume];
    stay.until = born + volume.lifetime;
    timeline_.stays.push_back(stay);
    if (stay.until != forever) {
      engine_.schedule(Time(stay.until), Phase::first, Callback::to<&VolumeSimulation::end>(this), stay.volume);
    }
    timeline_.peak_pools_in_use = std::max(timeline_.peak_pools_in_use, ledger_.pools_in_use());
    if (volume.iops > 0 || volume.throughput > 0) watched_[stay.pool].push_back(stay.volume);
    if (!ledger_.is_overloaded(stay.pool)) return;
    std::erase_if(watched_[stay.pool], [&](VolumeId any) {
      if (!ledger_.is_violated(any)) return ledger_.pool_of(any) == unplaced;
      timeline_.was_violated[any] = true;
      ++violated_;
      return true;
    });
  }

  void end(std::uint64_t volume) {
    count_pool_time();
    ledger_.remove(static_cast<VolumeId>(volume));
  }

  void count_pool_time() {
    if (now() <= counted_until_) return;
    pool_seconds_ += static_cast<double>(ledger_.pools_in_use()) * (now() - counted_until_);
    counted_until_ = now();
  }

  const Storage& storage_;
  const VolumeScheduler& scheduler_;
  std::size_t sample_step_;
  PlaceSettings settings_;
  VolumePlacer placer_;
  PoolLedger& ledger_;
  Engine engine_;
  std::vector<VolumeId> requests_;  ///< By arrival.
  std::vector<Time> arrivals_;
  std::vector<VolumeId> waiting_;
  std::vector<std::vector<VolumeId>> watched_;  ///< By pool, the volumes whose objective has held so far.
  std::size_t rejected_ = 0;
  std::size_t violated_ = 0;
  double pool_seconds_ = 0;
  Seconds counted_until_ = 0;
  Timeline timeline_;
};

}  // namespace

Timeline simulate_volumes(const Storage& storage, const VolumeScheduler& scheduler, std::size_t sample_step,
                          std::uint64_t seed) {
  return VolumeSimulation(storage, scheduler, sample_step, seed).run();
}

}  // namespace gridwright
