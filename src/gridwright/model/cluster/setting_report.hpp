#pragma once

#include <cstdint>
#include <string>

#include <gridwright/core/error.hpp>

namespace gridwright {

/// What a scheduler's setting does in a simulation.
enum class Effect : std::uint8_t {
  modelled,
  irrelevant,    ///< To scheduling, or under the rest of this configuration.
  not_modelled,  ///< It affects the real scheduler, and not the simulated one.
  unknown,
};

struct SettingReport {
  std::string name;
  std::string value;
  Place place;  ///< A line of a file; or, with no line, an option.
  Effect effect = Effect::unknown;
  std::string remark;
};

/// A value of `config.KEY`, which goes on top of a scheduler's files.
struct Override {
  std::string key;  ///< Without `config.`.
  std::string value;
  Place place;
};

/// A file of a scheduler's configuration.
struct ConfigFile {
  std::string path;
  std::string text;
};

}  // namespace gridwright
