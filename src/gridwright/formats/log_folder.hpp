#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gridwright {

/// Adds the files in and under a folder, without hidden ones. A simulation's result never mixes with real logs: it is
/// read alone if it is the folder itself, and left out if it lies within.
void list_folder(const std::filesystem::path& folder, std::vector<std::string>& files,
                 std::vector<std::string>& notices);

}  // namespace gridwright
