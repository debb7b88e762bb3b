#include <gridwright/grid/data/replicator.hpp>

namespace gridwright {
namespace {

class PushReplicator final : public Replicator {
 public:
  PushReplicator(Grid& grid, Replicas& replicas, const DataRules& rules, std::uint64_t seed)
      : Replicator(replicas), grid_(grid), rules_(rules), random_(seed, "pushed copies") {}

  void accessed(StoreId site, FileId file, bool is_write) override {
    if (is_write || !replicas_.is_whole(site, file)) return;
    std::int32_t& requests = requests_[std::uint64_t{site} << 32 | file];
    if (++requests < rules_.threshold) return;
    requests = 0;
    const StoreId target = choose_target(file);
    if (target == no_store) return;
    if (!replicas_.make_room(target, file)) replicas_.force_room(target, file);
    replicas_.copy(file, site, target, MovePurpose::push);
  }

 private:
  [[nodiscard]] StoreId choose_target(FileId file) {
    StoreId best = no_store;
    std::pair lowest(forever, 0.0);
    for (SiteId site = 0; site < grid_.sites().size(); ++site) {
      const Store& store = replicas_.store(site);
      if (store.holds(file) || store.attainable_bytes() < replicas_.bytes(file)) continue;
      const bool goes_by_load = rules_.replication == Replication::least_loaded;
      const double load = goes_by_load ? grid_.information().report(site).load / grid_.sites()[site].cores : 0;
      if (const std::pair score(load, random_.uniform()); score < lowest) {
        lowest = score;
        best = site;
      }
    }
    return best;
  }

  Grid& grid_;
  const DataRules& rules_;
  Random random_;
  std::unordered_map<std::uint64_t, std::int32_t> requests_;
};

}  // namespace

std::unique_ptr<Replicator> make_push_replicator(Grid& grid, Replicas& replicas, const DataRules& rules,
                                                 std::uint64_t seed) {
  return std::make_unique<PushReplicator>(grid, replicas, rules, seed);
}

}  // namespace gridwright
