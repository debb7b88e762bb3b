#include <algorithm>
#include <array>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/csv_writer.hpp>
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

CpuRecording read_cpu_recording(const std::string& path) {
  Input input(path);
  return read_cpu_recording(input);
}

CpuRecording read_cpu_recording(Input& input) {
  constexpr std::array<std::string_view, 2> columns{"actor", "operations"};
  const auto header = find_csv_header(input.head(), [](auto name) { return is_one_of(name, "actor operations"); });
  if (!header || !std::ranges::equal(header->names, columns, equal_ignoring_case))
    throw InputError(Place{input.name(), 1}, "a recording of CPU time begins with 'actor,operations'");
  input.skip(header->length);
  const std::size_t first_line = input.line();
  const CsvNumbers numbers(input.head(), header->separator);
  const std::string text = input.read_all();

  CpuRecording recording;
  std::string scratch;
  for (CsvRows rows(text, header->separator); rows.next();) {
    try {
      const std::span<const std::string_view> cells = rows.cells();
      const double operations = cells.size() == 2 ? parse_number(numbers.plain(cells[1], scratch)).value_or(-1) : -1;
      if (operations < 0) throw InputError("a row holds an actor's name and its operations, 0 or more");
      recording[std::string(unguarded_csv_text(cells[0]))].push_back(operations);
    } catch (const InputError& fault) {
      throw InputError(Place{input.name(), first_line + count_lines({text.data(), rows.position()})}, "{}",
                       fault.what());
    }
  }
  return recording;
}

}  // namespace gridwright
