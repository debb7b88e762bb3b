#include "command.hpp"

#include <algorithm>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>

namespace gridwright::cli {

std::optional<std::string> Arguments::value(std::string_view option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::nullopt : std::optional(found->second.back());
}

std::vector<std::string> Arguments::values(std::string_view option) const {
  const auto found = options.find(option);
  return found == options.end() ? std::vector<std::string>() : found->second;
}

std::vector<std::string> Arguments::items(std::string_view option) const {
  std::vector<std::string> all;
  for (const std::string& list : values(option)) {
    for (const std::string_view item : split(list, ",")) all.emplace_back(item);
  }
  return all;
}

std::size_t Arguments::choice(std::string_view option, const std::vector<std::string_view>& choices) const {
  const std::string typed = value(option).value_or(std::string(choices.front()));
  const auto found = std::ranges::find(choices, to_lower(typed));
  if (found == choices.end())
    throw InputError("--{}: unknown value {}; {}", option, quote(typed), suggest(typed, choices));
  return found - choices.begin();
}

}  // namespace gridwright::cli
