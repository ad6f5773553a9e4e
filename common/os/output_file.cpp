#include "common/os/output_file.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <memory>

#include "common/base/descriptor_number.h"
#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/messages.h"

namespace tenure {
namespace {

constexpr std::string_view kProcessId = "%p";
constexpr std::string_view kLiteral = "%%p";

std::string expand(std::string_view pattern, std::string_view process_id) {
  std::string path;
  while (!pattern.empty()) {
    const bool is_literal = pattern.starts_with(kLiteral);
    const bool is_id = pattern.starts_with(kProcessId);
    path += is_literal ? kProcessId : is_id ? process_id : pattern.substr(0, 1);
    pattern.remove_prefix(is_literal ? kLiteral.size() : is_id ? kProcessId.size() : 1);
  }
  return path;
}

}  // namespace

Result<OpenFile> OpenFile::open(std::string path, int flags) {
  const int fd =
      above_standard_streams(::open(path.c_str(), flags | O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (fd < 0)
    return fail("cannot write {}: {}", path, std::strerror(errno));
  return OpenFile(std::move(path), fd);
}

OpenFile::~OpenFile() {
  if (fd_ >= 0)
    close(fd_);
}

Status OpenFile::write(std::string_view text, OnFailure on_failure) {
  size_t done = 0;
  for (ssize_t written = 0; done < text.size() && written >= 0;
       done += std::max<ssize_t>(written, 0))
    written = TEMP_FAILURE_RETRY(::write(fd_, &text[done], text.size() - done));
  if (done == text.size())
    return {};

  const char* const reason = std::strerror(errno);
  struct stat file{};
  const bool is_regular = fstat(fd_, &file) == 0 && S_ISREG(file.st_mode);
  const char* outcome = "";
  if (is_regular && on_failure == OnFailure::kRemoveFile && unlink(path_.c_str()) == 0)
    outcome = "; it was removed";
  // Not if another process has added to the file since.
  else if (is_regular && lseek(fd_, 0, SEEK_CUR) == file.st_size &&
           ftruncate(fd_, file.st_size - done) == 0)
    outcome = "; it is as it was before";
  const Failure failure = fail("cannot write {}: {}{}", path_, reason, outcome);
  fail_the_run(failure.value().message);
  return failure;
}

std::optional<OutputFile> OutputFile::from_environment(const char* name) {
  const std::optional<std::string> value = env::text(name);
  if (!value)
    return std::nullopt;
  const std::string_view pattern = trim(*value);
  const std::unique_ptr<char, void (*)(void*)> folder(get_current_dir_name(), std::free);
  return OutputFile(pattern.starts_with('/') || !folder ? "" : fmt::format("{}/", folder.get()),
                    std::string(pattern));
}

std::string OutputFile::path() const { return path_for(getpid()); }

std::string OutputFile::path_for(pid_t process) const {
  return folder_ + expand(pattern_, std::to_string(process));
}

bool OutputFile::is_per_process() const { return expand(pattern_, "") != expand(pattern_, "0"); }

Status OutputFile::append(std::string_view text) const {
  return TENURE_TRY(OpenFile::open(path(), O_APPEND)).write(text, OpenFile::OnFailure::kUndoWrite);
}

Status OutputFile::replace(std::string_view text) const {
  return TENURE_TRY(OpenFile::open(path(), O_TRUNC)).write(text, OpenFile::OnFailure::kRemoveFile);
}

}  // namespace tenure
