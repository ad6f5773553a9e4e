#pragma once

#include "common/device/backend.h"

namespace tenure::backend {

/// A driver whose library may export the functions of tenure/memory_checker.h.
class VendorDriver : public Driver {
 public:
  MarkUsable memory_checker() const final { return mark_usable_; }
  HeapChecker heap_checker() const final { return heap_checker_; }
  NoteData data_checker() const final { return note_data_; }

 protected:
  template <class Library>
  explicit VendorDriver(Library& library)
      : mark_usable_(library.template find<decltype(tenure_mark_usable)>("tenure_mark_usable")) {
    const HeapChecker heap{
        library.template find<decltype(tenure_allocate_heap_block)>("tenure_allocate_heap_block"),
        library.template find<decltype(tenure_free_heap_block)>("tenure_free_heap_block")};
    if (heap.allocate != nullptr && heap.free != nullptr)
      heap_checker_ = heap;
    const auto is_checking = library.template find<int()>("tenure_is_checking");
    if (is_checking != nullptr && is_checking() != 0)
      note_data_ = library.template find<decltype(tenure_note_data)>("tenure_note_data");
  }

 private:
  MarkUsable mark_usable_;
  HeapChecker heap_checker_;
  NoteData note_data_ = nullptr;
};

}  // namespace tenure::backend
