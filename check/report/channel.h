#pragma once

// How the processes of a run tell `tenure check` what they find. Each part of a tally is sent as it
// arises, so it does not matter how a process ends.
//
// The channel is a datagram socket with an abstract name. So it leaves no file behind, and it is
// found by processes whose parents have closed every descriptor.

#include <sys/types.h>

#include <optional>
#include <string>

#include "check/report/tally.h"
#include "common/base/error.h"

namespace tenure {

/// The variable that holds the name.
inline constexpr const char* kCollectorVariable = "TENURE_COLLECTOR";

/// False if nobody listens: the collector has ended, or is on another machine.
TENURE_PROCESS_WIDE bool send_to_collector(const std::string& name, const Tally& part);

/// The receiving end.
class TENURE_PROCESS_WIDE Collector {
 public:
  struct Message {
    pid_t process = 0;
    Tally part;
  };

  static Result<Collector> open();
  Collector(Collector&& other) noexcept;
  ~Collector();

  const std::string& name() const { return name_; }
  /// It is readable while a message waits.
  int descriptor() const { return socket_; }
  /// It does not wait. What other users send is dropped.
  std::optional<Message> receive() const;

 private:
  explicit Collector(int socket) : socket_(socket) {}

  int socket_;
  std::string name_;
};

}  // namespace tenure
