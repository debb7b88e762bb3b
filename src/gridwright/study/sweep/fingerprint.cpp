#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>

#include <gridwright/core/lists.hpp>
#include <gridwright/core/random.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/version.hpp>
#include <gridwright/model/job_columns.hpp>
#include <gridwright/study/result_files.hpp>
#include <gridwright/study/sweep/fingerprint.hpp>

namespace gridwright {
namespace {

class Digest {
 public:
  void add(std::uint64_t bits) { state_ = Random::mix(state_ + bits + 1); }
  void add(std::string_view text) { add(std::hash<std::string_view>()(text)); }

  /// A pipe cannot be read again; its jobs are added instead.
  void add_file(const std::string& path) {
    if (std::error_code missing; !std::filesystem::is_regular_file(path, missing)) return;
    std::ifstream file(path, std::ios::binary);
    std::string block(std::size_t{1} << 16, 0);
    while (file.read(block.data(), std::ssize(block)).gcount() > 0) add({block.data(), std::size_t(file.gcount())});
  }

  void add(const JobTable& jobs) {
    for (const JobColumn& column : job_columns()) {
      for (Row row = 0; column.is_in(jobs) && row < jobs.size(); ++row) {
        column.is_textual() ? add(column.text(jobs, row)) : add(std::bit_cast<std::uint64_t>(column.number(jobs, row)));
      }
    }
  }

  /// Of the policy of one's own that a value names, if it does.
  void add_edition(const Setting& setting, std::string_view value) {
    for (const Supplied& own : setting.supplied) {
      if (setting.type != SettingType::choice || !equal_ignoring_case(own.value, value)) continue;
      own.edition.empty() ? add_file("/proc/self/exe") : add(own.edition);
    }
  }

  /// Options may come in any order, but that of entries matters.
  void add(const Settings& settings) {
    add(settings.key());
    for (const std::string& value : settings.values())
      settings.declaration().type == SettingType::path ? add_file(value) : add(value);
    for (const std::string& value : settings.values()) add_edition(settings.declaration(), value);
    std::vector<const Settings*> children = settings.children();
    if (!settings.is_entry_list()) std::ranges::sort(children, {}, &Settings::name);
    for (const Settings* child : children) add(*child);
  }

  [[nodiscard]] std::string text() const { return fmt::format("{:016x}", state_); }

 private:
  std::uint64_t state_ = 0;
};

std::vector<std::string> paths_of(const Axis& axis, const Setting& root) {
  std::vector<std::string> paths;
  for (std::size_t i = 0; Settings(root).at(axis.key(), {}).declaration().type == SettingType::path && i < axis.size();
       ++i) {
    Settings alone(root);
    if (!axis.value(i).empty()) alone.set(axis.key(), axis.value(i), {});
    append_all(paths, inputs_of(alone));
  }
  return paths;
}

}  // namespace

std::string fingerprint(const Variants& variants) {
  Digest digest;
  digest.add(version());
  digest.add(variants.scenario());
  digest.add(variants.files({}).jobs);
  for (const Axis& axis : variants.axes()) {
    digest.add(axis.key());
    const Setting& setting = Settings(variants.scenario().declaration()).at(axis.key(), {}).declaration();
    for (std::size_t i = 0; i < axis.size(); ++i) {
      digest.add(axis.value(i));
      digest.add_edition(setting, axis.value(i));
    }
    for (const std::string& path : paths_of(axis, variants.scenario().declaration())) digest.add_file(path);
  }
  return digest.text();
}

std::vector<std::string> input_paths(const Variants& variants, WithScenario with) {
  std::vector<std::string> paths = inputs_of(variants.scenario(), with);
  for (const Axis& axis : variants.axes()) append_all(paths, paths_of(axis, variants.scenario().declaration()));
  return paths;
}

}  // namespace gridwright
