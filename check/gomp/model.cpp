#include "check/gomp/model.h"

namespace tenure::check::gomp {
namespace {

/// Calls an entry whose arguments are `first`, the lists of one item, and `rest`.
template <class Entry, class... Rest>
void* call_for(Entry* entry, int first, Range range, unsigned kind, Rest... rest) {
  void* address = as_pointer(range.begin);
  size_t size = range.size();
  auto kinds = static_cast<uint16_t>(kind);
  entry(first, 1, &address, &size, &kinds, rest...);
  return address;
}

}  // namespace

uint64_t Model::device_address_of(HostAddress address) const {
  void* found = nullptr;
  if (!openmp_device_) {
    found = TENURE_GOMP(acc_deviceptr)(as_pointer(address));
  } else if (TENURE_GOMP(omp_target_is_present)(as_pointer(address), *openmp_device_) != 0) {
    found = call_for(TENURE_GOMP(GOMP_target_data_ext), *openmp_device_, Range::at(address),
                     kUseDevicePointer);
    TENURE_GOMP(GOMP_target_end_data)();
  }
  return host_address(found) != address ? host_address(found) : 0;
}

void Model::hold(Range range) const {
  if (openmp_device_)
    call_for(TENURE_GOMP(GOMP_target_enter_exit_data), *openmp_device_, range, kAlloc, 0U, nullptr);
  else
    call_for(TENURE_GOMP(GOACC_enter_data), kOpenaccsDefaultFlags, range, kAlloc, kNoQueue, 0);
}

void Model::send(Range range) const {
  if (openmp_device_)
    call_for(TENURE_GOMP(GOMP_target_update_ext), *openmp_device_, range, kTo, 0U, nullptr);
  else
    call_for(TENURE_GOMP(GOACC_update), kOpenaccsDefaultFlags, range, kForce | kTo, kNoQueue, 0);
}

void Model::let_go(Range range, bool copies_back) const {
  const Kind kind = copies_back ? kFrom : kRelease;
  if (openmp_device_)
    call_for(TENURE_GOMP(GOMP_target_enter_exit_data), *openmp_device_, range, kind, kIsExit,
             nullptr);
  else
    call_for(TENURE_GOMP(GOACC_exit_data), kOpenaccsDefaultFlags, range, kind, kNoQueue, 0);
}

}  // namespace tenure::check::gomp
