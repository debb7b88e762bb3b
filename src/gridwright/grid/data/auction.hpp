#pragma once

#include <gridwright/grid/data/replicas.hpp>
#include <gridwright/grid/idle_routes.hpp>

namespace gridwright {

/// OptorSim's auction of a file: the nearest stores are asked, and those that have it bid the time to deliver it.
class Auctions {
 public:
  Auctions(Replicas& replicas, const AuctionRules& rules, IdleRoutes routes)
      : replicas_(replicas), rules_(rules), routes_(std::move(routes)), is_asked_(replicas.layout().stores.size()) {}

  /// From the opening of a job's auction.
  [[nodiscard]] Seconds close() const { return rules_.timeout; }

  /// When its own store has bought the file, if it wants it, in an auction in the middle of that one.
  [[nodiscard]] Seconds nested_close() const { return rules_.timeout * (1 + rules_.reduction) / 2; }

  /// The lowest bidder; if nobody bids, the fastest of all the copies.
  [[nodiscard]] StoreId winner(StoreId site, FileId file);

 private:
  Replicas& replicas_;
  AuctionRules rules_;
  IdleRoutes routes_;
  std::vector<std::vector<bool>> is_asked_;  ///< By site and store, filled in on demand.
  std::vector<StoreId> bidders_;
};

}  // namespace gridwright
