#include "tools/fc/job.h"

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "common/base/text.h"
#include "common/jit/child_process.h"

namespace tenure::fc {
namespace {

/// flang says this of every version after 3.1, which has no `target`.
constexpr std::string_view kNotice = "warning: OpenMP support for version";

void show(std::string_view messages) {
  for (const std::string_view line : split(messages, "\n"))
    if (!line.starts_with(kNotice))
      fmt::print(stderr, "{}\n", line);
}

}  // namespace

std::vector<Job> Job::parse(std::string_view listing) {
  std::vector<Job> jobs;
  for (const std::string_view line : split(listing, "\n")) {
    if (!line.starts_with(" \""))
      continue;
    Words& words = jobs.emplace_back().words;
    bool is_quoted = false;
    for (size_t at = 0; at < line.size(); ++at) {
      is_quoted ^= line[at] == '"';
      if (is_quoted && line[at] == '"')
        words.emplace_back();
      else if (is_quoted)
        words.back() += line[line[at] == '\\' && at + 1 < line.size() ? ++at : at];
    }
  }
  return jobs;
}

Result<std::vector<Job>> Job::of(Words command) {
  command.emplace_back("-###");
  const Finished driver = TENURE_TRY(run_to_end(command, {}));
  std::vector<Job> jobs = parse(driver.errors);
  const bool has_failed = driver.status != 0 || jobs.empty();
  for (const std::string_view line : split(driver.errors, "\n"))
    if (!line.starts_with(' ') && (line.find("error: ") != std::string_view::npos))
      show(line);
  if (has_failed)
    return fail("{} does not take these arguments", command.front());
  return jobs;
}

bool Job::has(std::string_view flag) const { return std::ranges::count(words, flag) != 0; }

std::string Job::value_of(std::string_view flag) const {
  const auto found = std::ranges::find(words, flag);
  return words.end() - found > 1 ? found[1] : "";
}

Job& Job::drop(std::string_view flag, size_t values) {
  for (auto at = words.begin(); (at = std::find(at, words.end(), flag)) != words.end();)
    at = words.erase(at, at + std::min<ptrdiff_t>(1 + values, words.end() - at));
  return *this;
}

Job& Job::add(const Words& more) {
  words.insert(std::ranges::find(words, "-x"), more.begin(), more.end());
  return *this;
}

Job& Job::read(const std::string& language, const std::filesystem::path& file) {
  drop("-x", 2).words.insert(words.end(), {"-x", language, file});
  return *this;
}

Status Job::run(Warnings warnings) const {
  return conclude(TENURE_TRY(run_to_end(words, {})), warnings);
}

Status Job::conclude(const Finished& finished, Warnings warnings) const {
  if (finished.status != 0 || warnings == Warnings::kShown)
    show(finished.errors);
  if (finished.status != 0)
    return fail("{} {}", std::filesystem::path(words.front()).filename().string(),
                finished.describe_failure());
  return {};
}

Result<std::string> read_text(const std::filesystem::path& file) {
  const Pages pages = TENURE_TRY(map_file(file.c_str()));
  return std::string(as_text(pages.get()));
}

Status write_text(const std::filesystem::path& file, std::string_view text) {
  if (!(std::ofstream(file) << text << std::flush))
    return fail("cannot write {}", file.string());
  return {};
}

}  // namespace tenure::fc
