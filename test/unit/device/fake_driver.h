#pragma once

#include <functional>

#include <map>

#include "common/device/backend.h"

namespace tenure::fake {

/// What a fake device holds. Its memory is only addresses, and its work ends only when waited for.
struct State {
  uint64_t capacity = uint64_t{1} << 40;
  uint64_t bytes_held = 0;
  uint64_t next_address = 4096;
  int allocations = 0;
  int waits = 0;
  int modules = 0;
  std::function<void()> before_allocating = [] {};
};

class Memory : public backend::Memory {
 public:
  Memory(State& state, size_t bytes) : state_(state), address_(state.next_address), bytes_(bytes) {
    state.next_address += (bytes + 255) / 256 * 256;
    state.bytes_held += bytes;
    ++state.allocations;
  }
  ~Memory() override { state_.bytes_held -= bytes_; }
  DeviceAddress address() const override { return address_; }

 private:
  State& state_;
  DeviceAddress address_;
  size_t bytes_;
};

struct Module : backend::Module {
  explicit Module(State& state) : state(state) { ++state.modules; }
  ~Module() override { --state.modules; }
  Result<std::unique_ptr<backend::Kernel>> find_kernel(const std::string&) override {
    return nullptr;
  }
  Result<std::optional<DeviceRange>> find_global(const std::string&) override {
    return std::nullopt;
  }
  State& state;
};

struct Event : backend::Event {
  Status synchronize() override { return {}; }
};

struct Stream : backend::Stream {
  explicit Stream(State& state) : state(state) {}
  Status upload(DeviceAddress, Bytes) override { return {}; }
  Status download(std::span<std::byte>, DeviceAddress) override { return {}; }
  Status copy(backend::Context&, DeviceAddress, DeviceAddress, size_t) override { return {}; }
  Status fill(DeviceRange, Bytes) override { return {}; }
  Status launch(const backend::Launch&) override { return {}; }
  Status record(backend::Event&) override { return {}; }
  Status wait(backend::Event&) override { return {}; }
  Status synchronize() override {
    ++state.waits;
    return {};
  }
  Result<bool> is_done() override { return false; }
  State& state;
};

struct Context : backend::Context {
  explicit Context(State& state) : state(state) {}
  Result<std::unique_ptr<backend::Memory>> allocate(size_t bytes, MemoryKind) override {
    state.before_allocating();
    if (bytes > state.capacity - state.bytes_held)
      return fail(Error::Kind::kOutOfMemory, "the fake is full");
    return std::make_unique<Memory>(state, bytes);
  }
  Result<std::unique_ptr<backend::Memory>> pin(std::span<std::byte> memory) override {
    return std::make_unique<Memory>(state, memory.size());
  }
  Result<std::unique_ptr<backend::Module>> load(const Image&) override {
    return std::make_unique<Module>(state);
  }
  Result<std::unique_ptr<backend::Stream>> create_stream() override {
    return std::make_unique<Stream>(state);
  }
  Result<std::unique_ptr<backend::Event>> create_event() override {
    return std::make_unique<Event>();
  }
  State& state;
};

struct Driver : backend::Driver {
  explicit Driver(State& state) : state(state) {}
  std::span<const DeviceProperties> devices() const override { return {&device, 1}; }
  Status check_compatible(const Image&, int) const override { return {}; }
  bool can_copy(int, int) const override { return true; }
  Result<std::unique_ptr<backend::Context>> open(int) override {
    return std::make_unique<Context>(state);
  }
  State& state;
  DeviceProperties device{.memory_bytes = uint64_t{1} << 40};
};

}  // namespace tenure::fake
