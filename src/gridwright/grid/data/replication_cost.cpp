#include <gridwright/grid/data/replication_cost.hpp>

namespace gridwright {
namespace {

/// Each read saves a transfer, each write costs one, and so does making the copy.
class TransferTime : public ReplicationCost {
 public:
  double gain(const FileTraffic& traffic) override { return (traffic.reads - traffic.writes) * traffic.distance; }
  double cost(const FileTraffic& traffic) override { return traffic.distance; }
};

class ReadsOnly final : public TransferTime {
 public:
  double gain(const FileTraffic& traffic) override { return traffic.reads * traffic.distance; }
};

}  // namespace

std::unique_ptr<ReplicationCost> make_transfer_time_cost() { return std::make_unique<TransferTime>(); }
std::unique_ptr<ReplicationCost> make_reads_only_cost() { return std::make_unique<ReadsOnly>(); }

}  // namespace gridwright
