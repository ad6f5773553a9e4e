#include "common/ownership/system.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "common/base/descriptor_number.h"

namespace tenure {
namespace {

Result<Pages> map(size_t bytes, int protection, int flags, int fd) {
  void* start = mmap(nullptr, bytes, protection, flags, fd, 0);
  if (start == MAP_FAILED)
    return fail_with_errno("mmap");
  return Pages({static_cast<std::byte*>(start), bytes});
}

}  // namespace

Failure fail_with_errno(std::string_view call) {
  return fail(errno == ENOMEM ? Error::Kind::kOutOfMemory : Error::Kind::kOther, "{} failed: {}",
              call, std::strerror(errno));
}

Status CloseDescriptor::operator()(int fd) const {
  // Linux releases the descriptor even when it is interrupted.
  if (close(fd) != 0 && errno != EINTR)
    return fail_with_errno("close");
  return {};
}

Result<Descriptor> own_descriptor(int fd, std::string_view call) {
  fd = above_standard_streams(fd);
  if (fd < 0)
    return fail_with_errno(call);
  return Descriptor(fd);
}

Result<Descriptor> create_memory_file(const char* name, Bytes contents) {
  Descriptor file = TENURE_TRY(own_descriptor(memfd_create(name, MFD_CLOEXEC), "memfd_create"));
  const int fd = file.get();
  for (size_t done = 0; done < contents.size();) {
    const ssize_t written =
        TEMP_FAILURE_RETRY(pwrite(fd, contents.data() + done, contents.size() - done, done));
    if (written < 0)
      return fail_with_errno("pwrite");
    done += written;
  }
  return file;
}

Status Unmap::operator()(std::span<std::byte> pages) const {
  if (munmap(pages.data(), pages.size()) != 0)
    return fail_with_errno("munmap");
  return {};
}

Result<Pages> map_pages(size_t bytes) {
  return map(bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

Result<Pages> reserve_pages(size_t bytes) {
  return map(bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

Result<Pages> map_file(const char* path) {
  const int fd = above_standard_streams(open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (fd < 0)
    return fail("cannot open {}: {}", path, std::strerror(errno));
  const Descriptor file(fd);
  struct stat status{};
  if (fstat(fd, &status) != 0)
    return fail_with_errno("fstat");
  if (!S_ISREG(status.st_mode))
    return fail("{} is not a regular file", path);
  if (status.st_size == 0)
    return Pages();
  return map(status.st_size, PROT_READ, MAP_PRIVATE, fd);
}

}  // namespace tenure
