#include <vector>

#include <gridwright/grid/data/optimiser.hpp>
#include <gridwright/grid/data/replication_cost.hpp>

namespace gridwright {

std::span<const OptimiserKind> optimiser_kinds() {
  static const std::vector<OptimiserKind> kinds{
      {"lru", make_lru_optimiser},
      {"lfu", make_lfu_optimiser},
      {"none", make_no_copies_optimiser},
      {"economic-binomial", make_binomial_optimiser},
      {"economic-zipf", make_zipf_optimiser},
  };
  return kinds;
}

std::span<const ReplicationCostKind> replication_cost_kinds() {
  static const std::vector<ReplicationCostKind> kinds{
      {"transfer-time", make_transfer_time_cost},
      {"reads-only", make_reads_only_cost},
  };
  return kinds;
}

}  // namespace gridwright
