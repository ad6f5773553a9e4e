#pragma once

// Tells the checker of libgomp's mappings, as Tenure's runtime does of its own.

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "check/events/driver_listener.h"
#include "check/gomp/model.h"
#include "common/base/source_frame.h"

namespace tenure::check::gomp {

/// It has OpenMP's name, whichever the program uses.
struct Directive {
  const char* name = nullptr;
  SourceFrame place;
  bool is_openacc = false;
};

/// Thread-safe.
class Informant final : public DriverListener {
 public:
  /// Never destroyed.
  static Informant& get();

  /// What the driver does for this thread is that directive's work. It may be null.
  static void begin(const Directive* directive);

  /// A `declare target` variable. It is told of once it is on a device.
  void add_declared(Range range);
  void tell_of_declared(const Model& model);

  bool knows_part_of(Range range);
  /// For what libgomp has mapped at `device`. `clauses` are bits of tenure_data_clause.
  void tell_of_mapping(Range range, Address device, uint32_t clauses);
  /// Model::hold, which gives the new allocation. It is zero if the device is no software GPU.
  static Address hold(const Model& model, Range range);

  void allocated(Address address) override;
  void will_copy(Address to, Address from, uint64_t bytes) override;
  void will_free(Address address, uint64_t bytes) override;
  bool is_scratch(Address base) override;

 private:
  struct Mapping {
    Range host;
    std::string item;
    /// Whether the directive at hand has copied it to the host.
    bool was_fetched = false;
  };

  void add(uint32_t action, Range range, Address device, uint32_t clauses);
  static void tell(uint32_t action, Address device, const Mapping& mapping, uint32_t clauses);

  std::mutex mutex_;
  std::map<Address, Mapping> mappings_;
  std::vector<Range> declared_;
  /// What libgomp has allocated for itself at an OpenMP region, and still holds.
  std::set<Address> scratch_;
};

}  // namespace tenure::check::gomp
