#pragma once

#include <string>
#include <string_view>

namespace gridwright::fuzz {

/// Reads the text as `format`, the name of a folder of seeds, and checks what comes of it. It may throw InputError, and
/// nothing else. Returns whether the text is worth mutating further.
using Parser = bool(std::string_view format, const std::string& text);

Parser log_file, slurm_config, maui_config, platform_file, placement_file, data_file;
Parser quantity, date, host_list, distribution, job_filter, node_request;
Parser scenario, assignments, study_option, form, rates, cpu_recording, json, any_file, result_folder;

void require(bool holds, const char* promise);

/// Writes a file in a folder of this process's own, and gives its path.
std::string scratch_file(std::string_view name, std::string_view text);

/// A few bytes can ask for millions of nodes, which is allowed but takes long.
bool names_many_hosts(std::string_view text);

}  // namespace gridwright::fuzz
