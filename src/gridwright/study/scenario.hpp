#pragma once

#include <span>
#include <string>
#include <vector>

#include <gridwright/core/settings.hpp>

namespace gridwright {

/// The declaration of every setting that a scenario can have.
const Setting& scenario_declaration();

/// Whether a command's input is a scenario rather than a log.
bool is_scenario_file(const std::string& path);

/// The settings that a command's inputs give: at most one scenario file, and any logs as its workload.
Settings read_scenario(std::span<const std::string> inputs, const Setting& declaration = scenario_declaration());

/// Every setting of the tree that has a value, depth first.
std::vector<const Settings*> settings_with_values(const Settings& settings);

/// An option that is valid, but has no effect on the model.
class IdleSetting : public InputError {
 public:
  IdleSetting(std::string key, const Place& place, std::string_view message)
      : InputError(place, "{}", message), key_(std::move(key)) {}

  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string key_;
};

/// Call once the model has read its settings. Throws IdleSetting if an option set one that had no effect, and returns
/// notices for those that a file set.
std::vector<std::string> check_settings_were_used(const Settings& settings);

}  // namespace gridwright
