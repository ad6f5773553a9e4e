#pragma once

// The manual page and the shells' completions, made from the table that parses the command line.

#include <string>
#include <vector>

namespace tenure::tool {

struct OptionReference {
  /// With their dashes.
  std::vector<std::string> names;
  /// "FILE", or words between bars such as "nvidia|amd". Empty for a flag.
  std::string value;
  std::string description;
};

struct CommandReference {
  std::string name;
  std::string description;
  std::vector<OptionReference> options;
};

struct Reference {
  std::string version;
  std::string description;
  std::string notes;
  std::vector<CommandReference> commands;
};

std::string manual_page(const Reference& reference);
std::string bash_completion(const Reference& reference);
std::string zsh_completion(const Reference& reference);

}  // namespace tenure::tool
