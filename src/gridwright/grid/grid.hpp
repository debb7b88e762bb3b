#pragma once

#include <span>
#include <vector>

#include <gridwright/grid/information.hpp>
#include <gridwright/model/platform/transfers.hpp>

namespace gridwright {

/// Chooses sites for jobs, and hears how they fared.
class Sender {
 public:
  Sender() = default;
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;
  virtual ~Sender() = default;

  enum class Fate : std::uint8_t {
    over,      ///< The job has ended, and its output is back.
    lost,      ///< It has ended, but its output could not be returned.
    recalled,  ///< It was moved, or a failure took its run. It needs a site again.
    bounced,   ///< The site is down, or out of reach. It needs a site again.
  };

  /// Must not send a job from within this call.
  virtual void came_back(std::uint32_t tag, Fate fate, double paid) = 0;
};

/// The terms on which a job goes to a site.
struct JobOrder {
  SiteId site = no_site;
  Endpoint home = 0;  ///< Where its input is, and where its output goes.
  double price = 0;
  double most_cost = forever;
  Sender* sender = nullptr;  ///< Without one, a job that fails waits for its site to be repaired.
  std::uint32_t tag = 0;
};

/// One transfer of a job's data.
struct Staging : Transfer {
  Row job;
  bool is_output;
};

/// The sites of one run. It carries jobs to them and results back, bills the jobs, and sees them through failures.
/// Which job goes where is for others to decide.
class Grid {
 public:
  /// Without a network, data takes no time. The sites, rules and network must outlive the grid.
  Grid(Engine& engine, Ledger& ledger, std::span<const GridSite> sites, const InformationRules& rules,
       Network* network);
  Grid(const Grid&) = delete;
  Grid& operator=(const Grid&) = delete;
  ~Grid() = default;

  [[nodiscard]] Engine& engine() { return engine_; }
  [[nodiscard]] Ledger& ledger() { return ledger_; }
  [[nodiscard]] InformationService& information() { return information_; }
  [[nodiscard]] std::span<const GridSite> sites() const { return sites_; }
  [[nodiscard]] Site& site(SiteId id);

  /// In place of the one that would be built. It must not have been used.
  void set_site(SiteId id, std::unique_ptr<Site> site) { states_[id].site = std::move(site); }

  /// The cores that the jobs at a site ask for, now. Brokers have to ask the information service.
  [[nodiscard]] double load(SiteId id) const { return states_[id].load; }

  /// A site's sealed bid: its price, less its discount for the share of its cores that is idle.
  [[nodiscard]] double bid(SiteId id) const;

  /// Sites fail from then on, for as long as there are jobs.
  void begin_failures(Time time, std::uint64_t seed);

  /// The job must not be under way already.
  void send(Row job, const JobOrder& order);

  /// The site that a job must run at; `no_site` for any.
  [[nodiscard]] SiteId pin(Row job) const { return job < jobs_.size() ? jobs_[job].pin : no_site; }
  void set_pin(Row job, SiteId id) { record(job).pin = id; }

  /// These do nothing to a job that is over. A job that is paused or moved keeps its progress.
  void cancel(Row job);
  void pause(Row job);
  void resume(Row job);
  void move(Row job, SiteId to);

  /// Where a job was last sent; `no_site` if nowhere.
  [[nodiscard]] SiteId site_of(Row job) const { return job < jobs_.size() ? jobs_[job].order.site : no_site; }
  [[nodiscard]] Obstacle obstacle(Row job);

  /// Whether every job is over, and all output is back.
  [[nodiscard]] bool is_done() const { return ended_ == ledger_.jobs().size() && returning_ == 0; }

  [[nodiscard]] std::size_t failures() const { return failures_; }
  [[nodiscard]] std::vector<Staging> take_staging() { return std::move(staging_); }

 private:
  enum class Stage : std::uint8_t {
    unsent,
    inbound,
    at_site,
    parked,    ///< Its input is at the site, which does not have the job.
    stranded,  ///< Parked until the site is repaired.
    outbound,
  };

  struct Job {
    JobOrder order;
    double paid = 0;  ///< Under this order.
    SiteId pin = no_site;
    std::uint32_t position = 0;  ///< Among its site's jobs, or of its transfer in the staging log.
    std::int32_t mishaps = 0;
    Stage stage = Stage::unsent;
    bool is_paused = false;
  };

  struct SiteState {
    std::unique_ptr<Site> site;
    std::vector<Row> jobs;
    std::vector<Row> stranded;
    double load = 0;
    std::int32_t cores = 0;
    std::unique_ptr<SiteAvailability> availability;
  };

  Job& record(Row job);
  void set_off(Row job, const JobOrder& order, Endpoint from);
  void stage(Row job, bool is_output, Endpoint from, Endpoint to);
  [[nodiscard]] bool is_awaited(std::uint32_t transfer) const;
  void staged(std::uint64_t transfer);
  void staging_failed(std::uint64_t transfer);
  void stage_again(std::uint64_t transfer);
  void enter(Row job);
  void leave(Row job);
  void hand_back(Row job, Sender::Fate fate);
  void job_ended(Row job);

  [[nodiscard]] Seconds used(Row job) const;
  void bill(Row job);
  void interrupt(Row job, std::string_view reason);

  void availability_changed(std::uint64_t id);
  void lose(Row job);
  void note_activity();

  Engine& engine_;
  Ledger& ledger_;
  std::span<const GridSite> sites_;
  Network* network_;
  InformationService information_;
  std::vector<SiteState> states_;
  std::vector<Job> jobs_;
  std::vector<Staging> staging_;
  std::size_t ended_ = 0;
  std::size_t returning_ = 0;

  std::size_t failures_ = 0;
  std::size_t quiet_changes_ = 0;  ///< Of availability, since anything happened to a job.
  std::vector<SiteId> dormant_;    ///< Sites whose availability is not being followed.
};

}  // namespace gridwright
