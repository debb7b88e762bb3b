#pragma once

#include <optional>

#include <gridwright/grid/data/optimiser.hpp>
#include <gridwright/grid/data/replication_cost.hpp>

namespace gridwright {

enum class DataAccess : std::uint8_t {
  staged,    ///< A job's files are brought to its site before it queues there.
  streamed,  ///< A job holds its cores while it reads its files one by one.
};

enum class SiteChoice : std::uint8_t {
  traversal_time,
  random,
  round_robin,
  local,
  shortest_queue,
  data_present,
  most_files,
  most_files_queue,
  access_cost,
  queue_access_cost,
};

enum class Replication : std::uint8_t { none, random, least_loaded, tree };

struct AuctionRules {
  Seconds timeout = 0;
  double reduction = 0;   ///< The part of that which a nested auction takes.
  std::size_t reach = 0;  ///< How many of the nearest other stores are asked.
};

struct DataRules {
  DataAccess access = DataAccess::staged;
  SiteChoice broker = SiteChoice::traversal_time;
  double max_queue = forever;
  OptimiserKind optimiser = optimiser_kinds().front();
  Seconds window = forever;
  std::optional<AuctionRules> auction;
  Replication replication = Replication::none;
  std::int32_t threshold = 0;
  ReplicationCostKind cost = replication_cost_kinds().front();
  Seconds compute_step = 0;  ///< If above 0, the time to process a file is rounded down to a multiple of this.
};

}  // namespace gridwright
