#pragma once

#include <tenure/plugin_abi.h>

#include <map>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/device/backend.h"

namespace tenure::rtl {

/// A driver that fails to start would only make the program fall back to the host, so say why. If
/// offload is mandatory, the reason comes with the first image that needs it.
void warn_of_failed_start();

/// Answers a stock libomptarget when it asks whether an image is ours. Thread-safe.
///
/// From 15 on it asks about every image that it has ever seen, at each registration, also those of
/// closed libraries. Reading such an image would crash, and accepting it would run its constructors
/// again. So each record is judged once, and known by its address afterwards.
class ImageOffers {
 public:
  /// Up to 17, each registration is announced.
  void begin_registration(const tgt_descriptor& descriptor);
  bool accepts(const backend::Driver& driver, const tgt_image& record);
  void forget(const tgt_descriptor& descriptor);

  /// libomptarget keeps one image for all of a plugin's devices. If this one does not suit the
  /// device, gives another of the same program that does.
  tgt_image best_for(const backend::Driver& driver, int ordinal, const tgt_image& record);

 private:
  struct Seen {
    bool is_ours;
    uint64_t last_registration;
  };

  bool judge(const backend::Driver& driver, const tgt_image& record);
  void note_foreign(const tgt_image& record, Target target);
  void forget_objections();
  void explain_if_none_fits(const tgt_image& record);

  std::mutex mutex_;
  std::unordered_map<const tgt_image*, Seen> seen_;
  /// By the program's entries, while it is registered.
  std::multimap<const tgt_entry*, std::pair<const tgt_image*, tgt_image>> accepted_;

  uint64_t registration_ = 0;
  int images_to_come_ = 0;
  /// About the images of the program that is registering.
  std::vector<std::string> mismatches_;
  std::vector<std::string> missing_drivers_;
  bool may_fit_elsewhere_ = false;
};

}  // namespace tenure::rtl
