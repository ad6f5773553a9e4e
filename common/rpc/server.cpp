#include "common/rpc/server.h"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "common/base/backoff.h"
#include "common/image/references.h"
#include "common/os/messages.h"
#include "common/plugin_set/call_in_progress.h"
#include "common/rpc/calls.h"
#include "common/settings/settings.h"

namespace tenure::rpc {
namespace {

constexpr uint16_t kLibcTag = 'c' << 8;
/// The OpenMP device runtime's. Its one call, with the number 0, runs a host function.
constexpr uint16_t kOffloadTag = 'o' << 8;

constexpr uint64_t kDefaultHeapBytes = uint64_t{256} << 20;

/// How long an ending may take. With none, even a kernel that stops at once would be late.
std::chrono::seconds grace_period() {
  return std::max(settings().exit_timeout, std::chrono::seconds(1));
}

struct Client {
  DeviceRange record;
  bool has_tags;
};

/// From 20 the device runtime defines the client itself, and it stays in images that never call.
Result<std::optional<Client>> find_client(Device& device, Module& module, const Image& image) {
  constexpr const char* kRecord = "__llvm_rpc_client";
  constexpr size_t kRecordBytesIn19 = 552;
  if (const auto record = TENURE_TRY(module.find_global(kRecord));
      record && may_use(image, kRecord))
    return Client{*record, true};
  if (const auto pointer = TENURE_TRY(module.find_global("__llvm_libc_rpc_client"))) {
    Client client{.record = {.size = kRecordBytesIn19}};
    TENURE_TRY(device.download_and_wait(writable_bytes_of(client.record.start), pointer->start));
    return client;
  }
  return std::nullopt;
}

/// With a port for each resident warp, no warp waits for one that a stalled warp holds.
uint32_t port_count(const DeviceProperties& device) {
  return std::min(device.compute_units * device.max_warps_per_compute_unit, kMostPorts);
}

/// Teardown would wait for the kernel for ever.
[[noreturn]] void leave_kernel_running(std::string_view why, Server::Ending ending) {
  std::fflush(nullptr);
  print_error(fmt::format("{}, so the process ends and leaves the device to the driver", why));
  if (ending.is_abort)
    std::abort();
  std::_Exit(ending.status);
}

}  // namespace

void Server::end_process() {
  const std::optional<Ending> ending = take_ending();
  if (!ending)
    return;
  if (ending->is_abort) {
    std::fflush(nullptr);
    std::abort();
  }
  // This is the kernel's own exit, made with no lock held, and so teardown may run.
  const CallInProgress::InKernel scope;
  std::exit(ending->status);
}

Result<std::unique_ptr<Server>> Server::start_if_needed(Device& device, Module& module,
                                                        const Image& image, OnEnding on_ending) {
  const std::optional<Client> client = TENURE_TRY(find_client(device, module, image));
  if (!client)
    return nullptr;

  const DeviceProperties& properties = device.properties();
  Buffer port_memory = TENURE_TRY(device.allocate_buffer(
      Ports::bytes_for(port_count(properties), properties.warp_size), MemoryKind::kPinned));
  const uint64_t heap_bytes = settings().heap_size.value_or(kDefaultHeapBytes);
  Buffer heap_memory =
      TENURE_TRY(in_context(device.allocate_buffer(heap_bytes),
                            "making the heap for RPC malloc (see LIBOMPTARGET_HEAP_SIZE)"));

  std::unique_ptr<Server> server(new Server(device, module, on_ending, client->has_tags,
                                            std::move(port_memory), std::move(heap_memory),
                                            heap_bytes));
  const std::vector<uint64_t> record =
      TENURE_TRY(client_record(server->ports_, client->record.size));
  TENURE_TRY(device.upload_and_wait(client->record.start, std::as_bytes(std::span(record))));
  TENURE_TRY(server->start_thread());
  TENURE_TRACE(kImage, "serving {} RPC ports on {}", server->ports_.count, device.label());
  return server;
}

Server::Server(Device& device, Module& module, OnEnding on_ending, bool has_tags,
               Buffer port_memory, Buffer heap_memory, uint64_t heap_bytes)
    : device_(device),
      module_loaded_(module.loaded()),
      on_ending_(on_ending),
      has_tags_(has_tags),
      port_memory_(std::move(port_memory)),
      heap_memory_(std::move(heap_memory)),
      ports_(Ports::lay_out(port_memory_.address().pointer(), port_count(device.properties()))),
      heap_({heap_memory_.address(), heap_bytes}, device.driver().heap_checker()) {}

Server::~Server() {
  device_.pending_work().wait_for_users(module_loaded_);
  is_stopping_ = true;
  thread_ = {};
  for (const uint64_t bytes : heap_.live_sizes())
    device_.note_reclaimed({.kind = name_of(Resource::kAllocation),
                            .bytes = bytes,
                            .variable = "malloc in device code"});
}

Status Server::Join::operator()(pthread_t thread) const {
  if (const int error = pthread_join(thread, nullptr))
    return fail("pthread_join failed: {}", std::strerror(error));
  return {};
}

Status Server::start_thread() {
  // The thread inherits the mask, and the program's signals are not for it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const auto body = [](void* server) -> void* {
    static_cast<Server*>(server)->run();
    return nullptr;
  };
  const int error = pthread_create(&thread, nullptr, body, this);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (error != 0)
    return fail("cannot start the RPC server's thread: {}", std::strerror(error));
  thread_ = Owner<Join>(thread);
  return {};
}

void Server::run() {
  for (Backoff backoff; !is_stopping_;) {
    if (serve_waiting_calls())
      backoff = {};
    else
      backoff.pause();
    if (stage_ == Stage::kEndingKnown && Clock::now() > ending_deadline_)
      leave_kernel_running(fmt::format("a kernel on {} called {} but has not finished",
                                       device_.label(), ending_.is_abort ? "abort" : "exit"),
                           ending_);
  }
  // A kernel can finish before we have seen a call that has no reply.
  serve_waiting_calls();
}

bool Server::serve_waiting_calls() {
  bool has_served = false;
  for (uint32_t index = 0; index < ports_.count; ++index) {
    if (ports_.is_with_server(index)) {
      Port port(ports_, index, device_.properties().warp_size, is_stopping_);
      serve(port);
      has_served = true;
    }
  }
  return has_served;
}

void Server::serve(Port& port) {
  const auto [lanes, opcode, tag] = port.header();
  TENURE_TRACE(kLaunch, "RPC call {} from lanes {:#x} on {}", opcode, lanes, device_.label());
  const auto call = static_cast<Call>(opcode);
  const bool is_libc = !has_tags_ || tag == kLibcTag;
  if (is_libc) {
    switch (call) {
      case Call::kMalloc: return serve_malloc(port);
      case Call::kFree: return serve_free(port);
      case Call::kExit: return serve_ending(port, false);
      case Call::kAbort: return serve_ending(port, true);
      default:
        if (serve_without_device(call, port))
          return;
    }
  } else if (tag == kOffloadTag && opcode == 0) {
    serve_without_device(Call::kHostFunction, port);
    return;
  }
  const std::string_view function = is_libc ? function_behind(call) : "";
  leave_kernel_running(fmt::format("a kernel on {} waits for the unsupported RPC call {:#x}{}",
                                   device_.label(), (has_tags_ ? uint32_t{tag} << 16 : 0) | opcode,
                                   function.empty() ? "" : fmt::format(" ({})", function)),
                       {.status = EXIT_FAILURE});
}

void Server::serve_malloc(Port& port) {
  port.send([&](Packet& packet, uint32_t) {
    const std::optional<DeviceAddress> block = heap_.allocate(packet[0]);
    if (!block)
      print_warning(
          fmt::format("malloc on {} gave null: its heap is full (see "
                      "LIBOMPTARGET_HEAP_SIZE)",
                      device_.label()));
    packet[0] = block.value_or(DeviceAddress()).value();
  });
}

void Server::serve_free(Port& port) {
  port.receive([&](const Packet& packet, uint32_t) {
    if (const DeviceAddress block(packet[0]); block != DeviceAddress() && !heap_.free(block))
      print_error(fmt::format("a kernel on {} freed {}, which is not a live block from malloc",
                              device_.label(), block));
  });
}

// The client waits for one reply, sends the status, and ends its warp. The first ending counts.
void Server::serve_ending(Port& port, bool is_abort) {
  const bool is_first = stage_ == Stage::kRunning;
  if (is_first)
    stage_ = Stage::kEndingAnnounced;
  if (is_first && on_ending_ == OnEnding::kEndProcess) {
    // The kernel cannot finish before our reply, but its launch may not have returned yet.
    PendingWork& pending = device_.pending_work();
    for (Backoff backoff; !pending.may_use(module_loaded_);)
      backoff.pause();
    // The kernel's stream holds this, so that the host program does not run on past its exit.
    pending.release_after_users(module_loaded_, on_release([this] { end_process(); }));
  }

  port.send([](Packet&, uint32_t) {});
  std::optional<int> status;
  port.receive([&](const Packet& packet, uint32_t) {
    status = status.value_or(static_cast<int>(packet[0]));
  });
  if (is_first) {
    ending_ = {is_abort, status.value_or(EXIT_FAILURE)};
    ending_deadline_ = Clock::now() + grace_period();
    stage_ = Stage::kEndingKnown;
  }
}

std::optional<Server::Ending> Server::take_ending() {
  // A kernel that faulted after announcing its exit never sends the status.
  const Clock::time_point deadline = Clock::now() + grace_period();
  for (Backoff backoff; stage_ == Stage::kEndingAnnounced && Clock::now() < deadline;)
    backoff.pause();
  Stage known = Stage::kEndingKnown;
  return stage_.compare_exchange_strong(known, Stage::kEndingTaken) ? std::optional(ending_)
                                                                    : std::nullopt;
}

}  // namespace tenure::rpc
