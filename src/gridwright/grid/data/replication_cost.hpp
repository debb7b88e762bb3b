#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include <gridwright/core/time.hpp>

namespace gridwright {

/// What a cache in a tree has seen of one file in the last window.
struct FileTraffic {
  double bytes;
  double reads;      ///< That a copy here served, or would have.
  double writes;     ///< Anywhere. Each must be sent on to every copy.
  Seconds distance;  ///< The time to bring the file from the nearest copy above, over idle links.
};

/// A cache makes a copy whose gain exceeds its cost, and deletes one whose gain is negative. To make room it deletes
/// those of the lowest gain per byte.
class ReplicationCost {
 public:
  ReplicationCost() = default;
  ReplicationCost(const ReplicationCost&) = delete;
  ReplicationCost& operator=(const ReplicationCost&) = delete;
  virtual ~ReplicationCost() = default;

  /// What having the copy saves in a window, less what keeping it up costs.
  virtual double gain(const FileTraffic& traffic) = 0;

  /// Of making the copy.
  virtual double cost(const FileTraffic& traffic) = 0;
};

struct ReplicationCostKind {
  std::string_view name;
  std::function<std::unique_ptr<ReplicationCost>()> make;
};

/// The built-in cost functions; the first is the default.
std::span<const ReplicationCostKind> replication_cost_kinds();

std::unique_ptr<ReplicationCost> make_transfer_time_cost();
std::unique_ptr<ReplicationCost> make_reads_only_cost();

}  // namespace gridwright
