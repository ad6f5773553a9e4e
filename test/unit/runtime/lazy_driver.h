#pragma once

#include <sched.h>

#include <cstring>
#include <functional>
#include <mutex>

#include "common/device/backend.h"

/// An asynchronous device that does nothing until it is waited for, the worst that the interface
/// allows: a missing wait or event shows as wrong data.
namespace tenure::lazy {

struct Counts {
  int copies, waits, records;
};
inline Counts counts;

/// Every call also invites another thread to run.
struct Lock {
  Lock() { sched_yield(), mutex.lock(); }
  ~Lock() { mutex.unlock(); }
  static inline std::mutex mutex;
};

struct Kernel : backend::Kernel {
  using Function = void(void* const* arguments);
  explicit Kernel(Function* function) : backend::Kernel({}), function(function) {}
  Function* function;
};

struct Memory : backend::Memory {
  explicit Memory(size_t bytes) : bytes(bytes, std::byte{0xee}) {}
  DeviceAddress address() const override { return DeviceAddress(bytes.data()); }
  std::vector<std::byte> bytes;
};

struct Work {
  void reach(size_t position) {
    while (done < position)
      std::exchange(steps[done++], nullptr)();
  }
  std::vector<std::function<void()>> steps;
  size_t done = 0;
};

struct Event : backend::Event {
  Status synchronize() override { return fail("the runtime never blocks on an event"); }
  Work* work = nullptr;
  size_t position = 0;
};

struct Stream : backend::Stream {
  Status add(std::function<void()> step) {
    const Lock lock;
    work.steps.push_back(std::move(step));
    return {};
  }
  Status move(void* to, const void* from, size_t bytes) {
    return add([=] { ++counts.copies, std::memcpy(to, from, bytes); });
  }
  Status upload(DeviceAddress to, Bytes from) override {
    return move(to.pointer(), from.data(), from.size());
  }
  Status download(std::span<std::byte> to, DeviceAddress from) override {
    return move(to.data(), from.pointer(), to.size());
  }
  Status copy(backend::Context&, DeviceAddress to, DeviceAddress from, size_t bytes) override {
    return move(to.pointer(), from.pointer(), bytes);
  }
  Status fill(DeviceRange, Bytes) override { return fail("no construct fills"); }
  Status launch(const backend::Launch& launch) override {
    std::vector<void*> words(launch.arguments.size());
    for (size_t index = 0; index < words.size(); ++index)
      std::memcpy(&words[index], launch.arguments[index].value, sizeof(void*));
    return add([function = static_cast<const Kernel&>(launch.kernel).function, words] {
      function(words.data());
    });
  }
  Status record(backend::Event& event) override {
    const Lock lock;
    ++counts.records;
    static_cast<Event&>(event).work = &work;
    static_cast<Event&>(event).position = work.steps.size();
    return {};
  }
  Status wait(backend::Event& any) override {
    const Event& event = static_cast<Event&>(any);
    return add([other = event.work, position = event.position] { other->reach(position); });
  }
  Status synchronize() override {
    const Lock lock;
    ++counts.waits;
    work.reach(work.steps.size());
    return {};
  }
  Result<bool> is_done() override { return false; }
  Work work;
};

struct Context : backend::Context {
  Result<std::unique_ptr<backend::Memory>> allocate(size_t bytes, MemoryKind) override {
    return std::make_unique<Memory>(bytes);
  }
  Result<std::unique_ptr<backend::Memory>> pin(std::span<std::byte>) override {
    return fail("it pins nothing");
  }
  Result<std::unique_ptr<backend::Module>> load(const Image&) override {
    return fail("it loads nothing");
  }
  Result<std::unique_ptr<backend::Stream>> create_stream() override {
    return std::make_unique<Stream>();
  }
  Result<std::unique_ptr<backend::Event>> create_event() override {
    return std::make_unique<Event>();
  }
};

struct Driver : backend::Driver {
  std::span<const DeviceProperties> devices() const override { return {&device, 1}; }
  Status check_compatible(const Image&, int) const override { return {}; }
  bool can_copy(int, int) const override { return true; }
  Result<std::unique_ptr<backend::Context>> open(int) override {
    return std::make_unique<Context>();
  }
  static inline const DeviceProperties device{.memory_bytes = 1 << 30, .allocation_alignment = 16};
};

}  // namespace tenure::lazy
