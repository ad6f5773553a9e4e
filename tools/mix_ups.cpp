#include "tools/mix_ups.h"

#include <unistd.h>

#include <algorithm>

#include "check/report/channel.h"
#include "common/base/bytes.h"
#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "common/ownership/system.h"
#include "tools/embedded_images.h"
#include "tools/source_program.h"

namespace tenure::tool {
namespace {

/// Whether one letter is wrong, missing or extra, or two are swapped. Case and dashes do not count.
bool is_slip_for(std::string typed, std::string meant) {
  typed = to_lower(typed);
  std::erase(typed, '-');
  std::erase(meant, '-');
  const auto [typed_rest, meant_rest] = std::ranges::mismatch(typed, meant);
  std::string one(typed_rest, typed.end());
  std::string other(meant_rest, meant.end());
  for (; !one.empty() && !other.empty() && one.back() == other.back(); other.pop_back())
    one.pop_back();
  return (one.size() <= 1 && other.size() <= 1) ||
         (one.size() == 2 && other == std::string(one.rbegin(), one.rend()));
}

std::string advice_for_source(const std::filesystem::path& source) {
  return fmt::format("`tenure check {}`, which builds it and looks for bugs", source.string());
}

std::string hint_for_command(const Reference& reference, const std::string& word) {
  if (is_source_file(word))
    return advice_for_source(word);
  if (word.find('/') != std::string::npos)
    return fmt::format("`tenure run -- {0}` to run it, or `tenure check -- {0}` to look for bugs",
                       word);
  for (const CommandReference& command : reference.commands) {
    if (is_slip_for(word, command.name))
      return fmt::format("`tenure {}`", command.name);
    for (const OptionReference& option : command.options)
      if (command.name == "run" && option.names.front() == "--" + word)
        return fmt::format("`tenure run --{}`", word);
  }
  return "`tenure --help`";
}

std::string hint_for_option(const Reference& reference, const std::string& command,
                            const std::string& name) {
  if (command.empty() && name == "--check")
    return "`tenure check`";
  std::vector<std::string> owners;
  std::string slip_for;
  for (const CommandReference& each : reference.commands) {
    for (const OptionReference& option : each.options) {
      if (std::ranges::count(option.names, name) != 0)
        owners.push_back(fmt::format("`tenure {}`", each.name));
      else if (each.name == command && is_slip_for(name, option.names.front()))
        slip_for = option.names.front();
    }
  }
  if (!owners.empty())
    return fmt::format("{}, which {} it", join(owners, " or "),
                       owners.size() == 1 ? "has" : "have");
  if (!slip_for.empty())
    return slip_for;
  if (command == "check" && !name.starts_with("--"))
    return "give a compiler's flags to `tenure cc --check`, and check the program that it makes";
  return fmt::format("`tenure {}--help`", command.empty() ? "" : command + ' ');
}

bool has_only_gpu_images(const std::filesystem::path& program) {
  const Result<Pages> file = map_file(program.c_str());
  if (!file)
    return false;
  const std::vector<Result<Image>> images = find_embedded_images(file->get());
  const auto is_for_host = [](const Result<Image>& image) {
    return image && image->target() == Target::kHost;
  };
  return std::ranges::none_of(images, is_for_host) &&
         (!images.empty() || architecture_for_cuda(file->get()));
}

}  // namespace

Failure refuse_command(const Reference& reference, const std::string& word) {
  std::vector<std::string> names;
  std::ranges::transform(reference.commands, std::back_inserter(names), &CommandReference::name);
  return fail("there is no command \"{}\": the commands are {}\n  try: {}", word, join(names, ", "),
              hint_for_command(reference, word));
}

Failure refuse_option(const Reference& reference, const std::string& command,
                      const std::string& word) {
  return fail("tenure {}has no option {}\n  try: {}", command.empty() ? "" : command + ' ', word,
              hint_for_option(reference, command, word.substr(0, word.find('='))));
}

void warn_of_late_option(const std::string& word, const std::string& program) {
  print_warning(
      fmt::format("{0} comes after {1}, so it is passed to that program\n  try: put it before {1} "
                  "if it is meant for tenure, or else put -- there",
                  word, program));
}

Status refuse_options_for_running(std::span<const std::string> words) {
  for (const std::string& word : words)
    if (word.substr(0, word.find('=')) == "--sim")
      return fail(
          "tenure {} has no option --sim\n  try: --for nvidia or --for amd; the same program runs "
          "on hardware and on a software GPU",
          words.front());
  return {};
}

Status refuse_to_run_source(const std::filesystem::path& program) {
  if (!is_source_file(program) || access(program.c_str(), X_OK) == 0)
    return {};
  return fail("{} is a source file, and `tenure run` takes a program\n  try: {}", program.string(),
              advice_for_source(program));
}

void warn_of_idle_checks(const Options& options,
                         const std::optional<std::filesystem::path>& program) {
  // Under `tenure check`, both variables are its own doing.
  if (env::text(kCollectorVariable))
    return;
  const bool guards_host = options.check || env::flag("TENURE_CHECK").value_or(false);
  const bool watches_gpus = env::flag("TENURE_CHECKS").value_or(false);
  const bool has_software_gpu = !options.software_gpus.empty();
  constexpr std::string_view kAdvice = "try: `tenure check -- PROGRAM`";
  if (guards_host && !(watches_gpus && has_software_gpu) &&
      (has_software_gpu || (program && has_only_gpu_images(*program))))
    print_warning(fmt::format(
        "{} guards only the host device's memory, and finds no races in a GPU's kernels\n  {}",
        options.check ? "--check" : "TENURE_CHECK", kAdvice));
  else if (watches_gpus && !guards_host && !has_software_gpu)
    print_warning(
        fmt::format("TENURE_CHECKS needs a software GPU, so no kernel is checked\n  {}", kAdvice));
}

void warn_of_gccs_runtime(const Options& options, const std::filesystem::path& program) {
  if (!options.transfers && !options.profile)
    return;
  const Result<Pages> file = map_file(program.c_str());
  const auto mentions = [&](std::string_view name) {
    return file && tenure::as_text(file->get()).find(name) != std::string_view::npos;
  };
  if (mentions("GOMP_offload_register") && !mentions("libomptarget.so"))
    print_warning(fmt::format("{} uses GCC's runtime, whose work {} cannot see", program.string(),
                              options.transfers ? "--transfers" : "--profile"));
}

}  // namespace tenure::tool
