#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <gridwright/core/settings.hpp>
#include <gridwright/study/result.hpp>

namespace gridwright {

struct SimulateOptions {
  std::vector<std::string> by;       ///< Each adds a breakdown `by_KEY` to the summary.
  std::optional<Settings> baseline;  ///< Adds a `comparison` with it over `seeds`.
  std::size_t seeds = 1;
  bool is_matched = false;  ///< Without a baseline, adds how well the replay matches its log.
  bool is_audited = false;
  std::optional<std::string> folder;  ///< Where to save the result.
  std::function<void(const std::vector<std::string>&)> on_notices = [](const std::vector<std::string>&) {};
};

/// The whole of the `simulate` command. It resolves `settings`. Throws InputError.
Result simulate(Settings& settings, const SimulateOptions& options);

}  // namespace gridwright
