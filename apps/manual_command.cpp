#include <array>

#include <gridwright/core/error.hpp>
#include <gridwright/core/text.hpp>
#include <gridwright/core/version.hpp>

#include "command.hpp"
#include "printing.hpp"

// The man page and the shells' completions, from the same declarations as --help.
namespace gridwright::cli {
namespace {

using Commands = std::vector<Command>;
using Escapes = std::initializer_list<std::pair<char, std::string_view>>;

std::string escaped(std::string_view text, Escapes escapes) {
  std::string out;
  for (const char& c : text) {
    std::string_view replacement(&c, 1);
    for (const auto& [special, escape] : escapes) {
      if (c == special) replacement = escape;
    }
    out += replacement;
  }
  return out;
}

/// Blank-separated; empty unless the option's value is one of a few words.
std::string choices_of(const Option& option) {
  const bool are_words = option.value.find('|') != std::string_view::npos && to_lower(option.value) == option.value;
  return are_words ? join(split(option.value, "|"), " ") : "";
}

bool takes_path(const Option& option) { return is_one_of(option.value, "FILE DIR"); }

std::string man_page(const Commands& commands) {
  const auto roff = [](std::string_view text) {
    return "\\&" + escaped(text, {{'\\', "\\e"}, {'-', "\\-"}, {'\'', "\\(aq"}, {'\n', "\n\\&"}});
  };
  std::string page = fmt::format(R"(.TH GRIDWRIGHT 1 "" "gridwright {}"
.SH NAME
gridwright \- replay, bill and study the jobs of clusters and grids
.SH SYNOPSIS
.B gridwright
.I COMMAND
.RI [ INPUT ...]
.RI [ OPTION ...]
.SH DESCRIPTION
Results go to standard output, and notices to standard error.
Every command takes \fB\-\-help\fR, and \fBgridwright \-\-version\fR prints the version.
.SH COMMANDS
)",
                                 version());
  for (const Command& command : commands) {
    page += fmt::format(".SS gridwright {} {}\n{}.\n", command.name, command.inputs, roff(command.summary));
    if (!command.inputs.empty()) page += fmt::format(".TP\n.I {}\n{}\n", command.inputs, roff(command.inputs_help));
    for (const Option& option : command.options) {
      page += fmt::format(".TP\n\\fB\\-\\-{}\\fR \\fI{}\\fR\n{}{}\n", roff(option.name), roff(option.value),
                          roff(option.help), option.repeats ? " (may be repeated)" : "");
    }
    page += fmt::format(".PP\nExample:\n.IP\n.na\n.nh\n{}\n.hy\n.ad\n", roff(command.example));
  }
  return page + R"(.SH EXIT STATUS
0 if done, 2 for bad usage or input, and 1 for anything else.
.SH SEE ALSO
The manual and the examples are in \fIshare/doc/gridwright\fR under the prefix of the installation.
)";
}

std::string bash_completion(const Commands& commands) {
  std::string names;
  std::string values;
  std::string options;
  for (const Command& command : commands) {
    names += fmt::format("{} ", command.name);
    options += fmt::format("    {}:*:-*) words='", command.name);
    for (const Option& option : command.options) {
      options += fmt::format("--{} ", option.name);
      if (const std::string choices = choices_of(option); !choices.empty())
        values += fmt::format("    {}:--{}:*) words='{}' ;;\n", command.name, option.name, choices);
    }
    options += "--help' ;;\n";
  }
  return fmt::format(R"sh(_gridwright() {{
  local words=
  case ${{COMP_WORDS[1]}}:$3:$2 in
{}{}  esac
  if ((COMP_CWORD == 1)); then words='{}--help --version'; fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _gridwright gridwright gridwright-mpi
)sh",
                     values, options, names);
}

std::string zsh_completion(const Commands& commands) {
  const auto plain = [](std::string_view text) {
    return escaped(text, {{'\'', "'\\''"}, {'\\', "\\\\"}, {'[', "\\["}, {']', "\\]"}, {':', "\\:"}});
  };
  std::string names;
  std::string cases;
  for (const Command& command : commands) {
    names += fmt::format("  '{}:{}'\n", command.name, plain(command.summary));
    cases += fmt::format("  {}) _arguments --help", command.name);
    for (const Option& option : command.options) {
      cases += fmt::format(" \\\n    '{}--{}[{}]", option.repeats ? "*" : "", option.name, plain(option.help));
      const std::string choices = choices_of(option);
      const std::string action = takes_path(option) ? "_files" : choices.empty() ? " " : "(" + choices + ")";
      cases += option.value.empty() ? "'" : fmt::format(":{}:{}'", plain(option.value), action);
    }
    cases += command.inputs.empty() ? " ;;\n" : " '*:input:_files' ;;\n";
  }
  return fmt::format(R"sh(#compdef gridwright gridwright-mpi
local -a names=(
{})
if ((CURRENT == 2)); then _describe command names; return; fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)sh",
                     names, cases);
}

void print_manual(const Arguments& arguments) {
  constexpr std::array writers{man_page, bash_completion, zsh_completion};
  print(writers[arguments.choice("as", {"man", "bash", "zsh"})](all_commands()));
}

}  // namespace

Command manual_command() {
  return {.name = "manual",
          .summary = "Print the man page, or the completions for a shell",
          .options = {{"as", "man|bash|zsh", "What to print; the man page by default"}},
          .example = "gridwright manual --as bash",
          .run = print_manual};
}

}  // namespace gridwright::cli
