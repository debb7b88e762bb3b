#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <gridwright/model/cluster/setting_report.hpp>

// The text of schedulers' configuration files.
namespace gridwright {

/// Throws InputError if the file cannot be read, or is larger than any real configuration.
ConfigFile read_config_file(const std::string& path);

/// A file that another one names: relative to that one; or, since files are copied from the cluster together, beside
/// it if the path leads nowhere.
std::string path_named_in(const std::string& file, std::string_view path);

/// Calls `on_line` with each line that is not empty, without its `#` comment and joined to the next after a backslash.
/// A line that begins with the word `include_word`, in any letter case, is replaced by the lines of the file it names.
/// Throws InputError for a file that includes itself.
void for_each_config_line(const ConfigFile& file, std::string_view include_word,
                          const std::function<void(std::string_view, const Place&)>& on_line);

}  // namespace gridwright
