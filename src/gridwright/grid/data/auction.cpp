#include <algorithm>
#include <span>

#include <gridwright/grid/data/auction.hpp>

namespace gridwright {

StoreId Auctions::winner(StoreId site, FileId file) {
  const std::vector<StorePlan>& stores = replicas_.layout().stores;
  std::vector<bool>& is_asked = is_asked_[site];
  if (is_asked.empty()) {
    std::vector<std::pair<std::size_t, StoreId>> nearest;
    for (StoreId other = 0; other < stores.size(); ++other) {
      if (other != site) nearest.emplace_back(routes_(stores[site].endpoint, stores[other].endpoint).links, other);
    }
    std::ranges::sort(nearest);
    nearest.resize(std::min(nearest.size(), rules_.reach));
    is_asked.resize(stores.size());
    for (const auto& [links, other] : nearest) is_asked[other] = true;
  }
  bidders_.clear();
  const std::span<const StoreId> holders = replicas_.holders(file);
  std::ranges::copy_if(holders, std::back_inserter(bidders_), [&](StoreId store) { return is_asked[store]; });
  return replicas_.fastest(bidders_.empty() ? holders : std::span<const StoreId>(bidders_), site);
}

}  // namespace gridwright
