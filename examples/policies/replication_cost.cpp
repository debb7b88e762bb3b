// own-replication-cost simulate examples/data/gridnet.toml --set data.cost=rent

#include <gridwright/program.hpp>

using namespace gridwright;

/// A copy saves transfers, and pays rent for its room.
class Rent final : public ReplicationCost {
 public:
  explicit Rent(const OwnParameters& parameters) : seconds_per_gb_(parameters["seconds_per_gb"]) {}

  double gain(const FileTraffic& traffic) override {
    return (traffic.reads - traffic.writes) * traffic.distance - seconds_per_gb_ * traffic.bytes / 1e9;
  }

  double cost(const FileTraffic& traffic) override { return traffic.distance; }

 private:
  double seconds_per_gb_;
};

int main(int argc, char** argv) {
  Extensions extensions;
  extensions.add<Rent>("rent", {{"seconds_per_gb", 100}});
  return run_program(argc, argv, extensions);
}
