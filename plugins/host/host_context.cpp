#include "plugins/host/host_context.h"

#include <cstring>

#include "common/events/findings.h"
#include "common/openmp/libomp.h"
#include "common/plugin_set/call_in_progress.h"
#include "plugins/host/faults.h"
#include "plugins/host/host_call.h"
#include "plugins/host/host_copy.h"
#include "plugins/host/host_memory.h"
#include "plugins/host/host_module.h"
#include "plugins/host/stand_in.h"

namespace tenure::host {
namespace {

/// All work is done by the time that anyone can ask.
class Event final : public backend::Event {
 public:
  Status synchronize() override { return {}; }
};

class Stream : public backend::Stream {
 public:
  Status upload(DeviceAddress to, Bytes from) override {
    copy_bytes(to.pointer(), from.data(), from.size());
    return {};
  }

  Status download(std::span<std::byte> to, DeviceAddress from) override {
    copy_bytes(to.data(), from.pointer(), to.size());
    return {};
  }

  Status copy(backend::Context&, DeviceAddress to, DeviceAddress from, size_t bytes) override {
    return upload(to, {from.pointer(), bytes});
  }

  Status fill(DeviceRange range, Bytes pattern) override {
    if (pattern.size() == 1)
      std::memset(range.start.pointer(), static_cast<int>(pattern[0]), range.size);
    else
      for (size_t offset = 0; offset < range.size; offset += pattern.size())
        std::memcpy(range.start.pointer() + offset, pattern.data(), pattern.size());
    return {};
  }

  Status launch(const backend::Launch& launch) final {
    if (!launch.is_housekeeping && libomp::is_helper()) [[unlikely]]
      return run_on_stand_in([&] { return run(launch); });
    return run(launch);
  }

  Status record(backend::Event&) override { return {}; }
  Status wait(backend::Event&) override { return {}; }
  Status synchronize() override { return {}; }
  Result<bool> is_done() override { return true; }

 protected:
  virtual Status run(const backend::Launch& launch) {
    const CallInProgress::InKernel scope;
    return call(static_cast<const Kernel&>(launch.kernel).function(), launch.arguments);
  }
};

class Context : public backend::Context {
 public:
  explicit Context(int ordinal) : ordinal_(ordinal) {}

  Result<std::unique_ptr<backend::Memory>> allocate(size_t bytes, MemoryKind) override {
    return allocate_memory(bytes);
  }
  Result<std::unique_ptr<backend::Memory>> pin(std::span<std::byte> memory) override {
    return borrow_memory(memory);
  }
  Result<std::unique_ptr<backend::Module>> load(const Image& image) override {
    libomp::connect();
    return load_module(*image.elf(), ordinal_);
  }
  Result<std::unique_ptr<backend::Stream>> create_stream() override {
    return std::make_unique<Stream>();
  }
  Result<std::unique_ptr<backend::Event>> create_event() override {
    return std::make_unique<Event>();
  }

 protected:
  const int ordinal_;
};

void note_data() {
  if (findings::are_wanted())
    findings::note_data_on_device();
}

/// The stream of `--check`.
class CheckedStream final : public Stream {
 public:
  explicit CheckedStream(int ordinal) : ordinal_(ordinal) {}

  // Stream::copy comes here too. The host's side may be pinned memory, which is checked as well.
  Status upload(DeviceAddress to, Bytes from) override {
    TENURE_TRY(check_copy(to, from.size(), Access::kWrite));
    TENURE_TRY(check_copy(DeviceAddress(from.data()), from.size(), Access::kRead));
    return Stream::upload(to, from);
  }

  Status download(std::span<std::byte> to, DeviceAddress from) override {
    return upload(DeviceAddress(to.data()), {from.pointer(), to.size()});
  }

  Status fill(DeviceRange range, Bytes pattern) override {
    TENURE_TRY(check_copy(range.start, range.size, Access::kWrite));
    return Stream::fill(range, pattern);
  }

 private:
  Status run(const backend::Launch& launch) override {
    const RunningKernel running(launch.kernel, ordinal_);
    if (findings::are_wanted())
      findings::count_kernel();
    TENURE_TRY(Stream::run(launch));
    // What the kernel reached through other pointers is looked at when it is freed.
    for (const Argument& argument : launch.arguments)
      if (const auto mistake = find_stray_write(DeviceAddress(word_of(argument))))
        return refuse(*mistake, describe_launch(launch.kernel, ordinal_));
    return {};
  }

  static Failure refuse(const Mistake& mistake, std::string_view place) {
    return fail(Error::Kind::kMistake, "{}", findings::record(mistake, place));
  }

  /// Addresses far from any allocation pass, since they may be an image's variables.
  Status check_copy(DeviceAddress start, size_t bytes, Access access) const {
    note_data();
    const std::optional<Extent> extent = checked_extent_at(start);
    if (!extent || (!extent->is_freed && extent->distance_to(start.value()) == 0 &&
                    bytes <= extent->base + extent->bytes - start.value()))
      return {};
    return refuse(misused_allocation(describe_copy(start.value(), bytes, access), start.value(),
                                     bytes, *extent),
                  "a copy on " + device_label(ordinal_));
  }

  const int ordinal_;
};

class CheckedContext final : public Context {
 public:
  CheckedContext(int ordinal, CheckOptions options) : Context(ordinal), options_(options) {
    explain_faults();
  }

  Result<std::unique_ptr<backend::Memory>> allocate(size_t bytes, MemoryKind) override {
    note_data();
    return allocate_checked(bytes, ordinal_, options_);
  }
  Result<std::unique_ptr<backend::Stream>> create_stream() override {
    return std::make_unique<CheckedStream>(ordinal_);
  }

 private:
  const CheckOptions options_;
};

}  // namespace

std::unique_ptr<backend::Context> open_context(int ordinal,
                                               const std::optional<CheckOptions>& check) {
  if (check)
    return std::make_unique<CheckedContext>(ordinal, *check);
  return std::make_unique<Context>(ordinal);
}

}  // namespace tenure::host
