#pragma once

#include <optional>
#include <string_view>

#include <gridwright/formats/csv.hpp>
#include <gridwright/formats/input.hpp>

// sacct's columns in another form than `--parsable`: padded, or saved again by a spreadsheet, pandas or R.
namespace gridwright::logs {

/// Whether a dump with this header line is as sacct wrote it, which quotes nothing and pads no separator.
bool is_parsable_sacct(std::string_view head, std::string_view header);

std::optional<CsvHeader> find_resaved_sacct(std::string_view head);

/// The same rows as `--parsable2` prints them, on the same lines. Throws InputError for a cell that sacct cut short.
Input as_parsable_sacct(Input& input, const CsvHeader& header);

}  // namespace gridwright::logs
