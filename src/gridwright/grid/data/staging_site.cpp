#include <algorithm>

#include <gridwright/grid/data/staging_site.hpp>

namespace gridwright {

std::vector<FileId> distinct_files(const JobFiles& job) {
  std::vector<FileId> files(job.accesses.size());
  std::ranges::transform(job.accesses, files.begin(), &FileAccess::file);
  std::ranges::sort(files);
  files.erase(std::unique(files.begin(), files.end()), files.end());
  return files;
}

StagingSite::StagingSite(Engine& engine, Ledger& ledger, std::unique_ptr<Site> site, StoreId store, Replicas& replicas,
                         Replicator& replicator)
    : Site(engine, ledger),
      site_(std::move(site)),
      store_(store),
      replicas_(replicas),
      replicator_(replicator),
      alarm_(engine, Phase::normal, Callback::to<&StagingSite::admit_waiting>(this)) {}

double StagingSite::bytes_to_pin(const Stay& stay) const {
  const Store& store = replicas_.store(store_);
  double bytes = 0;
  for (const FileId file : stay.files)
    bytes += !store.holds(file) || store.can_delete(file) ? replicas_.bytes(file) : 0;
  return bytes;
}

void StagingSite::submit(Row job) {
  const Stay& stay = stays_[job] = {distinct_files(replicas_.layout().jobs[job]), ++tickets_};
  for (const FileId file : stay.files) replicator_.accessed(store_, file, false);
  const double bytes = bytes_to_pin(stay);
  const bool is_its_turn = bytes == 0 || without_room_.empty();
  if (is_its_turn && bytes <= replicas_.store(store_).attainable_bytes()) return admit(job);
  without_room_.push_back(job);
}

void StagingSite::room_has_grown() {
  if (!without_room_.empty()) alarm_.set(engine_.now());
}

void StagingSite::admit_waiting(std::uint64_t /*unused*/) {
  while (!without_room_.empty()) {
    const Row job = without_room_.front();
    if (bytes_to_pin(stays_.at(job)) > replicas_.store(store_).attainable_bytes()) return;
    without_room_.pop_front();
    admit(job);
  }
}

void StagingSite::admit(Row job) {
  Stay& stay = stays_.at(job);
  stay.has_room = true;
  stay.awaited = 1;
  const std::uint64_t tag = std::uint64_t{stay.ticket} << 32 | job;
  // First those that are here, lest one go to make room for another.
  std::vector<FileId> absent;
  for (const FileId file : stay.files) {
    replicas_.store(store_).holds(file) ? replicas_.pin(store_, file) : absent.push_back(file);
  }
  for (const FileId file : absent) {
    const bool is_kept = replicas_.make_room(store_, file);
    if (!is_kept) replicas_.force_room(store_, file);
    replicas_.copy(file, replicator_.source(store_, file), store_, MovePurpose::copy, !is_kept);
    replicas_.pin(store_, file);
  }
  for (const FileId file : stay.files) {
    replicas_.note_read(store_, file);
    if (replicas_.is_whole(store_, file)) continue;
    ++stay.awaited;
    replicas_.when_whole(store_, file, {Callback::to<&StagingSite::file_arrived>(this), tag});
  }
  file_arrived(tag);
}

void StagingSite::file_arrived(std::uint64_t tag) {
  const auto job = static_cast<Row>(tag);
  const auto stay = stays_.find(job);
  if (stay == stays_.end() || stay->second.ticket != tag >> 32 || --stay->second.awaited > 0) return;
  for (const FileId file : stay->second.files) replicas_.note_use(job, file, store_);
  site_->submit(job);
}

double StagingSite::withdraw(Row job) {
  const Stay& stay = stays_.at(job);
  const double left = stay.has_room && stay.awaited == 0 ? site_->withdraw(job) : ledger_.share_left(job);
  release(job);
  return left;
}

void StagingSite::release(Row job) {
  const auto stay = stays_.extract(job);
  if (stay.empty()) return;
  if (!stay.mapped().has_room) {
    std::erase(without_room_, job);
    return room_has_grown();
  }
  for (const FileId file : stay.mapped().files) replicas_.unpin(store_, file);
}

Obstacle StagingSite::obstacle(Row job) {
  const auto stay = stays_.find(job);
  const std::string& name = replicas_.layout().stores[store_].name;
  if (stay == stays_.end()) return {};
  if (!stay->second.has_room) return {"storage", "there was no room for its files at " + name};
  if (stay->second.awaited > 0) return {"transfer", "its files were on their way to " + name};
  return site_->obstacle(job);
}

}  // namespace gridwright
