#pragma once

#include <string>

#include <gridwright/core/datum.hpp>

// The files of the current folder. A saved scenario begins with a seal, a checksum of the rest, by which the modeller
// knows that nobody has edited it since.
namespace gridwright::ui {

/// The paths of the files in and under the folder, nearest first. Hidden ones are left out, and so is all past a few
/// thousand.
Datum file_list();

/// The `scenario` that a scenario file or a log gives, and the `seal` of the file if it is unbroken.
Datum open_file(const std::string& path);

/// Returns the new `seal` and the `command` that runs the file. Throws InputError if the form has faults, or if the
/// file exists and has not this `seal`, unbroken.
Datum save_file(const std::string& path, const Datum& form, const std::string& seal);

}  // namespace gridwright::ui
