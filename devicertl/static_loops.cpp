// Loops that each thread divides up by itself: `distribute`, `for` with a static schedule, and
// sections. Compilers number a loop's iterations in steps of one.

#include "checking/checking.h"
#include "team.h"

using namespace tenure;

namespace {

enum StaticSchedule : i32 {
  kChunks = 33,
  kOnePiece = 34,
  kSimdChunks = 45,
  kTeamChunks = 91,
  kTeamOnePiece = 92,
  /// A combined construct, whose iterations go round all the threads of all teams.
  kGridChunks = 93,
  kWithoutModifiers = 0xffff,
};

Team whole_grid(Team team) {
  return {league().size * team.size, league().rank * team.size + team.rank};
}

/// Neighbouring ranks are in different teams.
Team grid_by_teams(Team team) {
  return {league().size * team.size, team.rank * league().size + league().rank};
}

/// On entry the bounds are the loop's, and it is not empty. Afterwards they are those of the
/// caller's first chunk, which compiled code cuts to fit, and `stride` leads to its next.
template <class T>
struct Loop {
  using Count = __make_unsigned(T);

  i32& has_last;
  T& first;
  T& last;
  T& stride;

  void deal_chunks(Team team, Count chunk) {
    const Count span = last - first;
    has_last = span / chunk % team.size == team.rank;
    // Chunks that reach far beyond the loop would overflow.
    constexpr Count kSmallChunk = 1024;
    if (chunk > kSmallChunk && span / chunk < team.size) {
      const Count offset = team.rank <= span / chunk ? team.rank * chunk : span + 1;
      return give_one(offset, min<Count>(chunk, span + 1 - offset));
    }
    // In the loop's own type, so that the optimiser knows that a signed sum does not wrap.
    const T size = chunk;
    first += static_cast<T>(team.rank) * size;
    last = first + (size - 1);
    stride = static_cast<T>(team.size) * size;
  }

  void split_evenly(Team team) {
    const Count trips = last - first + Count{1};
    const Count each = trips / team.size;
    const Count extra = trips % team.size;
    has_last = team.rank == min<Count>(trips, team.size) - 1;
    give_one(team.rank * each + min<Count>(team.rank, extra), each + (team.rank < extra ? 1 : 0));
  }

  /// The stride then leads just past the loop's end.
  void give_one(Count offset, Count count) {
    first += offset;
    stride = last - first + 1;
    last = first + (count - 1);
  }

  /// With no dist_schedule, clang asks for a chunk as large as the team. A checking build spreads
  /// such a loop however short it is, so that races between teams can show.
  [[gnu::always_inline]] void divide(Team team, i32 schedule, T chunk) {
    schedule &= kWithoutModifiers;
    if (schedule == kOnePiece || schedule == kTeamOnePiece || chunk < 1)
      split_evenly(team);
    else if (checking::kIsOn && schedule == kTeamChunks && fits_first_team() &&
             chunk == T(gpu::block_size()))
      split_evenly(league());
    else if (checking::kIsOn && schedule == kGridChunks && fits_first_team() && chunk == 1)
      deal_chunks(grid_by_teams(team), chunk);
    else
      deal_chunks(schedule == kGridChunks ? whole_grid(team) : team, chunk);
  }

  bool fits_first_team() const { return Count(last - first) < gpu::block_size(); }
};

/// flang leaves the loop itself to the runtime. A chunk of zero means that there is no clause.
template <class T>
struct Iterations {
  using Count = __make_unsigned(T);

  void (*body)(T, void*);
  void* argument;

  /// Calls `visit(first, count)` for each of the caller's chunks of `trips`.
  template <class Visit>
  [[gnu::always_inline]] static void for_each_chunk(Team team, u64 trips, u64 chunk, Visit visit) {
    for (u64 first = team.rank * chunk; first < trips; first += team.size * chunk)
      visit(first, min(chunk, trips - first));
  }

  [[gnu::always_inline]] void share(Team team, u64 offset, T trips, T chunk) const {
    for_each_chunk(team, max<T>(trips, 0), max<T>(chunk, 1), [&](u64 first, u64 count) {
      for (u64 i = 0; i < count; ++i)
        body(offset + first + i, argument);
    });
  }

  [[gnu::always_inline]] void share_over_grid(T trips, T team_chunk, T thread_chunk) const {
    if (team_chunk == 0)
      return share(whole_grid(binding_team(kAnywhere)), 0, trips, thread_chunk);
    for_each_chunk(league(), max<T>(trips, 0), team_chunk, [&](u64 first, u64 count) {
      share(binding_team(kAnywhere), first, count, thread_chunk);
    });
  }
};

}  // namespace

// A no-loop kernel has a lane for each iteration, and says so by a last argument. Its threads then
// go round these loops once, so they need nothing of their own.
#define TENURE_DEFINE_STATIC_LOOPS(suffix, T)                                                    \
  TENURE_ENTRY void __kmpc_for_static_init_##suffix(void*, Context context, i32 schedule,        \
                                                    i32* has_last, T* first, T* last, T* stride, \
                                                    T, T chunk) {                                \
    Loop<T>{*has_last, *first, *last, *stride}.divide(binding_team(context), schedule, chunk);   \
  }                                                                                              \
  TENURE_ENTRY void __kmpc_distribute_static_init_##suffix(                                      \
      void*, i32, i32 schedule, i32* has_last, T* first, T* last, T* stride, T, T chunk) {       \
    Loop<T>{*has_last, *first, *last, *stride}.divide(league(), schedule, chunk);                \
  }                                                                                              \
  TENURE_INLINED_ENTRY void __kmpc_for_static_loop_##suffix(                                     \
      void*, void (*body)(T, void*), void* argument, T trips, T, T chunk, i8) {                  \
    Iterations<T>{opaque(body), argument}.share(binding_team(kAnywhere), 0, trips, chunk);       \
  }                                                                                              \
  TENURE_INLINED_ENTRY void __kmpc_distribute_static_loop_##suffix(                              \
      void*, void (*body)(T, void*), void* argument, T trips, T chunk, i8) {                     \
    Iterations<T>{opaque(body), argument}.share(league(), 0, trips, chunk);                      \
  }                                                                                              \
  TENURE_INLINED_ENTRY void __kmpc_distribute_for_static_loop_##suffix(                          \
      void*, void (*body)(T, void*), void* argument, T trips, T, T team_chunk, T chunk, i8) {    \
    Iterations<T>{opaque(body), argument}.share_over_grid(trips, team_chunk, chunk);             \
  }

TENURE_DEFINE_STATIC_LOOPS(4, i32)
TENURE_DEFINE_STATIC_LOOPS(4u, u32)
TENURE_DEFINE_STATIC_LOOPS(8, i64)
TENURE_DEFINE_STATIC_LOOPS(8u, u64)

TENURE_ENTRY void __kmpc_for_static_fini(void*, i32) {}
TENURE_ENTRY void __kmpc_distribute_static_fini(void*, i32) {}
