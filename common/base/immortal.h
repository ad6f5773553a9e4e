#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace tenure {

/// A static that is never destroyed, because we are called after static destructors have run.
/// Keep only memory in one: a handle needs an owner that ends.
template <class T>
class Immortal {
 public:
  template <class... Args>
  explicit Immortal(Args&&... args) {
    new (storage_) T(std::forward<Args>(args)...);
  }
  Immortal(const Immortal&) = delete;
  Immortal& operator=(const Immortal&) = delete;

  T& operator*() { return *std::launder(reinterpret_cast<T*>(storage_)); }
  const T& operator*() const { return *std::launder(reinterpret_cast<const T*>(storage_)); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

 private:
  alignas(T) std::byte storage_[sizeof(T)];
};

/// This library's one T, made at its first use.
template <class T>
T& immortal() {
  static Immortal<T> instance;
  return *instance;
}

}  // namespace tenure
