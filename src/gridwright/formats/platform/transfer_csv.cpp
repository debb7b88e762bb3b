#include <gridwright/formats/platform/transfer_csv.hpp>
#include <gridwright/formats/table_reader.hpp>
#include <gridwright/model/platform/route_finder.hpp>

namespace gridwright {
namespace {

enum Field : std::uint8_t { source, destination, size, start };

}  // namespace

const TableFields& transfer_fields() {
  // A result's `end` is passed over, so that results can be run again.
  static const TableFields fields("a table of transfers",
                                  {{"src", CellType::text, "source from", true},
                                   {"dst", CellType::text, "destination dest to", true},
                                   {"bytes", CellType::bytes, "size", true},
                                   {"start", CellType::instant, "time submit"}},
                                  "end");
  return fields;
}

std::vector<Transfer> read_transfers(Input& input, const TransferEnds& ends, const ReadOptions& options,
                                     std::optional<double> origin) {
  const TableReader table(input, transfer_fields(), options, origin);
  const bool has_starts = table.has(start);
  std::vector<Transfer> transfers;
  bool has_dates = false;
  const auto add = [&](const TableRow& row) {
    Transfer& transfer = transfers.emplace_back(ends(row.text(source), row.text(destination)));
    transfer.bytes = row.number(size);
    transfer.start = Time(has_starts ? table.number(start, row.cells[start], &has_dates) : 0);
  };
  read_rows(input, table, add, /*most_gibibytes=*/16);
  if (transfers.empty()) throw InputError(Place{input.name()}, "there is no transfer below the header");
  if (!has_dates)
    table.refuse_lost_dates(start, transfers.size(), [&](std::size_t row) { return transfers[row].start.seconds(); });
  return transfers;
}

std::vector<Transfer> read_transfers(Input& input, const Platform& platform, const ReadOptions& options,
                                     std::optional<double> origin) {
  RouteFinder routes(platform);
  const auto ends = [&](std::string_view from, std::string_view to) {
    const Transfer transfer{platform.node_named(from), platform.node_named(to)};
    routes.require(transfer.from, transfer.to);
    return transfer;
  };
  return read_transfers(input, ends, options, origin);
}

}  // namespace gridwright
