#include <span>

#include <gridwright/core/names.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/datum_text.hpp>

namespace gridwright {
namespace {

std::string plain_text(const Datum& value) {
  std::string text = value.text();
  if (value.kind() == Datum::Kind::flag) return value.number() != 0 ? "true" : "false";
  append_csv_number(text, value.number());
  for (const Datum& item : value.items()) text += (text.empty() ? "" : " ") + plain_text(item);
  return text;
}

void append_cell(std::string& out, const Datum& value) {
  if (value.kind() == Datum::Kind::number) return append_csv_number(out, value.number());
  append_csv_text(out, printable(plain_text(value)));
}

void flatten(const Datum& record, const std::string& prefix, Names& header, std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < record.keys().size(); ++i) {
    const Datum& value = record.items()[i];
    if (value.kind() == Datum::Kind::record) {
      flatten(value, prefix + record.keys()[i] + ".", header, cells);
      continue;
    }
    const NameId column = header.intern(prefix + record.keys()[i]);
    cells.resize(header.size());
    append_cell(cells[column], value);
  }
}

}  // namespace

std::string to_csv(const Datum& rows) {
  const std::span<const Datum> records =
      rows.kind() == Datum::Kind::list ? std::span(rows.items()) : std::span(&rows, 1);
  Names header;
  std::vector<std::vector<std::string>> table(1);
  for (const Datum& record : records) flatten(record, "", header, table.emplace_back());
  for (NameId column = 0; column < header.size(); ++column) append_csv_text(table[0].emplace_back(), header[column]);

  std::string text;
  for (std::vector<std::string>& cells : table) {
    cells.resize(header.size());
    for (NameId column = 1; column < header.size(); ++column) {
      text += cells[column] + (column + 1 < header.size() ? ',' : '\n');
    }
  }
  return text;
}

void write_csv_rows(std::size_t count, const RowMaker& row, const Datum& columns, Output& output) {
  std::vector<std::string> header;
  for (const std::string& key : columns.keys()) append_csv_text(header.emplace_back(), printable(key));
  output.write(join(header, ",") + '\n');
  for (std::size_t i = 0; i < count; ++i) {
    const Datum record = row(i);
    std::string line;
    for (const Datum& value : record.items()) {
      append_cell(line, value);
      line += ',';
    }
    line.back() = '\n';
    output.write(line);
  }
  output.flush();
}

}  // namespace gridwright
