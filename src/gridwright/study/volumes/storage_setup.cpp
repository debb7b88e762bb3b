#include <algorithm>
#include <cmath>
#include <filesystem>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/storage/storage_reader.hpp>
#include <gridwright/study/volumes/storage_setup.hpp>
#include <gridwright/study/workload/workload.hpp>

namespace gridwright {
namespace {

class StorageReading {
 public:
  StorageReading(const Scope& scenario, const Scope& options, bool may_move, std::vector<std::string>& notices)
      : scenario_(scenario),
        table_(scenario.table("volumes")),
        options_(options),
        may_move_(may_move),
        notices_(notices) {}

  StorageSetup run() {
    add_pools();
    VolumeFile file;
    if (table_.has("file")) {
      for (const char* key : {"skip_bad", "columns"}) {
        if (scenario_.table("workload").has(key))
          throw scenario_.table("workload").error(key, "this is not for volumes");
      }
      Input input = open(table_.text("file"));
      file = read_volumes(input, read_options(scenario_), storage_, notices_);
    }
    setup_.has_times = file.has_times;
    add_types(file.type_places);
    add_zones();
    account_for_todays_volumes();
    return std::move(setup_);
  }

 private:
  Input open(const std::string& path) { return Input(setup_.inputs.emplace_back(path)); }
  [[nodiscard]] bool is_placed(const Volume& volume) const { return may_move_ || volume.pool == unplaced; }

  [[nodiscard]] bool uses_filter(std::string_view name) const {
    return contains(options_.list("scheduler_default_filters"), name);
  }

  void add_pools() {
    const PoolDefaults defaults{options_.number("max_over_subscription_ratio"), table_.number("pool_iops"),
                                table_.number("pool_throughput")};
    if (table_.has("pools")) {
      Input input = open(table_.text("pools"));
      read_pools(input, defaults, storage_);
    }
    Names names;
    for (const StoragePool& pool : storage_.pools) names.intern(pool.name);
    for (const Scope& entry : table_.entries("pool")) {
      const auto count = static_cast<std::size_t>(entry.integer("count"));
      if (storage_.pools.size() + count > most_pools)
        throw entry.error("count", "there may be a million pools at most");
      Datum capabilities;
      capabilities.set("total_capacity_gb", entry.number("capacity_gb"))
          .set("free_capacity_gb", entry.number("capacity_gb"));
      if (entry.has("iops")) capabilities.set("max_iops", entry.number("iops"));
      if (entry.has("throughput")) capabilities.set("max_throughput", entry.number("throughput"));
      for (std::size_t i = 0; i < count; ++i) {
        const std::string name = count == 1 ? entry.name() : fmt::format("{}-{}", entry.name(), i);
        storage_.pools.push_back(pool_of(name, capabilities, defaults));
        if (names.intern(name) != storage_.pools.size())
          throw entry.error("name", "two pools are named " + quote(name));
      }
    }
    if (storage_.pools.empty()) throw table_.error("pools", "there are no pools; give this file, or a volumes.pool");
  }

  /// The file that a setting names, or else, if one is needed, that of the usual name beside the pools.
  std::optional<std::string> file_for(std::string_view setting, std::string_view usual, bool is_needed) {
    if (table_.has(setting)) return table_.text(setting);
    if (!is_needed || !table_.has("pools")) return std::nullopt;
    std::string path = std::filesystem::path(table_.text("pools")).replace_filename(usual).string();
    if (std::error_code fault; !std::filesystem::exists(path, fault)) return std::nullopt;
    notices_.push_back(fmt::format("the {} are taken from {}", setting, printable(path)));
    return path;
  }

  void add_types(const std::vector<Place>& places) {
    std::vector<bool> matters(storage_.types.size());
    for (const Volume& volume : storage_.volumes) {
      if (is_placed(volume) && volume.type != 0)
        matters[volume.type] = storage_.types[volume.type].name != default_volume_type;
    }
    const std::optional<std::string> path = file_for("types", "volume-types.json", contains(matters, true));
    std::vector<std::string> known;
    if (path) {
      Input input = open(*path);
      known = read_volume_types(input, storage_);
    }
    for (std::size_t type = 0; type < matters.size(); ++type) {
      const std::string& name = storage_.types[type].name;
      if (!matters[type] || contains(known, name)) continue;
      throw InputError(
          places[type], "unknown volume type {}; {}", quote(name),
          path
              ? suggest(name, std::vector<std::string_view>(known.begin(), known.end()))
              : fmt::format(R"(its extra specs decide where it may go, so give --volume-types, such as {{"{}": {{}}}})",
                            printable(name)));
    }
  }

  /// Without a file, a back end is in the zone of its volumes.
  void infer_zones() {
    const auto backend_of = [](const StoragePool& pool) { return pool.name.substr(0, pool.name.find('#')); };
    for (const Volume& volume : storage_.volumes) {
      if (volume.pool != unplaced && volume.zone != 0) storage_.pools[volume.pool].zone = volume.zone;
    }
    std::map<std::string, NameId> zones;
    for (const StoragePool& pool : storage_.pools) {
      if (pool.zone != 0) zones.try_emplace(backend_of(pool), pool.zone);
    }
    const NameId otherwise = storage_.zones.intern(default_zone);
    for (StoragePool& pool : storage_.pools) pool.zone = zones.try_emplace(backend_of(pool), otherwise).first->second;
  }

  /// A zone that a volume asks for and no pool is in; empty if there is none.
  [[nodiscard]] std::string missing_zone() const {
    std::vector<bool> has_pool(storage_.zones.size());
    for (const StoragePool& pool : storage_.pools) has_pool[pool.zone] = true;
    for (const Volume& volume : storage_.volumes) {
      if (is_placed(volume) && volume.zone != 0 && !has_pool[volume.zone])
        return std::string(storage_.zones[volume.zone]);
    }
    const auto is_served = [&](const std::string& zone) { return has_pool[storage_.zones.find(zone).value_or(0)]; };
    for (const VolumeType& type : storage_.types) {
      if (!type.zones.empty() && std::ranges::none_of(type.zones, is_served)) return type.zones.front();
    }
    return {};
  }

  void add_zones() {
    infer_zones();
    const std::string missing = uses_filter("AvailabilityZoneFilter") ? missing_zone() : "";
    if (const std::optional<std::string> path = file_for("zones", "zones.json", may_move_ || !missing.empty())) {
      Input input = open(*path);
      read_zones(input, storage_, notices_);
    } else if (!missing.empty()) {
      throw InputError(
          Place{table_.text("file")},
          R"(volumes ask for the zone {}, and get_pools does not say which pools are in it; give --zones, such as {{"host@backend": "{}"}})",
          quote(missing), printable(missing));
    }
    if (may_move_ && storage_.zones.size() == 2 && storage_.zones[1] == default_zone && !table_.has("zones")) {
      notices_.emplace_back("all pools are taken to be in one zone; --zones says otherwise");
    }
    // A migration keeps a volume in its zone.
    for (Volume& volume : storage_.volumes) {
      if (volume.pool != unplaced) volume.zone = storage_.pools[volume.pool].zone;
    }
  }

  /// A pool's report should include its volumes. Where it is too low for that, they are added to it.
  void account_for_todays_volumes() {
    std::vector<double> sizes(storage_.pools.size());
    for (const Stay& stay : todays_stays(storage_)) sizes[stay.pool] += storage_.volumes[stay.volume].size;
    std::size_t raised = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      constexpr double rounding = 0.01;
      StoragePool& pool = storage_.pools[i];
      const double rest = pool.unlisted_size - sizes[i];
      pool.unlisted_size = rest > rounding ? rest : 0;
      if (rest >= -rounding) continue;
      ++raised;
      pool.allocated = std::max(pool.allocated, sizes[i]);
      pool.provisioned = std::max(pool.provisioned, sizes[i]);
    }
    if (raised > 0) {
      notices_.push_back(format_count(raised, "pool") +
                         " reported less allocated than the volumes listed there, which count in full");
    }
  }

  const Scope& scenario_;
  Scope table_;
  const Scope& options_;
  bool may_move_;
  std::vector<std::string>& notices_;
  StorageSetup setup_;
  Storage& storage_ = setup_.storage;
};

}  // namespace

StorageSetup read_storage(const Scope& scenario, const Scope& options, bool may_move,
                          std::vector<std::string>& notices) {
  return StorageReading(scenario, options, may_move, notices).run();
}

void note_unknown_promises(const Storage& storage, std::vector<std::string>& notices) {
  const auto note = [&](std::string_view name, double Volume::* asked, double StoragePool::* had) {
    if (std::ranges::none_of(storage.volumes, [&](const Volume& volume) { return volume.*asked > 0; })) return;
    if (const std::size_t held = std::ranges::count_if(storage.pools, &StoragePool::holds_unlisted); held > 0) {
      notices.push_back(
          fmt::format("volumes that are not listed, on {}, are taken to need no {}", format_count(held, "pool"), name));
    }
    const std::size_t count = std::ranges::count(storage.pools, 0.0, had);
    if (count == 0) return;
    notices.push_back(fmt::format("{0} can promise no {1}; volumes.pool_{1} stands in where max_{1} is not reported",
                                  format_count(count, "pool"), name));
  };
  note("iops", &Volume::iops, &StoragePool::iops);
  note("throughput", &Volume::throughput, &StoragePool::throughput);
}

}  // namespace gridwright
