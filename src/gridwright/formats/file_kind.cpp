#include <algorithm>
#include <array>

#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/formats/file_kind.hpp>
#include <gridwright/formats/maui/maui_config.hpp>
#include <gridwright/formats/placement/plan_reader.hpp>
#include <gridwright/formats/platform/simgrid_xml.hpp>
#include <gridwright/formats/platform/transfer_csv.hpp>
#include <gridwright/formats/slurm/slurm_config.hpp>
#include <gridwright/formats/storage/storage_reader.hpp>
#include <gridwright/formats/table_fields.hpp>

namespace gridwright {
namespace {

using enum FileKind;

struct Words {
  std::string_view name;
  std::string_view use;
};

/// In the order of FileKind.
constexpr auto words = std::to_array<Words>({
    {"unknown", ""},
    {"scenario", "give it a name that ends in .toml"},
    {"a scheduler's configuration", "give it to 'simulate' with --config"},
    {"rates and allocations", "give it to 'usage' with --rates"},
    {"SimGrid platform", "name it in a scenario's platform.file"},
    {"WfFormat", "give it to 'place' or 'simulate'"},
    {"workflow", "give it to 'place'"},
    {"allocation problem", "give it to 'place'"},
    {"processors", "give it to 'place' with --processors"},
    {"plan", "name it in a scenario's workflow.plan"},
    {"storage pools", "give it to 'place' with --pools"},
    {"volumes", "give it to 'place', and the pools with --pools"},
    {"volume types", "give it to 'place' with --volume-types"},
    {"zones", "give it to 'place' with --zones"},
    {"transfers", "name it in a scenario's workload.transfers"},
    {"result summary", "give its folder to 'report' or 'usage'"},
    {"OptorSim grid", "give 'simulate' the parameters file that names it"},
    {"OptorSim jobs", "give 'simulate' the parameters file that names it"},
    {"other JSON", "logs in JSON are those of sacct and Batsim"},
});

FileKind kind_of_json(std::string_view head) {
  const auto has = [&](auto... keys) { return (has_json_key(head, keys) || ...); };
  if (has("gridwright") && has("format_version")) return summary;
  if (has("workflow") && has("tasks")) return wfformat;
  if (has("exec_cost")) return has("edges") ? workflow : allocation;
  if (has("assignment")) return plan;
  if (has("capabilities", "pools")) return pools;
  if (has("edges")) return workflow;
  if (has("traffic")) return allocation;
  if (has("speed")) return processors;
  if (has("volumes", "size", "Size", "size_gb")) return volumes;
  if (has("volume_types", "extra_specs", "Properties", "volume_backend_name")) return volume_types;
  return has("Zone") ? zones : other_json;
}

std::vector<std::string_view> lines_of(std::string_view head) {
  std::vector<std::string_view> lines = split(head, "\n");
  std::erase_if(lines, [](std::string_view line) { return line.starts_with('#'); });
  return lines;
}

/// No scenario begins with these keys.
bool is_rates(std::string_view first_line) {
  const std::vector<std::string_view> parts = split(first_line, "[]=");
  return first_line.find_first_of("[=") != std::string_view::npos && !parts.empty() &&
         is_one_of(parts.front(), "currency decimals rate allocation");
}

bool is_toml(std::string_view first_line) {
  take_while(first_line, [](char c) { return c == '['; });
  const bool has_key = !take_while(first_line, [](char c) { return is_letter(c) || c == '_' || c == '.'; }).empty();
  return has_key && (first_line.starts_with(" =") || first_line == "]" || first_line == "]]");
}

/// Each site has three or four figures, and one for each site. A short SWF file has some that are -1.
bool is_optorsim_grid(const std::vector<std::string_view>& lines) {
  return lines.size() > 1 && std::ranges::all_of(lines, [&](std::string_view line) {
           const std::vector<std::string_view> figures = split(line, " \t");
           return (figures.size() == lines.size() + 3 || figures.size() == lines.size() + 4) &&
                  parse_number(figures.front()) && line.find('-') == std::string_view::npos;
         });
}

}  // namespace

FileKind kind_of_file(std::string_view head) {
  const std::vector<std::string_view> lines = lines_of(head);
  if (lines.empty()) return FileKind::unknown;
  const std::string_view first = lines.front();
  if (is_rates(first)) return rates;
  if (is_simgrid_platform(head)) return platform;
  if (first.starts_with('{') || first == "[" || first.starts_with("[{") || first.starts_with("[ {") ||
      first.starts_with("//"))
    return kind_of_json(head);
  if (first.starts_with("\\begin{")) return optorsim_jobs;
  if (transfer_fields().fit(head)) return transfers;
  if (volume_fields().fit(head)) return volumes;
  if (plan_fields().fit(head)) return plan;
  if (slurm::is_config(head) || maui::is_config(head)) return configuration;
  if (is_toml(first)) return scenario;
  return is_optorsim_grid(lines) ? optorsim_grid : FileKind::unknown;
}

bool has_json_key(std::string_view json, std::string_view key) {
  const std::string quoted = fmt::format("\"{}\"", key);
  for (std::size_t at = 0; (at = json.find(quoted, at)) != std::string_view::npos;) {
    if (trim(json.substr(at += quoted.size())).starts_with(':')) return true;
  }
  return false;
}

std::string_view to_string(FileKind kind) { return words[static_cast<std::size_t>(kind)].name; }

std::string_view use_of(FileKind kind) { return words[static_cast<std::size_t>(kind)].use; }

}  // namespace gridwright
