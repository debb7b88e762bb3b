#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include <gridwright/core/datum.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/output.hpp>

namespace gridwright {

/// The version of what a result folder holds.
inline constexpr int result_format_version = 1;

/// One file of a result.
struct ResultFile {
  std::string name;
  std::function<void(Output&)> write;
};

/// Completes a save that was killed while it exchanged the old files for the new. Call it before reading a result.
void finish_saving(const std::string& folder);

/// The summary of the result in this folder; null if there is none.
Datum summary_in(const std::string& folder);

/// Throws InputError if writing files of these names would destroy one of the `inputs`, or a file that is not part of
/// an earlier result.
void check_result_folder(const std::string& folder, std::span<const std::string> names,
                         std::span<const std::string> inputs);

/// Writes the files and `summary.json`, which lists them, in place of an earlier result. Nothing else in the folder is
/// touched, and the earlier result stays until every new file is complete. The `lists` are part of the summary.
void write_result_folder(const std::string& folder, std::span<const ResultFile> files, const Datum& summary,
                         std::span<const std::string> inputs, std::span<const LongList> lists = {});

}  // namespace gridwright
