#include <algorithm>
#include <array>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/platform/transfer_csv.hpp>
#include <gridwright/model/cell.hpp>
#include <gridwright/model/platform/route_finder.hpp>

namespace gridwright {
namespace {

enum Field : std::uint8_t { source, destination, size, start, end, field_count };

/// A result's `end` is passed over, so that results can be run again.
constexpr std::array<std::string_view, field_count> spellings{"src source from", "dst destination dest to",
                                                              "bytes size", "start time submit", "end"};

std::size_t field_of(std::string_view name) {
  return std::ranges::find_if(spellings, [&](std::string_view words) { return is_one_of(name, words); }) -
         spellings.begin();
}

/// Which cell holds each field; past the end for one that is absent.
std::array<std::size_t, field_count> map_columns(const CsvHeader& header, const Place& place,
                                                 const ReadOptions& options) {
  std::array<std::size_t, field_count> cells{};
  cells.fill(header.names.size());
  for (std::size_t cell = 0; cell < header.names.size(); ++cell) {
    const std::string& name = header.names[cell];
    const auto is_named = [&](const std::string& ignored) { return equal_ignoring_case(ignored, name); };
    if (name.empty() || std::ranges::any_of(options.ignore_columns, is_named)) continue;
    const std::size_t field = field_of(name);
    if (field == field_count || cells[field] < cell) {
      throw InputError(place,
                       "unknown or repeated column {}; transfers have src, dst, bytes and start (to leave it out, name "
                       "it in workload.ignore_columns)",
                       quote(name));
    }
    cells[field] = cell;
  }
  if (std::max({cells[source], cells[destination], cells[size]}) == header.names.size()) {
    throw InputError(place, "transfers need the columns src, dst and bytes");
  }
  return cells;
}

}  // namespace

std::vector<Transfer> read_transfers(Input& input, const Platform& platform, const ReadOptions& options,
                                     std::optional<double> origin) {
  const auto header = find_csv_header(input.head(), [](std::string_view name) { return field_of(name) < field_count; });
  if (!header) throw InputError(Place{input.name(), 1}, "transfers need a header such as 'src,dst,bytes,start'");
  const std::array<std::size_t, field_count> columns = map_columns(*header, {input.name(), header->line}, options);
  const bool has_starts = columns[start] < header->names.size();
  const std::size_t width =
      1 + std::max({columns[source], columns[destination], columns[size], has_starts ? columns[start] : 0});
  input.skip(header->length);
  const std::size_t first_line = input.line();
  const CsvNumbers numbers(input.head(), header->separator, options.decimal_mark);
  const std::string text = input.read_all(std::size_t{16} << 30);

  std::vector<Transfer> transfers;
  RouteFinder routes(platform);
  const Clock clock{options.zone, options.date_order, origin};
  std::string scratch;
  for (CsvRows rows(text, header->separator); rows.next();) {
    const std::span<const std::string_view> cells = rows.cells();
    if (std::ranges::equal(cells, header->names)) continue;
    try {
      const auto surplus = cells.subspan(std::min(cells.size(), header->names.size()));
      if (cells.size() < width || !std::ranges::all_of(surplus, &std::string_view::empty)) {
        throw InputError("this row has {} cells and the header {}", cells.size(), header->names.size());
      }
      const auto node = [&](Field field) { return platform.node_named(unguarded_csv_text(cells[columns[field]])); };
      const auto number = [&](Field field, CellType type) {
        return parse_cell(type, numbers.plain(cells[columns[field]], scratch), clock);
      };
      transfers.push_back({node(source), node(destination), number(size, CellType::bytes),
                           Time(has_starts ? number(start, CellType::instant) : 0)});
      routes.require(transfers.back().from, transfers.back().to);
    } catch (const InputError& fault) {
      const std::size_t line = first_line + count_lines({text.data(), rows.position()});
      throw InputError(Place{input.name(), line}, "{}", fault.what());
    }
  }
  if (transfers.empty()) throw InputError(Place{input.name()}, "there is no transfer below the header");
  return transfers;
}

}  // namespace gridwright
