#include "check/gomp/construct.h"

#include <fmt/core.h>
#include <tenure/memory_checker.h>

#include <ranges>
#include <utility>

#include "check/host/call_stack.h"
#include "check/report/findings.h"
#include "common/base/text.h"
#include "common/os/loaded_object.h"

namespace tenure::check::gomp {
namespace {

/// libgomp sets a pointer only in storage that the same construct maps.
bool holds_pointer(Range range, Items items) {
  for (size_t index = 0; index < items.count; ++index)
    if (const Item item = items[index];
        (item.kind == kPointer || item.kind == kDescriptor) && range.contains(item.range.begin))
      return true;
  return false;
}

/// Several items may name the same bytes.
bool any_copies(Range range, Items items, Kind way) {
  for (size_t index = 0; index < items.count; ++index)
    if (const Item item = items[index]; item.copies(way) && range.overlaps(item.range))
      return true;
  return false;
}

/// GCC maps a firstprivate scalar that is a dummy argument, a loop's bound, and the counters of a
/// `simd` loop. The program has not asked for that, and may use their memory again at once.
bool may_be_gccs_own_scalar(const Item& item) {
  constexpr size_t kLargestScalar = 16;
  return item.range.size() <= kLargestScalar &&
         (item.kind == kTo || (item.kind & kImplicit) == kImplicit);
}

/// GCC copies each scalar of OpenACC's `kernels` back, even a dummy argument that is a constant.
bool may_be_fetched(Range range, const Directive& directive) {
  if (!is_read_only(range.begin))
    return true;
  const std::optional<NamedData> data = find_variable({range});
  const std::string name = data ? data->section(range) : format_size(range.size());
  findings::report({.kind = FindingKind::kReadOnly,
                    .location = directive.place,
                    .headline = fmt::format(
                        "{} is copied back over a constant, which would crash the program", name),
                    .advice = fmt::format("name it in {} on the construct, or pass a variable",
                                          directive.is_openacc ? "copyin(...)" : "map(to: ...)")});
  return false;
}

}  // namespace

Directive Construct::here(const char* name, const Model& model) {
  return {name, locate(current_call_stack()).place, model.is_openacc()};
}

Construct::Construct(Model model, Directive directive, std::shared_ptr<const Promise> promise)
    : model_(model), directive_(std::move(directive)), promise_(std::move(promise)) {
  Informant::begin(&directive_);
  promise_being_submitted() = promise_ ? &promise_ : nullptr;
  Informant::get().tell_of_declared(model_);
}

template <class Copy>
void Construct::copy(bool is_at_once, const Copy& copy) const {
  std::shared_ptr<const Promise> promise = promise_;
  if (promise && is_at_once)
    promise = std::make_shared<const Promise>(Promise{promise->construct, promise->after});
  const auto* const usual = std::exchange(promise_being_submitted(), promise ? &promise : nullptr);
  copy();
  promise_being_submitted() = usual;
}

Construct::~Construct() {
  for (const Held& held : std::views::reverse(held_))
    copy(held.is_by_value, [&] { model_.let_go(held.range, held.copies_back); });
  promise_being_submitted() = nullptr;
  Informant::begin(nullptr);
}

void Construct::notice(Items items) {
  Informant& informant = Informant::get();
  for (size_t index = 0; index < items.count; ++index) {
    const Item item = items[index];
    const bool has_bytes = item.is_data() || (item.kind == kPresent && !item.range.empty());
    if (!has_bytes || informant.knows_part_of(item.range))
      continue;
    const Address device = model_.device_address_of(item.range.begin);
    if (device != 0 &&
        model_.device_address_of(item.range.end - 1) == device + item.range.size() - 1)
      informant.tell_of_mapping(item.range, device, TENURE_CLAUSE_TO);
  }
}

uint16_t* Construct::map(Items items, Lasting lasting) {
  notice(items);
  Informant& informant = Informant::get();
  kinds_.assign(items.kinds, items.kinds + items.count);
  for (size_t index = 0; index < items.count; ++index) {
    const Item item = items[index];
    // The members that follow share an allocation.
    if (item.kind == kStructure)
      index += items.sizes[index];
    if (!item.is_data() || informant.knows_part_of(item.range) ||
        holds_pointer(item.range, items) || model_.device_address_of(item.range.begin) != 0)
      continue;
    const bool sends = any_copies(item.range, items, kTo);
    const bool fetches =
        any_copies(item.range, items, kFrom) && may_be_fetched(item.range, directive_);
    const Address device = Informant::hold(model_, item.range);
    const bool is_only_here = lasting == Lasting::kOnlyHere;
    const bool is_by_value = is_only_here && may_be_gccs_own_scalar(item);
    held_.push_back({item.range, fetches && !item.is_always() && is_only_here, is_by_value});
    // With this flag, libgomp refuses what is present.
    kinds_[index] &= ~kForce;
    if (device != 0)
      informant.tell_of_mapping(
          item.range, device,
          (sends ? TENURE_CLAUSE_TO : 0) | (fetches ? TENURE_CLAUSE_FROM : 0) |
              ((item.kind & kImplicit) == kImplicit ? TENURE_CLAUSE_IMPLICIT : 0));
    if (sends && !item.is_always())
      copy(is_by_value, [&] { model_.send(item.range); });
  }
  return kinds_.data();
}

}  // namespace tenure::check::gomp
