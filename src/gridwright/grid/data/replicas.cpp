#include <algorithm>
#include <stdexcept>

#include <gridwright/grid/data/replicas.hpp>

namespace gridwright {

Replicas::Replicas(Engine& engine, Network* network, const DataLayout& layout, const DataRules& rules,
                   std::uint64_t seed)
    : engine_(engine),
      layout_(layout),
      optimiser_(rules.optimiser.make()),
      random_(seed, "replicas"),
      courier_(engine, network, Callback::to<&Replicas::delivered>(this)),
      holders_(layout.files.size()) {
  stores_.reserve(layout.stores.size());
  for (const StorePlan& plan : layout.stores) stores_.emplace_back(plan.capacity, rules.window);
  for (FileId file = 0; file < layout.files.size(); ++file) {
    for (const bool is_master : {true, false}) {
      for (const StoreId at : is_master ? layout.files[file].masters : layout.files[file].copies) {
        insert(at, file, is_master);
        complete(at, file);
      }
    }
  }
}

void Replicas::insert(StoreId at, FileId file, bool is_master) {
  Store& store = stores_[at];
  Store::Copy& copy = store.copies_[file];
  copy.is_master = is_master;
  store.used_ += bytes(file);
  if (is_master) {
    store.fixed_ += bytes(file);
  } else {
    copy.use = store.by_use_.insert(store.by_use_.end(), {file, store.history().count(file)});
  }
}

void Replicas::complete(StoreId at, FileId file) {
  stores_[at].copies_.at(file).is_whole = true;
  holders_[file].push_back(at);
}

bool Replicas::is_whole(StoreId at, FileId file) const {
  const auto copy = stores_[at].copies_.find(file);
  return copy != stores_[at].copies_.end() && copy->second.is_whole;
}

StoreId Replicas::fastest(std::span<const StoreId> sources, StoreId to) {
  StoreId best = sources.front();
  if (sources.size() == 1) return best;
  double highest = -1;
  std::int64_t equals = 0;
  for (const StoreId source : sources) {
    const double offer = rate(source, to);
    if (offer < highest) continue;
    equals = offer > highest ? 0 : equals + 1;
    if (equals == 0 || random_.between(0, equals) == 0) best = source;
    highest = offer;
  }
  return best;
}

bool Replicas::make_room(StoreId at, FileId file) {
  const Store& store = stores_[at];
  if (bytes(file) > store.attainable_bytes()) return false;
  const std::optional<Victims> victims = optimiser_->decide({file, store, layout_.files, random_});
  if (!victims) return false;
  for (const FileId victim : *victims) {
    if (!store.can_delete(victim)) throw std::logic_error("the replica optimiser chose a file that cannot be deleted");
    remove(at, victim);
  }
  if (bytes(file) > store.free_bytes()) throw std::logic_error("the replica optimiser freed too little room");
  return true;
}

void Replicas::force_room(StoreId at, FileId file, const std::function<double(FileId)>& score) {
  const CopyRequest request{file, stores_[at], layout_.files, random_};
  for (const FileId victim : score ? request.lowest(score) : request.least_recently_used()) remove(at, victim);
}

void Replicas::copy(FileId file, StoreId from, StoreId to, MovePurpose purpose, bool is_temporary) {
  insert(to, file, false);
  stores_[to].copies_.at(file).is_temporary = is_temporary;
  record(to, file, ReplicaChange::reserved);
  pin(to, file);
  pin(from, file);
  send({file, from, to, purpose}, {});
}

void Replicas::remove(StoreId at, FileId file) {
  Store& store = stores_[at];
  store.by_use_.erase(store.copies_.at(file).use);
  store.copies_.erase(file);
  store.used_ -= bytes(file);
  std::erase(holders_[file], at);
  record(at, file, ReplicaChange::deleted);
}

void Replicas::read_remotely(FileId file, StoreId from, StoreId to, Waiter waiter) {
  pin(from, file);
  send({file, from, to, MovePurpose::read}, waiter);
}

void Replicas::write(FileId file, StoreId from, Waiter waiter) {
  send({file, from, layout_.files[file].masters.front(), MovePurpose::write}, waiter);
}

void Replicas::send(FileMove move, Waiter waiter) {
  log_.moves.push_back(move);
  waiters_.push_back(waiter);
  courier_.send(layout_.stores[move.from].endpoint, layout_.stores[move.to].endpoint, bytes(move.file));
}

void Replicas::delivered(std::uint64_t transfer) {
  const auto [file, from, to, purpose] = log_.moves[transfer];
  if (purpose == MovePurpose::write) {
    for (const StoreId holder : holders(file).subspan(1)) send({file, to, holder, MovePurpose::update}, {});
  } else if (purpose != MovePurpose::update) {
    note_read(from, file);
    unpin(from, file);
  }
  if (const Waiter waiter = waiters_[transfer]; waiter.callback.function != nullptr) waiter.callback(waiter.tag);
  if (purpose != MovePurpose::copy && purpose != MovePurpose::push) return;
  complete(to, file);
  record(to, file, ReplicaChange::stored);
  const std::pair key(to, file);
  for (auto next = awaited_.lower_bound(key); next != awaited_.end() && next->first == key;
       next = awaited_.lower_bound(key)) {
    const Waiter waiter = awaited_.extract(next).mapped();
    waiter.callback(waiter.tag);
  }
  unpin(to, file);
}

void Replicas::pin(StoreId at, FileId file) {
  Store::Copy& copy = stores_[at].copies_.at(file);
  if (copy.is_master) return;
  if (copy.use->pins++ == 0) stores_[at].fixed_ += bytes(file);
  record(at, file, ReplicaChange::pinned);
}

void Replicas::unpin(StoreId at, FileId file) {
  Store::Copy& copy = stores_[at].copies_.at(file);
  if (copy.is_master) return;
  record(at, file, ReplicaChange::unpinned);
  if (--copy.use->pins > 0) return;
  stores_[at].fixed_ -= bytes(file);
  if (copy.is_temporary) remove(at, file);
  if (room_listener_.function != nullptr) room_listener_(at);
}

void Replicas::note_read(StoreId at, FileId file) { stores_[at].note_read(engine_.now(), file); }

DataLog Replicas::take_log() {
  log_.transfers = courier_.take_log();
  return std::move(log_);
}

}  // namespace gridwright
