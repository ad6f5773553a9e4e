// The host back end, made to look like a GPU's: it is asynchronous, and each of its objects holds a
// handle of the mock driver and calls it for each operation.

#include <dlfcn.h>

#include "common/ownership/dynamic_library.h"
#include "plugins/host/host_driver.h"

namespace tenure {
namespace {

void (*mock_call)(int handles) = nullptr;

template <class Interface>
class Mocked : public Interface {
 public:
  explicit Mocked(std::unique_ptr<Interface> real) : real_(std::move(real)) { mock_call(1); }
  ~Mocked() override { mock_call(-1); }

 protected:
  Interface& real() const {
    mock_call(0);
    return *real_;
  }

 private:
  std::unique_ptr<Interface> real_;
};

template <class Mock, class Interface>
Result<std::unique_ptr<Interface>> mock(Result<std::unique_ptr<Interface>> real) {
  return std::make_unique<Mock>(TENURE_TRY(std::move(real)));
}

struct Memory : Mocked<backend::Memory> {
  using Mocked::Mocked;
  DeviceAddress address() const override { return real().address(); }
};

struct Event : Mocked<backend::Event> {
  using Mocked::Mocked;
  Status synchronize() override { return real().synchronize(); }
};

struct Module : Mocked<backend::Module> {
  using Mocked::Mocked;
  Result<std::unique_ptr<backend::Kernel>> find_kernel(const std::string& name) override {
    return real().find_kernel(name);
  }
  Result<std::optional<DeviceRange>> find_global(const std::string& name) override {
    return real().find_global(name);
  }
};

struct Stream : Mocked<backend::Stream> {
  using Mocked::Mocked;
  Status upload(DeviceAddress to, Bytes from) override { return real().upload(to, from); }
  Status download(std::span<std::byte> to, DeviceAddress from) override {
    return real().download(to, from);
  }
  Status copy(backend::Context& destination, DeviceAddress to, DeviceAddress from,
              size_t bytes) override {
    return real().copy(destination, to, from, bytes);
  }
  Status fill(DeviceRange range, Bytes pattern) override { return real().fill(range, pattern); }
  Status launch(const backend::Launch& launch) override { return real().launch(launch); }
  Status record(backend::Event& event) override { return real().record(event); }
  Status wait(backend::Event& event) override { return real().wait(event); }
  Status synchronize() override { return real().synchronize(); }
  Result<bool> is_done() override { return real().is_done(); }
};

struct Context : Mocked<backend::Context> {
  using Mocked::Mocked;
  Result<std::unique_ptr<backend::Memory>> allocate(size_t bytes, MemoryKind kind) override {
    return mock<Memory>(real().allocate(bytes, kind));
  }
  Result<std::unique_ptr<backend::Memory>> pin(std::span<std::byte> memory) override {
    return mock<Memory>(real().pin(memory));
  }
  Result<std::unique_ptr<backend::Module>> load(const Image& image) override {
    return mock<Module>(real().load(image));
  }
  Result<std::unique_ptr<backend::Stream>> create_stream() override {
    return mock<Stream>(real().create_stream());
  }
  Result<std::unique_ptr<backend::Event>> create_event() override {
    return mock<Event>(real().create_event());
  }
};

class Driver : public Mocked<backend::Driver> {
 public:
  explicit Driver(std::unique_ptr<backend::Driver> host)
      : Mocked(std::move(host)), device_(real().devices().front()) {
    device_.is_synchronous = false;
  }
  std::span<const DeviceProperties> devices() const override { return {&device_, 1}; }
  Status check_compatible(const Image& image, int ordinal) const override {
    return real().check_compatible(image, ordinal);
  }
  bool can_copy(int, int) const override { return true; }
  Result<std::unique_ptr<backend::Context>> open(int ordinal) override {
    return mock<Context>(real().open(ordinal));
  }

 private:
  DeviceProperties device_;
};

Result<std::unique_ptr<backend::Driver>> open_driver() {
  const auto library =
      TENURE_TRY(DynamicLibrary::open(own_folder() + "libmock_driver.so", RTLD_NODELETE));
  library.find<void()>("mock_init")();
  mock_call = library.find<void(int)>("mock_call");
  return mock<Driver>(host::open_driver());
}

}  // namespace

constinit const backend::Description backend::kDescription = {.name = "mock",
                                                              .target = Target::kHost,
                                                              .has_vendor_library = true,
                                                              .open_driver = open_driver};

}  // namespace tenure
