#include "common/openmp/device_numbering.h"

#include <atomic>

#include "common/plugin_set/other_plugins.h"

namespace tenure::openmp {
namespace {

constinit std::atomic<bool> is_numbered = false;
constinit std::atomic<int> first_number = 0;

}  // namespace

void set_first_device_number(int number) {
  is_numbered = true;
  first_number = number;
}

void claim_device_numbers_once(int device_count) {
  if (!is_numbered.exchange(true))
    first_number = claim_device_numbers(device_count);
}

int device_number_of(int ordinal) { return first_number.load(std::memory_order_relaxed) + ordinal; }

int ordinal_of(int device_number) { return device_number - device_number_of(0); }

}  // namespace tenure::openmp
