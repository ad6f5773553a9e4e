#include "sim/gfx9/work_group.h"

#include <pthread.h>

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <thread>
#include <utility>
#include <vector>

#include "sim/gfx9/bits.h"
#include "sim/gfx9/decoder.h"
#include "sim/gfx9/stall_detector.h"
#include "sim/gfx9/wave.h"

namespace tenure::sim::gfx9 {
namespace {

using State = Wave::State;

/// A wave gives way after this many instructions, since it may be spinning on another.
constexpr unsigned kTurnInstructions = 2048;

/// No allocation has this address: scratch is reached only through its descriptor and aperture.
constexpr u64 kScratchAddress = u64{0x810} << 36;

/// LDS does not start zeroed on hardware.
constexpr std::byte kFreshLds{0xA5};

/// Registers, LDS and scratch for one group at a time. A thread keeps its own from launch to
/// launch, and only the pages that are touched become resident.
std::byte* thread_storage(size_t bytes) {
  // Registering a thread_local's destructor takes the loader's lock, which a library's constructor
  // or finaliser may hold while it waits for this launch.
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, std::free);
    return made;
  }();
  thread_local void* storage = nullptr;
  thread_local size_t size = 0;
  if (bytes > size) {
    std::free(storage);
    storage = std::calloc(bytes, 1);
    pthread_setspecific(key, storage);
    size = storage ? bytes : 0;
  }
  return static_cast<std::byte*>(storage);
}

class WorkGroup {
 public:
  WorkGroup(const Launch& launch, Dim3 id, MemoryView& global)
      : launch_(launch),
        id_(id),
        extent_{std::min(launch.group.x, launch.grid.x - id.x * launch.group.x),
                std::min(launch.group.y, launch.grid.y - id.y * launch.group.y),
                std::min(launch.group.z, launch.grid.z - id.z * launch.group.z)},
        memory_{.global = &global},
        waves_((extent_.volume() + kLanes - 1) / kLanes) {}

  std::optional<LaunchFault> run(const std::function<bool()>& is_stopped) {
    if (!start())
      return LaunchFault{{.mistake = {"the host has no memory for the kernel's stacks"}}, id_};

    StallDetector stalls;
    while (!is_stopped()) {
      for (Wave& wave : waves_) {
        if (wave.state == State::kAsleep)
          wave.state = State::kRunning;
        wave.run(kTurnInstructions);
        if (wave.state == State::kFaulted)
          return describe_fault(wave);
      }
      if (count(State::kEnded) == waves_.size())
        break;
      if (count(State::kRunning) + count(State::kAsleep) == 0)
        release_barrier();
      else if (count(State::kRunning) == 0)
        std::this_thread::yield();

      if (std::exchange(memory_.saw_activity, false))
        stalls.reset();
      else if (count(State::kAtBarrier) + count(State::kAsleep) != 0 && stalls.repeats(waves_))
        return describe_stall();
    }
    return std::nullopt;
  }

 private:
  size_t count(State state) const { return std::ranges::count(waves_, state, &Wave::state); }

  /// As on hardware, waves that have ended count as having arrived.
  void release_barrier() {
    for (Wave& wave : waves_)
      if (wave.state == State::kAtBarrier)
        wave.state = State::kRunning;
    memory_.saw_activity = true;
  }

  bool start() {
    constexpr size_t kRegisterBytes = kVectorRegisters * sizeof(Lanes);
    const u32 bytes_per_lane = align_up(launch_.scratch_bytes_per_lane, 16);
    const size_t scratch_bytes = size_t{bytes_per_lane} * kLanes;
    std::byte* storage =
        thread_storage(kMostLdsBytes + waves_.size() * (kRegisterBytes + scratch_bytes));
    if (storage == nullptr)
      return false;
    memory_.lds = {storage, launch_.lds_bytes};
    std::ranges::fill(memory_.lds, kFreshLds);
    storage += kMostLdsBytes;

    for (size_t i = 0; i < waves_.size(); ++i, storage += kRegisterBytes + scratch_bytes) {
      Wave& wave = waves_[i];
      wave.code = launch_.code;
      wave.next = launch_.entry;
      wave.memory = &memory_;
      wave.mode = field(launch_.descriptor.resources1, 12, 8);
      wave.vectors = reinterpret_cast<Lanes*>(storage);
      wave.scratch = {kScratchAddress + i * scratch_bytes, bytes_per_lane,
                      storage + kRegisterBytes};
      set_user_registers(wave);
      set_system_registers(wave, i);
      set_work_items(wave, i * kLanes);
    }
    return true;
  }

  /// Those that the descriptor's properties ask for, packed in this order.
  void set_user_registers(Wave& wave) const {
    // Swizzled by dwords, with the lane's number added to the index and an index stride of 64.
    const std::array<u32, 4> scratch_descriptor = {
        static_cast<u32>(kScratchAddress), static_cast<u32>(kScratchAddress >> 32) | 1U << 31,
        UINT32_MAX, 1U << 23 | 3U << 21};
    unsigned property = 0;
    unsigned next = 0;
    const auto offer = [&](const auto& value) {
      if (bit(launch_.descriptor.properties, property++)) {
        wave.set_scalar(next, value);
        next += sizeof value / 4;
      }
    };
    offer(scratch_descriptor);
    offer(launch_.packet);
    offer(launch_.queue);
    offer(launch_.arguments);
    offer(launch_.dispatch_id);
    offer(kScratchAddress);
    offer(wave.scratch.bytes_per_lane);
  }

  void set_system_registers(Wave& wave, size_t number) const {
    const u32 resources = launch_.descriptor.resources2;
    unsigned next = field(resources, 1, 5);
    const auto offer = [&](unsigned enable_bit, u32 value) {
      if (bit(resources, enable_bit))
        wave.scalars[next++] = value;
    };
    offer(7, id_.x);
    offer(8, id_.y);
    offer(9, id_.z);
    offer(10, (number == 0 ? 1U << 31 : 0) | waves_.size());
    offer(0, wave.scratch.address - kScratchAddress);
  }

  void set_work_items(Wave& wave, unsigned first) const {
    const int lanes = std::min<u64>(kLanes, extent_.volume() - first);
    wave.set_scalar(kExec, ~u64{0} >> (kLanes - lanes));
    const unsigned dimensions = 1 + field(launch_.descriptor.resources2, 11, 2);
    const bool is_packed = launch_.code->processor() == Processor::kGfx90a;
    for (int lane = 0; lane < lanes; ++lane) {
      const Dim3 item = first + lane < extent_.x ? Dim3{first + lane} : extent_.at(first + lane);
      const u32 ids[] = {item.x, item.y, item.z};
      wave.vectors[0][lane] = item.x;
      for (unsigned i = 1; i < std::min(dimensions, 3U); ++i) {
        if (is_packed)
          wave.vectors[0][lane] |= ids[i] << 10 * i;
        else
          wave.vectors[i][lane] = ids[i];
      }
    }
  }

  LaunchFault describe_fault(const Wave& wave) const {
    return {wave.fault, id_, extent_.at((&wave - waves_.data()) * kLanes + wave.fault.lane),
            launch_.code->address_of(wave.next[-1])};
  }

  LaunchFault describe_stall() {
    const size_t spinning = count(State::kRunning) + count(State::kAsleep);
    const std::string state = fmt::format(
        "of the team's {} waves, {} wait at a barrier, {} have ended, and {} spin on shared memory "
        "that none of them will change",
        waves_.size(), count(State::kAtBarrier), count(State::kEnded), spinning);
    Wave& wave = *std::ranges::find_if(waves_, [](const Wave& candidate) {
      return candidate.state == State::kAtBarrier || candidate.state == State::kAsleep;
    });
    wave.stop({Fault::Kind::kException, stuck_barrier(state), wave.first_lane()});
    return describe_fault(wave);
  }

  const Launch& launch_;
  const Dim3 id_;
  const Dim3 extent_;
  GroupMemory memory_;
  std::vector<Wave> waves_;
};

}  // namespace

std::optional<LaunchFault> run_group(const Launch& launch, Dim3 id, MemoryView& memory,
                                     const std::function<bool()>& is_stopped) {
  return WorkGroup(launch, id, memory).run(is_stopped);
}

}  // namespace tenure::sim::gfx9
