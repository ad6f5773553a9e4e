#include "check/report/source_files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "common/base/immortal.h"

namespace tenure {
namespace {

std::vector<std::string> read_lines(const std::string& file) {
  struct stat status = {};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return {};
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(file.c_str(), "re"), std::fclose);
  std::vector<std::string> lines;
  char* buffer = nullptr;
  for (size_t capacity = 0; stream && getline(&buffer, &capacity, stream.get()) >= 0;) {
    std::string& line = lines.emplace_back(buffer);
    line.erase(line.find_last_not_of(" \t\r\n") + 1);
  }
  std::free(buffer);
  return lines;
}

std::span<const std::string> source_lines(const std::string& file) {
  static constinit std::mutex mutex;
  static Immortal<std::map<std::string, std::vector<std::string>>> files;
  const std::lock_guard lock(mutex);
  const auto [known, is_new] = files->try_emplace(file);
  if (is_new)
    known->second = read_lines(file);
  return known->second;
}

}  // namespace

std::optional<std::string> source_line(const std::string& file, int line) {
  const std::span<const std::string> lines = source_lines(file);
  const size_t index = line - size_t{1};
  return index < lines.size() ? std::optional(lines[index]) : std::nullopt;
}

std::string short_path(const std::string& file) {
  const std::unique_ptr<char, void (*)(void*)> here(getcwd(nullptr, 0), std::free);
  const std::string folder = here ? fmt::format("{}/", here.get()) : "./";
  if (file.starts_with(folder))
    return file.substr(folder.size());
  return file.starts_with("./") ? file.substr(2) : file;
}

std::string format_place(const SourceFrame& place) {
  const std::string text = fmt::format("{}:{}", short_path(place.file), place.line);
  return place.column != 0 ? fmt::format("{}:{}", text, place.column) : text;
}

}  // namespace tenure
