#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/grid/data/staging_site.hpp>
#include <gridwright/study/data/extended_grid.hpp>
#include <gridwright/study/data/stores.hpp>

namespace gridwright {
namespace {

enum class Spread : std::uint8_t { all, in_turn, random };

std::string bytes_text(double bytes) { return format_number(bytes) + " bytes"; }

class Stores {
 public:
  Stores(const Scope& data, const GridSetup& setup, DataLayout& layout) : data_(data), setup_(setup), layout_(layout) {
    const double usual = std::floor(data.number_or("storage", forever));
    for (const GridSite& site : setup.sites) add({site.name, site.endpoint, usual});
    for (const Scope& entry : data.entries("store")) {
      if (!names_.find(entry.name())) add({entry.name(), node_of(entry), usual});
      double& capacity = layout.stores[named(data, "store", entry.name())].capacity;
      capacity = std::floor(entry.number_or("size", usual));
    }
    for (const StorePlan& store : layout.stores) room_.push_back(store.capacity);
  }

  void read_tree() {
    std::vector<StorePlan>& stores = layout_.stores;
    for (const Scope& entry : data_.entries("store")) {
      if (!entry.has("parent")) continue;
      const StoreId child = named(data_, "store", entry.name());
      stores[child].parent = named(entry, "parent", entry.text("parent"));
      for (StoreId above = stores[child].parent; above != no_store; above = stores[above].parent) {
        if (above == child) throw entry.error("parent", "this makes the store its own ancestor");
      }
    }
    if (std::ranges::count(stores, no_store, &StorePlan::parent) == std::ssize(stores)) {
      throw data_.error("replication", "a tree needs stores with a 'parent'");
    }
  }

  void place_masters(std::vector<std::string>& notices) {
    auto file = layout_.files.begin();
    std::size_t left_out = 0;
    for (const Scope& entry : data_.entries("file")) {
      const auto spread = entry.choice<Spread>("spread");
      const std::vector<StoreId> stores = listed(entry, "at", spread == Spread::all ? 0 : layout_.stores.size());
      if (stores.empty()) throw entry.error("at", "this file has no copy; name the stores that hold it");
      Random random(setup_.seed, "master of " + entry.name());
      for (const auto end = file + static_cast<std::ptrdiff_t>(entry.number_or("count", 1)); file != end; ++file) {
        std::size_t next = spread == Spread::in_turn ? turn_++ : 0;
        if (spread == Spread::random) next = random.between(0, std::ssize(stores) - 1);
        for (std::size_t tried = 0; tried < stores.size() && (spread == Spread::all || file->masters.empty());
             ++tried) {
          const StoreId store = stores[next++ % stores.size()];
          if (room_[store] < file->bytes) continue;
          room_[store] -= file->bytes;
          file->masters.push_back(store);
        }
        if (file->masters.empty()) throw no_room_error(entry, *file, stores);
        if (spread == Spread::all) left_out += stores.size() - file->masters.size();
      }
    }
    if (left_out > 0) notices.push_back(format_count(left_out, "master") + " had no room, of files that have another");
  }

  void prefill() {
    std::vector files = indices_below<FileId>(layout_.files.size());
    for (StoreId store = 0; store < room_.size(); ++store) {
      Random random(setup_.seed, "first copies", store);
      double room = room_[store];
      for (std::int64_t drawn = 0; drawn < std::ssize(files) && room > 0; ++drawn) {
        std::swap(files[drawn], files[random.between(drawn, std::ssize(files) - 1)]);
        DataFile& file = layout_.files[files[drawn]];
        if (file.bytes > room || contains(file.masters, store)) continue;
        room -= file.bytes;
        file.copies.push_back(store);
      }
    }
  }

  /// The stores that a setting lists, each once; if it lists none, the first `otherwise`.
  [[nodiscard]] std::vector<StoreId> listed(const Scope& entry, std::string_view key, std::size_t otherwise) const {
    std::vector stores = indices_below<StoreId>(entry.has(key) ? 0 : otherwise);
    for (const std::string& name : entry.list(key)) {
      const StoreId store = named(entry, key, name);
      if (!contains(stores, store)) stores.push_back(store);
    }
    return stores;
  }

  /// What its masters leave.
  [[nodiscard]] std::span<const double> room() const { return room_; }

 private:
  void add(StorePlan store) {
    names_.intern(store.name);
    layout_.stores.push_back(std::move(store));
  }

  [[nodiscard]] Endpoint node_of(const Scope& entry) const {
    if (const auto node = setup_.platform ? setup_.platform->find_node(entry.name()) : std::nullopt) return *node;
    throw entry.error("name", fmt::format("no site or node of the platform is named {}; {}", quote(entry.name()),
                                          suggest(entry.name(), names_.all())));
  }

  [[nodiscard]] StoreId named(const Scope& entry, std::string_view key, const std::string& name) const {
    if (const NameId id = names_.find(name).value_or(0)) return id - 1;
    throw entry.error(key, fmt::format("{} is no site and has no store; {}", quote(name), suggest(name, names_.all())));
  }

  [[nodiscard]] InputError no_room_error(const Scope& entry, const DataFile& file,
                                         std::span<const StoreId> stores) const {
    const StoreId roomiest = std::ranges::max(stores, {}, [&](StoreId store) { return room_[store]; });
    return entry.error(
        "size",
        fmt::format("the file {} has no copy: it needs {}, and the storage at {} has only {} left", quote(file.name),
                    bytes_text(file.bytes), quote(layout_.stores[roomiest].name), bytes_text(room_[roomiest])));
  }

  Scope data_;
  const GridSetup& setup_;
  DataLayout& layout_;
  Names names_;
  std::vector<double> room_;
  std::size_t turn_ = 0;
};

/// Finds the sites that accept a job, can run it, and have room for what it must have at once.
class SiteFinder {
 public:
  SiteFinder(const Scope& data, const JobTable& jobs, const GridSetup& setup, const Stores& stores, DataLayout& layout,
             bool is_staged)
      : jobs_(jobs),
        setup_(setup),
        layout_(layout),
        room_(stores.room()),
        least_room_(std::ranges::min(room_.first(setup.sites.size()))),
        is_staged_(is_staged),
        accepting_{std::vector<StoreId>(setup.sites.size())} {
    std::iota(accepting_.front().begin(), accepting_.front().end(), 0);
    for (const Scope& entry : data.entries("dataset")) {
      const std::vector<StoreId>& sites = accepting_.emplace_back(stores.listed(entry, "sites", setup.sites.size()));
      if (sites.empty() || std::ranges::max(sites) >= setup.sites.size()) {
        throw entry.error("sites", "give at least one site, and no store that runs no jobs");
      }
    }
  }

  void find() {
    for (const JobControl& control : setup_.controls) {
      if (control.site != no_site) static_cast<void>(fitting(control.job, {&control.site, 1}));
    }
    std::map<std::pair<std::uint32_t, std::int32_t>, std::uint32_t> by_request;
    for (Row row = 0; row < jobs_.size(); ++row) {
      JobFiles& job = layout_.jobs[row];
      if (setup_.pins[row] != no_site) {
        job.sites = number(fitting(row, {&setup_.pins[row], 1}));
      } else if (needs_equipment(jobs_, row) || bytes_at(staged_files(row), no_store) > least_room_) {
        job.sites = number(fitting(row, accepting_[job.sites]));
      } else {
        const auto [known, is_new] = by_request.try_emplace({job.sites, jobs_.cores_asked(row)});
        if (is_new) known->second = number(fitting(row, accepting_[job.sites]));
        job.sites = known->second;
      }
    }
  }

  /// A streamed job needs no room, as in OptorSim. A site without storage is meant to read remotely.
  void mention_small_store(std::vector<std::string>& notices) const {
    const auto room_at = [&](StoreId site) { return layout_.stores[site].capacity > 0 ? room_[site] : forever; };
    const double least = room_at(std::ranges::min(accepting_.front(), {}, room_at));
    for (Row row = 0; row < jobs_.size() && least < forever; ++row) {
      const std::vector<FileId> files = distinct_files(layout_.jobs[row]);
      if (bytes_at(files, no_store) <= least) continue;
      for (const StoreId site : layout_.site_sets[layout_.jobs[row].sites]) {
        if (bytes_at(files, site) <= room_at(site)) continue;
        notices.push_back(shortage_text(row, files, site) + "; such jobs run, but cannot keep all that they read");
        return;
      }
    }
  }

 private:
  [[nodiscard]] std::string shortage_text(Row row, std::span<const FileId> files, StoreId site) const {
    return fmt::format("the storage is too small for the files of job {}: at {} they need {}, and the masters leave {}",
                       quote(jobs_.id[row]), quote(setup_.sites[site].name), bytes_text(bytes_at(files, site)),
                       bytes_text(room_[site]));
  }

  [[nodiscard]] std::vector<FileId> staged_files(Row row) const {
    return is_staged_ ? distinct_files(layout_.jobs[row]) : std::vector<FileId>();
  }

  [[nodiscard]] double bytes_at(std::span<const FileId> files, StoreId store) const {
    double bytes = 0;
    for (const FileId id : files) {
      if (!contains(layout_.files[id].masters, store)) bytes += layout_.files[id].bytes;
    }
    return bytes;
  }

  [[nodiscard]] std::vector<StoreId> fitting(Row row, std::span<const StoreId> accepting) const {
    std::vector<StoreId> sites(accepting.begin(), accepting.end());
    std::erase_if(sites, [&](StoreId site) { return !setup_.sites[site].can_run(jobs_, row); });
    if (sites.empty()) {
      throw InputError(
          "job {} asks for {} or for equipment that none of its sites has; change the sites, or leave it "
          "out with --filter",
          quote(jobs_.id[row]), format_count(jobs_.cores_asked(row), "core"));
    }
    const std::vector<FileId> files = staged_files(row);
    const auto shortage = [&](StoreId site) { return bytes_at(files, site) - room_[site]; };
    if (const StoreId best = std::ranges::min(sites, {}, shortage); shortage(best) > 0) {
      throw InputError("{}; enlarge it, or set data.access to 'streamed'", shortage_text(row, files, best));
    }
    std::erase_if(sites, [&](StoreId site) { return shortage(site) > 0; });
    return sites;
  }

  std::uint32_t number(const std::vector<StoreId>& sites) {
    const auto [known, is_new] = numbers_.try_emplace(sites, layout_.site_sets.size());
    if (is_new) layout_.site_sets.push_back(sites);
    return known->second;
  }

  const JobTable& jobs_;
  const GridSetup& setup_;
  DataLayout& layout_;
  std::span<const double> room_;
  double least_room_;
  bool is_staged_;
  std::vector<std::vector<StoreId>> accepting_;  ///< All sites, and then by dataset.
  std::map<std::vector<StoreId>, std::uint32_t> numbers_;
};

}  // namespace

void place_files(const Scope& scenario, const JobTable& jobs, const GridSetup& setup, const DataRules& rules,
                 DataLayout& layout, std::vector<std::string>& notices) {
  const Scope data = scenario.table("data");
  Stores stores(data, setup, layout);
  std::vector<Endpoint> endpoints(layout.stores.size());
  std::ranges::transform(layout.stores, endpoints.begin(), &StorePlan::endpoint);
  check_connected(scenario, setup, endpoints);
  if (rules.replication == Replication::tree) stores.read_tree();
  stores.place_masters(notices);
  if (data.flag("prefill")) stores.prefill();
  SiteFinder finder(data, jobs, setup, stores, layout, rules.access == DataAccess::staged);
  finder.find();
  const bool makes_copies = rules.optimiser.name != "none" || rules.replication != Replication::none;
  if (rules.access == DataAccess::streamed && makes_copies) finder.mention_small_store(notices);
}

}  // namespace gridwright
