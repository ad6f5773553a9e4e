#pragma once

// A caller of __tgt_rtl_* that, unlike libomptarget, survives a failure. It loads images as
// Tenure's runtime does, since no one libomptarget both names kernels and unloads an image.

#include <tenure/plugin_abi.h>

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/openmp/plugin_interface.h"

namespace promise {

using Words = std::vector<int64_t>;

/// Thrown when the plugin says no. What the step held is left for teardown to reclaim.
struct Refused {
  /// Empty if the plugin has printed it, as __tgt_rtl_* do.
  std::string reason;
};

/// Opens "host", "cuda" or "amdgpu", and does not start it.
void open_plugin(const std::string& name);
tenure::openmp::PluginInterface& plugin_interface();
bool is_host();
void* find_entry(const char* name);

/// RTL(data_alloc)(...) calls __tgt_rtl_data_alloc.
#define RTL(name)                                                         \
  ([] {                                                                   \
    static void* const entry = ::promise::find_entry("__tgt_rtl_" #name); \
    return reinterpret_cast<decltype(&__tgt_rtl_##name)>(entry);          \
  }())

/// Throws unless `status` is success.
void check(int32_t status);
template <class T>
T take(tenure::Result<T> result) {
  if (!result)
    throw Refused{result.error().message};
  if constexpr (!std::is_void_v<T>)
    return std::move(*result);
}
/// Starts the plugin, and answers how many devices it has. Throws if it has none.
int start();

/// A wrong result ends the process, with status 3.
#define EXPECT_EQ(actual, expected) \
  ::promise::expect_equal(actual, expected, #actual, __FILE__, __LINE__)
#define EXPECT(condition) EXPECT_EQ(static_cast<bool>(condition), true)
void expect_equal(int64_t actual, int64_t expected, const char* text, const char* file, int line);

/// Prints the reason, unless the plugin has.
void print_reason(const Refused& refused);

template <class Work>
void expect_refusal(Work work) {
  try {
    work();
  } catch (const Refused& refused) {
    print_reason(refused);
    return;
  }
  EXPECT(!"the work was refused");
}

int64_t* allocate(int device, size_t words, int32_t kind = TGT_ALLOC_DEVICE);
/// For a map. Unlike omp_target_alloc, it is an error if the device is full.
int64_t* allocate_for(int device, std::span<int64_t> host);
void release(int device, void* address);

/// The bytes of Inputs/kernels.c for this plugin. `variant` ends the file's stem.
std::string read_image(std::string_view variant = "");

/// Inputs/kernels.c, loaded and constructed.
class Image {
 public:
  explicit Image(int device);
  Image(int device, std::string_view bytes);

  void* kernel(const char* name) const;
  int64_t* variable(const char* name) const;
  int64_t total() const;
  /// Has the image's destructor add the total to `heir`, which the device must be able to reach.
  void bequeath_to(int64_t* heir) const;
  void unload() const;

 private:
  int device_;
  tenure::openmp::Program* program_ = nullptr;
};

/// Queued work. It is waited for at the latest when this ends, so declare its buffers before it.
class Queue {
 public:
  explicit Queue(int device) : device_(device) {}
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  void upload(int64_t* to, std::span<const int64_t> from);
  void download(std::span<int64_t> to, const int64_t* from);
  void copy(int to_device, int64_t* to, const int64_t* from, size_t words);
  void launch(void* kernel, std::initializer_list<int64_t> arguments, uint32_t shared_bytes = 0);
  void record(void* event);
  void wait_for(void* event);
  void wait();
  void poll_until_done();

 private:
  int device_;
  tgt_async_info async_{};
};

inline int64_t word_of(const void* pointer) { return reinterpret_cast<int64_t>(pointer); }

/// What libomptarget does for a region that maps `words` and adds `amount` to each. It checks the
/// result.
void run_region(int device, void* add, size_t words, int64_t amount);

/// Registers a function for `plugin_driver PLUGIN NAME [COUNT]`.
struct Scenario {
  using Body = void(int64_t count);
  Scenario(std::string_view name, Body* body);
};
#define SCENARIO(name)                                    \
  void name(int64_t);                                     \
  const ::promise::Scenario name##_scenario(#name, name); \
  void name([[maybe_unused]] int64_t count)

/// Prints the reason. The process will end with status 2.
void report(const Refused& refused);

}  // namespace promise
