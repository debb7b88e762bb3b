#pragma once

#include <gridwright/engine/network/network.hpp>
#include <gridwright/model/platform/transfers.hpp>

namespace gridwright {

/// A network whose flows share the links of a platform.
class SharedLinks : public Network {
 public:
  [[nodiscard]] virtual std::size_t flows_in_progress() const = 0;

  /// The payload that links have carried. Call it once, at the end.
  [[nodiscard]] virtual LinkLoads take_loads() = 0;
};

}  // namespace gridwright
