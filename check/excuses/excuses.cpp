#include "check/excuses/excuses.h"

#include <algorithm>

namespace tenure::check {
namespace {

struct Case {
  const PlainCode& code;
  const Race& race;
  /// Two threads write to the variable with nothing between them, here or elsewhere.
  bool has_several_writers;

  const Actor& writer() const { return race.writer(); }
  const Actor& other() const { return race.other(); }
  bool is_plain_read_and_write() const {
    return other().use == Use::kRead && writer().use == Use::kWrite;
  }
  bool is_read_of_one_word() const {
    return is_plain_read_and_write() && !other().site->has_several_addresses;
  }
  /// Sites are numbered as they are first reached.
  bool loads_before_storing() const { return other().site->id < writer().site->id; }
  /// Lanes read one word and then all store to it. No barrier or atomic store would make sense of
  /// that.
  bool is_lost_update() const {
    return is_plain_read_and_write() && writer().site->is_contended && !race.is_same_value &&
           loads_before_storing();
  }
};

bool has_hidden_order(const Case& c) { return c.race.may_be_ordered; }

bool may_be_atomic(const Case& c) {
  const auto looks_atomic = [&](const Actor& actor) {
    const bool is_flag =
        c.race.is_in_shared_memory && !actor.site->has_several_addresses && !c.is_lost_update();
    return is_atomic(actor.use) || (actor.site->bytes <= 8 && (is_write(actor.use) || is_flag));
  };
  return c.code.hides.team_atomics && looks_atomic(c.writer()) && looks_atomic(c.other());
}

bool may_be_widened_atomic(const Case& c) {
  const auto is_widened = [](const Actor& atomic, const Actor& plain) {
    return is_atomic(atomic.use) && atomic.site->bytes == 4 && plain.site->bytes < 4;
  };
  return is_widened(c.writer(), c.other()) || is_widened(c.other(), c.writer());
}

bool may_have_dropped_barrier(const Case& c) {
  return c.code.hides.barriers && c.race.distance == Distance::kSameTeam && !c.is_lost_update();
}

bool may_be_sequential_part(const Case& c) {
  return c.code.is_made_parallel && c.race.distance == Distance::kSameTeam &&
         c.other().use == Use::kRead && !c.other().site->has_several_addresses &&
         c.writer().thread == 0 && !c.writer().site->is_contended;
}

bool may_be_moved_load(const Case& c) {
  const bool may_feed_store = c.is_read_of_one_word() && c.loads_before_storing();
  const bool looks_moved = c.other().where().has_own_line
                               ? c.code.hides.moves && may_feed_store
                               : c.is_read_of_one_word() || c.writer().where().has_own_line;
  return looks_moved && c.is_plain_read_and_write() && !c.is_lost_update() &&
         !c.has_several_writers && c.race.distance != Distance::kOtherKernel;
}

bool may_be_runtime_state(const Case& c) {
  const Whereabouts& writer = c.writer().where();
  const Whereabouts& other = c.other().where();
  if (writer.is_in_runtime && (other.is_in_runtime || !c.race.subject.mapping))
    return true;
  // It keeps its state in shared memory and on the heap, where no map reaches.
  return !c.race.subject.mapping && !writer.has_own_line &&
         (c.race.is_same_value ||
          (!other.has_own_line && !c.is_lost_update() && writer.place.is_known()));
}

constexpr Excuse kRuntimeState = {
    "runtime-state", "these may be the device runtime's own accesses, to its own variables"};

/// The first that applies is named.
constexpr std::pair<bool (*)(const Case&), Excuse> kRules[] = {
    {may_be_runtime_state, kRuntimeState},
    {may_have_dropped_barrier,
     {"dropped-barrier",
      "the team is one wave, so AMD's compiler has left out any barrier between the two"}},
    {has_hidden_order,
     {"hidden-order",
      "atomic operations came between the two, and compilers leave their memory order out of the "
      "code"}},
    {may_be_atomic,
     {"hidden-atomic",
      "both may be atomic, since in AMD's code an atomic store looks like any other, and so does "
      "an atomic load from shared memory"}},
    {may_be_widened_atomic,
     {"widened-atomic", "an atomic update of a byte or two is compiled to one of the whole word"}},
    {may_be_sequential_part,
     {"sequential-part",
      "the optimiser has all threads run the team's sequential part, and only the first one "
      "store"}},
    {may_be_moved_load,
     {"moved-load",
      "only one thread stores, and the optimiser may have moved the load out of its condition"}},
};

}  // namespace

void apply_excuses(const PlainCode& code, std::span<Race> races) {
  for (Race& race : races) {
    const bool has_several_writers = std::ranges::any_of(races, [&](const Race& other) {
      return other.subject.identity == race.subject.identity && other.has_two_writers() &&
             !other.may_be_ordered && !other.is_same_value;
    });
    const Case one{code, race, has_several_writers};
    const auto* const rule = std::ranges::find_if(kRules, [&](const auto& each) {
      return (!code.hides.only_widths || each.first == may_be_widened_atomic) && each.first(one);
    });
    if (rule != std::end(kRules))
      std::tie(race.excuse, race.reason) = std::pair(rule->second.rule, rule->second.reason);
  }
}

std::optional<Excuse> excuse_access(const Whereabouts& where, const Subject& subject) {
  const bool is_runtimes =
      !subject.mapping && (where.is_in_runtime || (!where.has_own_line && where.place.is_known()));
  return is_runtimes ? std::optional(kRuntimeState) : std::nullopt;
}

}  // namespace tenure::check
