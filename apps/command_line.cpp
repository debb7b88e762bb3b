#include <algorithm>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <gridwright/core/error.hpp>
#include <gridwright/core/lists.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/version.hpp>
#include <gridwright/options/typed_paths.hpp>

#include "command.hpp"

namespace gridwright::cli {
namespace {

std::string dashed(const Option& option) { return "--" + std::string(option.name); }

bool has_optional_input(const Command& command) { return command.inputs.starts_with('['); }

/// CLI11 would show every input as optional, as it is not the one to check them.
class HelpFormatter final : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string_view operands) : operands_(operands) { label("Positionals", "Inputs"); }

  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return fmt::format("Usage: {}\n", trim(name + " " + operands_));
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_size() == 0 || option->get_positional() ? "" : " " + option->get_type_name();
  }

 private:
  std::string operands_;
};

void declare(CLI::App& app, const Command& command, std::vector<std::string>& inputs) {
  CLI::App* parser = app.add_subcommand(std::string(command.name), std::string(command.summary));
  parser->group("Commands")->footer(fmt::format("Example:\n  {}", command.example));
  parser->formatter(std::make_shared<HelpFormatter>(
      trim(fmt::format("{}{}", command.inputs, command.options.empty() ? "" : " [OPTIONS]"))));
  if (!command.inputs.empty()) {
    const std::string name(split(command.inputs, "[].").front());
    parser->add_option(name, inputs, std::string(command.inputs_help))->type_name("");
  }
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      parser->add_flag(dashed(option))->description(std::string(option.help))->disable_flag_override();
      continue;
    }
    CLI::Option* declared = parser->add_option(dashed(option))->description(std::string(option.help));
    declared->type_name(std::string(option.value))->allow_extra_args(false)->take_all();
  }
}

Arguments collect(const CLI::App& parser, const Command& command, Arguments arguments) {
  for (const Option& option : command.options) {
    const CLI::Option* given = parser.get_option(dashed(option));
    if (given->count() > 1 && !option.repeats && !option.value.empty())
      throw InputError("{} is given more than once; give it one {}", dashed(option), option.value);
    if (given->count() > 0) arguments.options.emplace(option.name, given->results());
  }
  for (const std::string& extra : parser.remaining()) {
    if (extra == "--") continue;
    check_option(command.name, extra.substr(0, extra.find('=')), command.options);
    throw InputError("{} did not expect {}; see --help", command.name, quote(extra));
  }
  const bool settings_may_give_inputs =
      parser.get_option_no_throw("--config") != nullptr && (arguments.has("config") || arguments.has("set"));
  if (!command.inputs.empty() && arguments.inputs.empty() && !settings_may_give_inputs &&
      !has_optional_input(command)) {
    throw InputError("{} needs {}. For example:\n  {}", command.name, split(command.inputs, ".").front(),
                     command.example);
  }
  return arguments;
}

/// The remedy if `--set` was refused what only `--vary` takes.
std::string_view vary_remedy(std::string_view message, const Command& command, const Arguments& arguments) {
  if (!message.starts_with("--set:") || !contains(command.options, "vary", &Option::name)) return {};
  const auto is_refused_list = [&](std::string_view value) {
    take_until(value, '=');
    const auto npos = std::string_view::npos;
    return (value.find(',') != npos || value.find("..") != npos) && message.find(quote(value)) != npos;
  };
  return std::ranges::any_of(arguments.values("set"), is_refused_list) ? "; for several values, give --vary" : "";
}

void run(const Command& command, const Arguments& arguments) {
  try {
    command.run(arguments);
  } catch (const InputError& fault) {
    throw InputError("{}{}", with_typed_path(fault.what(), arguments), vary_remedy(fault.what(), command, arguments));
  }
}

}  // namespace

void run_command_line(const std::vector<Command>& commands, int argc, char** argv, const Setting& declaration) {
  CLI::App app("Replay, bill and study the jobs of clusters and grids.", "gridwright");
  app.set_version_flag("--version", fmt::format("gridwright {}", version()));
  app.allow_extras()->require_subcommand(0, 1);
  app.formatter(std::make_shared<HelpFormatter>("COMMAND [INPUT...] [OPTIONS]"));
  app.footer("Each command has its own --help.\n\nExample:\n  gridwright simulate examples/cluster.swf");
  std::vector<std::string> inputs;
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    declare(app, command, inputs);
    names.push_back(command.name);
  }

  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  std::ranges::reverse(words);  // As CLI11 takes them.
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return;
  } catch (const CLI::ParseError& fault) {
    // CLI11 words this as "--cores: 1 required N missing".
    const std::string_view cause = fault.what();
    if (cause.ends_with(" missing"))
      throw InputError("{} needs a value; see --help", printable(split(cause, ":").front()));
    throw InputError("{}; see --help", printable(cause));
  }
  if (const std::vector<std::string> extras = app.remaining(); !extras.empty()) {
    throw InputError("unknown command {}; {}", quote(extras.front()), suggest(extras.front(), names));
  }
  for (const Command& command : commands) {
    const CLI::App* parser = app.get_subcommand(std::string(command.name));
    if (parser->parsed()) return run(command, collect(*parser, command, {inputs, {}, &declaration}));
  }
  throw InputError("name a command.\n\n{}", trim(app.help()));
}

}  // namespace gridwright::cli
