// What the AMD plugin and the software GPU take from ROCr's source, beyond its documents. The code
// object is named by TENURE_TEST_CODE_OBJECT.

#include <gtest/gtest.h>

#include <vector>

#include "common/device/program_memory.h"
#include "hsa_device.h"

namespace {

const HsaDevice& device() {
  static const HsaDevice opened(std::getenv("TENURE_TEST_CODE_OBJECT"));
  return opened;
}

hsa_amd_pointer_info_t info_of(const void* address) {
  hsa_amd_pointer_info_t info{.size = sizeof info};
  HSA(hsa_amd_pointer_info(address, &info, nullptr, nullptr, nullptr));
  return info;
}

TEST(HsaDeathTest, AHandlerThatAcceptsAMemoryFaultPreventsTheAbort) {
  const auto process = [] {
    HsaDevice::Queue queue(device());
    static const hsa_signal_t handled = HsaDevice::new_signal(1);
    const auto accept = [](const hsa_amd_event_t*, void*) {
      hsa_signal_store_screlease(handled, 0);
      return HSA_STATUS_SUCCESS;
    };
    HSA(hsa_amd_register_system_event_handler(accept, nullptr));
    const hsa_signal_t done = HsaDevice::new_signal(1);
    queue.launch(device().kernel("map4"), reinterpret_cast<void*>(0x7000), done);
    // The kernel's signal stays as it was, which is how the plugin knows the fault for its own.
    std::_Exit(HsaDevice::completes(handled) && !HsaDevice::completes(done, 0.1) ? 0 : 2);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(process(), testing::ExitedWithCode(0), "");
}

TEST(Hsa, ACopyThatWaitsHoldsUpItsEngine) {
  char* const host = device().allocate_pinned(8);
  char* const memory = device().allocate(8);
  const hsa_signal_t gate = HsaDevice::new_signal(1);
  const hsa_signal_t first = HsaDevice::new_signal(1);
  const hsa_signal_t second = HsaDevice::new_signal(1);
  HSA(hsa_amd_memory_async_copy(host, device().cpu, memory, device().gpu, 4, 1, &gate, first));
  HSA(hsa_amd_memory_async_copy(host + 4, device().cpu, memory, device().gpu, 4, 0, nullptr,
                                second));
  EXPECT_FALSE(HsaDevice::completes(second, 0.05));
  hsa_signal_store_screlease(gate, 0);
  EXPECT_TRUE(HsaDevice::completes(first) && HsaDevice::completes(second));
}

TEST(Hsa, DeviceMemoryIsKnownAndLiesApartFromTheProgramsOwn) {
  char* const memory = device().allocate(8);
  EXPECT_EQ(info_of(memory + 3).agentOwner.handle, device().gpu.handle);
  EXPECT_EQ(info_of(memory + 3).hostBaseAddress, memory);
  EXPECT_FALSE(tenure::is_program_memory(memory));
}

TEST(Hsa, LockedMemoryIsKnownToTheRuntimeOrElseToTheKernel) {
  const hsa_agent_t gpu = device().gpu;
  std::vector<char> host(1 << 20);
  void* address = nullptr;
  HSA(hsa_amd_memory_lock(host.data(), host.size(), nullptr, 0, &address));
  if (info_of(host.data()).type != HSA_EXT_POINTER_TYPE_LOCKED) {
    hsa_amd_svm_attribute_pair_t access{HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, gpu.handle};
    HSA(hsa_amd_svm_attributes_get(host.data(), 1, &access, 1));
    EXPECT_EQ(access.attribute, HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE);
    EXPECT_EQ(address, host.data());
  }
  HSA(hsa_amd_memory_unlock(host.data()));
}

}  // namespace
