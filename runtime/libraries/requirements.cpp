#include "runtime/libraries/requirements.h"

namespace tenure::runtime {

Status Requirements::add(int64_t flags) {
  constexpr std::pair<int64_t, std::string_view> kAllOrNone[] = {
      {2, "reverse_offload"},
      {4, "unified_address"},
      {TGT_REQUIRES_UNIFIED_SHARED_MEMORY, "unified_shared_memory"}};

  int64_t earlier = 0;
  if (flags == 0 || flags_.compare_exchange_strong(earlier, flags))
    return {};
  for (const auto& [flag, clause] : kAllOrNone)
    if (((earlier ^ flags) & flag) != 0)
      return fail(
          "'requires {}' is in some of the files that offload and not in others; it must be in all "
          "or none",
          clause);
  return {};
}

}  // namespace tenure::runtime
