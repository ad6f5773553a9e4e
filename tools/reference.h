#pragma once

// --help, the manual page and the shells' completions. All are made from the table that parses the
// command line.

#include <string>
#include <string_view>
#include <vector>

namespace tenure::tool {

struct OptionReference {
  /// With their dashes.
  std::vector<std::string> names;
  /// "FILE", or words between bars such as "nvidia|amd". Empty for a flag.
  std::string value;
  std::string description;
  /// The heading that it is listed under.
  std::string task;
};

struct CommandReference {
  std::string name;
  std::string description;
  std::string task;
  /// A line for each way to call it, with what follows its name.
  std::string usage;
  std::vector<OptionReference> options;
};

struct Reference {
  std::string version;
  std::string description;
  std::string notes;
  std::vector<CommandReference> commands;
};

/// If no command has that name, it lists the commands.
std::string help_text(const Reference& reference, std::string_view command_name);
std::string manual_page(const Reference& reference);
std::string bash_completion(const Reference& reference);
std::string zsh_completion(const Reference& reference);

}  // namespace tenure::tool
