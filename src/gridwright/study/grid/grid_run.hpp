#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <gridwright/engine/network/transfer_replay.hpp>
#include <gridwright/grid/broker.hpp>
#include <gridwright/study/grid/grid_setup.hpp>

namespace gridwright {

/// What happened in a run, beyond the job table.
struct GridRecord {
  std::vector<ExperimentOutcome> outcomes;  ///< In the order of the experiments.
  std::vector<Staging> staging;
  std::vector<Transfer> transfers;
  ExtensionRecord extension;
  LinkLoads loads;
  std::size_t failures = 0;
  std::size_t background_sent = 0;
  std::size_t background_dropped = 0;
};

/// The network, sites and brokers of one run. The setup must outlive it.
class GridRun {
 public:
  GridRun(Engine& engine, Ledger& ledger, const GridSetup& setup);
  GridRun(const GridRun&) = delete;
  GridRun& operator=(const GridRun&) = delete;
  ~GridRun() = default;

  [[nodiscard]] Grid& grid() { return grid_; }

  /// Null if data takes no time.
  [[nodiscard]] Network* network() { return network_; }

  /// Gives a job to its user's broker, or else sends it to its site.
  void arrive(std::uint64_t job);

  [[nodiscard]] Obstacle obstacle(Row job);

  /// Call it once, when the run is over.
  [[nodiscard]] GridRecord close();

 private:
  Network* connect(Engine& engine);
  void control(std::uint64_t position);

  const GridSetup& setup_;
  std::unique_ptr<Network> ports_;
  std::unique_ptr<SharedLinks> flows_;
  std::optional<BusyNetwork> busy_;
  Network* network_;
  std::optional<TransferReplay> replay_;
  Grid grid_;
  std::vector<std::unique_ptr<Broker>> brokers_;
  std::unique_ptr<ExtensionRun> extension_;
};

}  // namespace gridwright
