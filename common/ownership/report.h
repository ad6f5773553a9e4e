#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/process_wide.h"
#include "common/ownership/ledger.h"

namespace tenure {

/// Something that the program never gave back, and that teardown reclaimed.
struct Leftover {
  std::string_view kind;
  int device = 0;
  uint64_t bytes = 0;
  /// Empty unless the caller knows them.
  std::string variable;
  std::string location;
};

/// What one construct moved of one variable, in bytes. What is unknown is empty.
struct Transfer {
  std::string variable;
  std::string location;
  uint64_t to_device = 0;
  uint64_t from_device = 0;
  uint64_t wasted = 0;
  std::string advice;
};

/// A plugin's account of itself once it has closed.
struct Report {
  std::string_view plugin;
  uint64_t launches = 0;
  Ledger::Totals resources;
  std::vector<Leftover> left_by_program;
  /// Why teardown released nothing. Empty when it ran.
  std::string_view not_released;
  /// Unset unless they were asked for.
  std::optional<std::vector<Transfer>> transfers;
};

/// Prints the report and appends it to the report file, as far as the settings ask for either.
TENURE_PROCESS_WIDE void publish(const Report& report);

}  // namespace tenure
