#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/placement/json_value.hpp>
#include <gridwright/formats/storage/storage_reader.hpp>
#include <gridwright/model/cell.hpp>

namespace gridwright {
namespace {

enum Field : std::uint8_t { id, size, iops, throughput, type, zone, arrival, lifetime, pool, same, different, note };

/// The notes are the other columns of `openstack volume list`, and those that `place` adds.
constexpr std::array<std::string_view, note + 1> spellings{
    "id volume volume_id",
    "size_gb size size_gib",
    "iops",
    "throughput",
    "volume_type type",
    "availability_zone zone az",
    "arrival arrival_time arrival_s submit",
    "lifetime lifetime_s duration",
    "pool host os_vol_host_attr:host",
    "same_host",
    "different_host",
    "name status bootable attached_to properties description rejected_by violated candidates"};

/// Past `note` if there is none.
std::size_t field_of(std::string_view name) {
  std::string key(name);
  std::ranges::replace_if(key, [](char c) { return c == ' ' || c == '-'; }, '_');
  std::erase_if(key, [](char c) { return c == '(' || c == ')'; });
  return std::ranges::find_if(spellings, [&](std::string_view words) { return is_one_of(key, words); }) -
         spellings.begin();
}

std::string_view name_of(std::size_t field) { return spellings[field].substr(0, spellings[field].find(' ')); }

using Cells = std::array<std::string_view, note>;

/// Turns rows of text into volumes. It throws InputError with the cause alone, until `finish`.
class VolumeRows {
 public:
  VolumeRows(Storage& storage, const ReadOptions& options, std::string file)
      : storage_(storage), clock_{options.zone, options.date_order, 0}, file_(std::move(file)) {
    for (const StoragePool& each : storage.pools) pool_names_.intern(each.name);
    result_.type_places.resize(1);
  }

  /// `line` is called only if it is needed.
  template <class Line>
  void add(const Cells& cells, const CsvNumbers& numbers, Line line) {
    const std::size_t index = storage_.volumes.size();
    if (index == most_packed_items)
      throw InputError("there are more than {} volumes", format_number(most_packed_items));
    if (storage_.ids.intern(cells[id]) != index + 1)
      throw InputError("the id {} is empty or stands twice", quote(cells[id]));
    if (cells[size].empty()) throw InputError("volume {} has no size", quote(cells[id]));
    const auto number = [&](Field field, CellType kind, double otherwise) {
      if (field != size && is_missing_cell(cells[field])) return otherwise;
      try {
        return parse_cell(kind, numbers.plain(field == size ? without_unit(cells[field]) : cells[field], scratch_),
                          clock_);
      } catch (const InputError& fault) {
        throw InputError("{}: {}", name_of(field), fault.what());
      }
    };
    const bool lasts = is_one_of(cells[lifetime], "infinite inf unlimited forever");
    storage_.volumes.push_back(
        {number(size, CellType::number, 0), number(iops, CellType::number, 0), number(throughput, CellType::number, 0),
         number(arrival, CellType::instant, std::nan("")),
         lasts ? forever : number(lifetime, CellType::duration, forever), type_names_.intern(cells[type]),
         storage_.zones.intern(cells[zone]), pool_named(cells[pool])});
    check_arrival(cells[arrival], storage_.volumes.back().arrival);
    result_.has_times = result_.has_times || !cells[arrival].empty() || !cells[lifetime].empty();
    if (type_names_.size() > storage_.types.size()) {
      if (type_names_.size() > most_names) throw InputError("there are more than 10,000 volume types");
      storage_.types.push_back({std::string(cells[type])});
      result_.type_places.push_back({file_, line()});
    }
    if (storage_.zones.size() > most_names) throw InputError("there are more than 10,000 zones");
    if (!cells[same].empty() || !cells[different].empty()) {
      hints_.push_back({static_cast<VolumeId>(index), line(), std::string(cells[same]), std::string(cells[different])});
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

  /// Cinder's GB are GiB.
  static std::string_view without_unit(std::string_view cell) {
    const std::size_t length = cell.find_last_not_of("GgIiBb") + 1;
    return length < cell.size() && is_one_of(cell.substr(length), "g gb gib") ? trim(cell.substr(0, length)) : cell;
  }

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
    if (is_missing_cell(name)) return unplaced;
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
  Clock clock_;
  std::string file_;
  Names pool_names_;
  Names type_names_;
  std::vector<Hints> hints_;
  std::string scratch_;
  bool has_dates_ = false;
  bool counts_from_zero_ = false;
  VolumeFile result_;
};

/// The field of each column; `note` for one that is passed over.
std::vector<std::size_t> fields_of(const CsvHeader& header, const Place& place, const ReadOptions& options) {
  std::vector<std::size_t> fields;
  std::vector<std::string_view> known;
  known.reserve(note);
  for (std::size_t field = 0; field < note; ++field) known.push_back(name_of(field));
  for (const std::string& name : header.names) {
    const auto is_named = [&](const std::string& ignored) { return equal_ignoring_case(ignored, name); };
    const std::size_t field =
        name.empty() || std::ranges::any_of(options.ignore_columns, is_named) ? std::size_t{note} : field_of(name);
    if (field > note) {
      throw InputError(place, "unknown column {}; {} (to leave it out, name it in workload.ignore_columns)",
                       quote(name), suggest(name, known));
    }
    if (field < note && contains(fields, field)) throw InputError(place, "two columns give the {}", name_of(field));
    fields.push_back(field);
  }
  for (const Field field : {id, size}) {
    if (!contains(fields, field)) throw InputError(place, "volumes need a column {}", name_of(field));
  }
  return fields;
}

void read_csv(Input& input, const ReadOptions& options, VolumeRows& volumes) {
  const auto header = find_csv_header(input.head(), [](std::string_view name) { return field_of(name) <= note; });
  if (!header) throw InputError(Place{input.name(), 1}, "volumes need a header such as 'id,size_gb,iops'");
  const std::vector<std::size_t> fields = fields_of(*header, {input.name(), header->line}, options);
  input.skip(header->length);
  std::size_t line = input.line();
  const CsvNumbers numbers(input.head(), header->separator, options.decimal_mark);
  const std::string text = input.read_all(std::size_t{4} << 30);
  const char* counted = text.data();
  for (CsvRows rows(text, header->separator); rows.next();) {
    const auto line_now = [&] {
      return line += count_lines({std::exchange(counted, rows.position()), rows.position()});
    };
    const std::span<const std::string_view> row = rows.cells();
    if (std::ranges::equal(row, header->names)) continue;
    try {
      if (rows.has_open_quote()) throw InputError("a quote is never closed");
      const auto surplus = row.subspan(std::min(row.size(), fields.size()));
      if (!std::ranges::all_of(surplus, &std::string_view::empty)) {
        throw InputError("this row has {} cells and the header {}", row.size(), fields.size());
      }
      Cells cells;
      for (std::size_t column = 0; column < row.size() - surplus.size(); ++column) {
        if (fields[column] < note) cells[fields[column]] = unguarded_csv_text(row[column]);
      }
      if (is_one_of(cells[id], "total sum")) throw InputError("{} is no volume; remove the row", quote(cells[id]));
      volumes.add(cells, numbers, line_now);
    } catch (const InputError& fault) {
      throw InputError(Place{input.name(), line_now()}, "{}", fault.what());
    }
  }
}

std::string text_of(const Datum& value) {
  std::string text = value.kind() == Datum::Kind::number ? fmt::format("{}", value.number()) : value.text();
  for (const Datum& item : value.items()) text += (text.empty() ? "" : " ") + text_of(item);
  return text;
}

/// Cinder's records have many more keys than a placement needs.
void read_records(Input& input, VolumeRows& volumes, std::vector<std::string>& notices) {
  const Datum document = read_large_json(input);
  const JsonValue root(document, input.name());
  const JsonValue list = root.is_list() ? root : root["volumes"];
  for (const Datum& link : document["volumes_links"].items()) {
    if (link["rel"].text() == "next") notices.push_back(root.place().locate("this is one page of a longer list"));
  }
  const CsvNumbers numbers("", ',');
  std::map<std::string, std::size_t, std::less<>> fields;
  bool names_pools = false;
  for (const JsonValue& record : list.items()) {
    std::array<std::string, note> texts;
    for (std::size_t i = 0; i < record.datum().keys().size(); ++i) {
      const auto [entry, is_new] = fields.try_emplace(record.datum().keys()[i]);
      if (is_new) entry->second = field_of(entry->first);
      if (entry->second < note && texts[entry->second].empty())
        texts[entry->second] = text_of(record.datum().items()[i]);
      names_pools = names_pools || entry->second == pool;
    }
    Cells cells;
    std::ranges::copy(texts, cells.begin());
    try {
      volumes.add(cells, numbers, [] { return std::size_t{0}; });
    } catch (const InputError& fault) {
      throw record.error(fmt::format("is no valid volume: {}", fault.what()));
    }
  }
  if (!names_pools)
    notices.push_back(root.place().locate("this list names no pools, so its volumes are placed as new"));
}

}  // namespace

VolumeFile read_volumes(Input& input, const ReadOptions& options, Storage& storage, std::vector<std::string>& notices) {
  const std::string_view head = trim(input.head());
  if (head.empty()) throw InputError(Place{input.name()}, "this file is empty");
  VolumeRows volumes(storage, options, input.name());
  if (head.front() == '[' || head.front() == '{') {
    read_records(input, volumes, notices);
  } else {
    read_csv(input, options, volumes);
  }
  return volumes.finish();
}

}  // namespace gridwright
