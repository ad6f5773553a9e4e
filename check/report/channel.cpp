#include "check/report/channel.h"

#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

namespace tenure {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFrame, file, line, column, function)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding::Note, text, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, kind, severity, variable, location, other_location,
                                   mapped_at, allocated_at, context, count, headline, notes, advice)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, kernels, has_data, findings, suppressed, limits,
                                   is_interrupted)

namespace {

sockaddr_un address_of(const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  // A first byte of zero makes the name abstract.
  name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
  return address;
}

int open_socket() { return socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0); }

}  // namespace

bool send_to_collector(const std::string& name, const Tally& part) {
  // Unlike JSON's text, CBOR carries paths that are not UTF-8.
  const std::vector<uint8_t> bytes = nlohmann::json::to_cbor(part);
  const sockaddr_un address = address_of(name);
  const int sender = open_socket();
  const ssize_t sent =
      TEMP_FAILURE_RETRY(sendto(sender, bytes.data(), bytes.size(), MSG_NOSIGNAL,
                                reinterpret_cast<const sockaddr*>(&address), sizeof address));
  close(sender);
  return sent >= 0;
}

Result<Collector> Collector::open() {
  Collector collector(open_socket());
  uint64_t random = 0;
  getentropy(&random, sizeof random);
  collector.name_ = fmt::format("tenure-{}-{:x}", getpid(), random);
  const sockaddr_un address = address_of(collector.name_);
  const int on = 1;
  if (collector.socket_ < 0 ||
      setsockopt(collector.socket_, SOL_SOCKET, SO_PASSCRED, &on, sizeof on) != 0 ||
      bind(collector.socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return fail("cannot open a socket for findings: {}", std::strerror(errno));
  return collector;
}

Collector::Collector(Collector&& other) noexcept
    : socket_(std::exchange(other.socket_, -1)), name_(std::move(other.name_)) {}

Collector::~Collector() { close(socket_); }

std::optional<Collector::Message> Collector::receive() const {
  for (ssize_t size = 0;
       (size = recv(socket_, nullptr, 0, MSG_PEEK | MSG_TRUNC | MSG_DONTWAIT)) >= 0;) {
    std::vector<uint8_t> bytes(size);
    iovec payload{bytes.data(), bytes.size()};
    // There is room only for the sender's credentials, which come first.
    alignas(cmsghdr) std::byte control[CMSG_SPACE(sizeof(ucred))] = {};
    msghdr message{.msg_iov = &payload,
                   .msg_iovlen = 1,
                   .msg_control = control,
                   .msg_controllen = sizeof control};
    if (recvmsg(socket_, &message, 0) < 0)
      break;
    ucred sender{};
    std::memcpy(&sender, control + CMSG_LEN(0), sizeof sender);
    // A command may change its user only if it starts as root, or in order to become root.
    if (sender.uid != getuid() && sender.uid != 0 && getuid() != 0)
      continue;
    try {
      return Message{sender.pid, nlohmann::json::from_cbor(bytes).get<Tally>()};
    } catch (const nlohmann::json::exception&) {
      continue;
    }
  }
  return std::nullopt;
}

}  // namespace tenure
