#pragma once

#include <memory>
#include <vector>

#include "check/events/past.h"
#include "check/gomp/informant.h"

namespace tenure::check::gomp {

/// Lasts as long as libgomp works on one directive, for this thread.
///
/// libgomp would put all of a construct's new items in one allocation, and send neighbours in one
/// copy with whatever lies between them. That would hide overruns and unset data. So we map each
/// item first, which leaves libgomp only to count it as present, and let go of it afterwards.
class Construct {
 public:
  /// The promise may be null.
  Construct(Model model, Directive directive, std::shared_ptr<const Promise> promise = nullptr);
  Construct(const Construct&) = delete;
  ~Construct();

  /// The directive of that name that the program is at.
  static Directive here(const char* name, const Model& model);

  enum class Lasting { kOnlyHere, kBeyond };
  /// Gives the kinds to pass on in place of the items' own.
  uint16_t* map(Items items, Lasting lasting);
  /// For items that something else may have mapped, such as acc_copyin.
  void notice(Items items);

 private:
  struct Held {
    Range range;
    bool copies_back;
    bool is_by_value;
  };

  /// A copy that is made at once does not wait with the rest of a deferred construct.
  template <class Copy>
  void copy(bool is_at_once, const Copy& copy) const;

  const Model model_;
  const Directive directive_;
  const std::shared_ptr<const Promise> promise_;
  std::vector<uint16_t> kinds_;
  std::vector<Held> held_;
};

}  // namespace tenure::check::gomp
