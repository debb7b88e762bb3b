#pragma once

#include <string>

#include <gridwright/core/settings.hpp>
#include <gridwright/engine/actors/virtual_grid.hpp>
#include <gridwright/formats/input.hpp>

// The files of a program on a virtual grid. Every fault in one is an InputError.
namespace gridwright {

/// From a scenario's `platform`, `network` and `seed`, or from a SimGrid platform in XML.
VirtualGrid read_virtual_grid(const std::string& path);

/// From what `read_scenario` gave, after any changes.
VirtualGrid read_virtual_grid(Settings& settings);

class TableFields;

const TableFields& cpu_recording_fields();

/// As CSV with the columns `actor` and `operations`.
void write_cpu_recording(const CpuRecording& recording, const std::string& path);
CpuRecording read_cpu_recording(const std::string& path);
CpuRecording read_cpu_recording(Input& input);

}  // namespace gridwright
