#include <algorithm>
#include <cmath>
#include <utility>

#include <gridwright/grid/data/streaming_site.hpp>

namespace gridwright {
namespace {

/// So that a whole number which was computed a hair short is not rounded down.
constexpr double hair = 1e-6;

}  // namespace

StreamingSite::StreamingSite(Grid& grid, SiteId id, Replicas& replicas, Replicator& replicator, Auctions* auctions,
                             Seconds compute_step)
    : Site(grid.engine(), grid.ledger()),
      site_(grid.sites()[id]),
      store_(id),
      replicas_(replicas),
      replicator_(replicator),
      auctions_(auctions),
      compute_step_(compute_step),
      cores_(site_.cores),
      alarm_(engine_, Phase::normal, Callback::to<&StreamingSite::start_waiting>(this)) {}

void StreamingSite::submit(Row job) {
  if (ledger_.jobs().cores_asked(job) > site_.cores) {
    return ledger_.refused(job, engine_.now(), JobState::rejected, "too_wide");
  }
  queue_.push_back(job);
  if (queue_.size() == 1) start_waiting(0);
}

void StreamingSite::start_waiting(std::uint64_t /*unused*/) {
  const JobTable& jobs = ledger_.jobs();
  while (!queue_.empty() && busy_ + jobs.cores_asked(queue_.front()) <= cores_) {
    const Row job = queue_.front();
    queue_.pop_front();
    busy_ += jobs.cores_asked(job);
    ledger_.started(job, engine_.now());
    const std::span<const FileAccess> accesses = replicas_.layout().jobs[job].accesses;
    const auto done =
        static_cast<std::size_t>((1 - ledger_.share_left(job)) * static_cast<double>(accesses.size()) + hair);
    const Seconds length = known_or(jobs.runtime[job], jobs.work[job] / site_.speed);
    Reader& reader = readers_.emplace(++tickets_, Reader{job, accesses.subspan(done), length}).first->second;
    if (!reader.ahead.empty()) {
      begin_access(tickets_, reader);
      continue;
    }
    engine_.schedule(engine_.now() + length * ledger_.share_left(job), Phase::normal, then<&StreamingSite::finish>(),
                     tickets_);
  }
}

void StreamingSite::begin_access(Ticket ticket, Reader& reader) {
  const FileAccess& access = reader.ahead.front();
  replicator_.accessed(store_, access.file, access.is_write);
  if (access.is_write) {
    reader.source = replicas_.layout().files[access.file].masters.front();
    return replicas_.write(access.file, store_, {then<&StreamingSite::compute>(), ticket});
  }
  if (auctions_ == nullptr) {
    copy_if_wanted(access.file);
    return obtain(ticket, reader);
  }
  if (!replicas_.store(store_).holds(access.file)) {
    engine_.schedule(engine_.now() + auctions_->nested_close(), Phase::normal, then<&StreamingSite::buy>(), ticket);
  }
  engine_.schedule(engine_.now() + auctions_->close(), Phase::normal, then<&StreamingSite::obtain>(), ticket);
}

StoreId StreamingSite::source_of(FileId file) {
  return auctions_ != nullptr ? auctions_->winner(store_, file) : replicator_.source(store_, file);
}

void StreamingSite::copy_if_wanted(FileId file) {
  if (replicas_.store(store_).holds(file) || !replicas_.make_room(store_, file)) return;
  replicas_.copy(file, source_of(file), store_, MovePurpose::copy);
}

void StreamingSite::buy(Ticket /*ticket*/, Reader& reader) { copy_if_wanted(reader.ahead.front().file); }

void StreamingSite::obtain(Ticket ticket, Reader& reader) {
  const FileId file = reader.ahead.front().file;
  const Replicas::Waiter waiter{then<&StreamingSite::compute>(), ticket};
  reader.has_pin = replicas_.store(store_).holds(file);
  reader.source = reader.has_pin ? store_ : source_of(file);
  if (!reader.has_pin) return replicas_.read_remotely(file, reader.source, store_, waiter);
  replicas_.pin(store_, file);
  replicas_.is_whole(store_, file) ? compute(ticket, reader) : replicas_.when_whole(store_, file, waiter);
}

void StreamingSite::compute(Ticket ticket, Reader& reader) {
  const FileAccess& access = reader.ahead.front();
  if (!access.is_write) replicas_.note_read(store_, access.file);
  replicas_.note_use(reader.job, access.file, reader.source, access.is_write);
  Seconds length = reader.length * access.share;
  if (compute_step_ > 0) length = std::floor(length / compute_step_ + hair) * compute_step_;
  engine_.schedule(engine_.now() + length, Phase::normal, then<&StreamingSite::end_access>(), ticket);
}

void StreamingSite::end_access(Ticket ticket, Reader& reader) {
  if (std::exchange(reader.has_pin, false)) replicas_.unpin(store_, reader.ahead.front().file);
  reader.ahead = reader.ahead.subspan(1);
  reader.ahead.empty() ? finish(ticket, reader) : begin_access(ticket, reader);
}

void StreamingSite::finish(Ticket ticket, Reader& reader) {
  const Row job = reader.job;
  leave(ticket);
  ledger_.ended(job, engine_.now(), JobState::completed);
}

void StreamingSite::leave(Ticket ticket) {
  const Reader reader = readers_.extract(ticket).mapped();
  if (reader.has_pin) replicas_.unpin(store_, reader.ahead.front().file);
  busy_ -= ledger_.jobs().cores_asked(reader.job);
  alarm_.set(engine_.now());
}

double StreamingSite::withdraw(Row job) {
  const auto running = std::ranges::find(readers_, job, [](const auto& entry) { return entry.second.job; });
  if (running == readers_.end()) {
    std::erase(queue_, job);
    alarm_.set(engine_.now());
    return ledger_.share_left(job);
  }
  const Reader reader = running->second;
  leave(running->first);
  const auto accesses = static_cast<double>(replicas_.layout().jobs[job].accesses.size());
  if (accesses > 0) return static_cast<double>(reader.ahead.size()) / accesses;
  const double done = reader.length > 0 ? (engine_.now() - ledger_.start(job)) / reader.length : 0;
  return std::max(ledger_.share_left(job) - done, 0.0);
}

void StreamingSite::capacity_changed(std::int32_t cores) {
  cores_ = cores;
  alarm_.set(engine_.now());
}

std::vector<Row> StreamingSite::jobs_beyond_capacity() const {
  std::vector<Row> jobs;
  std::int32_t busy = busy_;
  for (auto latest = readers_.rbegin(); busy > cores_; ++latest) {
    busy -= ledger_.jobs().cores_asked(jobs.emplace_back(latest->second.job));
  }
  return jobs;
}

Obstacle StreamingSite::obstacle(Row job) {
  if (!queue_.empty() && queue_.front() != job) return {"order", "jobs that came earlier were waiting too"};
  return {"cores", "too few of the cores of " + site_.name + " were free"};
}

}  // namespace gridwright
