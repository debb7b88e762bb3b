#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/placement/json_value.hpp>
#include <gridwright/formats/storage/storage_reader.hpp>
#include <gridwright/formats/table_reader.hpp>

namespace gridwright {
namespace {

enum Field : std::uint8_t { id, size, iops, throughput, type, zone, arrival, lifetime, pool, same, different, count };

/// Turns rows of text into volumes. It throws InputError with the cause alone, until `finish`.
class VolumeRows {
 public:
  VolumeRows(Storage& storage, std::string file) : storage_(storage), file_(std::move(file)) {
    for (const StoragePool& each : storage.pools) pool_names_.intern(each.name);
    result_.type_places.resize(1);
  }

  void add(const TableRow& row) {
    std::array<std::string_view, count> cells;
    for (std::size_t field = 0; field < count; ++field) cells[field] = row.cells[field].empty() ? "" : row.text(field);
    const std::size_t index = storage_.volumes.size();
    if (index == most_packed_items)
      throw InputError("there are more than {} volumes", format_number(most_packed_items));
    if (storage_.ids.intern(cells[id]) != index + 1)
      throw InputError("the id {} is empty or stands twice", quote(cells[id]));
    if (cells[size].empty()) throw InputError("volume {} has no size", quote(cells[id]));
    const bool lasts = is_one_of(cells[lifetime], "infinite inf unlimited forever");
    storage_.volumes.push_back({row.number(size), row.number_or(iops, 0), row.number_or(throughput, 0),
                                row.number_or(arrival, std::nan("")),
                                lasts ? forever : row.number_or(lifetime, forever), type_names_.intern(cells[type]),
                                storage_.zones.intern(cells[zone]), pool_named(cells[pool])});
    check_arrival(cells[arrival], storage_.volumes.back().arrival);
    result_.has_times = result_.has_times || !cells[arrival].empty() || !cells[lifetime].empty();
    if (type_names_.size() > storage_.types.size()) {
      if (type_names_.size() > most_names) throw InputError("there are more than 10,000 volume types");
      storage_.types.push_back({std::string(cells[type])});
      result_.type_places.push_back({file_, row.line()});
    }
    if (storage_.zones.size() > most_names) throw InputError("there are more than 10,000 zones");
    if (!cells[same].empty() || !cells[different].empty()) {
      hints_.push_back(
          {static_cast<VolumeId>(index), row.line(), std::string(cells[same]), std::string(cells[different])});
    }
  }

  VolumeFile finish() {
    if (storage_.volumes.empty()) throw InputError(Place{file_}, "there is no volume in this file");
    for (const Hints& hints : hints_) {
      storage_.hints[hints.volume] = {named_in(hints, hints.same), named_in(hints, hints.different)};
    }
    Seconds first = forever;
    for (const Volume& volume : storage_.volumes) first = std::fmin(first, volume.arrival);
    for (Volume& volume : storage_.volumes) {
      if (std::isnan(volume.arrival)) volume.arrival = first == forever ? 0 : first;
    }
    return std::move(result_);
  }

 private:
  static constexpr std::size_t most_names = 10'001;

  struct Hints {
    VolumeId volume;
    std::size_t line;
    std::string same;
    std::string different;
  };

  void check_arrival(std::string_view cell, Seconds time) {
    constexpr Seconds earliest_date = 1e8;
    counts_from_zero_ = counts_from_zero_ || time < earliest_date;
    has_dates_ = has_dates_ || (time >= earliest_date && cell.find_first_of("-/:") != std::string_view::npos);
    if (counts_from_zero_ && has_dates_)
      throw InputError("some arrivals are dates and others count from 0; give dates or Unix seconds in all");
  }

  PoolId pool_named(std::string_view name) const {
    const std::optional<NameId> found = pool_names_.find(name);
    if (found.value_or(0) != 0) return static_cast<PoolId>(*found - 1);
    if (is_missing_cell(name) || storage_.pools.empty()) return unplaced;
    throw InputError("unknown pool {}; {}", quote(name), suggest(name, pool_names_.all()));
  }

  [[nodiscard]] std::vector<VolumeId> named_in(const Hints& hints, std::string_view list) const {
    std::vector<VolumeId> volumes;
    const bool is_one_id = storage_.ids.find(list).value_or(0) != 0;
    for (const std::string_view name : is_one_id ? std::vector{list} : split(list, " ,;")) {
      const auto volume = static_cast<VolumeId>(storage_.ids.find(name).value_or(0)) - 1;
      if (volume < 0 || volume == hints.volume) {
        throw InputError(Place{file_, hints.line}, "a hint must name another volume of this file, not {}", quote(name));
      }
      volumes.push_back(volume);
    }
    return volumes;
  }

  Storage& storage_;
  std::string file_;
  Names pool_names_;
  Names type_names_;
  std::vector<Hints> hints_;
  bool has_dates_ = false;
  bool counts_from_zero_ = false;
  VolumeFile result_;
};

void read_csv(Input& input, const ReadOptions& options, VolumeRows& volumes, const Storage& storage) {
  const TableReader table(input, volume_fields(), options);
  const auto add = [&](const TableRow& row) {
    if (is_total_label(row.text(id))) throw InputError("this is no volume");
    volumes.add(row);
  };
  read_rows(input, table, add, /*most_gibibytes=*/4);
  table.refuse_lost_dates(arrival, storage.volumes.size(),
                          [&](std::size_t row) { return storage.volumes[row].arrival; });
}

std::string text_of(const Datum& value) {
  std::string text = value.kind() == Datum::Kind::number ? fmt::format("{}", value.number()) : value.text();
  for (const Datum& item : value.items()) text += (text.empty() ? "" : " ") + text_of(item);
  return text;
}

/// Cinder's records have many more keys than a placement needs.
void read_records(Input& input, const ReadOptions& options, VolumeRows& volumes, std::vector<std::string>& notices) {
  const Datum document = read_large_json(input);
  const JsonValue root(document, input.name());
  const JsonValue list = root.is_list() ? root : root["volumes"];
  for (const Datum& link : document["volumes_links"].items()) {
    if (link["rel"].text() == "next") notices.push_back(root.place().locate("this is one page of a longer list"));
  }
  const TableReader table(volume_fields(), options);
  const std::function<std::size_t()> no_line = [] { return 0; };
  std::map<std::string, std::size_t, std::less<>> fields;
  bool names_pools = false;
  for (const JsonValue& record : list.items()) {
    std::array<std::string, count> texts;
    for (std::size_t i = 0; i < record.datum().keys().size(); ++i) {
      const auto [entry, is_new] = fields.try_emplace(record.datum().keys()[i]);
      if (is_new) {
        const TableColumn column = volume_fields().find(entry->first).value_or(TableColumn());
        entry->second = column.unit == 0 || column.unit == 1 ? column.field : TableColumn::passed_over;
      }
      if (entry->second < count && texts[entry->second].empty())
        texts[entry->second] = text_of(record.datum().items()[i]);
      names_pools = names_pools || entry->second == pool;
    }
    std::array<std::string_view, count> cells;
    std::ranges::copy(texts, cells.begin());
    try {
      volumes.add({table, cells, no_line});
    } catch (const InputError& fault) {
      throw record.error(fmt::format("is no valid volume: {}", fault.what()));
    }
  }
  if (!names_pools)
    notices.push_back(root.place().locate("this list names no pools, so its volumes are placed as new"));
}

}  // namespace

const TableFields& volume_fields() {
  using CellType::text, CellType::number, CellType::instant, CellType::duration;
  // The remarks are the other columns of `openstack volume list`, and those that `place` adds.
  static const TableFields fields(
      "a table of volumes",
      {{"id", text, "volume volume_id", true},
       {"size_gb", number, "size size_gib", true, true},
       {"iops", number},
       {"throughput", number},
       {"volume_type", text, "type"},
       {"availability_zone", text, "zone az"},
       {"arrival", instant, "arrival_time submit"},
       {"lifetime", duration, "duration"},
       {"pool", text, "host os_vol_host_attr:host"},
       {"same_host"},
       {"different_host"}},
      "name status bootable attached_to properties description rejected_by violated candidates");
  return fields;
}

VolumeFile read_volumes(Input& input, const ReadOptions& options, Storage& storage, std::vector<std::string>& notices) {
  const std::string_view head = trim(input.head());
  if (head.empty()) throw InputError(Place{input.name()}, "this file is empty");
  VolumeRows volumes(storage, input.name());
  if (head.front() == '[' || head.front() == '{') {
    read_records(input, options, volumes, notices);
  } else {
    read_csv(input, options, volumes, storage);
  }
  return volumes.finish();
}

}  // namespace gridwright
