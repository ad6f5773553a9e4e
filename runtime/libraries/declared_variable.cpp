#include "runtime/libraries/declared_variable.h"

#include <algorithm>

#include "common/base/source_text.h"
#include "common/os/loaded_object.h"
#include "runtime/libraries/device_image.h"

namespace tenure::runtime {

DeclaredVariable::DeclaredVariable(DataEnvironment& environment, const Contents::Variable& entry)
    : environment_(environment),
      host_(entry.host),
      is_function_(entry.is_function),
      label_(fmt::format(";{};", entry.name)) {}

void DeclaredVariable::add_copy(DeviceImage& image) {
  const std::lock_guard guard(mutex_);
  images_.push_back(&image);
  // Under unified shared memory every copy just points to the host's.
  is_shared_ = images_.size() > 1 && !is_function_ && !requirements.unified_shared_memory() &&
               !is_read_only(host_.begin);
  if (is_shared_)
    for (DeviceImage* sharer : images_)
      sharer->note_sharing();
}

void DeclaredVariable::remove_copy(const DeviceImage& image) {
  std::unique_lock guard(mutex_);
  std::erase(images_, &image);
  const auto copy = std::ranges::find(in_use_, &image, &Copy::image);
  const bool was_mapped = copy != in_use_.end() && copy == in_use_.begin();
  if (copy != in_use_.end()) {
    if (is_shared_ && !images_.empty())
      report_failure(environment_.visit(WhenClosed::kSucceed,
                                        [&](Device& device) { return merge_copies(device); }));
    in_use_.erase(copy);
  }
  const bool is_last = images_.empty();
  guard.unlock();
  if (was_mapped || is_last)
    environment_.forget(host_, this);
  if (was_mapped && !is_last)
    environment_.declare(*this);
}

Result<DeviceAddress> DeclaredVariable::locate() {
  DeviceAddress address;
  TENURE_TRY(environment_.visit(WhenClosed::kFail, [&](Device& device) -> Status {
    std::unique_lock guard(mutex_);
    if (in_use_.empty()) {
      DeviceImage& image = *images_.front();
      guard.unlock();
      TENURE_TRY(use_copy(device, image, TENURE_TRY(find_in(*TENURE_TRY(image.load(device))))));
      guard.lock();
    }
    address = in_use_.front().address;
    // A function's symbol holds its address.
    return is_function_ ? device.download_and_wait(writable_bytes_of(address), address) : Status();
  }));
  return address;
}

Result<DeviceAddress> DeclaredVariable::find_in(openmp::Program& program) const {
  return program.variable(std::string(expression_of(label())),
                          is_function_ ? sizeof(void*) : host_.size());
}

Status DeclaredVariable::use_copy(Device& device, const DeviceImage& image, DeviceAddress address) {
  const std::lock_guard guard(mutex_);
  if (std::ranges::count(in_use_, &image, &Copy::image) != 0)
    return {};
  if (is_shared_)
    TENURE_TRY(merge_copies(device));
  in_use_.push_back({&image, address});
  return value_.empty() ? Status() : device.upload_and_wait(address, value_);
}

Status DeclaredVariable::reconcile(Device& device) {
  const std::lock_guard guard(mutex_);
  return is_shared_ && in_use_.size() > 1 ? merge_copies(device) : Status();
}

Status DeclaredVariable::merge_copies(Device& device) {
  std::vector<std::vector<std::byte>> copies;
  for (const Copy& copy : in_use_)
    TENURE_TRY(device.download_and_wait(copies.emplace_back(host_.size()), copy.address));
  if (copies.size() == 1)
    value_ = copies.front();

  const std::vector<std::byte> before = value_;
  for (const std::vector<std::byte>& copy : copies) {
    if (copy == before)
      continue;
    for (size_t index = 0; index < copy.size(); ++index)
      if (copy[index] != before[index] &&
          std::exchange(value_[index], copy[index]) != before[index])
        return fail(
            "several libraries define '{}', and a kernel changed two of their copies, one through "
            "a stored pointer: define it in one library only",
            expression_of(label()));
  }

  for (size_t index = 0; index < copies.size(); ++index) {
    // No more than has changed, since other threads may be updating other parts.
    const std::vector<std::byte>& copy = copies[index];
    const auto first = std::ranges::mismatch(value_, copy).in1;
    const auto end = std::mismatch(value_.rbegin(), value_.rend(), copy.rbegin()).first.base();
    if (first < end)
      TENURE_TRY(device.upload_and_wait(in_use_[index].address + (first - value_.begin()),
                                        Bytes(first, end)));
  }
  return {};
}

void DeclaredVariable::redirect(std::span<uint64_t> arguments, const DeviceImage& image) {
  const std::lock_guard guard(mutex_);
  const auto own = std::ranges::find(in_use_, &image, &Copy::image);
  for (uint64_t& argument : arguments)
    for (const Copy& copy : in_use_)
      if (const uint64_t offset = argument - copy.address.value();
          offset < host_.size() && own != in_use_.end())
        argument = (own->address + offset).value();
}

}  // namespace tenure::runtime
