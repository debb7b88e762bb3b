#pragma once

#include <deque>
#include <unordered_map>

#include <gridwright/engine/alarm.hpp>
#include <gridwright/grid/data/replicator.hpp>

namespace gridwright {

/// Brings a job's files to a site and pins them, and only then gives the job to the site itself. A job takes the room
/// for all its files at once, in order of arrival, so that no two wait for each other.
class StagingSite final : public Site {
 public:
  StagingSite(Engine& engine, Ledger& ledger, std::unique_ptr<Site> site, StoreId store, Replicas& replicas,
              Replicator& replicator);

  void submit(Row job) override;
  double withdraw(Row job) override;
  void capacity_changed(std::int32_t cores) override { site_->capacity_changed(cores); }
  [[nodiscard]] std::vector<Row> jobs_beyond_capacity() const override { return site_->jobs_beyond_capacity(); }
  [[nodiscard]] Obstacle obstacle(Row job) override;
  [[nodiscard]] Datum figures() const override { return site_->figures(); }

  /// Unpins the files of a job that is over. Does nothing for one that is not here.
  void release(Row job);
  void room_has_grown();

 private:
  struct Stay {
    std::vector<FileId> files;
    std::uint32_t ticket = 0;  ///< Tells this stay from an earlier one of the same job.
    std::size_t awaited = 0;
    bool has_room = false;
  };

  [[nodiscard]] double bytes_to_pin(const Stay& stay) const;
  void admit_waiting(std::uint64_t /*unused*/);
  void admit(Row job);
  void file_arrived(std::uint64_t tag);

  std::unique_ptr<Site> site_;
  StoreId store_;
  Replicas& replicas_;
  Replicator& replicator_;
  std::unordered_map<Row, Stay> stays_;
  std::deque<Row> without_room_;
  std::uint32_t tickets_ = 0;
  Alarm alarm_;
};

/// The files that a job uses, in order and without repeats.
std::vector<FileId> distinct_files(const JobFiles& job);

}  // namespace gridwright
