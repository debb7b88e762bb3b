// One program fuzzes every parser: `fuzz --format=NAME`, with libFuzzer's own options.
#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <stdexcept>

#include <unistd.h>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>

#include "parsers.hpp"

namespace gridwright::fuzz {
namespace {

/// Any other folder of seeds is a log, named as `gridwright inspect` names its format.
constexpr auto parsers = std::to_array<std::pair<std::string_view, Parser*>>({
    {"slurm-config", slurm_config},
    {"maui-config", maui_config},
    {"simgrid-xml step-trace transfers", platform_file},
    {"optorsim workflow-plan", data_file},
    {"quantity", quantity},
    {"date", date},
    {"host-list", host_list},
    {"distribution", distribution},
    {"job-filter", job_filter},
    {"node-request", node_request},
    {"scenario", scenario},
    {"assignments", assignments},
    {"study-options", study_option},
    {"modeller-request", form},
    {"rates", rates},
    {"cpu-recording", cpu_recording},
    {"json", json},
    {"file-kind", any_file},
    {"result-folder", result_folder},
});

std::string_view chosen_format;

Parser* parser_of(std::string_view format) {
  if (format.starts_with("place-")) return placement_file;
  const auto* const row = std::ranges::find_if(parsers, [&](const auto& it) { return is_one_of(format, it.first); });
  return row == parsers.end() ? log_file : row->second;
}

struct ScratchFolder {
  ScratchFolder() { std::filesystem::create_directory(path); }
  ~ScratchFolder() { std::filesystem::remove_all(path); }

  std::filesystem::path path = fmt::format("scratch-{}", getpid());
};

}  // namespace

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

std::string scratch_file(std::string_view name, std::string_view text) {
  static const ScratchFolder folder;
  const std::filesystem::path path = folder.path / name;
  // A file system may flush a file that is overwritten.
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << text;
  return path.string();
}

}  // namespace gridwright::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  constexpr std::string_view option = "--format=";
  for (const std::string_view word : std::span(*words, *count)) {
    if (word.starts_with(option)) gridwright::fuzz::chosen_format = word.substr(option.size());
  }
  gridwright::fuzz::require(!gridwright::fuzz::chosen_format.empty(),
                            "give --format and the name of a folder of seeds");
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace gridwright::fuzz;
  constexpr int keep_out_of_corpus = -1;
  Parser* const parser = parser_of(chosen_format);
  try {
    return parser(chosen_format, {data, data + size}) ? 0 : keep_out_of_corpus;
  } catch (const gridwright::InputError&) {
    // A refused log may be of another format by now.
    return parser == log_file ? keep_out_of_corpus : 0;
  }
}
