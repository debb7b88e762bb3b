#pragma once

#include <array>
#include <string_view>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// How flows stand in for TCP. Their shares of a link go as 1 / (latency + the sum of `weight_bytes` / bandwidth).
struct FlowModel {
  std::string_view name;
  double latency_factor = 1;    ///< A flow waits this many times its route's latency before it sends.
  double bandwidth_factor = 1;  ///< The part of its rate that is payload.
  double weight_bytes = 0;
  double window = forever;        ///< Bytes that may be under way in a round trip.
  double cross_traffic = 0;       ///< The load of its acknowledgements on the route back.
  bool has_equal_shares = false;  ///< OptorSim's rule and routes, in place of max-min sharing.
};

/// SimGrid's models, with its parameters, and OptorSim's. The first is the default.
inline constexpr auto flow_models = std::to_array<FlowModel>({
    {"lv08", 13.01, 0.97, 20537, 4194304, 0.05},
    {"cm02"},
    {.name = "optorsim", .has_equal_shares = true},
});

}  // namespace gridwright
