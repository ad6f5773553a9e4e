#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace tenure {

/// `count` items, uninitialised, and on the heap only if they are many.
template <class T>
class Scratch {
 public:
  explicit Scratch(size_t count) : many_(count > kFew ? count : 0) {}
  T* data() { return many_.empty() ? few_.data() : many_.data(); }

 private:
  static constexpr size_t kFew = 64;
  std::array<T, kFew> few_;
  std::vector<T> many_;
};

}  // namespace tenure
