#pragma once

#include <gridwright/core/scope.hpp>
#include <gridwright/core/settings.hpp>
#include <gridwright/storage/timeline.hpp>

namespace gridwright {

/// The `volumes` table.
Setting volumes_setting();

/// The scenario's `config`, checked as Cinder's options.
class CinderConfig {
 public:
  /// Throws InputError for an option that Cinder's scheduler does not have.
  explicit CinderConfig(const Scope& scenario);

  [[nodiscard]] Scope options() { return Scope(settings_).table("config"); }

  /// Like `check_settings_were_used`.
  [[nodiscard]] std::vector<std::string> check_all_were_used() const;

 private:
  Settings settings_;
};

/// What `method` goes by. `table` is `volumes` or one of its schedulers, and `options` are Cinder's.
VolumeRules read_volume_rules(const Scope& table, const Scope& options, Method method, const Storage& storage);

/// Says what the rules make of any hints.
void note_hints(const Storage& storage, const Scope& options, const VolumeRules& rules,
                std::vector<std::string>& notices);

/// Says how often Cinder would have thrown, if ever.
void note_unweighable(std::size_t count, std::vector<std::string>& notices);

}  // namespace gridwright
