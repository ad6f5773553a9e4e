#include "common/process/output_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "common/process/environment.h"

namespace tenure {
namespace {

Status write_file(const std::string& path, const char* mode, std::string_view text) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), mode), std::fclose);
  if (!file || std::setvbuf(file.get(), nullptr, _IONBF, 0) != 0 ||
      std::fwrite(text.data(), 1, text.size(), file.get()) != text.size())
    return fail("cannot write {}: {}", path, std::strerror(errno));
  return {};
}

}  // namespace

std::optional<OutputFile> OutputFile::from_environment(const char* name) {
  const std::optional<std::string> path = env::text(name);
  if (!path)
    return std::nullopt;
  const std::unique_ptr<char, void (*)(void*)> folder(get_current_dir_name(), std::free);
  if (path->starts_with('/') || !folder)
    return OutputFile(*path);
  return OutputFile(fmt::format("{}/{}", folder.get(), *path));
}

std::string OutputFile::path() const {
  std::string path = pattern_;
  for (size_t at = 0; (at = path.find("%p", at)) != std::string::npos;)
    path.replace(at, 2, std::to_string(getpid()));
  return path;
}

Status OutputFile::append(std::string_view text) const { return write_file(path(), "ae", text); }

Status OutputFile::replace(std::string_view text) const { return write_file(path(), "we", text); }

}  // namespace tenure
