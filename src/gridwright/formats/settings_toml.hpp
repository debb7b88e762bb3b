#pragma once

#include <string>

#include <gridwright/core/settings.hpp>
#include <gridwright/formats/input.hpp>

// The settings tree as TOML.
namespace gridwright {

/// Adds a file's values to the tree. Relative paths start at `folder`. Throws InputError with the line.
void read_settings(Input& input, const std::string& folder, Settings& settings);

/// The values that a model has read, defaults included, as a file that gives the same model again.
std::string resolved_toml(const Settings& settings);

/// The values that were given and no others, as a file to be kept in `folder`.
std::string given_toml(const Settings& settings, const std::string& folder);

}  // namespace gridwright
