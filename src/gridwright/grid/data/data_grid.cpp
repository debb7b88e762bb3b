#include <gridwright/grid/data/data_grid.hpp>
#include <gridwright/grid/data/streaming_site.hpp>

namespace gridwright {

DataGrid::DataGrid(Grid& grid, Network* network, const DataLayout& layout, const DataRules& rules,
                   std::span<const Endpoint> homes, const IdleRoutes& routes, std::uint64_t seed)
    : replicas_(grid.engine(), network, layout, rules, seed), broker_(grid, replicas_, rules, homes, seed) {
  if (rules.replication == Replication::none) {
    replicator_ = std::make_unique<Replicator>(replicas_);
  } else if (rules.replication == Replication::tree) {
    replicator_ = make_tree_replicator(grid, replicas_, rules, routes);
  } else {
    replicator_ = make_push_replicator(grid, replicas_, rules, seed);
  }
  if (rules.auction) auctions_.emplace(replicas_, *rules.auction, routes);
  for (SiteId id = 0; id < grid.sites().size(); ++id) {
    if (rules.access == DataAccess::streamed) {
      grid.set_site(id, std::make_unique<StreamingSite>(grid, id, replicas_, *replicator_,
                                                        auctions_ ? &*auctions_ : nullptr, rules.compute_step));
      continue;
    }
    auto site = std::make_unique<StagingSite>(grid.engine(), grid.ledger(),
                                              grid.sites()[id].build(grid.engine(), grid.ledger()), id, replicas_,
                                              *replicator_);
    staging_sites_.push_back(site.get());
    grid.set_site(id, std::move(site));
  }
  if (staging_sites_.empty()) return;
  replicas_.on_room(Callback::to<&DataGrid::room_has_grown>(this));
  grid.ledger().on_end([this, &grid](Row job) {
    if (grid.site_of(job) != no_site) staging_sites_[grid.site_of(job)]->release(job);
  });
}

void DataGrid::room_has_grown(std::uint64_t store) {
  if (store < staging_sites_.size()) staging_sites_[store]->room_has_grown();
}

}  // namespace gridwright
