#include <algorithm>
#include <tuple>

#include <gridwright/engine/alarm.hpp>
#include <gridwright/grid/data/replicator.hpp>

namespace gridwright {
namespace {

class TreeReplicator final : public Replicator {
 public:
  TreeReplicator(Grid& grid, Replicas& replicas, const DataRules& rules, IdleRoutes routes)
      : Replicator(replicas),
        grid_(grid),
        stores_(replicas.layout().stores),
        window_(rules.window),
        cost_(rules.cost.make()),
        routes_(std::move(routes)),
        depths_(stores_.size()),
        alarm_(grid.engine(), Phase::last, Callback::to<&TreeReplicator::review>(this)) {
    for (StoreId store = 0; store < stores_.size(); ++store) {
      for (StoreId above = parent(store); above != no_store; above = parent(above)) ++depths_[store];
    }
  }

  void accessed(StoreId site, FileId file, bool is_write) override {
    if (alarm_.time() == Time::never()) alarm_.set(grid_.engine().now() + window_);
    if (is_write) {
      ++writes_[file];
      return;
    }
    for (StoreId store = site; store != no_store; store = parent(store)) {
      ++reads_[{store, file}];
      if (replicas_.is_whole(store, file)) break;
    }
  }

  /// The first copy above; if there is none, as when the master hangs on another branch, the fastest.
  [[nodiscard]] StoreId source(StoreId site, FileId file) override {
    for (StoreId store = parent(site); store != no_store; store = parent(store)) {
      if (replicas_.is_whole(store, file)) return store;
    }
    return Replicator::source(site, file);
  }

 private:
  [[nodiscard]] StoreId parent(StoreId store) const { return stores_[store].parent; }

  [[nodiscard]] FileTraffic traffic(StoreId store, FileId file) const {
    StoreId above = parent(store);
    while (above != no_store && !replicas_.is_whole(above, file)) above = parent(above);
    if (above == no_store) above = replicas_.holders(file).front();
    const auto reads = reads_.find({store, file});
    const auto writes = writes_.find(file);
    return {replicas_.bytes(file), reads == reads_.end() ? 0 : reads->second,
            writes == writes_.end() ? 0 : writes->second,
            routes_(stores_[above].endpoint, stores_[store].endpoint).time(replicas_.bytes(file))};
  }

  void review(std::uint64_t /*unused*/) {
    if (grid_.is_done()) return;
    for (const auto& [file, count] : writes_) {
      const std::span<const StoreId> holders = replicas_.holders(file);
      for (const StoreId store : std::vector(holders.begin(), holders.end())) {
        const bool may_go = replicas_.store(store).can_delete(file);
        if (may_go && cost_->gain(traffic(store, file)) < 0) replicas_.remove(store, file);
      }
    }
    // From the clients up, since a copy takes its reads away from the stores above it.
    std::vector<std::tuple<std::int32_t, double, StoreId, FileId>> wanted;
    wanted.reserve(reads_.size());
    for (const auto& [key, count] : reads_) wanted.emplace_back(-depths_[key.first], -count, key.first, key.second);
    std::ranges::sort(wanted);
    for (const auto& [depth, count, store, file] : wanted) consider(store, file);
    reads_.clear();
    writes_.clear();
  }

  void consider(StoreId id, FileId file) {
    const Store& store = replicas_.store(id);
    if (store.holds(file) || store.attainable_bytes() < replicas_.bytes(file)) return;
    const FileTraffic seen = traffic(id, file);
    double surplus = cost_->gain(seen) - cost_->cost(seen);
    if (!(surplus > 0)) return;
    const auto gain_per_byte = [&](FileId held) {
      return cost_->gain(traffic(id, held)) / std::max(replicas_.bytes(held), 1.0);
    };
    const Victims victims = CopyRequest{file, store, replicas_.layout().files, random_}.lowest(gain_per_byte);
    for (const FileId victim : victims) surplus -= cost_->gain(traffic(id, victim));
    if (!(surplus > 0)) return;
    for (const FileId victim : victims) replicas_.remove(id, victim);
    replicas_.copy(file, source(id, file), id, MovePurpose::push);
    for (StoreId above = parent(id); above != no_store; above = parent(above)) {
      double& reads = reads_[{above, file}];
      reads = std::max(reads - seen.reads, 0.0);
      if (replicas_.is_whole(above, file)) break;
    }
  }

  Grid& grid_;
  std::span<const StorePlan> stores_;
  Seconds window_;
  std::unique_ptr<ReplicationCost> cost_;
  IdleRoutes routes_;
  Random random_{0, "tree"};
  std::vector<std::int32_t> depths_;
  std::map<std::pair<StoreId, FileId>, double> reads_;
  std::map<FileId, double> writes_;
  Alarm alarm_;
};

}  // namespace

std::unique_ptr<Replicator> make_tree_replicator(Grid& grid, Replicas& replicas, const DataRules& rules,
                                                 IdleRoutes routes) {
  return std::make_unique<TreeReplicator>(grid, replicas, rules, std::move(routes));
}

}  // namespace gridwright
