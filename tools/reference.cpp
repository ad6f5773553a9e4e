#include "tools/reference.h"

#include <fmt/core.h>

#include "common/base/text.h"

namespace tenure::tool {
namespace {

std::string replace_each(std::string_view text, std::string_view letters, std::string_view format) {
  std::string result;
  for (const char c : text)
    result += letters.find(c) == std::string_view::npos ? std::string(1, c)
                                                        : fmt::format(fmt::runtime(format), c);
  return result;
}

/// One line, which may begin with any character.
std::string roff(std::string_view text) {
  return "\\&" + replace_each(replace_each(replace_each(text, "\\", "\\e"), "-", "\\-"), "\n", " ");
}

/// Empty unless the option's value is one of a list.
std::string choices_of(const OptionReference& option) {
  return option.value.find('|') != std::string::npos ? replace_each(option.value, "|", " ") : "";
}

std::string zsh_quoted(std::string_view description) {
  return replace_each(replace_each(description, "[]:\\", "\\{}"), "'", "'\\''");
}

}  // namespace

std::string manual_page(const Reference& reference) {
  std::string page = fmt::format(
      ".TH TENURE 1 \"\" \"Tenure {}\"\n.SH NAME\ntenure \\- compile, run and check OpenMP offload "
      "programs\n.SH SYNOPSIS\n.B tenure\n.I COMMAND\n.RI [ OPTIONS ]\n.RI [ ARG ...]\n"
      ".SH DESCRIPTION\n{}\n.PP\n{}\n.SH COMMANDS\n",
      reference.version, roff(reference.description), roff(reference.notes));
  for (const CommandReference& command : reference.commands) {
    page += fmt::format(".SS tenure {}\n{}\n", command.name, roff(command.description));
    for (const OptionReference& option : command.options)
      page += fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(join(option.names, ", ")),
                          roff(option.value), roff(option.description));
  }
  return page + ".SH SEE ALSO\nThe full manual is in\n.I share/doc/tenure\nof the installation.\n";
}

std::string bash_completion(const Reference& reference) {
  std::vector<std::string> commands;
  std::string values;
  std::string options;
  for (const CommandReference& command : reference.commands) {
    commands.push_back(command.name);
    options += fmt::format("    {}:*:-*) words='", command.name);
    for (const OptionReference& option : command.options) {
      options += join(option.names, " ") + ' ';
      if (!option.value.empty())
        for (const std::string& name : option.names)
          values +=
              fmt::format("    {}:{}:*) words='{}' ;;\n", command.name, name, choices_of(option));
    }
    options += "--help' ;;\n";
  }
  // With no words to offer, bash completes file names.
  return fmt::format(R"(_tenure() {{
  local words='' typed=${{COMP_WORDS[COMP_CWORD]}}
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *' -- '* ]] || return 0
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$typed in
{}{}  esac
  ((COMP_CWORD > 1)) || words='{} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}}
complete -o bashdefault -o default -F _tenure tenure
)",
                     values, options, join(commands, " "));
}

std::string zsh_completion(const Reference& reference) {
  std::string commands;
  std::string cases;
  for (const CommandReference& command : reference.commands) {
    commands += fmt::format("    '{}:{}'\n", command.name, zsh_quoted(command.description));
    cases += fmt::format("  {}) _arguments -S \\\n", command.name);
    for (const OptionReference& option : command.options) {
      const std::string choices = choices_of(option);
      const std::string action = !choices.empty()        ? ":value:(" + choices + ")"
                                 : !option.value.empty() ? ":value:_files"
                                                         : "";
      for (const std::string& name : option.names)
        cases += fmt::format("    '*{}{}[{}]{}' \\\n", name, action.empty() ? "" : "=",
                             zsh_quoted(option.description), action);
    }
    cases += "    '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef tenure
if ((CURRENT == 2)); then
  local -a commands=(
{}  )
  _describe command commands
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     commands, cases);
}

}  // namespace tenure::tool
