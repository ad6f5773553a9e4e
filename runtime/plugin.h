#pragma once

#include <tenure/extension.h>

#include <string_view>

#include "common/base/error.h"

namespace tenure::runtime {

enum class PluginKind { kHost, kCuda, kAmdgpu };
inline constexpr PluginKind kPluginKinds[] = {PluginKind::kHost, PluginKind::kCuda,
                                              PluginKind::kAmdgpu};

constexpr std::string_view name_of(PluginKind kind) {
  constexpr std::string_view kNames[] = {"host", "cuda", "amdgpu"};
  return kNames[static_cast<int>(kind)];
}

// clang-format off
#define TENURE_PLUGIN_ENTRIES(X) \
  X(init_plugin) X(number_of_devices) X(init_requires) X(set_device_offset) X(init_device) \
  X(use_auto_zero_copy) X(set_info_flag) X(print_device_info) X(get_function) X(get_global) \
  X(data_alloc) X(data_delete) X(data_lock) X(data_unlock) X(data_notify_mapped) \
  X(data_notify_unmapped) X(data_submit_async) X(data_retrieve_async) X(is_data_exchangable) \
  X(data_exchange) X(launch_kernel) X(synchronize) X(create_event) X(record_event) X(wait_event) \
  X(sync_event) X(destroy_event) X(init_async_info) X(release_async_info) X(init_device_info)
// clang-format on

/// The entries of one plugin, named without __tgt_rtl_. A plugin is never unmapped, so this is a
/// plain value.
struct Plugin {
  /// Opens it, or finds it open. No driver starts before number_of_devices.
  static Result<Plugin> open(PluginKind kind);

  /// Why this thread's last call failed.
  [[gnu::cold]] Failure last_failure() const;

  Status check(int64_t status) const {
    if (status != TGT_SUCCESS) [[unlikely]]
      return last_failure();
    return {};
  }

  PluginKind kind;
  const tenure_extension* extension;
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator.
#define TENURE_DECLARE_ENTRY(name) decltype(&__tgt_rtl_##name) name;
  TENURE_PLUGIN_ENTRIES(TENURE_DECLARE_ENTRY)
#undef TENURE_DECLARE_ENTRY
};

}  // namespace tenure::runtime
