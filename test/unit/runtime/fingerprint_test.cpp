#include "runtime/listeners/fingerprint.h"

#include <gtest/gtest.h>

#include <vector>

namespace tenure::runtime {
namespace {

/// Large enough to be sampled, and a byte that no sample holds.
constexpr size_t kBytes = size_t{8} << 20;
constexpr size_t kUnsampled = 5000;

TEST(Fingerprint, SeesSparseChangesInLargeData) {
  std::vector<std::byte> data(kBytes);
  Fingerprint fingerprint;
  for (int look = 0; look < 12; ++look) {
    data[kUnsampled] = static_cast<std::byte>(look / 3 + (look == 1 ? 100 : 0));
    EXPECT_EQ(fingerprint.update(data), look > 2 && look % 3 != 0) << look;
  }
}

TEST(Fingerprint, KeepsUpWithDataThatChangeEveryOtherLook) {
  std::vector<std::byte> data(kBytes);
  Fingerprint fingerprint;
  for (int look = 0; look < 12; ++look) {
    data[0] = static_cast<std::byte>(look / 2);
    EXPECT_EQ(fingerprint.update(data), look % 2 != 0) << look;
    EXPECT_TRUE(fingerprint.matches(data));
  }
}

}  // namespace
}  // namespace tenure::runtime
