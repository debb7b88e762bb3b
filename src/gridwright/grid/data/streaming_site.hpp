#pragma once

#include <deque>
#include <map>

#include <gridwright/engine/alarm.hpp>
#include <gridwright/grid/data/auction.hpp>
#include <gridwright/grid/data/replicator.hpp>

namespace gridwright {

/// Runs jobs in order of arrival. A job holds its cores while it takes its files in turn: it gets one, from the site's
/// store or from afar, and then computes. One that is taken away keeps the files that it has finished.
class StreamingSite final : public Site {
 public:
  /// `auctions` may be null.
  StreamingSite(Grid& grid, SiteId id, Replicas& replicas, Replicator& replicator, Auctions* auctions,
                Seconds compute_step);

  void submit(Row job) override;
  double withdraw(Row job) override;
  void capacity_changed(std::int32_t cores) override;
  [[nodiscard]] std::vector<Row> jobs_beyond_capacity() const override;
  [[nodiscard]] Obstacle obstacle(Row job) override;

 private:
  /// Names one run of a job, so that what arrives for a run that was given up finds nothing.
  using Ticket = std::uint64_t;

  struct Reader {
    Row job;
    std::span<const FileAccess> ahead;  ///< From the access that it is at.
    Seconds length;
    StoreId source = no_store;
    bool has_pin = false;
  };

  void start_waiting(std::uint64_t /*unused*/);
  void begin_access(Ticket ticket, Reader& reader);
  void buy(Ticket ticket, Reader& reader);
  void obtain(Ticket ticket, Reader& reader);
  void compute(Ticket ticket, Reader& reader);
  void end_access(Ticket ticket, Reader& reader);
  void finish(Ticket ticket, Reader& reader);
  void leave(Ticket ticket);
  void copy_if_wanted(FileId file);
  [[nodiscard]] StoreId source_of(FileId file);

  /// A callback that takes a run's next step, if the run is still on.
  template <auto Step>
  Callback then() {
    return Callback::to<&StreamingSite::resume<Step>>(this);
  }

  template <auto Step>
  void resume(Ticket ticket) {
    if (const auto found = readers_.find(ticket); found != readers_.end()) (this->*Step)(ticket, found->second);
  }

  const GridSite& site_;
  StoreId store_;
  Replicas& replicas_;
  Replicator& replicator_;
  Auctions* auctions_;
  Seconds compute_step_;
  std::int32_t cores_;
  std::int32_t busy_ = 0;
  std::deque<Row> queue_;
  std::map<Ticket, Reader> readers_;
  Ticket tickets_ = 0;
  Alarm alarm_;
};

}  // namespace gridwright
