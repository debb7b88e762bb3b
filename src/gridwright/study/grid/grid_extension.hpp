#pragma once

#include <functional>
#include <memory>
#include <vector>

#include <gridwright/analysis/audit.hpp>
#include <gridwright/formats/result_folder.hpp>
#include <gridwright/grid/grid.hpp>

namespace gridwright {

/// What an extension adds to the result of a run.
struct ExtensionRecord {
  Datum figures;
  std::shared_ptr<const std::vector<Transfer>> transfers = std::make_shared<std::vector<Transfer>>();
  std::vector<ResultFile> files;  ///< Each keeps alive what it writes.
  std::function<Faults(const JobTable& runs)> audit;
};

/// An extension's part in one run.
class ExtensionRun {
 public:
  ExtensionRun() = default;
  ExtensionRun(const ExtensionRun&) = delete;
  ExtensionRun& operator=(const ExtensionRun&) = delete;
  virtual ~ExtensionRun() = default;

  virtual void arrive(Row job) = 0;

  /// What holds back a job that has arrived and was not sent to a site.
  [[nodiscard]] virtual Obstacle obstacle(Row job) const = 0;

  /// Called once, when the run is over.
  [[nodiscard]] virtual ExtensionRecord close() = 0;
};

/// Policies that choose the jobs' sites in place of the users' brokers, and send data of their own: a data grid or a
/// workflow. Runs only read it.
class GridExtension : public std::enable_shared_from_this<GridExtension> {
 public:
  GridExtension() = default;
  GridExtension(const GridExtension&) = delete;
  GridExtension& operator=(const GridExtension&) = delete;
  virtual ~GridExtension() = default;

  /// The network is null if data takes no time.
  [[nodiscard]] virtual std::unique_ptr<ExtensionRun> begin(Grid& grid, Network* network) const = 0;

  /// If so, it audits them too.
  [[nodiscard]] virtual bool replaces_sites() const { return false; }
};

}  // namespace gridwright
