#pragma once

#include <gridwright/grid/data/auction.hpp>
#include <gridwright/grid/data/data_broker.hpp>
#include <gridwright/grid/data/staging_site.hpp>

namespace gridwright {

/// Gives the sites of one run their stores, and its jobs a broker that knows of them.
class DataGrid {
 public:
  /// Before any job arrives. The network may be null. All must outlive this.
  DataGrid(Grid& grid, Network* network, const DataLayout& layout, const DataRules& rules,
           std::span<const Endpoint> homes, const IdleRoutes& routes, std::uint64_t seed);

  void submit(Row job) { broker_.submit(job); }

  /// Call it once, at the end.
  [[nodiscard]] DataLog take_log() { return replicas_.take_log(); }

 private:
  void room_has_grown(std::uint64_t store);

  Replicas replicas_;
  std::unique_ptr<Replicator> replicator_;
  std::optional<Auctions> auctions_;
  std::vector<StagingSite*> staging_sites_;
  DataBroker broker_;
};

}  // namespace gridwright
