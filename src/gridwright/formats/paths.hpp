#pragma once

#include <string>

namespace gridwright {

/// From now on this process reads only under `folder`. It is for a process that takes paths from a browser, and is
/// called before any thread starts.
void confine_files_to(const std::string& folder);

/// Throws InputError if files are confined and the path, with its symbolic links followed, leads elsewhere.
void check_path_is_allowed(const std::string& path);

/// How a file in `folder` names `path`. A symbolic link to a file keeps its own name.
std::string path_from(const std::string& folder, const std::string& path);

}  // namespace gridwright
