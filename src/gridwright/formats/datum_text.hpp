#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include <gridwright/core/datum.hpp>
#include <gridwright/formats/input.hpp>
#include <gridwright/formats/output.hpp>

// Results as JSON and CSV.
namespace gridwright {

/// Indented, with a final newline. Control characters are escaped, and bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Datum& datum);

/// The same on one line, without the newline.
std::string to_json_line(const Datum& datum);

/// A row for each record of a list, or one row for a record. Nested records become dotted columns, and text is made
/// printable.
std::string to_csv(const Datum& rows);

/// Makes one of many rows, so that they need not all be in memory.
using RowMaker = std::function<Datum(std::size_t)>;

struct LongList {
  std::string name;
  std::size_t count = 0;
  RowMaker item;
};

/// A record of some lists, with each item on one line, and then the values of `rest`, which has at least one.
void write_json_lists(std::span<const LongList> lists, const Datum& rest, Output& output);

/// A record of `rows`, each on one line, and then the values of `rest`, which has at least one.
void write_json_rows(std::size_t count, const RowMaker& row, const Datum& rest, Output& output);

/// For flat records that have the keys of `columns`, in the same order.
void write_csv_rows(std::size_t count, const RowMaker& row, const Datum& columns, Output& output);

/// For small documents. Throws InputError with the line.
Datum read_json(Input& input);
Datum from_json(std::string_view text, const std::string& source = {});

}  // namespace gridwright
