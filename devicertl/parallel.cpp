// The parallel construct.

#include "atomic.h"
#include "checking/checking.h"
#include "libc/libc.h"
#include "thread.h"
#include "workers.h"

using namespace tenure;

namespace {

/// A parallel region's code. It takes two pointers to its context, and then each argument.
struct Body {
  void* function;
  void** arguments;
  u64 count;
  Context context;
};

constexpr u64 kMostArguments = 128;

template <u64>
using Argument = void*;

template <class T, T... kIndex>
struct Call {
  [[gnu::always_inline]] static void with_exactly(Body body) {
    Context context = body.context;
    using Function = void (*)(Context*, Context*, Argument<kIndex>...);
    reinterpret_cast<Function>(body.function)(&context, &context, body.arguments[kIndex]...);
  }
};

/// The count is a constant in compiled code, so only one of these calls is left.
template <u64 kLeast, u64 kMost>
[[gnu::always_inline]] void call_with_between(Body body) {
  constexpr u64 kMiddle = (kLeast + kMost) / 2;
  if constexpr (kLeast == kMost)
    __make_integer_seq<Call, u64, kLeast>::with_exactly(body);
  else if (body.count <= kMiddle)
    call_with_between<kLeast, kMiddle>(body);
  else
    call_with_between<kMiddle + 1, kMost>(body);
}

/// See opaque(). Where regions are not inlined early, only the choice that it prevents gives their
/// calls the right types for inlining. So there the optimiser may see through, if no kernel nests.
[[gnu::always_inline]] void* conceal(void* function, u64 count) {
  const u64 hidden_zero = reinterpret_cast<u64>(frozen(reinterpret_cast<void*>(count))) >> 63;
  return static_cast<char*>(function) + hidden_zero * static_cast<u64>(kernel_may_nest());
}

[[gnu::always_inline]] void call(Body body) {
  // Every region is copied into each call that it can be seen from, which takes minutes for many.
  constexpr u64 kMostSeen = 16;
  if (body.count > kMostArguments)
    fail("a parallel region uses more than 128 variables from outside it: gather some in a struct");
  if (!TENURE_INLINES_REGIONS_EARLY && body.count <= kMostSeen) {
    body.function = conceal(body.function, body.count);
    call_with_between<0, kMostSeen>(body);
  } else {
    body.function = opaque(body.function);
    call_with_between<0, kMostArguments>(body);
  }
}

[[gnu::noinline]] Settings enter_alone() {
  if (++lone_levels() == 0)
    fail("parallel regions are nested more than 255 deep");
  const Settings outer = settings();
  restore_settings(outer.of_implicit_task());
  return outer;
}

[[gnu::noinline]] void leave_alone(Settings outer) {
  --lone_levels();
  restore_settings(outer);
}

/// OpenMP lets a region have fewer threads than it asks for, but many programs count on the number.
[[gnu::noinline]] void tell_of_lost_threads() {
  static u32 has_told;
  const checking::Unseen unseen;
  if (atomic::replace<gpu::kDevice>(has_told, 0U, 1U))
    print(Stream::kErrors,
          "OpenMP warning: a parallel region has fewer threads than it asks for, because with both "
          "locks and barriers each warp of this GPU is one thread\n",
          nullptr, Arguments::kAligned);
}

/// `asked` is negative if there is no clause. The result is for region_threads.
[[gnu::always_inline]] u32 threads_for_region(i32 asked) {
  const ThreadRecord* const record = record_if_any();
  const Settings own = record != nullptr ? record->settings : Settings();
  if (!own.allows_active_region)
    return 1;
  const u32 wanted = asked > 0 ? asked : own.threads;
  if (layout() == Layout::kWarps && wanted > thread_limit())
    tell_of_lost_threads();
  return wanted == 0 ? kEveryThread : min(wanted, thread_limit());
}

// All the threads of an SPMD kernel call these two. Outside the region they change no setting.

[[gnu::always_inline]] void enter_together(u32 threads) {
  gpu::sync_block();
  if (gpu::thread_id() == 0) {
    has_region() = true;
    region_threads() = threads;
  }
  gpu::sync_block();
  assume_has_region(true);
}

[[gnu::always_inline]] void leave_together() {
  restore_settings({});
  gpu::sync_block();
  if (gpu::thread_id() == 0)
    has_region() = false;
  gpu::sync_block();
  assume_has_region(false);
}

[[gnu::always_inline]] void run_as_main_thread(u32 threads, Work work, void** arguments,
                                               u64 count) {
  has_region() = true;
  region_threads() = threads;
  run_on_workers(work, arguments, count);
  has_region() = false;
}

}  // namespace

TENURE_INLINED_ENTRY void TENURE_PARALLEL_ENTRY(void* /*location*/, Context context,
                                                i32 is_parallel, i32 asked, i32 /*binding*/,
                                                void* function, Work work, void** arguments,
                                                u64 count) {
  const bool is_inner = context != kAnywhere || (may_nest() && level() != 0);
  const u32 threads = is_inner || is_parallel == 0 ? 1 : threads_for_region(asked);
  if (is_strict != 0 && is_parallel != 0 && asked > 0 && threads != static_cast<u32>(asked))
    fail("a parallel region cannot have the threads that num_threads(strict: ...) demands");
  const bool is_generic = !is_spmd();
  const bool is_alone = is_inner || (is_generic && (threads == 1 || worker_count() == 0));
  if (!is_alone && is_generic)
    return run_as_main_thread(threads, work, arguments, count);

  // There is one call for both ways, since the body is copied into each.
  Settings outer;
  if (is_alone)
    outer = enter_alone();
  else
    enter_together(threads);
  for (u32 turn = 0; turn < (is_alone ? 1 : turn_count()); ++turn)
    if (is_alone || takes_turn(turn)) {
      call({function, arguments, count, is_alone ? kInLoneRegion : kInRegion});
      if (checking::kIsOn && !is_alone)
        checking::tell(hints::kEndOfRegion, region_team().size);
    }
  if (is_alone)
    leave_alone(outer);
  else
    leave_together();
}
