// Loops whose threads come back for each chunk: dynamic, guided and run-time schedules, and ordered
// loops. The region has one such loop at a time, so even after `nowait` the next waits for it.

#include "atomic.h"
#include "barrier.h"
#include "checking/checking.h"
#include "thread.h"

namespace tenure {

/// Some iterations, counted from the loop's first.
struct Chunk {
  u64 offset = 0;
  u64 count = 0;
};

struct Schedule {
  ScheduleKind kind;
  bool is_ordered;
  /// Zero asks for one piece for each thread.
  u64 chunk;
};

Schedule decode_schedule(i32 code, i64 chunk) {
  enum { kChunks = 33, kOnePiece, kDynamic, kGuided, kRuntime, kSimdGuided = 46, kSimdRuntime };
  constexpr i32 kOrdered = 32;
  code &= 0xffff;
  const bool is_ordered = code > 2 * kOrdered;
  const u64 size = max<i64>(chunk, 1);
  switch (is_ordered ? code - kOrdered : code) {
    case kChunks: return {ScheduleKind::kStatic, is_ordered, size};
    case kOnePiece: return {ScheduleKind::kStatic, is_ordered, 0};
    case kGuided:
    case kSimdGuided: return {ScheduleKind::kGuided, is_ordered, size};
    case kRuntime:
    case kSimdRuntime: return {settings().schedule, is_ordered, settings().chunk};
    default: return {ScheduleKind::kDynamic, is_ordered, size};
  }
}

/// The first thread writes it between two barriers. After that only the last two members change.
struct SharedLoop {
  u64 first;
  u64 trips;
  u64 chunk;
  ScheduleKind kind;
  bool is_ordered;
  /// Of an ordered loop. Only the thread whose turn it is touches this.
  bool is_turn_taken;
  /// The iterations that have been given out, or in an ordered loop the chunks that are finished.
  u64 progress;

  Chunk chunk_at(u64 offset, u64 size) const {
    return {offset, offset < trips ? min(size, trips - offset) : 0};
  }

  /// The chunk of a static schedule that the thread `index % threads` runs.
  Chunk static_chunk(u64 index, u32 threads) const {
    if (chunk != 0)
      return chunk_at(index * chunk, chunk);
    const u64 each = trips / threads;
    const u64 extra = trips % threads;
    return chunk_at(index * each + min(index, extra), each + (index < extra ? 1 : 0));
  }

  Chunk take_guided(u32 threads) {
    for (;;) {
      const u64 offset = atomic::load<gpu::kBlock>(progress);
      const Chunk mine = chunk_at(offset, max(chunk, (trips - offset) / (2 * threads)));
      if (mine.count == 0 || atomic::replace<gpu::kBlock>(progress, offset, offset + mine.count))
        return mine;
    }
  }

  Chunk take(Team team) {
    switch (kind) {
      case ScheduleKind::kStatic:
        return static_chunk(thread_record().chunks_taken++ * team.size + team.rank, team.size);
      case ScheduleKind::kGuided: return take_guided(team.size);
      default: return chunk_at(atomic::add<gpu::kBlock>(progress, chunk), chunk);
    }
  }

  /// Chunks run one after another, which leaves nothing for `ordered` itself to do. Answers false
  /// if it is another thread's turn. Waiting here instead would stop a warp that runs in lockstep.
  bool take_in_order(Team team, Chunk& next) {
    u64 turn = atomic::load<gpu::kBlock>(progress);
    gpu::acquire(gpu::kBlock);
    if (turn % team.size == team.rank && is_turn_taken) {
      is_turn_taken = false;
      gpu::release(gpu::kBlock);
      atomic::store<gpu::kBlock>(progress, ++turn);
    }
    next = static_chunk(turn, team.size);
    const bool is_mine = next.count != 0 && turn % team.size == team.rank;
    if (is_mine)
      is_turn_taken = true;
    gpu::pause();
    return is_mine || next.count == 0;
  }
};

TENURE_BLOCK_VARIABLE(SharedLoop, shared_loop)

/// The loop is not empty.
[[gnu::noinline]] void begin_loop(Context context, Schedule schedule, u64 first, u64 last) {
  if (!binds_to_region(context)) {
    ThreadRecord& record = thread_record();
    record.lone_first = first;
    record.lone_last = last;
    record.has_lone_loop = true;
    return;
  }
  if (schedule.kind == ScheduleKind::kStatic && !schedule.is_ordered)
    thread_record().chunks_taken = 0;
  const u64 trips = last - first + 1;
  const checking::Unseen unseen;
  sync_region();
  if (region_team().rank == 0)
    shared_loop() = {first, trips, min(schedule.chunk, trips), schedule.kind, schedule.is_ordered};
  sync_region();
}

/// Its bounds are inclusive.
struct Next {
  u64 first = 0;
  u64 last = 0;
  enum : u8 { kLoopIsOver, kAskAgain, kChunk, kLastChunk } kind = kLoopIsOver;
};

[[gnu::noinline]] Next take_next(Context context) {
  if (!binds_to_region(context)) {
    // A thread that is alone gets all at once, so loops inside this one can use the same record.
    ThreadRecord& record = thread_record();
    if (!record.has_lone_loop)
      return {};
    record.has_lone_loop = false;
    return {record.lone_first, record.lone_last, Next::kLastChunk};
  }

  const checking::Unseen unseen;
  SharedLoop& loop = shared_loop();
  Chunk chunk;
  if (!loop.is_ordered)
    chunk = loop.take(region_team());
  else if (!loop.take_in_order(region_team(), chunk))
    return {1, 0, Next::kAskAgain};
  if (chunk.count == 0)
    return {};
  const u64 first = loop.first + chunk.offset;
  return {first, first + (chunk.count - 1),
          chunk.offset + chunk.count == loop.trips ? Next::kLastChunk : Next::kChunk};
}

/// Answers false when the loop is over. A thread that must ask again is given an empty chunk.
template <class T>
bool next_chunk(Context context, i32& has_last, T& first, T& last) {
  const Next next = take_next(context);
  first = next.first;
  last = next.last;
  if (next.kind == Next::kLastChunk)
    has_last = true;
  return next.kind != Next::kLoopIsOver;
}

}  // namespace tenure

using namespace tenure;

#define TENURE_DEFINE_DYNAMIC_LOOP(suffix, T)                                                     \
  TENURE_ENTRY void __kmpc_dispatch_init_##suffix(void*, Context context, i32 schedule, T first,  \
                                                  T last, T, T chunk) {                           \
    begin_loop(context, decode_schedule(schedule, chunk), first, last);                           \
  }                                                                                               \
  TENURE_ENTRY i32 __kmpc_dispatch_next_##suffix(void*, Context context, i32* has_last, T* first, \
                                                 T* last, T* step) {                              \
    *step = 1;                                                                                    \
    return next_chunk(context, *has_last, *first, *last);                                         \
  }                                                                                               \
  TENURE_ENTRY void __kmpc_dispatch_fini_##suffix(void*, i32) {}

TENURE_DEFINE_DYNAMIC_LOOP(4, i32)
TENURE_DEFINE_DYNAMIC_LOOP(4u, u32)
TENURE_DEFINE_DYNAMIC_LOOP(8, i64)
TENURE_DEFINE_DYNAMIC_LOOP(8u, u64)

TENURE_ENTRY void __kmpc_dispatch_deinit(void*, i32) {}
TENURE_ENTRY void __kmpc_ordered(void*, i32) { checking::tell(hints::kLock, &shared_loop()); }
TENURE_ENTRY void __kmpc_end_ordered(void*, i32) { checking::tell(hints::kUnlock, &shared_loop()); }
