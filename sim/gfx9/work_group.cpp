#include "sim/gfx9/work_group.h"

#include <pthread.h>

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <thread>
#include <utility>

#include "sim/gfx9/bits.h"
#include "sim/gfx9/decoder.h"
#include "sim/gfx9/stall_detector.h"

namespace tenure::sim::gfx9 {
namespace {

using State = Wave::State;

/// A wave gives way after this many instructions, since it may be spinning on another.
constexpr unsigned kTurnInstructions = 2048;
/// Turns grow from this after a barrier, since on hardware the waves leave it side by side. LLVM's
/// device runtime counts on that: one clears a pointer that the others read just after a barrier.
constexpr unsigned kFirstTurnInstructions = 8;

/// No allocation has this address: scratch is reached only through its descriptor and aperture.
constexpr u64 kScratchAddress = u64{0x810} << 36;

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
    storage = std::calloc(bytes + alignof(Lanes), 1);
    pthread_setspecific(key, storage);
    size = storage ? bytes : 0;
    if (storage == nullptr)
      throw std::bad_alloc();
  }
  return reinterpret_cast<std::byte*>(
      align_up(reinterpret_cast<uintptr_t>(storage), alignof(Lanes)));
}

}  // namespace

WorkGroup::WorkGroup(const Memory& memory, const Launch& launch, BlockQueue& queue,
                     std::unique_ptr<TeamObserver> observer)
    : launch_(launch),
      queue_(queue),
      observer_(std::move(observer)),
      global_(memory, launch.device),
      memory_{.global = &global_, .observer = observer_.get(), .arguments = launch.arguments} {}

std::optional<LaunchFault> WorkGroup::run(uint64_t index) {
  const Dim3 grid = launch_.grid;
  const Dim3 group = launch_.group;
  id_ = launch_.groups().at(index);
  extent_ = {std::min(group.x, grid.x - id_.x * group.x),
             std::min(group.y, grid.y - id_.y * group.y),
             std::min(group.z, grid.z - id_.z * group.z)};
  start();
  if (!observer_)
    return give_turns();
  observer_->begin_team(index, *this);
  std::optional<LaunchFault> fault = give_turns();
  observer_->end_team();
  return fault;
}

std::vector<Team::Position> WorkGroup::positions() const {
  std::vector<Position> all;
  for (const Wave& wave : waves_)
    if (wave.state != State::kEnded && wave.exec() != 0)
      all.push_back({static_cast<u32>(std::popcount(wave.exec())),
                     call_stack({launch_.code->address_of(*wave.next), wave.exec(), wave.index})});
  return all;
}

Team::CallStack WorkGroup::call_stack(const WarpStep& step) const {
  std::vector<Call> stack = {{step.code}};
  for (const Instruction* call : waves_[step.warp].calls)
    stack.push_back({launch_.code->address_of(*call)});
  std::reverse(stack.begin() + 1, stack.end());
  return stack;
}

std::vector<Team::Call> WorkGroup::instructions_of(const Run& run) const {
  std::vector<Call> all;
  for (const Instruction& one : std::span(static_cast<const Instruction*>(run.start), run.length))
    all.push_back({launch_.code->address_of(one)});
  return all;
}

void WorkGroup::start() {
  const u32 bytes_per_lane = align_up(launch_.scratch_bytes_per_lane, 16);
  const size_t rows_per_wave = kVectorRegisters + bytes_per_lane / 4;
  const size_t waves = (extent_.volume() + kLanes - 1) / kLanes;
  std::byte* const storage = thread_storage(kMostLdsBytes + waves * rows_per_wave * sizeof(Lanes));
  // In whole words, as an atomic update of a byte needs.
  memory_.lds = {storage, align_up(launch_.lds_bytes, 4)};
  fill_as_unset(memory_.lds);  // It does not start zeroed on hardware.

  waves_.clear();
  for (auto* rows = reinterpret_cast<Lanes*>(storage + kMostLdsBytes); waves_.size() < waves;
       rows += rows_per_wave) {
    Wave& wave = waves_.emplace_back();
    wave.index = waves_.size() - 1;
    wave.code = launch_.code;
    wave.next = launch_.entry;
    wave.memory = &memory_;
    wave.mode = field(launch_.descriptor.resources1, 12, 8);
    wave.vectors = rows;
    wave.scratch = {kScratchAddress + u64{wave.index} * bytes_per_lane * kLanes, bytes_per_lane,
                    rows + kVectorRegisters};
    set_user_registers(wave);
    set_system_registers(wave);
    set_work_items(wave);
    wave.is_traced = observer_ && observer_->watches_floats();
    if (observer_ && observer_->counts_instructions())
      wave.run_start = wave.next;
  }
}

/// Those that the descriptor's properties ask for, packed in this order.
void WorkGroup::set_user_registers(Wave& wave) {
  // Swizzled by dwords, with the lane's number added to the index and an index stride of 64.
  const std::array<u32, 4> scratch_descriptor = {static_cast<u32>(kScratchAddress),
                                                 static_cast<u32>(kScratchAddress >> 32) | 1U << 31,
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

  // Then come any preloaded arguments. The code that would load them otherwise is skipped.
  constexpr u64 kLoadingCodeBytes = 256;
  constexpr unsigned kMostUserRegisters = 32;
  const u32 preloaded = launch_.descriptor.preloaded_arguments;
  if (field(preloaded, 0, 7) == 0)
    return;
  Address address = launch_.arguments + 4 * field(preloaded, 7, 9);
  for (const unsigned end = std::min(next + field(preloaded, 0, 7), kMostUserRegisters); next < end;
       ++next, address += 4)
    if (const std::byte* const word = global_.translate(address, 4, Access::kRead))
      std::memcpy(&wave.scalars[next], word, 4);
  if (const Instruction* const body =
          wave.code->at(wave.code->address_of(*wave.next) + kLoadingCodeBytes))
    wave.next = body;
}

void WorkGroup::set_system_registers(Wave& wave) const {
  const u32 resources = launch_.descriptor.resources2;
  unsigned next = field(resources, 1, 5);
  const auto offer = [&](unsigned enable_bit, u32 value) {
    if (bit(resources, enable_bit))
      wave.scalars[next++] = value;
  };
  offer(7, id_.x);
  offer(8, id_.y);
  offer(9, id_.z);
  offer(10, (wave.index == 0 ? 1U << 31 : 0) | (extent_.volume() + kLanes - 1) / kLanes);
  // Before gfx942, a kernel sets up FLAT_SCRATCH by itself.
  if (wave.code->processor() == Processor::kGfx942)
    wave.set_scalar(kFlatScratch, wave.scratch.address);
  else
    offer(0, wave.scratch.address - kScratchAddress);
}

void WorkGroup::set_work_items(Wave& wave) const {
  const u32 first = wave.index * kLanes;
  const int lanes = std::min<u64>(kLanes, extent_.volume() - first);
  wave.set_scalar(kExec, ~u64{0} >> (kLanes - lanes));
  const unsigned dimensions = std::min(1 + field(launch_.descriptor.resources2, 11, 2), 3U);
  const bool is_packed = wave.code->processor() >= Processor::kGfx90a;
  std::iota(wave.vectors[0].begin(), wave.vectors[0].end(), first);
  if (is_packed && extent_.x == extent_.volume())
    return;
  for (int lane = 0; lane < lanes; ++lane) {
    const Dim3 item = extent_.at(first + lane);
    const u32 ids[] = {item.x, item.y, item.z};
    wave.vectors[0][lane] = item.x;
    for (unsigned i = 1; i < dimensions; ++i) {
      if (is_packed)
        wave.vectors[0][lane] |= ids[i] << 10 * i;
      else
        wave.vectors[i][lane] = ids[i];
    }
  }
}

std::optional<LaunchFault> WorkGroup::give_turns() {
  StallDetector stalls;
  unsigned turn = kTurnInstructions;
  while (!queue_.is_stopped()) {
    if (*launch_.cancelled) {
      queue_.stop();
      break;
    }
    for (Wave& wave : waves_) {
      if (wave.state == State::kAsleep)
        wave.state = State::kRunning;
      instructions_ += wave.run(turn);
      if (wave.state == State::kFaulted)
        return describe_fault(wave);
    }
    if (count(State::kEnded) == waves_.size() || (observer_ && !observer_->may_go_on()))
      break;
    turn = std::min(2 * turn, kTurnInstructions);
    if (count(State::kRunning) + count(State::kAsleep) == 0) {
      release_barrier();
      turn = kFirstTurnInstructions;
    } else if (count(State::kRunning) == 0) {
      std::this_thread::yield();
    }

    if (std::exchange(memory_.saw_activity, false))
      stalls.reset();
    else if (count(State::kAtBarrier) + count(State::kAsleep) != 0 && stalls.repeats(waves_))
      return describe_stall();
  }
  return std::nullopt;
}

size_t WorkGroup::count(State state) const {
  return std::ranges::count(waves_, state, &Wave::state);
}

/// As on hardware, waves that have ended count as having arrived.
void WorkGroup::release_barrier() {
  if (observer_)
    observer_->barrier();
  for (Wave& wave : waves_)
    if (wave.state == State::kAtBarrier)
      wave.state = State::kRunning;
  memory_.saw_activity = true;
}

LaunchFault WorkGroup::describe_fault(const Wave& wave) const {
  return {wave.fault, id_, extent_.at(wave.index * kLanes + wave.fault.lane),
          launch_.code->address_of(wave.next[-1])};
}

LaunchFault WorkGroup::describe_stall() {
  const size_t spinning = count(State::kRunning) + count(State::kAsleep);
  const std::string state = fmt::format(
      "of the team's {} waves, {} wait at a barrier, {} have ended, and {} spin on shared memory "
      "that none of them will change",
      waves_.size(), count(State::kAtBarrier), count(State::kEnded), spinning);
  Wave& wave = *std::ranges::find_if(waves_, [](const Wave& candidate) {
    return candidate.state == State::kAtBarrier || candidate.state == State::kAsleep;
  });
  wave.stop({Fault::Kind::kStuck, stuck_barrier(state), wave.first_lane()});
  return describe_fault(wave);
}

}  // namespace tenure::sim::gfx9
