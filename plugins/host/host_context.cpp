#include "plugins/host/host_context.h"

#include <cstring>

#include "plugins/host/host_call.h"
#include "plugins/host/host_memory.h"
#include "plugins/host/host_module.h"

namespace tenure::host {
namespace {

/// All work is done by the time that anyone can ask.
class Event final : public backend::Event {
 public:
  Status synchronize() override { return {}; }
};

class Stream final : public backend::Stream {
 public:
  Status upload(DeviceAddress to, Bytes from) override {
    std::memmove(to.pointer(), from.data(), from.size());
    return {};
  }

  Status download(std::span<std::byte> to, DeviceAddress from) override {
    std::memmove(to.data(), from.pointer(), to.size());
    return {};
  }

  Status copy(backend::Context&, DeviceAddress to, DeviceAddress from, size_t bytes) override {
    return upload(to, {from.pointer(), bytes});
  }

  Status fill(DeviceRange range, Bytes pattern) override {
    for (size_t offset = 0; offset < range.size; offset += pattern.size())
      std::memcpy(range.start.pointer() + offset, pattern.data(), pattern.size());
    return {};
  }

  Status launch(const backend::Kernel& kernel, const LaunchShape&,
                std::span<const Argument> arguments) override {
    return call(static_cast<const Kernel&>(kernel).function(), arguments);
  }

  Status record(backend::Event&) override { return {}; }
  Status wait(backend::Event&) override { return {}; }
  Status synchronize() override { return {}; }
  Result<bool> is_done() override { return true; }
};

class Context final : public backend::Context {
 public:
  explicit Context(int ordinal) : ordinal_(ordinal) {}

  Result<std::unique_ptr<backend::Memory>> allocate(size_t bytes, MemoryKind) override {
    return allocate_memory(bytes);
  }
  Result<std::unique_ptr<backend::Memory>> pin(std::span<std::byte> memory) override {
    return borrow_memory(memory);
  }
  Result<std::unique_ptr<backend::Module>> load(const Image& image) override {
    return load_module(*image.elf(), ordinal_);
  }
  Result<std::unique_ptr<backend::Stream>> create_stream() override {
    return std::make_unique<Stream>();
  }
  Result<std::unique_ptr<backend::Event>> create_event() override {
    return std::make_unique<Event>();
  }

 private:
  const int ordinal_;
};

}  // namespace

std::unique_ptr<backend::Context> open_context(int ordinal) {
  return std::make_unique<Context>(ordinal);
}

}  // namespace tenure::host
