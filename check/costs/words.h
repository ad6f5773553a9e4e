#pragma once

// The terms in which the advice, the table and the page speak of a kernel.

#include "check/costs/kernel_cost.h"

namespace tenure::check {

/// Those of the kernel's language and of its GPU's vendor.
struct Words {
  explicit Words(const KernelCost& kernel);

  /// "a[]", "a(:)" or "an array".
  std::string array(const AccessCost& access) const;

  bool is_openmp;
  bool is_fortran;
  std::string_view team;
  std::string_view warp;
  std::string_view multiprocessor;
  std::string_view parallel_loop;
};

/// "1,024".
std::string grouped(uint64_t number);
/// "1 team", "3,456 teams".
std::string count_of(uint64_t count, std::string_view noun);
/// "12.5%", "50%".
std::string percent(double share);

/// "read", "write" or "update".
std::string_view verb_of(const AccessCost& access);
/// "load", "store" or "atomic".
std::string_view noun_of(const AccessCost& access);
/// "sectors" or "passes".
std::string_view steps_of(const AccessCost& access);
std::string_view name_of(Vendor vendor);
std::string_view name_of(OccupancyLimit limit);
std::string_view name_of(ExecutionMode mode);

/// "global load of a at turn.c:14".
std::string describe(const AccessCost& access);
/// A label and a line for each of the grid, the resources and the instructions.
std::vector<std::pair<std::string_view, std::string>> describe(const KernelCost& kernel);
/// Which figures are exact.
std::string_view caveat_for(Vendor vendor);

}  // namespace tenure::check
