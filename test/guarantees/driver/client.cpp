#include "client.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <numeric>

namespace promise {
namespace {

void* library = nullptr;
char plugin_name[16];

tgt_binary handle_of(const tenure::openmp::Program* program) {
  return {tenure::host_address(program)};
}

template <class Body>
void with_devices(tenure::WhenClosed when_closed, Body body) {
  try {
    take(plugin_interface().start().visit(when_closed, body));
  } catch (const std::bad_alloc&) {
    throw Refused{"out of memory"};
  }
}

}  // namespace

void open_plugin(const std::string& name) {
  const std::string file = name == "host" ? "x86_64" : name;
  library = dlopen((PLUGIN_FOLDER "/libomptarget.rtl." + file + ".so").c_str(), RTLD_NOW);
  if (library == nullptr)
    throw Refused{dlerror()};
  name.copy(plugin_name, sizeof plugin_name - 1);
}

tenure::openmp::PluginInterface& plugin_interface() {
  static const auto* const exported =
      static_cast<const tenure::PluginExport*>(find_entry("tenure_plugin_export"));
  return static_cast<tenure::openmp::PluginInterface&>(*exported->interface);
}

bool is_host() { return plugin_name == std::string_view("host"); }

void* find_entry(const char* name) {
  void* entry = dlsym(library, name);
  EXPECT(entry);
  return entry;
}

void check(int32_t status) {
  if (status != TGT_SUCCESS)
    throw Refused{};
}

int start() {
  check(RTL(init_plugin)());
  const int devices = RTL(number_of_devices)();
  if (devices == 0)
    throw Refused{plugin_interface().start().why_unavailable().message};
  return devices;
}

void print_reason(const Refused& refused) {
  if (!refused.reason.empty())
    std::fprintf(stderr, "refused: %s\n", refused.reason.c_str());
}

void expect_equal(int64_t actual, int64_t expected, const char* text, const char* file, int line) {
  if (actual == expected)
    return;
  std::fprintf(stderr, "wrong: %s:%d: %s is %" PRId64 ", not %" PRId64 "\n", file, line, text,
               actual, expected);
  _exit(3);
}

int64_t* allocate(int device, size_t words, int32_t kind) {
  void* address = RTL(data_alloc)(device, words * sizeof(int64_t), nullptr, kind);
  check(address != nullptr ? TGT_SUCCESS : TGT_FAILURE);
  return static_cast<int64_t*>(address);
}

int64_t* allocate_for(int device, std::span<int64_t> host) {
  void* address = RTL(data_alloc)(device, host.size_bytes(), host.data(), TGT_ALLOC_DEVICE);
  check(address != nullptr ? TGT_SUCCESS : TGT_FAILURE);
  return static_cast<int64_t*>(address);
}

void release(int device, void* address) { check(RTL(data_delete)(device, address)); }

std::string read_image(std::string_view variant) {
  std::ifstream file(IMAGE_FOLDER "/" + (plugin_name + std::string(variant)) + ".image");
  EXPECT(file);
  return {std::istreambuf_iterator(file), {}};
}

Image::Image(int device)
    : Image(device, []() -> std::string_view {
        // Never freed: scenarios load images from exit handlers.
        static const auto* const bytes = new std::string(read_image());
        return *bytes;
      }()) {}

Image::Image(int device, std::string_view bytes) : device_(device) {
  const tgt_entry entries[] = {{.name = "construct", .flags = TGT_ENTRY_CONSTRUCTOR},
                               {.name = "destruct", .flags = TGT_ENTRY_DESTRUCTOR}};
  with_devices(tenure::WhenClosed::kFail, [&](tenure::DeviceInfo& info) -> tenure::Status {
    program_ = TENURE_TRY(plugin_interface().load(
        info, device,
        {std::as_bytes(std::span(bytes)), entries, tenure::openmp::LlvmVersion::k16}));
    return {};
  });
}

void* Image::kernel(const char* name) const {
  void* kernel = nullptr;
  check(RTL(get_function)(handle_of(program_), name, &kernel));
  return kernel;
}

int64_t* Image::variable(const char* name) const {
  void* address = nullptr;
  check(RTL(get_global)(handle_of(program_), sizeof(int64_t), name, &address));
  return static_cast<int64_t*>(address);
}

int64_t Image::total() const {
  int64_t total = 0;
  check(RTL(data_retrieve)(device_, &total, variable("total"), sizeof total));
  return total;
}

void Image::bequeath_to(int64_t* heir) const {
  check(RTL(data_submit)(device_, variable("heir"), &heir, sizeof heir));
}

void Image::unload() const {
  with_devices(tenure::WhenClosed::kSucceed, [&](tenure::DeviceInfo&) {
    tenure::Status finished = program_->finish();
    program_->unload();
    return finished;
  });
}

Queue::~Queue() { RTL(synchronize)(device_, &async_); }

void Queue::upload(int64_t* to, std::span<const int64_t> from) {
  check(RTL(data_submit_async)(device_, to, from.data(), from.size_bytes(), &async_));
}

void Queue::download(std::span<int64_t> to, const int64_t* from) {
  check(RTL(data_retrieve_async)(device_, to.data(), from, to.size_bytes(), &async_));
}

void Queue::copy(int to_device, int64_t* to, const int64_t* from, size_t words) {
  check(RTL(data_exchange_async)(device_, from, to_device, to, words * sizeof *to, &async_));
}

void Queue::launch(void* kernel, std::initializer_list<int64_t> arguments, uint32_t shared_bytes) {
  // An argument is a pointer plus an offset.
  const std::vector<void*> nulls(arguments.size());
  const tgt_kernel_args shape{.argument_count = static_cast<uint32_t>(arguments.size()),
                              .teams = {1},
                              .thread_limit = {1},
                              .dynamic_shared_bytes = shared_bytes};
  check(RTL(launch_kernel)(device_, kernel, nulls.data(), arguments.begin(), &shape, &async_));
}

void Queue::record(void* event) { check(RTL(record_event)(device_, event, &async_)); }

void Queue::wait_for(void* event) { check(RTL(wait_event)(device_, event, &async_)); }

void Queue::wait() { check(RTL(synchronize)(device_, &async_)); }

void Queue::poll_until_done() {
  for (check(RTL(query_async)(device_, &async_)); async_.queue != nullptr;
       check(RTL(query_async)(device_, &async_)))
    usleep(1000);
}

void run_region(int device, void* add, size_t words, int64_t amount) {
  Words values(words);
  std::iota(values.begin(), values.end(), amount);
  int64_t* const memory = allocate_for(device, values);
  void* event = nullptr;
  check(RTL(create_event)(device, &event));

  Queue queue(device);
  queue.upload(memory, values);
  queue.record(event);
  queue.launch(add, {word_of(memory), static_cast<int64_t>(words), amount});
  queue.download(values, memory);
  queue.wait();
  for (size_t i = 0; i < words; ++i)
    EXPECT_EQ(values[i], i + 2 * amount);

  check(RTL(destroy_event)(device, event));
  release(device, memory);
}

}  // namespace promise
