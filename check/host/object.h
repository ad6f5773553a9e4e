#pragma once

#include <memory>
#include <mutex>

#include "check/host/blocks.h"
#include "check/words/mappings.h"

namespace tenure::check {

/// What findings say of a variable or an allocation. Thread-safe.
class Story final : public Provenance {
 public:
  Story(std::string_view name, CallStack allocation)
      : label_{std::string(name)}, allocation_(std::move(allocation)) {}

  Label label() const override;
  void explain_in(Finding& finding) const override;
  std::optional<Finding::Note> ending() const override;

  void set_label(Label label);
  /// `words` is a literal.
  void end(std::string_view words, CallStack stack);

 private:
  mutable std::mutex mutex_;
  Label label_;
  const CallStack allocation_;
  std::string_view last_words_;
  CallStack ending_;
};

/// A variable or a block, for as long as a mapping or its results refer to it. The caller lets one
/// thread in at a time.
class HostObject {
 public:
  /// Gives a block back to the allocator.
  using Hold = std::unique_ptr<void, void (*)(void*)>;

  explicit HostObject(const Block& block);
  HostObject(const HostObject&) = delete;
  ~HostObject();

  Range range() const { return range_; }
  const std::shared_ptr<Story>& story() const { return story_; }

  bool is_alive();
  /// A freed block is held as long as this lasts, so that the mapping's copies harm nothing, and no
  /// new block overlaps it.
  void end(Hold hold);

 private:
  uint8_t& flag_after() const;
  void remove_marks();

  const Range range_;
  /// Nothing tells of a local's end. But the compiler resets the flags within it when its scope
  /// ends, and those around it when its function does. So we leave a mark in each.
  const bool is_marked_;
  const std::shared_ptr<Story> story_;
  bool has_ended_ = false;
  Hold hold_{nullptr, nullptr};
};

}  // namespace tenure::check
