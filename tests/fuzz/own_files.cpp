// Gridwright's own kinds of file, other than scenarios and job tables.
#include <algorithm>
#include <filesystem>

#include <gridwright/core/text.hpp>
#include <gridwright/formats/datum_text.hpp>
#include <gridwright/formats/file_kind.hpp>
#include <gridwright/report/html.hpp>
#include <gridwright/report/report.hpp>
#include <gridwright/study/actor_files.hpp>
#include <gridwright/study/usage/rates_file.hpp>

#include "parsers.hpp"

/// Without the page's script, which would need the web tools.
std::string gridwright::page_html(const Datum& page) { return to_json_line(page); }

namespace gridwright::fuzz {

bool rates(std::string_view /*format*/, const std::string& text) {
  Input input("fuzz", text);
  const Rates read = read_rates(input, {.origin = 0});
  for (const Grant& grant : read.allocations) require(grant.granted >= 0, "no grant is negative");
  return true;
}

bool cpu_recording(std::string_view /*format*/, const std::string& text) {
  Input input("fuzz", text);
  for (const auto& [actor, bursts] : read_cpu_recording(input))
    require(std::ranges::min(bursts) >= 0, "no work is negative");
  return true;
}

bool json(std::string_view /*format*/, const std::string& text) {
  const Datum datum = from_json(text);
  const std::string line = to_json_line(datum);
  require(to_json_line(from_json(to_json(datum))) == line, "JSON reads back as it was written");
  return true;
}

bool any_file(std::string_view /*format*/, const std::string& text) {
  require(!to_string(kind_of_file(text)).empty(), "every kind of file has a name");
  return true;
}

/// Form feeds divide the text into these files.
bool result_folder(std::string_view /*format*/, const std::string& text) {
  std::string_view rest = text;
  std::filesystem::path file;
  for (const char* name : {"summary.json", "jobs.csv", "scenario.toml", "links.csv", "topology.csv", "imbalance.csv"})
    file = scratch_file(name, take_until(rest, '\f'));
  const std::vector<std::string> folders(text.size() % 4 == 0 ? 2 : 1, file.parent_path().string());
  static_cast<void>(report_of_folders(folders, {.is_anonymous = text.size() % 3 == 0}));
  return true;
}

}  // namespace gridwright::fuzz
