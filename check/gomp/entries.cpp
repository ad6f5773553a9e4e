// The entries of libgomp that `tenure check` stands in front of.

#include <array>
#include <cstdarg>

#include "check/gomp/construct.h"
#include "check/gomp/queues.h"
#include "check/gomp/target_task.h"
#include "check/host/lost_scalars.h"
#include "check/report/translation.h"

namespace tenure::check::gomp {
namespace {

using Lasting = Construct::Lasting;

/// The `data` constructs that this thread is in. One that stays on the host has no model.
struct DataRegion {
  std::optional<Model> model;
  Directive directive;
};
thread_local std::vector<DataRegion> data_regions;

/// Calls `pass_on` with the kinds of the items, as a part of that construct if it is on a device.
template <class PassOn>
void perform(const std::optional<Model>& model, const Directive& directive, Items items,
             std::shared_ptr<const Promise> promise, const PassOn& pass_on) {
  const std::string_view kind = directive.name;
  if (kind == "target data")
    data_regions.push_back({model, directive});
  if (!model)
    return pass_on(items.kinds);
  if (kind == "target")
    LostScalars::get().check({}, directive.place);
  Construct construct(*model, directive, std::move(promise));
  if (kind == "target update" || kind == "target exit data") {
    construct.notice(items);
    return pass_on(items.kinds);
  }
  pass_on(construct.map(items, kind == "target" ? Lasting::kOnlyHere : Lasting::kBeyond));
}

void end_data(void (*pass_on)()) {
  std::optional<Construct> construct;
  if (!data_regions.empty()) {
    if (const DataRegion& region = data_regions.back(); region.model)
      construct.emplace(*region.model, region.directive, Queues::get().submit(kNoQueue));
    data_regions.pop_back();
  }
  pass_on();
}

template <class PassOn>
void perform_openmp(int device, const char* name, Items items, unsigned flags, void** dependences,
                    const PassOn& pass_on) {
  const int number =
      device == kOpenmpsDefaultDevice ? TENURE_GOMP(omp_get_default_device)() : device;
  const bool is_offloaded = number >= 0 && number < TENURE_GOMP(omp_get_num_devices)();
  const Directive directive = Construct::here(name, Model::openmp(number));
  const TargetTask task(directive.place, dependences, (flags & kNowait) != 0);
  perform(is_offloaded ? std::optional(Model::openmp(number)) : std::nullopt, directive, items,
          task.promise(), pass_on);
}

std::vector<int> take_queues(int count, va_list arguments) {
  std::vector<int> queues(std::max(count, 0));
  for (int& queue : queues)
    queue = va_arg(arguments, int);
  return queues;
}

template <class PassOn>
void perform_openacc(int flags, const char* name, Items items, int queue,
                     std::span<const int> awaited, const PassOn& pass_on) {
  findings::note_openacc();
  Queues::get().wait(queue, awaited);
  const bool is_offloaded = (~flags & 1) == 0;
  perform(is_offloaded ? std::optional(Model::openacc()) : std::nullopt,
          Construct::here(name, Model::openacc()), items, Queues::get().submit(queue), pass_on);
}

void wait(int queue, int awaited) { Queues::get().wait(queue, {&awaited, 1}); }

/// The further arguments of GOACC_parallel_keyed: tags, each with its operands, up to a zero.
struct Launch {
  explicit Launch(va_list arguments) {
    enum { kSizes = 1, kQueue, kWaits };
    constexpr unsigned kOperand = 0xffff;
    for (unsigned tag = 0; (tag = va_arg(arguments, unsigned)) != 0;) {
      const unsigned operand = tag & kOperand;
      if (tag >> 28 == kSizes) {
        sizes[0] = tag;
        for (int index = 1; index <= std::popcount(operand & 7); ++index)
          sizes[index] = va_arg(arguments, unsigned);
      } else if (tag >> 28 == kQueue) {
        queue = operand == kOperand ? va_arg(arguments, int) : static_cast<int>(operand);
      } else if (tag >> 28 == kWaits) {
        awaited = take_queues(static_cast<int16_t>(operand), arguments);
      }
    }
  }

  /// The tag for gangs, workers and vectors, with its operands.
  std::array<unsigned, 4> sizes{};
  int queue = kNoQueue;
  std::vector<int> awaited;
};

}  // namespace

void GOMP_offload_register_ver(unsigned version, const void* host_table, int type,
                               const void* image) {
  TENURE_GOMP(GOMP_offload_register_ver)(version, host_table, type, image);
  // The table bounds a list of functions, and then one of addresses and sizes.
  constexpr uint64_t kIsLink = uint64_t{1} << 63;
  const auto* const bounds = static_cast<const uint64_t* const*>(host_table);
  for (const uint64_t* variable = bounds[2]; variable != bounds[3]; variable += 2)
    if ((variable[1] & kIsLink) == 0)
      Informant::get().add_declared({variable[0], variable[0] + variable[1]});
}

void GOMP_target_ext(int device, void (*function)(void*), TENURE_GOMP_ITEMS, unsigned flags,
                     void** dependences, void** launch) {
  perform_openmp(device, "target", {count, addresses, sizes, kinds}, flags, dependences,
                 [&](uint16_t* given) {
                   TENURE_GOMP(GOMP_target_ext)(device, function, count, addresses, sizes, given,
                                                flags & ~kNowait, nullptr, launch);
                 });
}

void GOMP_target_data_ext(int device, TENURE_GOMP_ITEMS) {
  perform_openmp(device, "target data", {count, addresses, sizes, kinds}, 0, nullptr,
                 [&](uint16_t* given) {
                   TENURE_GOMP(GOMP_target_data_ext)(device, count, addresses, sizes, given);
                 });
}

void GOMP_target_end_data() { end_data(TENURE_GOMP(GOMP_target_end_data)); }

void GOMP_target_update_ext(int device, TENURE_GOMP_ITEMS, unsigned flags, void** dependences) {
  perform_openmp(device, "target update", {count, addresses, sizes, kinds}, flags, dependences,
                 [&](uint16_t* given) {
                   TENURE_GOMP(GOMP_target_update_ext)(device, count, addresses, sizes, given,
                                                       flags & ~kNowait, nullptr);
                 });
}

void GOMP_target_enter_exit_data(int device, TENURE_GOMP_ITEMS, unsigned flags,
                                 void** dependences) {
  const char* const name = (flags & kIsExit) != 0 ? "target exit data" : "target enter data";
  perform_openmp(device, name, {count, addresses, sizes, kinds}, flags, dependences,
                 [&](uint16_t* given) {
                   TENURE_GOMP(GOMP_target_enter_exit_data)(device, count, addresses, sizes, given,
                                                            flags & ~kNowait, nullptr);
                 });
}

void GOMP_taskwait_depend(void** dependences) { TargetTask::wait_for(dependences); }

void GOMP_task(void (*function)(void*), void* data, void (*copy)(void*, void*), long bytes,
               long alignment, bool is_deferred, unsigned flags, void** dependences, int priority,
               void* event) {
  if ((flags & kTaskHasDependences) != 0)
    TargetTask::note_dependent_host_task();
  TENURE_GOMP(GOMP_task)(function, data, copy, bytes, alignment, is_deferred, flags, dependences,
                         priority, event);
}

void GOACC_parallel_keyed(int flags, void (*function)(void*), TENURE_GOMP_ITEMS, ...) {
  va_list arguments;
  va_start(arguments, kinds);
  const Launch launch(arguments);
  va_end(arguments);
  perform_openacc(flags, "target", {count, addresses, sizes, kinds}, launch.queue, launch.awaited,
                  [&](uint16_t* given) {
                    const auto [tag, gangs, workers, vectors] = launch.sizes;
                    TENURE_GOMP(GOACC_parallel_keyed)(flags, function, count, addresses, sizes,
                                                      given, tag, gangs, workers, vectors, 0U);
                  });
}

void GOACC_data_start(int flags, TENURE_GOMP_ITEMS) {
  perform_openacc(flags, "target data", {count, addresses, sizes, kinds}, kNoQueue, {},
                  [&](uint16_t* given) {
                    TENURE_GOMP(GOACC_data_start)(flags, count, addresses, sizes, given);
                  });
}

void GOACC_data_end() { end_data(TENURE_GOMP(GOACC_data_end)); }

#define TENURE_DEFINE_DATA_DIRECTIVE(entry, name)                                             \
  void entry(int flags, TENURE_GOMP_ITEMS, int queue, int waits, ...) {                       \
    va_list arguments;                                                                        \
    va_start(arguments, waits);                                                               \
    const std::vector<int> awaited = take_queues(waits, arguments);                           \
    va_end(arguments);                                                                        \
    perform_openacc(flags, name, {count, addresses, sizes, kinds}, queue, awaited,            \
                    [&](uint16_t* given) {                                                    \
                      TENURE_GOMP(entry)(flags, count, addresses, sizes, given, kNoQueue, 0); \
                    });                                                                       \
  }

TENURE_DEFINE_DATA_DIRECTIVE(GOACC_update, "target update")
TENURE_DEFINE_DATA_DIRECTIVE(GOACC_enter_data, "target enter data")
TENURE_DEFINE_DATA_DIRECTIVE(GOACC_exit_data, "target exit data")

// Routines such as acc_memcpy_to_device_async still queue work, so libgomp waits as well.

void GOACC_wait(int queue, int waits, ...) {
  va_list arguments;
  va_start(arguments, waits);
  const std::vector<int> awaited =
      waits != 0 ? take_queues(waits, arguments) : std::vector{kAllOrDefaultQueue};
  va_end(arguments);
  Queues::get().wait(queue, awaited);
  TENURE_GOMP(acc_wait_all)();
}

void acc_wait(int queue) {
  wait(kNoQueue, queue);
  TENURE_GOMP(acc_wait)(queue);
}

void acc_wait_all() {
  wait(kNoQueue, kAllOrDefaultQueue);
  TENURE_GOMP(acc_wait_all)();
}

void acc_wait_async(int awaited, int queue) {
  wait(queue, awaited);
  TENURE_GOMP(acc_wait)(awaited);
}

void acc_wait_all_async(int queue) {
  wait(queue, kAllOrDefaultQueue);
  TENURE_GOMP(acc_wait_all)();
}

int acc_async_test(int queue) {
  acc_wait(queue);
  return 1;
}

int acc_async_test_all() {
  acc_wait_all();
  return 1;
}

}  // namespace tenure::check::gomp
