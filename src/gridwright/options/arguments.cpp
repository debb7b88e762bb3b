#include <algorithm>
#include <array>
#include <utility>

#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/units.hpp>
#include <gridwright/options/arguments.hpp>

namespace gridwright {
namespace {

/// Options that other programs, or other commands, have taught people to type.
struct Habit {
  std::string_view typed;
  std::string_view needs;  ///< The option that the remedy uses.
  std::string_view remedy;
};

constexpr auto habits = std::to_array<Habit>({
    {"--start --starttime --since --begin -S", "from", "did you mean '--from'?"},
    {"--end --endtime --until -E", "to", "did you mean '--to'?"},
    {"--group-by --per", "by", "did you mean '--by'?"},
    {"--timezone --zone", "tz", "did you mean '--tz'?"},
    {"--partition", "queue", "did you mean '--queue'?"},
    {"--project", "account", "did you mean '--account'?"},
    {"--output -o", "out", "did you mean '--out'?"},
    {"--out --output -o", "format", "redirect the result, as in --format csv > FILE"},
    {"--csv --json", "format", "give --format csv or --format json"},
    {"--nodes", "config", "add nodes with --set nodes.new.like=NODE --set nodes.new.count=N, or give --cores"},
    {"--strategy --broker", "config", "give --set broker.strategy=NAME"},
    {"--user --group --account --queue --partition --qos", "filter", "give a --filter, such as 'user = alice'"},
    {"--vary", "config", "'gridwright sweep' and 'gridwright tune' vary settings"},
    {"--config", "route", "give the configuration files as inputs"},
});

}  // namespace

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

std::optional<double> quantity_option(const Arguments& arguments, std::string_view option,
                                      const std::function<std::optional<double>(std::string_view)>& parse,
                                      std::string_view expected, double least, double most) {
  const std::optional<std::string> typed = arguments.value(option);
  if (!typed) return std::nullopt;
  const std::optional<double> value = parse(*typed);
  if (!value || *value < least || *value > most)
    throw InputError("--{}: expected {}, not {}", option, expected, quote(*typed));
  return value;
}

std::optional<double> parse_share(std::string_view text) {
  const bool is_percent = text.ends_with('%');
  const std::optional<double> number = parse_number(trim(text.substr(0, text.size() - (is_percent ? 1 : 0))));
  return number ? std::optional(*number / (is_percent ? 100 : 1)) : number;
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
  const auto* const habit = std::ranges::find_if(habits, [&](const Habit& each) {
    return is_one_of(name, each.typed) && contains(options, each.needs, &Option::name);
  });
  throw InputError("{} has no option {}; {}", command, quote(name),
                   habit != habits.end() ? std::string(habit->remedy) : suggest(name, names));
}

}  // namespace gridwright
