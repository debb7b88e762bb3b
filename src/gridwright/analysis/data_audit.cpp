#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <gridwright/analysis/data_audit.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>

namespace gridwright {
namespace {

/// Replays a log, to know when each store had which file.
class CopyHistory {
 public:
  CopyHistory(const DataLayout& layout, const DataLog& log, Faults& faults)
      : layout_(layout), faults_(faults), stored_(layout.stores.size()) {
    for (FileId file = 0; file < layout.files.size(); ++file) {
      if (layout.files[file].masters.empty()) faults.push_back(quote(layout.files[file].name) + " has no master");
      for (const std::vector<StoreId>* stores : {&layout.files[file].masters, &layout.files[file].copies}) {
        for (const StoreId store : *stores) {
          apply({Time::dawn(), store, file, ReplicaChange::reserved});
          apply({Time::dawn(), store, file, ReplicaChange::stored});
        }
      }
    }
    for (std::size_t i = 0; i < log.moves.size(); ++i) {
      const FileMove& move = log.moves[i];
      if (is_known(log.transfers[i].end)) arrivals_.emplace(move.to, move.file, log.transfers[i].end.seconds());
    }
    for (const ReplicaEvent& event : log.events) apply(event);
    for (std::size_t i = 0; i < log.moves.size(); ++i) {
      const auto [file, from, to, purpose] = log.moves[i];
      const Transfer& sent = log.transfers[i];
      if (purpose == MovePurpose::write || had(from, file, sent.start, known_or(sent.end, sent.start))) continue;
      fault({sent.start, from, file}, "is sent without being there");
    }
  }

  [[nodiscard]] bool had(StoreId store, FileId file, Time from, Time until) const {
    const auto found = copies_.find({store, file});
    if (found == copies_.end()) return false;
    const std::vector<Stay>& stays = found->second.stays;
    const auto stay = std::ranges::lower_bound(stays, until, std::less(), &Stay::until);
    return stay != stays.end() && stay->from <= from;
  }

  [[nodiscard]] bool arrived(StoreId store, FileId file, Time time) const {
    return arrivals_.contains({store, file, time.seconds()});
  }

 private:
  struct Stay {
    Time from;
    Time until = Time::never();
  };

  struct Copy {
    bool has_room = false;
    std::int64_t pins = 0;
    std::vector<Stay> stays;
  };

  void fault(const ReplicaEvent& event, std::string_view what) {
    faults_.push_back(fmt::format("at {}, the file {} at {} {}", event.time.seconds(),
                                  quote(layout_.files[event.file].name), quote(layout_.stores[event.store].name),
                                  what));
  }

  void apply(const ReplicaEvent& event) {
    const DataFile& file = layout_.files[event.file];
    Copy& copy = copies_[{event.store, event.file}];
    if (copy.has_room == (event.change == ReplicaChange::reserved)) {
      return fault(event, copy.has_room ? "is doubled" : "is used without being there");
    }
    switch (event.change) {
      case ReplicaChange::reserved:
        copy.has_room = true;
        if ((stored_[event.store] += file.bytes) > layout_.stores[event.store].capacity) fault(event, "overfills it");
        return;
      case ReplicaChange::stored:
        if (event.time != Time::dawn() && !arrived(event.store, event.file, event.time)) fault(event, "was never sent");
        return copy.stays.push_back({event.time});
      case ReplicaChange::deleted:
        if (contains(file.masters, event.store)) fault(event, "is a master, and is deleted");
        if (copy.pins > 0 || copy.stays.empty()) return fault(event, "is deleted while it is in use");
        copy.has_room = false;
        copy.stays.back().until = event.time;
        stored_[event.store] -= file.bytes;
        return;
      case ReplicaChange::pinned:
      case ReplicaChange::unpinned:
        if ((copy.pins += event.change == ReplicaChange::pinned ? 1 : -1) < 0) fault(event, "is unpinned twice");
    }
  }

  const DataLayout& layout_;
  Faults& faults_;
  std::vector<double> stored_;
  std::map<std::pair<StoreId, FileId>, Copy> copies_;
  std::set<std::tuple<StoreId, FileId, double>> arrivals_;
};

/// Calls `check(row, job, store)` for each run that started.
template <class Check>
void for_each_run(const DataLayout& layout, const JobTable& runs, Check check) {
  std::vector<StoreId> stores(runs.site.names().size());
  for (StoreId store = 0; store < layout.stores.size(); ++store) {
    if (const auto name = runs.site.names().find(layout.stores[store].name)) stores[*name] = store;
  }
  for (Row row = 0, job = 0; row < runs.size(); job += runs.state[row++] == JobState::requeued ? 0 : 1) {
    if (is_known(runs.start[row])) check(row, job, stores[runs.site.id(row)]);
  }
}

}  // namespace

Faults audit_staged_data(const DataLayout& layout, const DataLog& log, const JobTable& runs) {
  Faults faults;
  const CopyHistory copies(layout, log, faults);
  for_each_run(layout, runs, [&](Row row, Row job, StoreId store) {
    for (const FileAccess& access : layout.jobs[job].accesses) {
      if (copies.had(store, access.file, runs.start[row], runs.end[row])) continue;
      faults.push_back(fault_of(runs, row, "runs without " + quote(layout.files[access.file].name)));
    }
  });
  return faults;
}

Faults audit_streamed_data(const DataLayout& layout, const DataLog& log, const JobTable& runs,
                           std::span<const Pool> sites, Seconds compute_step) {
  Faults faults;
  const CopyHistory copies(layout, log, faults);
  std::vector<std::vector<FileUse>> uses(layout.jobs.size());
  for (const FileUse& use : log.uses) uses[use.job].push_back(use);
  std::vector<std::vector<Row>> rows(sites.size());
  for_each_run(layout, runs, [&](Row row, Row job, StoreId store) {
    rows[store].push_back(row);
    if (runs.state[row] != JobState::completed) return;
    const std::vector<FileAccess>& accesses = layout.jobs[job].accesses;
    const bool is_whole = !(runs.attempt[row] > 1);
    if (is_whole ? uses[job].size() != accesses.size() : uses[job].size() < accesses.size()) {
      return faults.push_back(fault_of(runs, row, "does not use each of its files once"));
    }
    if (!is_whole) return;
    const Seconds length = known_or(runs.runtime[row], runs.work[row] / sites[store].speed);
    const Seconds slack = compute_step + 1e-6 + 1e-12 * std::abs(runs.end[row].seconds());
    Time free = runs.start[row] + (accesses.empty() ? length : 0);
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      const FileUse& use = uses[job][i];
      const bool is_there = use.is_write         ? copies.arrived(use.store, use.file, use.time)
                            : use.store == store ? copies.had(store, use.file, use.time, use.time)
                                                 : copies.arrived(store, use.file, use.time);
      if (use.file != accesses[i].file || !is_there || use.time < free - slack) {
        faults.push_back(fault_of(runs, row, "uses " + quote(layout.files[use.file].name) + " before it can"));
      }
      free = use.time + length * accesses[i].share;
    }
    if (runs.end[row] < free - slack) faults.push_back(fault_of(runs, row, "ends before its work is done"));
  });
  for (StoreId site = 0; site < sites.size(); ++site) {
    if (rows[site].empty()) continue;
    JobTable here = runs;
    here.limit = {};
    here.keep(rows[site]);
    append_all(faults, audit_pool(here, sites[site], 0, false));
  }
  return faults;
}

Faults audit_workflow(const JobTable& runs, std::span<const Traffic> edges, std::span<const Transfer> transfers,
                      std::span<const std::uint32_t> carried, std::span<const Endpoint> endpoints) {
  Faults faults;
  std::vector<std::pair<Row, Row>> rows;  // Of each task's first and last run.
  for (Row row = 0, first = 0; row < runs.size(); ++row) {
    if (runs.state[row] != JobState::requeued) rows.emplace_back(std::exchange(first, row + 1), row);
  }
  std::vector<const Transfer*> sent(edges.size());
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    if (std::exchange(sent[carried[i]], &transfers[i]) != nullptr) faults.emplace_back("an edge's data is sent twice");
  }
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    const Row parent = rows[edges[edge].from].second;
    const Row child = rows[edges[edge].to].first;
    if (!is_known(runs.start[child])) continue;
    const Endpoint from = endpoints[runs.site.id(parent)];
    const Endpoint to = endpoints[runs.site.id(child)];
    const Transfer local{from, from, edges[edge].volume, runs.end[parent], runs.end[parent]};
    const Transfer& data = sent[edge] != nullptr ? *sent[edge] : local;
    const bool is_right = data.from == from && data.to == to && data.bytes == edges[edge].volume;
    const bool is_in_time = runs.end[parent] <= data.start && data.end <= runs.start[child];
    if (runs.state[parent] == JobState::completed && is_right && is_in_time) continue;
    faults.push_back(fault_of(runs, child, "starts without the output of " + quote(runs.id[parent])));
  }
  return faults;
}

}  // namespace gridwright
