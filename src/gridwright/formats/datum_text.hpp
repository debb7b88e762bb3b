#pragma once

#include <string>

#include <gridwright/core/datum.hpp>
#include <gridwright/formats/input.hpp>

// Results as JSON and CSV.
namespace gridwright {

/// Indented, with a final newline. Bytes that are not UTF-8 become U+FFFD.
std::string to_json(const Datum& datum);

/// A row for each record of a list, or one row for a record. Nested records become dotted columns.
std::string to_csv(const Datum& rows);

/// For small documents. Throws InputError with the line.
Datum read_json(Input& input);

}  // namespace gridwright
