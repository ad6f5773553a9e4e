#include "check/host/object.h"

#include "check/host/flags.h"

namespace tenure::check {
namespace {

constexpr std::string_view kScopeEnds = "its scope ends";

}  // namespace

Provenance::Label Story::label() const {
  const std::lock_guard lock(mutex_);
  return label_;
}

void Story::set_label(Label label) {
  const std::lock_guard lock(mutex_);
  label_ = std::move(label);
}

void Story::explain_in(Finding& finding) const {
  Whereabouts where = locate(allocation_);
  where.inside = {};
  finding.allocated_at = where.place;
  if (where.place.is_known())
    where.explain_in(finding, "it is allocated here");
}

void Story::end(std::string_view words, CallStack stack) {
  const std::lock_guard lock(mutex_);
  last_words_ = words;
  ending_ = std::move(stack);
}

std::optional<Finding::Note> Story::ending() const {
  const std::lock_guard lock(mutex_);
  if (last_words_.empty())
    return std::nullopt;
  return Finding::Note{std::string(last_words_), locate(ending_).place};
}

HostObject::HostObject(const Block& block)
    : range_(block.range),
      is_marked_(block.kind == Block::Kind::kLocal),
      story_(std::make_shared<Story>(block.name, block.stack)) {
  if (is_marked_) {
    flags::of(range_.begin) = flags::kFirstOfVariable;
    flag_after() = flags::kAfterVariable;
  }
}

HostObject::~HostObject() {
  if (is_marked_ && !has_ended_)
    remove_marks();
}

uint8_t& HostObject::flag_after() const {
  return flags::of(range_.end + instrument::kBytesPerFlag - 1);
}

void HostObject::remove_marks() {
  if (flags::of(range_.begin) == flags::kFirstOfVariable)
    flags::of(range_.begin) = flags::kWatched;
  if (flag_after() == flags::kAfterVariable)
    flag_after() = 0;
}

bool HostObject::is_alive() {
  if (is_marked_ && !has_ended_ &&
      (flags::of(range_.begin) != flags::kFirstOfVariable ||
       flag_after() != flags::kAfterVariable)) {
    has_ended_ = true;
    story_->end(kScopeEnds, {});
    remove_marks();
  }
  return !has_ended_;
}

void HostObject::end(Hold hold) {
  has_ended_ = true;
  story_->end(hold ? "it is freed" : kScopeEnds, current_call_stack());
  hold_ = std::move(hold);
}

}  // namespace tenure::check
