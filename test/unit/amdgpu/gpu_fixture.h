#pragma once

// The back end, opened on the software GPU with two devices and delayed completions; or on
// hardware, through scripts/hardware-check.

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "common/os/environment.h"
#include "plugins/amdgpu/driver.h"

namespace tenure::amdgpu {

/// The value of a result that must not be an error.
template <class T>
T must(Result<T> result) {
  if (!result)
    throw std::runtime_error(result.error().message);
  return detail::take_value(result);
}

template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "" : result.error().message;
}

template <class T>
std::span<std::byte> storage_of(T& value) {
  return std::as_writable_bytes(std::span(&value, 1));
}
template <class T>
std::span<std::byte> storage_of(std::vector<T>& values) {
  return std::as_writable_bytes(std::span(values));
}

inline uint64_t live(Resource kind) {
  const Ledger::Tally tally = ledger().totals()[static_cast<size_t>(kind)];
  return tally.acquired - tally.released;
}

class GpuTest : public testing::Test {
 protected:
  using Variables = std::vector<std::pair<const char*, const char*>>;

  /// Members are in the order that the device layer keeps.
  struct Gpu {
    std::unique_ptr<backend::Driver> driver;
    std::unique_ptr<backend::Context> context, peer;
    std::vector<std::unique_ptr<backend::Memory>> memory;
    std::unique_ptr<backend::Module> module;
    std::unique_ptr<backend::Kernel> add, hold;
    std::vector<std::unique_ptr<backend::Stream>> streams;
  };

  static Pages map_code_object(int version) {
    const std::string folder = env::text("TENURE_TEST_KERNELS").value_or(KERNELS_FOLDER);
    return must(map_file(fmt::format("{}/v{}.hsaco", folder, version).c_str()));
  }

  void open(const Variables& variables = {}, int code_object_version = 5) {
    gpu.reset();
    gpu = std::make_unique<Gpu>();
    for (const auto& [name, value] : variables)
      setenv(name, value, 1);
    gpu->driver = must(open_driver());
    for (const auto& [name, value] : variables)
      unsetenv(name);
    gpu->context = must(gpu->driver->open(0));
    gpu->peer = must(gpu->driver->open(gpu->driver->devices().size() > 1 ? 1 : 0));

    // The file is unmapped again before any kernel is looked up.
    gpu->module =
        must(gpu->context->load(must(Image::parse(map_code_object(code_object_version).get()))));
    gpu->add = must(gpu->module->find_kernel("add"));
    gpu->hold = must(gpu->module->find_kernel("hold"));
  }

  void TearDown() override {
    let_go();
    gpu.reset();
    for (size_t kind = 0; kind < kResourceKinds; ++kind)
      EXPECT_EQ(live(static_cast<Resource>(kind)), 0U) << kResourceNames[kind];
  }

  backend::Stream& new_stream(backend::Context& context) {
    return *gpu->streams.emplace_back(must(context.create_stream()));
  }
  backend::Stream& new_stream() { return new_stream(*gpu->context); }

  DeviceAddress allocate(size_t bytes, MemoryKind kind = MemoryKind::kDevice) {
    return gpu->memory.emplace_back(must(gpu->context->allocate(bytes, kind)))->address();
  }

  /// A device variable that holds zero.
  DeviceAddress new_counter(backend::Stream& stream) {
    const DeviceAddress counter = allocate(sizeof(int));
    int zero = 0;
    must(stream.upload(counter, storage_of(zero)));
    must(stream.synchronize());
    return counter;
  }

  Status add(backend::Stream& stream, DeviceAddress counter, int amount) {
    const Argument arguments[] = {Argument::of(counter), Argument::of(amount)};
    return stream.launch({*gpu->add, {}, arguments});
  }

  static int read(backend::Stream& stream, DeviceAddress counter) {
    int value = -1;
    must(stream.download(storage_of(value), counter));
    must(stream.synchronize());
    return value;
  }

  /// Later work on the stream cannot start until let_go().
  void hold(backend::Stream& stream) {
    const DeviceAddress flag = allocate(sizeof(int), MemoryKind::kPinned);
    flag_ = new (flag.pointer()) std::atomic<int>(0);
    must(stream.launch({*gpu->hold, {}, {{Argument::of(flag)}}}));
  }

  void let_go() {
    if (std::atomic<int>* flag = std::exchange(flag_, nullptr))
      *flag = 1;
  }

  std::unique_ptr<Gpu> gpu;

 private:
  std::atomic<int>* flag_ = nullptr;
};

}  // namespace tenure::amdgpu
