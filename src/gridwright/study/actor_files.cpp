#include <algorithm>
#include <array>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/formats/csv_writer.hpp>
#include <gridwright/formats/table_reader.hpp>
#include <gridwright/study/actor_files.hpp>
#include <gridwright/study/grid/grid_setup.hpp>
#include <gridwright/study/grid/platform_settings.hpp>
#include <gridwright/study/scenario.hpp>

namespace gridwright {

VirtualGrid read_virtual_grid(const std::string& path) {
  if (!is_scenario_file(path) && !to_lower(path).ends_with(".xml"))
    throw InputError(Place{path}, "a virtual grid is a scenario (.toml) or a SimGrid platform (.xml)");
  Settings settings = read_scenario(std::array{path});
  return read_virtual_grid(settings);
}

VirtualGrid read_virtual_grid(Settings& settings) {
  const Scope scenario(settings);
  VirtualGrid grid;
  grid.platform = read_platform(scenario, grid.notices);
  if (!grid.platform || grid.hosts().empty()) throw scenario.error("platform", "actors need a [platform] with hosts");
  for (const std::string_view table : {"workload", "broker", "control"}) {
    if (scenario.has(table)) throw scenario.error(table, "a virtual grid runs only actors; leave this out");
  }
  GridSetup setup = set_up_grid(scenario, Workload(), {}, grid.platform, grid.notices);
  grid.flow_rules = setup.flow_rules;
  grid.background = std::move(setup.background);
  grid.seed = setup.seed;
  append_all(grid.notices, check_settings_were_used(settings));
  return grid;
}

void write_cpu_recording(const CpuRecording& recording, const std::string& path) {
  OutputFile file(path);
  CsvWriter table(file, "actor,operations");
  for (const auto& [actor, bursts] : recording) {
    for (const double operations : bursts) table.row(actor, operations);
  }
  file.commit();
}

const TableFields& cpu_recording_fields() {
  static const TableFields fields("a recording of CPU time",
                                  {{"actor", CellType::text, "", true}, {"operations", CellType::number, "", true}});
  return fields;
}

CpuRecording read_cpu_recording(const std::string& path) {
  Input input(path);
  return read_cpu_recording(input);
}

CpuRecording read_cpu_recording(Input& input) {
  enum Field : std::uint8_t { actor, operations };
  CpuRecording recording;
  read_rows(input, TableReader(input, cpu_recording_fields(), {}),
            [&](const TableRow& row) { recording[std::string(row.text(actor))].push_back(row.number(operations)); });
  return recording;
}

}  // namespace gridwright
