#include "common/openmp/launch_geometry.h"

#include <gtest/gtest.h>

namespace tenure::openmp {
namespace {

using Shape = std::pair<uint32_t, uint32_t>;
using enum ExecutionMode;

const DeviceProperties kNvidia{
    .warp_size = 32, .max_blocks = INT32_MAX, .preferred_blocks = 3200, .preferred_threads = 128};
const DeviceProperties kAmd{
    .warp_size = 64, .max_blocks = INT32_MAX, .preferred_blocks = 416, .preferred_threads = 256};

Shape shape(const DeviceProperties& device, ExecutionMode mode, LaunchRequest request,
            bool can_narrow = false, const Settings& settings = {}) {
  const LaunchShape chosen = choose_shape(request, {mode, 0, 1024, can_narrow}, device, settings);
  return {chosen.blocks.x, chosen.threads.x};
}

// The expected shapes are those that LLVM's plugins 16 and 18 launch.
TEST(LaunchGeometry, MatchesLlvm) {
  EXPECT_EQ(shape(kNvidia, kGeneric, {.teams = 1}), Shape(1, 128));
  EXPECT_EQ(shape(kNvidia, kGeneric, {.teams = 3, .thread_limit = 50}), Shape(3, 82));
  EXPECT_EQ(shape(kAmd, kGeneric, {.teams = 3, .thread_limit = 50}), Shape(3, 114));
  EXPECT_EQ(shape(kAmd, kGeneric, {}), Shape(416, 256));
  EXPECT_EQ(shape(kNvidia, kGenericSpmd, {.trip_count = 77}), Shape(77, 128));
  EXPECT_EQ(shape(kNvidia, kSpmd, {.trip_count = 1000}), Shape(8, 128));
  EXPECT_EQ(shape(kAmd, kSpmd, {.trip_count = 1000}, true), Shape(32, 32));
  EXPECT_EQ(shape(kNvidia, kSpmd, {.trip_count = 100'000'000}, true), Shape(3200, 128));
  EXPECT_EQ(shape(kAmd, kSpmd, {.thread_limit = 2000, .trip_count = 10000}, true), Shape(10, 1024));
}

TEST(LaunchGeometry, NarrowsALongReductionThatStillFillsTheDevice) {
  DeviceProperties device = kAmd;
  device.compute_units = 104;
  device.max_warps_per_compute_unit = 32;
  const auto reducing = [&](LaunchRequest request) {
    const LaunchShape chosen = choose_shape(request, {kSpmd, 0, 256, true, true}, device, {});
    return Shape(chosen.blocks.x, chosen.threads.x);
  };
  EXPECT_EQ(reducing({.trip_count = 1 << 30}), Shape(3328, 64));
  EXPECT_EQ(reducing({.trip_count = 1 << 21}), Shape(2048, 64));
  EXPECT_EQ(reducing({.trip_count = 3328 * 256}), Shape(1664, 64));
  EXPECT_EQ(reducing({.trip_count = 3328 * 256 - 1}), Shape(416, 256));
  EXPECT_EQ(reducing({.thread_limit = 128, .trip_count = 1 << 20}), Shape(416, 128));
  EXPECT_EQ(reducing({.teams = 7, .trip_count = 1 << 20}), Shape(7, 256));
}

TEST(LaunchGeometry, GivesACheckingBuildTwoWideTeamsUnlessItAsks) {
  const auto checking = [](LaunchRequest request) {
    const KernelLimits kernel{
        .mode = kSpmd, .max_threads = 1024, .can_narrow_teams = true, .is_for_checking = true};
    const LaunchShape chosen = choose_shape(request, kernel, kAmd, {});
    return Shape(chosen.blocks.x, chosen.threads.x);
  };
  EXPECT_EQ(checking({.trip_count = 3}), Shape(2, 256));
  EXPECT_EQ(checking({.trip_count = 24 * 256 * 1000}), Shape(1000, 256));
  EXPECT_EQ(checking({.teams = 1, .thread_limit = 8, .trip_count = 3}), Shape(1, 8));
}

TEST(LaunchGeometry, KeepsAStrictCount) {
  const auto with = [](uint64_t flags) {
    return LaunchRequest::of({.flags = flags, .teams = {5'000'000}, .thread_limit = {2000}});
  };
  EXPECT_EQ(shape(kNvidia, kGeneric, with(0)), Shape(4'194'303, 1024));
  EXPECT_EQ(shape(kNvidia, kGeneric, with(64)), Shape(5'000'000, 1024));
  EXPECT_EQ(shape(kNvidia, kGeneric, with(128)), Shape(2'147'483, 2000));
  EXPECT_EQ(shape(kNvidia, kGeneric, with(192)), Shape(5'000'000, 2000));
}

TEST(LaunchGeometry, FollowsTheSettings) {
  const Settings limits{.max_teams = 5, .max_threads_per_team = 8};
  EXPECT_EQ(shape(kNvidia, kSpmd, {.trip_count = 999}, false, limits), Shape(5, 8));
  EXPECT_EQ(shape(kNvidia, kSpmd, {.teams = 99}, false, limits), Shape(99, 8));
  EXPECT_EQ(shape(kNvidia, kSpmd, {.thread_limit = 64}, false, limits), Shape(5, 64));
  EXPECT_EQ(shape(kNvidia, kGeneric, {.teams = 1}, false, {.max_threads_per_team = 8}),
            Shape(1, 40));
  EXPECT_EQ(shape(kNvidia, kSpmd, {.trip_count = 1000}, true, {.min_threads_for_short_loops = 100}),
            Shape(10, 100));
  EXPECT_EQ(
      shape(kNvidia, kSpmd, {.trip_count = 1'280'000}, true, {.reuse_teams_for_long_loops = false}),
      Shape(10000, 128));
}

TEST(LaunchGeometry, NeverCutsAKernelThatHasNoLoop) {
  const Settings limits{.max_teams = 5, .max_threads_per_team = 8};
  EXPECT_EQ(shape(kAmd, kNoLoop, {.teams = 2, .trip_count = 1'000'001}), Shape(3907, 256));
  EXPECT_EQ(shape(kAmd, kNoLoop, {.trip_count = 81}, true, limits), Shape(11, 8));
  EXPECT_EQ(shape(kAmd, kNoLoop, {}), Shape(1, 256));
  EXPECT_EQ(shape(kAmd, kBare, {.teams = 9, .thread_limit = 2000}, true, limits), Shape(9, 2000));
  EXPECT_EQ(shape(kAmd, kBigJumpLoop, {.trip_count = 1'000'001}, true), Shape(416, 256));
}

TEST(LaunchGeometry, SurvivesTheLargestRequests) {
  EXPECT_EQ(shape(kAmd, kSpmd, {.trip_count = UINT64_MAX}, true), Shape(416, 256));
  EXPECT_EQ(shape(kAmd, kGeneric, {.teams = INT32_MAX, .thread_limit = INT32_MAX}),
            Shape(4194303, 1024));
}

}  // namespace
}  // namespace tenure::openmp
