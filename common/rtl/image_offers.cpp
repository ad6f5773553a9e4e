#include "common/rtl/image_offers.h"

#include <dlfcn.h>

#include <algorithm>

#include "common/base/text.h"
#include "common/device/this_plugin.h"
#include "common/image/offload_binary.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "common/plugin_set/other_plugins.h"
#include "common/rtl/libraries.h"

namespace tenure::rtl {
namespace {

/// A program's images lie one after the other, each in its wrapper, and are offered in that order.
bool is_followed_by_image(const tgt_image& record) {
  constexpr size_t kReach = 32;
  dl_find_object object{};
  if (_dl_find_object(const_cast<void*>(record.begin), &object) != 0)
    return false;
  const Bytes rest(static_cast<const std::byte*>(record.end),
                   static_cast<const std::byte*>(object.dlfo_map_end));
  for (size_t padding = 0; padding < std::min(kReach, rest.size()); ++padding)
    if (is_offload_binary(rest.subspan(padding)))
      return true;
  return false;
}

bool is_offload_mandatory() {
  return to_lower(trim(env::text("OMP_TARGET_OFFLOAD").value_or(""))) == "mandatory";
}

}  // namespace

void warn_of_failed_start() {
  const Error* reason = this_plugin.why_absent();
  if (reason != nullptr && reason->kind == Error::Kind::kFailedStart && !is_offload_mandatory())
    print_warning(reason->message);
}

void ImageOffers::begin_registration(const tgt_descriptor& descriptor) {
  const std::lock_guard guard(mutex_);
  ++registration_;
  images_to_come_ = descriptor.image_count;
  forget_objections();
}

bool ImageOffers::accepts(const backend::Driver& driver, const tgt_image& record) {
  const std::lock_guard guard(mutex_);
  const LlvmVersion caller = stock_version();
  if (const auto seen = seen_.find(&record); seen != seen_.end()) {
    // 14 and 15 also ask when a library closes, and run its destructors only if we say yes.
    const bool is_closing =
        std::exchange(seen->second.last_registration, registration_) == registration_;
    return seen->second.is_ours &&
           (caller == LlvmVersion::k14 || (caller == LlvmVersion::k15 && is_closing));
  }

  const bool is_ours = judge(driver, record);
  if (is_ours)
    accepted_.emplace(record.entries_begin, std::pair(&record, record));
  // 14's records lie in the library, so their addresses come round again.
  if (is_ours || caller > LlvmVersion::k14)
    seen_.emplace(&record, Seen{is_ours, registration_});
  explain_if_none_fits(record);
  return is_ours;
}

bool ImageOffers::judge(const backend::Driver& driver, const tgt_image& record) {
  const Result<Target> target = Image::identify(bytes_in(record));
  if (target && target != backend::kDescription.target) {
    note_foreign(record, *target);
    return false;
  }
  const Result<Image> image = Image::parse(bytes_in(record), ElfFile::Symbols::kSkip);
  if (!image) {
    print_error(fmt::format("cannot use a device image: {}", image.error().message));
    return false;
  }
  for (size_t ordinal = 0; ordinal < driver.devices().size(); ++ordinal) {
    const Status fits = driver.check_compatible(*image, static_cast<int>(ordinal));
    if (fits)
      return true;
    if (std::ranges::count(mismatches_, fits.error().message) == 0)
      mismatches_.push_back(fits.error().message);
  }
  return false;
}

void ImageOffers::note_foreign(const tgt_image& record, Target target) {
  // Only the host plugin is offered every image. A program that may fall back to the host is not
  // to be bothered on each machine without a GPU.
  if (backend::kDescription.target != Target::kHost || !is_offload_mandatory())
    return;
  const std::optional<std::string> reason = why_plugin_is_absent(name_of(target));
  if (!reason)
    may_fit_elsewhere_ = true;
  else if (const Result<Image> image = Image::parse(bytes_in(record), ElfFile::Symbols::kSkip))
    missing_drivers_.push_back(fmt::format("\n  the image for {} needs an {} GPU: {}",
                                           image->architecture(), name_of(target), *reason));
}

void ImageOffers::explain_if_none_fits(const tgt_image& record) {
  // If an earlier plugin takes one of the images, we never see the last, and rightly say nothing.
  // 18 announces no count.
  if (registration_ != 0 ? --images_to_come_ != 0 : is_followed_by_image(record))
    return;
  if (!accepted_.contains(record.entries_begin)) {
    if (!mismatches_.empty())
      print_warning(fmt::format("no image of the program fits the {} devices: {}",
                                backend::kDescription.name, join(mismatches_, "; ")));
    else if (!missing_drivers_.empty() && !may_fit_elsewhere_)
      print_warning(
          fmt::format("no image of the program fits a device here:{}\n  try: tenure run --sim, for "
                      "a software GPU",
                      join(missing_drivers_, "")));
  }
  forget_objections();
}

void ImageOffers::forget_objections() {
  mismatches_.clear();
  missing_drivers_.clear();
  may_fit_elsewhere_ = false;
}

void ImageOffers::forget(const tgt_descriptor& descriptor) {
  const std::lock_guard guard(mutex_);
  const auto [first, last] = accepted_.equal_range(descriptor.entries_begin);
  for (auto accepted = first; accepted != last; ++accepted) {
    if (stock_version() > LlvmVersion::k14)
      seen_.at(accepted->second.first).is_ours = false;
    else
      seen_.erase(accepted->second.first);
  }
  accepted_.erase(first, last);
}

tgt_image ImageOffers::best_for(const backend::Driver& driver, int ordinal,
                                const tgt_image& record) {
  const std::lock_guard guard(mutex_);
  if (accepted_.count(record.entries_begin) < 2 ||
      Program::check_image(driver, ordinal, bytes_in(record)))
    return record;
  const auto [first, last] = accepted_.equal_range(record.entries_begin);
  for (auto other = first; other != last; ++other)
    if (Program::check_image(driver, ordinal, bytes_in(other->second.second)))
      return other->second.second;
  return record;
}

}  // namespace tenure::rtl
