#include <algorithm>
#include <utility>

#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/options/arguments.hpp>

namespace gridwright {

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

std::size_t count_option(const Arguments& arguments, std::string_view option, std::size_t otherwise, std::size_t least,
                         std::size_t most) {
  const std::optional<std::string> typed = arguments.value(option);
  if (!typed) return otherwise;
  const std::int64_t count = parse_integer(*typed).value_or(-1);
  if (std::cmp_less(count, least)) {
    throw InputError("--{}: expected a whole number of at least {}, not {}", option, least, quote(*typed));
  }
  if (std::cmp_greater(count, most)) throw InputError("--{}: the most is {}, not {}", option, most, quote(*typed));
  return count;
}

std::size_t threads_of(const Arguments& arguments) {
  constexpr std::size_t most_threads = 1024;
  return count_option(arguments, threads_option.name, 0, 1, most_threads);
}

void check_option(std::string_view command, std::string_view name, std::span<const Option> options) {
  std::vector<std::string> known;
  for (const Option& option : options) known.push_back(fmt::format("--{}", option.name));
  if (contains(known, name)) return;
  const std::vector<std::string_view> names(known.begin(), known.end());
  throw InputError("{} has no option {}; {}", command, quote(name), suggest(name, names));
}

}  // namespace gridwright
