#pragma once

#include <cstdint>
#include <string_view>

namespace gridwright {

/// The files that are neither logs nor job tables.
enum class FileKind : std::uint8_t {
  unknown,
  scenario,
  configuration,
  rates,
  platform,
  wfformat,
  workflow,
  allocation,
  processors,
  plan,
  pools,
  volumes,
  volume_types,
  zones,
  transfers,
  summary,
  optorsim_grid,
  optorsim_jobs,
  other_json,
};

/// By the start of a text that is known to be no log. Matrices, traces and bare numbers have no marks, and are unknown.
FileKind kind_of_file(std::string_view head);

/// Whether the start of a JSON text has that key, at any depth.
bool has_json_key(std::string_view json, std::string_view key);

std::string_view to_string(FileKind kind);

/// How a file of that kind is given to a command.
std::string_view use_of(FileKind kind);

}  // namespace gridwright
