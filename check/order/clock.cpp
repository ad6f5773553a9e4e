#include "check/order/clock.h"

#include <algorithm>

namespace tenure::check {
namespace {

constexpr unsigned kMostLanes = 64;
/// No team has so many warps. The first lane of this one stands for the whole team.
constexpr uint32_t kWholeTeam = 63;

/// Distinct for distinct warps. Its bits, from the top, are the way to the warp's leaf, and the
/// multiplication spreads them so that the tree stays shallow.
uint64_t key_of(Clock::Warp warp) {
  return (static_cast<uint64_t>(warp.team / kTick) + warp.index) * 0x9E37'79B9'7F4A'7C15;
}
static_assert(kTeamEpochs / kTick > kWholeTeam);

unsigned side_of(uint64_t key, int depth) { return key >> (63 - depth) & 1; }

}  // namespace

struct Clock::Node {
  /// Both are null in a leaf.
  std::array<NodePtr, 2> children;

  bool is_leaf() const { return !children[0] && !children[1]; }
};

struct Clock::Leaf : Node {
  uint64_t key = 0;
  std::array<Epoch, kMostLanes> lanes{};
};

Clock Clock::of_lanes(Warp warp, LaneSet lanes, Epoch epoch) {
  const auto leaf = std::make_shared<Leaf>();
  leaf->key = key_of(warp);
  for_each_in(lanes, [&](unsigned lane) { leaf->lanes[lane] = epoch; });
  Clock clock;
  clock.root_ = leaf;
  return clock;
}

Clock Clock::of_team(Epoch team, Epoch epoch) { return of_lanes({team, kWholeTeam}, 1, epoch); }

void Clock::join(const Clock& other) { root_ = merge(other.root_, root_, 0); }

/// The result is `a` or `b` itself wherever it can be, which keeps later joins short.
Clock::NodePtr Clock::merge(const NodePtr& a, const NodePtr& b, int depth) {
  if (a == b || !b)
    return a;
  if (!a)
    return b;
  const auto key = [](const NodePtr& leaf) { return static_cast<const Leaf&>(*leaf).key; };
  if (a->is_leaf() && b->is_leaf() && key(a) == key(b))
    return merge_leaves(a, b);

  const auto child = [&](const NodePtr& node, unsigned side) -> NodePtr {
    if (!node->is_leaf())
      return node->children[side];
    return side_of(key(node), depth) == side ? node : nullptr;
  };
  Node merged{
      {merge(child(a, 0), child(b, 0), depth + 1), merge(child(a, 1), child(b, 1), depth + 1)}};
  if (merged.children == a->children)
    return a;
  return merged.children == b->children ? b : std::make_shared<Node>(std::move(merged));
}

Clock::NodePtr Clock::merge_leaves(const NodePtr& a, const NodePtr& b) {
  const auto& one = static_cast<const Leaf&>(*a);
  const auto& other = static_cast<const Leaf&>(*b);
  Leaf merged = one;
  for (unsigned lane = 0; lane < kMostLanes; ++lane)
    merged.lanes[lane] = std::max(one.lanes[lane], other.lanes[lane]);
  if (merged.lanes == one.lanes)
    return a;
  return merged.lanes == other.lanes ? b : std::make_shared<Leaf>(merged);
}

const Clock::Leaf* Clock::find(Warp warp) const {
  const uint64_t key = key_of(warp);
  const Node* node = root_.get();
  for (int depth = 0; node != nullptr && !node->is_leaf(); ++depth)
    node = node->children[side_of(key, depth)].get();
  const auto* const leaf = static_cast<const Leaf*>(node);
  return leaf != nullptr && leaf->key == key ? leaf : nullptr;
}

LaneSet Clock::known_lanes(Warp warp, Stamp stamp) const {
  LaneSet known = 0;
  if (const Leaf* const leaf = find(warp))
    for (unsigned lane = 0; lane < kMostLanes; ++lane)
      known |= LaneSet{stamp < leaf->lanes[lane]} << lane;
  return known;
}

bool Clock::knows_all_of(Epoch team, Stamp stamp) const {
  const Leaf* const leaf = find({team, kWholeTeam});
  return leaf != nullptr && stamp < leaf->lanes[0];
}

}  // namespace tenure::check
