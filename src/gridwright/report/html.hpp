#pragma once

#include <string>
#include <string_view>

#include <gridwright/core/datum.hpp>

// A report as a file.
namespace gridwright {

/// A page's data, with the script and styles that draw it.
std::string page_html(const Datum& page);

/// Throws InputError if the report would overwrite anything but an earlier report, or has no folder to go in.
void check_report_can_be_saved(const std::string& path);

void save_report(const std::string& path, std::string_view html);

}  // namespace gridwright
