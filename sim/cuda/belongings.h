#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "sim/cuda/context.h"

namespace tenure::sim::cuda {

/// What the program has got from libcudart: memory, streams, events and variables. A checker is
/// told of them, so that it can name them and list those that are never given back. Thread-safe.
class Belongings {
 public:
  explicit Belongings(Driver& driver) : driver_(driver) {}

  /// `handle` may be an address. Nothing is added if `call` is null, as for the driver's own API.
  void add(const char* call, const Context& context, uint64_t handle, uint64_t bytes = 0);
  /// It need not have been added.
  void remove(uint64_t handle);
  std::vector<uint64_t> of(const Context& context) const;
  /// They have gone with their context, and remain leaks.
  void abandon(const Context& context);

  void add_variables(const ptx::Program& program);
  void remove_variables(const ptx::Program& program);

 private:
  Driver& driver_;
  mutable std::mutex mutex_;
  std::map<uint64_t, const Context*> owners_;  ///< A variable has none.
};

}  // namespace tenure::sim::cuda
