#pragma once

#include <memory>

#include <gridwright/engine/network/equal_shares.hpp>
#include <gridwright/engine/network/flow_network.hpp>

namespace gridwright {

/// The network that the rules' model calls for. The platform must outlive it.
inline std::unique_ptr<SharedLinks> make_shared_links(Engine& engine, const Platform& platform,
                                                      const FlowRules& rules) {
  if (rules.model.has_equal_shares) return std::make_unique<EqualShares>(engine, platform, rules.load_intervals);
  return std::make_unique<FlowNetwork>(engine, platform, rules);
}

}  // namespace gridwright
