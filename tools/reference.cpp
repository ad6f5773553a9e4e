#include "tools/reference.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "common/base/text.h"

namespace tenure::tool {
namespace {

constexpr std::string_view kNotesOnOptions =
    "A name in brackets is the variable that does the same. In a file name, %p is the process id. "
    "TENURE_DEBUG=all traces every step.";

/// Adds `text` to `line` from the column `indent` on, and breaks it to fit a terminal.
std::string wrap(std::string line, size_t indent, std::string_view text) {
  constexpr size_t kWidth = 80;
  std::string lines;
  if (!line.empty() && line.size() + 2 > indent)
    lines = std::exchange(line, "") + '\n';
  for (const std::string_view word : split(text, " ")) {
    if (line.size() > indent && line.size() + word.size() >= kWidth)
      lines += std::exchange(line, "") + '\n';
    line.resize(line.size() > indent ? line.size() + 1 : indent, ' ');
    line += word;
  }
  return lines + line + '\n';
}

/// Commands or options, each under the heading of its task.
template <class Item>
std::string list_by_task(const std::vector<Item>& items, size_t indent, const auto& title_of) {
  std::string text;
  std::string_view task;
  for (const Item& item : items) {
    if (std::exchange(task, item.task) != item.task)
      text += fmt::format("\n{}:\n", task);
    text += wrap("  " + title_of(item), indent, item.description);
  }
  return text;
}

std::vector<std::string> usage_of(const CommandReference& command) {
  std::vector<std::string> ways;
  for (const std::string_view way : split(command.usage, "\n"))
    ways.push_back(fmt::format("tenure {} {}", command.name, way));
  return ways;
}

std::string replace_each(std::string_view text, std::string_view letters, std::string_view format) {
  std::string result;
  for (const char c : text)
    result += letters.find(c) == std::string_view::npos ? std::string(1, c)
                                                        : fmt::format(fmt::runtime(format), c);
  return result;
}

/// Makes the text one line of a manual page, whatever character it begins with.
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

std::string help_text(const Reference& reference, std::string_view command_name) {
  constexpr size_t kCommandColumn = 11;
  constexpr size_t kOptionColumn = 26;
  const auto command = std::ranges::find(reference.commands, command_name, &CommandReference::name);
  if (command == reference.commands.end())
    return fmt::format("{}\nUsage: tenure COMMAND [OPTIONS] ...\n       tenure --version\n{}\n{}",
                       wrap("", 0, reference.description),
                       list_by_task(reference.commands, kCommandColumn,
                                    [](const CommandReference& each) { return each.name; }),
                       wrap("", 0, reference.notes));
  const auto title_of = [](const OptionReference& option) {
    return join(option.names, ", ") + (option.value.empty() ? "" : ' ' + option.value);
  };
  return fmt::format(
      "{}.\n\nUsage: {}\n{}\n{}", command->description, join(usage_of(*command), "\n       "),
      list_by_task(command->options, kOptionColumn, title_of), wrap("", 0, kNotesOnOptions));
}

std::string manual_page(const Reference& reference) {
  std::string page = fmt::format(
      ".TH TENURE 1 \"\" \"Tenure {}\"\n.SH NAME\ntenure \\- compile, run and check OpenMP offload "
      "programs\n.SH SYNOPSIS\n.B tenure\n.I COMMAND\n.RI [ OPTIONS ]\n.RI [ ARG ...]\n"
      ".SH DESCRIPTION\n{}\n.PP\n{}\n.PP\n{}\n.SH COMMANDS\n",
      reference.version, roff(reference.description), roff(reference.notes), roff(kNotesOnOptions));
  for (const CommandReference& command : reference.commands) {
    page += fmt::format(".SS tenure {}\n{}.\n", command.name, roff(command.description));
    for (const std::string& way : usage_of(command))
      page += fmt::format(".PP\n{}\n", roff(way));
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
