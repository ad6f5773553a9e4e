// Agents, signals, memory and copies.

#include <pthread.h>

#include <numeric>

#include "fixture.h"

namespace tenure::sim::hsa {
namespace {

using testing::HasSubstr;

TEST_F(HsaTest, EachGpuHasItsOwnTarget) {
  EXPECT_EQ(runtime.topology.agents().size(), 3);
  char name[64] = {};
  const auto get_name = [](hsa_isa_t isa, void* to) {
    return hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, to);
  };
  EXPECT_OK(hsa_agent_iterate_isas(agent(1), get_name, name));
  EXPECT_STREQ(name, "amdgcn-amd-amdhsa--gfx906:sramecc-:xnack-");
  for (const char* wrong : {"sm_80", "gfx", "gfx90a:xnack", "gfx90z"})
    EXPECT_FALSE(TargetId::parse(wrong, {})) << wrong;
}

TEST_F(HsaTest, DeadHandlesAndLateCallsAreViolations) {
  const hsa_signal_t signal = make_signal();
  EXPECT_OK(hsa_signal_destroy(signal));
  EXPECT_EQ(hsa_signal_destroy(signal), HSA_STATUS_ERROR_INVALID_SIGNAL);
  EXPECT_THAT(take_violations(), HasSubstr("unknown or destroyed signal"));
  EXPECT_OK(hsa_shut_down());
  EXPECT_EQ(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
  EXPECT_THAT(take_violations(), HasSubstr("after hsa_shut_down"));
}

TEST_F(HsaTest, AnAsyncHandlerRunsWhenItsConditionHolds) {
  const hsa_signal_t trigger = make_signal(2);
  hsa_signal_t done = make_signal();
  const auto handler = [](hsa_signal_value_t, void* data) {
    hsa_signal_subtract_screlease(*static_cast<hsa_signal_t*>(data), 1);
    return false;
  };
  EXPECT_OK(hsa_amd_signal_async_handler(trigger, HSA_SIGNAL_CONDITION_LT, 1, handler, &done));
  hsa_signal_subtract_screlease(trigger, 1);
  EXPECT_TRUE(stays_pending(done));
  hsa_signal_subtract_screlease(trigger, 1);
  EXPECT_TRUE(completes(done));
}

TEST_F(HsaTest, ACopyWaitsForItsDependenciesAndHoldsUpItsEngine) {
  int* const host = allocate_shared(1);
  int* const device = allocate(0, 2);
  const hsa_signal_t gate = make_signal();
  const hsa_signal_t first = make_signal();
  const hsa_signal_t second = make_signal();
  const hsa_agent_t cpu = agent(Agent::kCpu);
  EXPECT_OK(hsa_amd_profiling_async_copy_enable(true));
  EXPECT_OK(hsa_amd_memory_async_copy(device, agent(0), host, cpu, 4, 1, &gate, first));
  EXPECT_OK(hsa_amd_memory_async_copy(device + 1, agent(0), host, cpu, 4, 0, nullptr, second));
  EXPECT_TRUE(stays_pending(second));

  *host = 7;
  const uint64_t opened = timestamp();
  hsa_signal_store_screlease(gate, 0);
  EXPECT_TRUE(completes(first) && completes(second));
  int copied[2] = {};
  EXPECT_OK(hsa_memory_copy(copied, device, sizeof copied));
  EXPECT_THAT(copied, testing::ElementsAre(7, 7));

  hsa_amd_profiling_async_copy_time_t times{};
  EXPECT_OK(hsa_amd_profiling_get_async_copy_time(first, &times));
  EXPECT_TRUE(opened <= times.start && times.start <= times.end && times.end <= timestamp());
}

TEST_F(HsaTest, AnEngineRunsItsCopiesInOrderAndTellsWhenItIsBusy) {
  int* const host = allocate_shared(3);
  int* const device = allocate(0, 2);
  std::iota(host, host + 3, 1);
  const hsa_agent_t cpu = agent(Agent::kCpu);
  const hsa_signal_t gate = make_signal();
  const hsa_signal_t done = make_signal(4);
  const auto idle = [](hsa_agent_t to, hsa_agent_t from) {
    uint32_t engines = 0;
    const hsa_status_t status = hsa_amd_memory_copy_engine_status(to, from, &engines);
    return std::pair(status, engines);
  };
  EXPECT_EQ(idle(agent(0), cpu).second, 0b11);
  EXPECT_EQ(idle(cpu, agent(0)).second, 0b10);
  EXPECT_EQ(idle(cpu, agent(1)).second, 0b11);
  EXPECT_EQ(idle(agent(0), agent(0)).first, HSA_STATUS_ERROR_INVALID_AGENT);

  for (int i = 0; i < 3; ++i)
    EXPECT_OK(hsa_amd_memory_async_copy(device, agent(0), host + i, cpu, 4, 1, &gate, done));
  EXPECT_EQ(idle(agent(0), cpu).second, 0b10);
  // A small copy within the GPU takes the engine of downloads.
  EXPECT_OK(hsa_amd_memory_async_copy(device + 1, agent(0), host, agent(0), 4, 1, &gate, done));
  EXPECT_EQ(idle(agent(0), cpu).first, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_NE(hsa_amd_memory_async_copy_on_engine(host, cpu, device, agent(0), 4, 0, nullptr, done,
                                                hsa_amd_sdma_engine_id_t{1}, false),
            HSA_STATUS_SUCCESS);
  EXPECT_THAT(take_violations(), HasSubstr("one engine that can make this copy"));

  hsa_signal_store_screlease(gate, 0);
  EXPECT_TRUE(completes(done));
  EXPECT_OK(hsa_memory_copy(host, device, 4));
  EXPECT_EQ(host[0], 3);
}

TEST_F(HsaTest, ArgumentsAreJudgedAsTheVendorsRuntimeDoes) {
  const hsa_agent_t gpu = agent(0);
  hsa_queue_t* queue = nullptr;
  const auto create_queue = [&](uint32_t size, uint32_t scratch_bytes) {
    return hsa_queue_create(gpu, size, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, scratch_bytes, 0,
                            &queue);
  };
  EXPECT_EQ(create_queue(32, 0), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(create_queue(1 << 18, 0), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_EQ(create_queue(64, 1 << 20), HSA_STATUS_ERROR_OUT_OF_RESOURCES);

  hsa_signal_t signal{};
  const hsa_agent_t twice[] = {gpu, gpu};
  EXPECT_EQ(hsa_signal_create(1, 2, twice, &signal), HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_OK(hsa_signal_create(1, 1, twice, &signal));
  const auto handler = [](hsa_signal_value_t, void*) { return false; };
  EXPECT_EQ(hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_EQ, 0, handler, nullptr),
            HSA_STATUS_ERROR_INVALID_SIGNAL);

  int pageable = 0;
  int* const device = allocate(0, 1);
  void* address = nullptr;
  EXPECT_OK(hsa_amd_memory_fill(&pageable, 0, 0));
  EXPECT_OK(hsa_memory_copy(device + 9, &pageable, 0));
  EXPECT_EQ(hsa_amd_memory_async_copy(device, gpu, device, gpu, 0, 0, nullptr, {}),
            HSA_STATUS_ERROR_INVALID_SIGNAL);
  EXPECT_EQ(hsa_amd_memory_lock(allocate_shared(1), 4, nullptr, 0, &address), HSA_STATUS_ERROR);
  hsa_amd_pointer_info_t info{.size = sizeof info};
  EXPECT_OK(hsa_amd_pointer_info(device, &info, nullptr, nullptr, nullptr));
  EXPECT_EQ(info.hostBaseAddress, device);

  hsa_executable_t executable{};
  EXPECT_EQ(hsa_executable_create_alt(HSA_PROFILE_BASE, hsa_default_float_rounding_mode_t{3},
                                      nullptr, &executable),
            HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(std::ranges::count(take_violations(), '\n'), 5);
}

TEST_F(HsaTest, AThreadThatCannotStartIsNamed) {
  pthread_attr_t usual;
  pthread_attr_t huge_stack;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&huge_stack);
  pthread_attr_setstacksize(&huge_stack, size_t{1} << 50);
  pthread_setattr_default_np(&huge_stack);
  testing::internal::CaptureStderr();
  hsa_queue_t* queue = nullptr;
  int* const device = allocate(0, 2);
  EXPECT_EQ(hsa_queue_create(agent(0), 64, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, 0, 0, &queue),
            HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_EQ(hsa_amd_memory_async_copy(device, agent(0), device + 1, agent(0), 4, 0, nullptr,
                                      make_signal()),
            HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("cannot start a thread for a queue"),
                    HasSubstr("cannot start a thread for a copy engine")));
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
}

TEST_F(HsaTest, ACopyNeedsAccessToBothEnds) {
  int* const mine = allocate(0, 1);
  const hsa_agent_t gpu = agent(0);
  const hsa_signal_t done = make_signal();
  const auto copy_to = [&](void* to) {
    return hsa_amd_memory_async_copy(to, gpu, mine, gpu, 4, 0, nullptr, done);
  };
  int pageable = 0;
  int* const peer = allocate(1, 1);
  for (int* const to : {&pageable, allocate(Agent::kCpu, 1), peer}) {
    EXPECT_NE(copy_to(to), HSA_STATUS_SUCCESS);
    EXPECT_THAT(take_violations(), HasSubstr("has no access"));
  }
  EXPECT_OK(hsa_amd_agents_allow_access(1, &gpu, nullptr, peer));
  EXPECT_OK(copy_to(peer));
  EXPECT_TRUE(completes(done));
}

TEST_F(HsaTest, WithoutSvmLockedMemoryHasAnAddressOfItsOwnUntilItsLastUnlock) {
  reopen_with("HSA_USE_SVM", "0");
  int numbers[8] = {};
  void* address = nullptr;
  const auto type_of_fifth = [&] {
    hsa_amd_pointer_info_t info{.size = sizeof info};
    EXPECT_OK(hsa_amd_pointer_info(numbers + 5, &info, nullptr, nullptr, nullptr));
    return info.type;
  };
  for (int i = 0; i < 2; ++i)
    EXPECT_OK(hsa_amd_memory_lock(numbers, sizeof numbers, nullptr, 0, &address));
  EXPECT_NE(address, numbers);
  EXPECT_OK(hsa_amd_memory_fill(address, 3, 8));
  EXPECT_THAT(numbers, testing::Each(3));
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(type_of_fifth(), HSA_EXT_POINTER_TYPE_LOCKED);
    EXPECT_OK(hsa_amd_memory_unlock(numbers));
  }
  EXPECT_EQ(type_of_fifth(), HSA_EXT_POINTER_TYPE_UNKNOWN);
  EXPECT_OK(hsa_amd_memory_unlock(numbers));
  EXPECT_THAT(take_violations(), HasSubstr("no locked range"));
}

TEST_F(HsaTest, AnOversizedCopyAndADoubleFreeAreDiagnosed) {
  int* const device = allocate(0, 2);
  int host[3] = {};
  testing::internal::CaptureStderr();
  EXPECT_NE(hsa_memory_copy(host, device, sizeof host), HSA_STATUS_SUCCESS);
  EXPECT_OK(hsa_amd_memory_pool_free(device));
  EXPECT_NE(hsa_amd_memory_pool_free(device), HSA_STATUS_SUCCESS);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("out of bounds: copy of 12 bytes"), HasSubstr("double free")));
}

}  // namespace
}  // namespace tenure::sim::hsa
