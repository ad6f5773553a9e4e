#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace tenure {

/// Moves a new descriptor of ours away from the numbers of standard input, output and error. A
/// program that has closed those still prints to them. Gives -1 and errno as the call did.
inline int above_standard_streams(int fd) {
  if (fd < 0 || fd > STDERR_FILENO)
    return fd;
  const int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(fd);
  return moved;
}

}  // namespace tenure
