#pragma once

#include <gmock/gmock.h>

#include <cstdlib>

#include "sim/hsa/runtime.h"

#define EXPECT_OK(call) EXPECT_EQ(call, HSA_STATUS_SUCCESS)

namespace tenure::sim::hsa {

/// An open runtime with a gfx90a and a gfx906. A test must take every violation that it causes.
class HsaTest : public testing::Test {
 protected:
  HsaTest() { EXPECT_OK(hsa_init()); }
  ~HsaTest() override {
    if (runtime.is_open()) {
      EXPECT_OK(hsa_shut_down());
    }
    EXPECT_EQ(take_violations(), "");
  }

  void reopen_with(const char* variable, const char* value) {
    EXPECT_OK(hsa_shut_down());
    setenv(variable, value, 1);
    EXPECT_OK(hsa_init());
    unsetenv(variable);
  }

  static Runtime& configured_runtime() {
    setenv("TENURE_SIM_AMD_ARCH", " GFX90a, gfx906:sramecc- ", 1);
    setenv("TENURE_SIM_MISTAKE_STATUS", "0", 1);
    return Runtime::get();
  }

  std::string take_violations() {
    const std::vector<std::string> all = runtime.driver.audit().violations();
    std::string text;
    for (; violations_taken_ < all.size(); ++violations_taken_)
      text += all[violations_taken_] + '\n';
    return text;
  }

  hsa_agent_t agent(int device) const { return runtime.topology.agent_of(device).handle; }

  int* allocate(int device, size_t count) {
    const auto pool = std::ranges::find(runtime.topology.pools(), device, &Pool::device);
    void* memory = nullptr;
    EXPECT_OK(hsa_amd_memory_pool_allocate(pool->handle, count * sizeof(int), 0, &memory));
    return static_cast<int*>(memory);
  }

  /// Zeroed host memory that both GPUs can reach.
  int* allocate_shared(size_t count) {
    int* const memory = allocate(Agent::kCpu, count);
    const hsa_agent_t gpus[] = {agent(0), agent(1)};
    EXPECT_OK(hsa_amd_agents_allow_access(2, gpus, nullptr, memory));
    EXPECT_OK(hsa_amd_memory_fill(memory, 0, count));
    return memory;
  }

  static hsa_signal_t make_signal(hsa_signal_value_t value = 1) {
    hsa_signal_t signal{};
    EXPECT_OK(hsa_signal_create(value, 0, nullptr, &signal));
    return signal;
  }

  static bool completes(hsa_signal_t signal, uint64_t nanoseconds = 60 * kTimestampHertz) {
    return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, nanoseconds,
                                     HSA_WAIT_STATE_BLOCKED) == 0;
  }
  static bool stays_pending(hsa_signal_t signal) {
    return !completes(signal, kTimestampHertz / 30);
  }

  Runtime& runtime = configured_runtime();

 private:
  size_t violations_taken_ = runtime.driver.audit().violations().size();
};

}  // namespace tenure::sim::hsa
