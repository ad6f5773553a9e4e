// Code objects, queues and kernels.

#include <bit>
#include <fstream>
#include <iterator>

#include "fixture.h"

namespace tenure::sim::hsa {
namespace {

using testing::HasSubstr;
using Packet = hsa_kernel_dispatch_packet_t;

constexpr uint16_t kBarrierBit = 1 << HSA_PACKET_HEADER_BARRIER;

std::string code_object_for(const std::string& processor) {
  std::ifstream file(CODE_OBJECTS "/" + processor + ".hsaco");
  return {std::istreambuf_iterator<char>(file), {}};
}

class QueueTest : public HsaTest {
 protected:
  QueueTest() { use_gpu(0); }
  ~QueueTest() override {
    if (runtime.is_open()) {
      EXPECT_OK(hsa_queue_destroy(queue));
    }
  }

  hsa_status_t load(const std::string& file) {
    hsa_code_object_reader_t reader{};
    EXPECT_OK(hsa_code_object_reader_create_from_memory(file.data(), file.size(), &reader));
    EXPECT_OK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                        nullptr, &executable));
    return hsa_executable_load_agent_code_object(executable, gpu, reader, nullptr, nullptr);
  }

  void use_gpu(int device) {
    gpu = agent(device);
    EXPECT_OK(load(code_object_for(runtime.topology.agent_of(device).target.processor)));
    EXPECT_OK(hsa_executable_freeze(executable, nullptr));
    if (queue != nullptr) {
      EXPECT_OK(hsa_queue_destroy(queue));
    }
    const auto on_error = [](hsa_status_t status, hsa_queue_t*, void* test) {
      static_cast<QueueTest*>(test)->note_error(status);
    };
    EXPECT_OK(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, on_error, this, 0, 0, &queue));
  }

  void note_error(hsa_status_t status) {
    error_ = status;
    hsa_signal_store_screlease(failed_, 0);
  }
  hsa_status_t await_error() {
    EXPECT_TRUE(completes(failed_));
    hsa_signal_store_relaxed(failed_, 1);
    return error_;
  }

  /// One work-item, with no barrier bit.
  Packet packet_for(const std::string& kernel, int* argument) {
    int* const arguments = allocate_shared(128);
    std::memcpy(arguments, static_cast<const void*>(&argument), sizeof argument);
    Packet packet{HSA_PACKET_TYPE_KERNEL_DISPATCH, 3, 1, 1, 1, 0, 1, 1, 1};
    packet.kernarg_address = arguments;
    packet.completion_signal = make_signal();
    hsa_executable_symbol_t symbol{};
    EXPECT_OK(
        hsa_executable_get_symbol_by_name(executable, (kernel + ".kd").c_str(), &gpu, &symbol));
    EXPECT_OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT,
                                             &packet.kernel_object));
    EXPECT_OK(hsa_executable_symbol_get_info(
        symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &packet.group_segment_size));
    return packet;
  }

  static Packet barrier(hsa_packet_type_t type, hsa_signal_t first, hsa_signal_t second = {}) {
    return std::bit_cast<Packet>(hsa_barrier_and_packet_t{.header = static_cast<uint16_t>(type),
                                                          .dep_signal = {first, {}, second},
                                                          .completion_signal = make_signal()});
  }

  /// Writes a packet as the specification demands, but does not ring.
  uint64_t write(const Packet& packet) {
    const uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
      std::this_thread::yield();
    Packet& slot = static_cast<Packet*>(queue->base_address)[index % queue->size];
    std::memcpy(reinterpret_cast<char*>(&slot) + 2, reinterpret_cast<const char*>(&packet) + 2, 62);
    __atomic_store_n(&slot.header, packet.header, __ATOMIC_RELEASE);
    return index;
  }
  void ring(uint64_t index) { hsa_signal_store_screlease(queue->doorbell_signal, index); }
  hsa_signal_t submit(const Packet& packet) {
    ring(write(packet));
    return packet.completion_signal;
  }

  hsa_agent_t gpu{};
  hsa_executable_t executable{};
  hsa_queue_t* queue = nullptr;
  int* const word = allocate_shared(1);

 private:
  const hsa_signal_t failed_ = make_signal();
  hsa_status_t error_ = HSA_STATUS_SUCCESS;
};

TEST_F(QueueTest, AQueueAliveAtShutdownIsAViolation) {
  EXPECT_OK(hsa_shut_down());
  EXPECT_THAT(take_violations(),
              testing::ContainsRegex("hsa_shut_down: queue .* not been destroyed"));
}

TEST_F(QueueTest, AGridHasThreeDimensionsAndPartialGroups) {
  for (const int device : {0, 1}) {
    use_gpu(device);
    int* const out = allocate_shared(5 * 7 * 3);
    Packet packet = packet_for("coordinates", out);
    std::tie(packet.grid_size_x, packet.grid_size_y, packet.grid_size_z) = std::tuple(5, 7, 3);
    packet.workgroup_size_x = 4;
    packet.workgroup_size_y = packet.workgroup_size_z = 2;
    ASSERT_TRUE(completes(submit(packet)));
    for (int i = 0; i < 5 * 7 * 3; ++i)
      EXPECT_EQ(out[i], i / 35 * 100 + i / 5 % 7 * 10 + i % 5);
  }
}

TEST_F(QueueTest, NothingStartsBeforeTheDoorbell) {
  const Packet packet = packet_for("increment", word);
  const uint64_t index = write(packet);
  EXPECT_TRUE(stays_pending(packet.completion_signal));
  ring(index);
  EXPECT_TRUE(completes(packet.completion_signal));
}

TEST_F(QueueTest, KernelsOverlapWithoutTheBarrierBit) {
  const hsa_signal_t waiter = submit(packet_for("wait_for_flag", word));
  submit(packet_for("increment", word));
  EXPECT_TRUE(completes(waiter));
}

TEST_F(QueueTest, TheBarrierBitWaitsForAKernelThatWaitsForTheHost) {
  submit(packet_for("wait_for_flag", word));
  Packet next = packet_for("increment", word);
  next.header |= kBarrierBit;
  EXPECT_TRUE(stays_pending(submit(next)));
  __atomic_store_n(word, 1, __ATOMIC_RELEASE);
  EXPECT_TRUE(completes(next.completion_signal));
}

TEST_F(QueueTest, BarrierPacketsWaitForAllOrAnyOfTheirSignals) {
  const hsa_signal_t first = make_signal();
  const hsa_signal_t second = make_signal();
  const hsa_signal_t any = submit(barrier(HSA_PACKET_TYPE_BARRIER_OR, first, second));
  submit(barrier(HSA_PACKET_TYPE_BARRIER_AND, first, second));
  const hsa_signal_t kernel = submit(packet_for("increment", word));
  EXPECT_TRUE(stays_pending(any));
  hsa_signal_store_screlease(second, 0);
  EXPECT_TRUE(completes(any));
  EXPECT_TRUE(stays_pending(kernel));
  hsa_signal_store_screlease(first, 0);
  EXPECT_TRUE(completes(kernel));
}

TEST_F(QueueTest, TheRingWrapsAround) {
  Packet packet = packet_for("increment", word);
  packet.completion_signal = make_signal(500);
  for (int i = 0; i < 500; ++i)
    submit(packet);
  EXPECT_TRUE(completes(packet.completion_signal));
  EXPECT_EQ(*word, 500);
}

TEST_F(QueueTest, WrongDoorbellsAreViolations) {
  ring(0);
  EXPECT_THAT(take_violations(), HasSubstr("has not been reserved"));
  hsa_queue_add_write_index_relaxed(queue, 65);
  ring(0);
  EXPECT_THAT(take_violations(), HasSubstr("has not been written"));
  ring(64);
  EXPECT_THAT(take_violations(), HasSubstr("full ring"));
}

TEST_F(QueueTest, MalformedPacketsAreViolationsAndQueueErrors) {
  const std::pair<void (*)(Packet&), const char*> cases[] = {
      {[](Packet& p) { p.header |= 3 << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE; }, "header"},
      {[](Packet& p) { p.setup = 0; }, "setup"},
      {[](Packet& p) { p.workgroup_size_x = 1025; }, "groups of 1025x1x1"},
      {[](Packet& p) { p.group_segment_size = 0; }, "group segment"},
      {[](Packet& p) { p.kernel_object += 8; }, "not a kernel"},
      {[](Packet& p) { p.completion_signal.handle = 1; }, "destroyed signal"}};
  for (const auto& [spoil, complaint] : cases) {
    use_gpu(0);
    Packet packet = packet_for("wait_for_other_wave", word);
    spoil(packet);
    submit(packet);
    EXPECT_NE(await_error(), HSA_STATUS_SUCCESS);
    EXPECT_THAT(take_violations(), HasSubstr(complaint));
  }
}

TEST_F(QueueTest, ATrapReachesTheCallbackAndHaltsTheQueue) {
  const hsa_signal_t trapped = submit(packet_for("trap", word));
  EXPECT_EQ(await_error(), HSA_STATUS_ERROR_EXCEPTION);
  EXPECT_TRUE(stays_pending(submit(packet_for("increment", word))));
  EXPECT_EQ(hsa_signal_load_scacquire(trapped), 1);
}

TEST_F(QueueTest, AMemoryFaultIsDiagnosedAndRaisesAnEvent) {
  static hsa_amd_event_t seen;
  const auto on_event = [](const hsa_amd_event_t* event, void* signal) {
    seen = *event;
    hsa_signal_store_screlease(*static_cast<hsa_signal_t*>(signal), 0);
    return HSA_STATUS_SUCCESS;
  };
  hsa_signal_t raised = make_signal();
  EXPECT_OK(hsa_amd_register_system_event_handler(on_event, &raised));
  int* const foreign = allocate(1, 1);
  testing::internal::CaptureStderr();
  submit(packet_for("increment", foreign));
  EXPECT_TRUE(completes(raised));
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              AllOf(HasSubstr("wrong device"), HasSubstr("kernels.cl:11")));
  EXPECT_EQ(seen.memory_fault.virtual_address, reinterpret_cast<uint64_t>(foreign));
  EXPECT_EQ(seen.memory_fault.agent.handle, gpu.handle);

  // Nothing more runs on that GPU, not even on a new queue.
  EXPECT_OK(hsa_queue_destroy(queue));
  EXPECT_OK(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, nullptr, nullptr, 0, 0, &queue));
  EXPECT_TRUE(stays_pending(submit(packet_for("increment", word))));
  int* const own = allocate(0, 1);
  const hsa_signal_t copied = make_signal();
  EXPECT_OK(hsa_amd_memory_async_copy(word, agent(Agent::kCpu), own, gpu, 4, 0, nullptr, copied));
  EXPECT_TRUE(stays_pending(copied));
  EXPECT_OK(load(code_object_for("gfx90a")));
  EXPECT_EQ(hsa_executable_freeze(executable, nullptr), HSA_STATUS_ERROR);
  EXPECT_EQ(hsa_amd_memory_fill(own, 0, 1), HSA_STATUS_ERROR);
  EXPECT_EQ(hsa_memory_copy(word, own, 4), HSA_STATUS_ERROR);
  EXPECT_THAT(take_violations(), HasSubstr("hsa_memory_copy: it would wait for ever"));

  // Another GPU goes on, but the vendor's runtime stops listening after a process's first fault.
  use_gpu(1);
  EXPECT_TRUE(completes(submit(packet_for("increment", word))));
  hsa_signal_store_screlease(raised, 1);
  submit(packet_for("increment", own));
  EXPECT_TRUE(stays_pending(raised));
}

TEST_F(QueueTest, ASpinningWaveIsPreemptedAndAStuckOneReported) {
  Packet packet = packet_for("wait_for_other_wave", word);
  packet.workgroup_size_x = packet.grid_size_x = 128;
  *word = 1;
  EXPECT_TRUE(completes(submit(packet)));

  *word = 0;
  testing::internal::CaptureStderr();
  submit(packet);
  EXPECT_EQ(await_error(), HSA_STATUS_ERROR_EXCEPTION);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("a barrier can never complete"));
}

TEST_F(QueueTest, InactivationEndsAKernelWithoutCompletingIt) {
  const hsa_signal_t spinner = submit(packet_for("wait_for_flag", word));
  EXPECT_TRUE(stays_pending(spinner));
  EXPECT_OK(hsa_queue_inactivate(queue));
  EXPECT_EQ(hsa_signal_load_scacquire(spinner), 1);
}

TEST_F(QueueTest, AProfiledDispatchHasTimes) {
  EXPECT_OK(hsa_amd_profiling_set_profiler_enabled(queue, 1));
  const uint64_t before = timestamp();
  const hsa_signal_t done = submit(packet_for("increment", word));
  EXPECT_TRUE(completes(done));
  hsa_amd_profiling_dispatch_time_t times{};
  EXPECT_OK(hsa_amd_profiling_get_dispatch_time(gpu, done, &times));
  EXPECT_TRUE(before <= times.start && times.start <= times.end && times.end <= timestamp());
}

TEST_F(QueueTest, AskingForTheTimesOfUnprofiledWorkSucceedsAndIsAViolation) {
  const Packet packet = packet_for("increment", word);
  for (const int is_profiled : {1, 0}) {
    EXPECT_OK(hsa_amd_profiling_set_profiler_enabled(queue, is_profiled));
    hsa_signal_store_relaxed(packet.completion_signal, 1);
    EXPECT_TRUE(completes(submit(packet)));
  }
  hsa_amd_profiling_dispatch_time_t times{};
  EXPECT_OK(hsa_amd_profiling_get_dispatch_time(gpu, packet.completion_signal, &times));
  EXPECT_THAT(take_violations(), HasSubstr("was not profiled"));
}

TEST_F(QueueTest, LocksAreInPlaceAndMayOverlap) {
  int numbers[8] = {};
  for (int* const first : {numbers + 2, numbers}) {
    void* address = nullptr;
    EXPECT_OK(hsa_amd_memory_lock(first, first == numbers ? 32 : 8, nullptr, 0, &address));
    EXPECT_EQ(address, first);
  }
  EXPECT_OK(hsa_amd_memory_unlock(numbers + 2));
  for (int& number : numbers)
    EXPECT_TRUE(completes(submit(packet_for("increment", &number))));
  EXPECT_THAT(numbers, testing::Each(1));
  EXPECT_OK(hsa_amd_memory_unlock(numbers));
}

TEST_F(QueueTest, TheLoaderRefusesWhatDoesNotFit) {
  EXPECT_EQ(load(code_object_for("gfx906")), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
  std::string file = code_object_for("gfx90a");
  EXPECT_EQ(load(file.substr(0, 500)), HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
  file[offsetof(Elf64_Ehdr, e_flags) + 1] |= 3;  // xnack+
  EXPECT_EQ(load(file), HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
}

}  // namespace
}  // namespace tenure::sim::hsa
