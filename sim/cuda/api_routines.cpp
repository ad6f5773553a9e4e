// Routines of a library, which the host computes. To a checker each is a kernel of one warp, which
// makes all its reads, passes a barrier, and makes all its writes.

#include <cstring>

#include "common/base/immortal.h"
#include "sim/core/memory_view.h"
#include "sim/cuda/call.h"
#include "sim/cuda_libraries/extensions.h"
#include "sim/driver_support/checks.h"
#include "sim/lanes/grid.h"

using namespace tenure;
using namespace tenure::sim;
using namespace tenure::sim::cuda;

namespace {

constexpr uint32_t kLanes = 64;
constexpr uint32_t kMostElementBytes = 16;

struct RoutineLaunch {
  const char* name;
  int device;
  const SourceFrame* line;  ///< Of the call. See remembered().
  Routine body;
};

struct RoutineFault {
  Mistake mistake;
};

/// The same for all calls from one line, for ever, so that they count as launches of one kernel.
const SourceFrame* remembered(const SourceFrame& line) {
  struct Lines {
    std::mutex mutex;
    std::map<std::pair<std::string, int>, SourceFrame> all;
  };
  auto& lines = immortal<Lines>();
  const std::lock_guard lock(lines.mutex);
  return &lines.all.try_emplace({line.file, line.line}, line).first->second;
}

KernelLaunch describe(const RoutineLaunch& launch) {
  return {.symbol = launch.name,
          .device = launch.device,
          .teams = {1, 1, 1},
          .threads = {kLanes, 1, 1},
          .warp_size = kLanes,
          .hides = {.only_widths = true},
          .is_routine = true,
          .identity = launch.line,
          .locate = [line = launch.line](CodeAddress) { return std::vector{*line}; },
          .find_variable = [](std::string_view) { return std::nullopt; }};
}

class RoutineRunner final : RoutineMemory, Team {
 public:
  RoutineRunner(Memory& memory, const RoutineLaunch& launch, const BlockQueue& /*queue*/,
                std::unique_ptr<TeamObserver> observer)
      : launch_(launch), view_(memory, launch.device), observer_(std::move(observer)) {}

  std::optional<RoutineFault> run(uint64_t index) {
    if (observer_)
      observer_->begin_team(index, *this);
    launch_.body(*this);
    if (observer_) {
      observer_->barrier();
      for (const auto& [elements, data] : written_)
        report_stores(elements, data);
      observer_->end_team();
    }
    return fault_;
  }

  static uint64_t instructions() { return 0; }

 private:
  const std::byte* read(const Elements& elements, Purpose purpose) override {
    const std::byte* const data = find(elements, Access::kRead);
    if (data != nullptr && observer_)
      for_each_access(elements, Access::kRead, [&](const WarpAccess& access) {
        if (observer_->load(access) && purpose == Purpose::kCompute)
          observer_->compute_with_unset(access);
      });
    return data;
  }

  std::byte* write(const Elements& elements) override {
    std::byte* const data = find(elements, Access::kWrite);
    if (data != nullptr)
      written_.emplace_back(elements, data);
    return data;
  }

  std::byte* find(const Elements& elements, Access access) {
    const uint64_t bytes = (elements.runs - 1) * elements.pitch + elements.length * elements.bytes;
    std::byte* const data = view_.translate(elements.address, bytes, access);
    if (data == nullptr) {
      fault_ = {view_.explain(elements.address, bytes, access)};
      if (observer_)
        observer_->mistake({code_of(elements, access), 1}, fault_->mistake, elements.address);
    }
    return data;
  }

  void report_stores(const Elements& elements, const std::byte* data) {
    for_each_access(elements, Access::kWrite, [&](WarpAccess access) {
      std::array<std::byte, size_t{kLanes} * kMostElementBytes> values;
      check::for_each_in(access.lanes, [&](size_t lane) {
        std::memcpy(&values[lane * access.bytes], data + (access.address(lane) - elements.address),
                    access.bytes);
      });
      access.values = values.data();
      std::ignore = observer_->store(access);
    });
  }

  /// A checker takes all the accesses of one instruction to be of one size.
  static CodeAddress code_of(const Elements& elements, Access access) {
    return elements.bytes * 2 + (access == Access::kWrite);
  }

  template <class Visit>
  static void for_each_access(const Elements& elements, Access kind, Visit visit) {
    const auto walk = [&](Address start, uint64_t count, uint64_t stride) {
      for (uint64_t done = 0; done < count; done += kLanes) {
        const check::LaneSet lanes =
            UINT64_MAX >> (kLanes - std::min<uint64_t>(count - done, kLanes));
        visit(WarpAccess{{code_of(elements, kind), lanes},
                         {nullptr, start + done * stride, stride},
                         MemorySpace::kGlobal,
                         {},
                         elements.bytes});
      }
    };
    if (elements.length == 1)
      return walk(elements.address, elements.runs, elements.pitch);
    for (uint64_t run = 0; run < elements.runs; ++run)
      walk(elements.address + run * elements.pitch, elements.length, elements.bytes);
  }

  CallStack call_stack(const WarpStep& step) const override { return {{step.code, launch_.name}}; }
  std::vector<Team::Call> instructions_of(const check::Run& /*run*/) const override { return {}; }
  std::vector<Position> positions() const override { return {}; }
  std::span<std::byte> shared_memory() override { return {}; }

  const RoutineLaunch& launch_;
  MemoryView view_;
  const std::unique_ptr<TeamObserver> observer_;
  std::vector<std::pair<Elements, const std::byte*>> written_;
  std::optional<RoutineFault> fault_;
};

}  // namespace

CUresult tenure_cuda_queue_routine(CUstream handle, const Routine& routine) {
  return Call::run(__func__, [&](Call& call) {
    const std::shared_ptr<Stream> stream = call.stream(handle);
    Context& context = healthy(stream->context);
    context.submit(*stream, [&driver = call.library.driver, &context,
                             launch =
                                 RoutineLaunch{call.name(), context.device,
                                               remembered(calling_line()), routine}](Past& past) {
      const auto fault =
          run_grid<RoutineRunner, RoutineFault>(driver, launch, {1, 1, 1}, describe, past);
      if (!fault)
        return;
      if (fault->mistake.kind)
        driver.report_mistake(in_cuda_terms(fault->mistake), launch.name);
      context.fault = fault->mistake.kind ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_LAUNCH_FAILED;
    });
  });
}
