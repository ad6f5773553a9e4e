#pragma once

#include <cstring>

#include "sim/hsa/runtime.h"

namespace tenure::sim::hsa {

/// One call of the vendor's interface.
class Call {
 public:
  enum class Kind {
    kOrdinary,
    kBeforeInit,  ///< It does not need an open runtime.
    kNoStatus,    ///< It has no way to fail, so an injected failure passes it by.
  };

  /// The frame of every exported function that has a status. `body` takes a Call.
  template <class Body>
  static hsa_status_t run(const char* function, Body body, Kind kind = Kind::kOrdinary) noexcept {
    try {
      const Call call(function, kind);
      return call.is_refused() ? call.refusal_ : body(call);
    } catch (const std::exception&) {  // No memory, or no thread.
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
  }

  /// The frame of those that have none.
  template <class Body>
  static auto run_without_status(const char* function, Body body) noexcept {
    return run_or_end([&] { return body(Call(function, Kind::kNoStatus)); });
  }

  /// Fails a call that waits for work of its own on a GPU whose queues have been stopped. On
  /// hardware it would never return.
  hsa_status_t check_running(int device) const {
    return runtime.is_stopped(device)
               ? reject(HSA_STATUS_ERROR,
                        "it would wait for ever for a GPU that has had a memory fault")
               : HSA_STATUS_SUCCESS;
  }

  /// Records a violation by this call, and returns `status`.
  template <class... Args>
  hsa_status_t reject(hsa_status_t status, fmt::format_string<Args...> format,
                      Args&&... args) const {
    runtime.violation("{}: {}", name, fmt::vformat(format, fmt::make_format_args(args...)));
    return status;
  }
  hsa_status_t reject_argument(std::string_view what) const {
    return reject(HSA_STATUS_ERROR_INVALID_ARGUMENT, "{}", what);
  }
  hsa_status_t reject_null() const { return reject_argument("a required pointer is null"); }

  /// Prints a diagnosis of the program's mistake, and returns `status`.
  hsa_status_t diagnose(hsa_status_t status, const Mistake& mistake) const {
    runtime.driver.report_mistake(mistake, name);
    return status;
  }

  /// These record a violation and return null if the handle is not alive. Signals and queues,
  /// which functions without a status take, are also null if the call is refused.
  const Agent* find(hsa_agent_t agent) const;
  const Pool* find(hsa_amd_memory_pool_t pool) const;
  SignalPtr find(hsa_signal_t signal) const;
  std::shared_ptr<Queue> find(const hsa_queue_t* queue) const;
  std::shared_ptr<Executable> find(hsa_executable_t executable) const;

  /// The GPUs among `agents`, or nothing if one is unknown.
  std::optional<DeviceSet> find_gpus(std::span<const hsa_agent_t> agents) const;

  Runtime& runtime = Runtime::get();
  Memory& memory = runtime.driver.memory();
  const std::string_view name;

 private:
  Call(const char* function, Kind kind);

  bool is_refused() const { return refusal_ != HSA_STATUS_SUCCESS; }

  hsa_status_t refusal_ = HSA_STATUS_SUCCESS;
};

/// Answers a query of an attribute, whose type the caller spells out.
template <class T>
hsa_status_t answer(void* to, const std::type_identity_t<T>& value) {
  std::memcpy(to, &value, sizeof value);
  return HSA_STATUS_SUCCESS;
}

/// Writes `text` to `bytes` bytes, padded with zeros.
hsa_status_t answer_text(void* to, std::string_view text, size_t bytes);

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

}  // namespace tenure::sim::hsa
