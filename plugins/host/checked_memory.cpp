#include "plugins/host/checked_memory.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "common/base/immortal.h"
#include "common/events/findings.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "plugins/host/host_memory.h"

namespace tenure::host {
namespace {

constexpr size_t kPage = 4096;
/// Wide enough for a row or two past the end of a matrix. It costs only addresses.
constexpr size_t kGuardBytes = 64 * kPage;
/// How much beside an allocation holds the pattern. It is read after every kernel.
constexpr size_t kMarginBytes = 256;
constexpr std::byte kPattern{0xA5};

/// Each costs two of the 65530 mappings that Linux allows a process by default. Later ones have no
/// guards, so that they merge into one mapping.
constexpr size_t kMostGuarded = 24'000;

class CheckedBlock;

struct Table {
  Table();

  std::mutex mutex;
  /// By the start of their mappings.
  std::map<DeviceAddress, CheckedBlock*> blocks;
  std::atomic<size_t> guarded_count = 0;
};

Table& table() {
  static Immortal<Table> instance;
  return *instance;
}

Table::Table() {
  const auto unlock = [] { table().mutex.unlock(); };
  pthread_atfork([] { table().mutex.lock(); }, unlock, unlock);
}

/// In the table for as long as it exists. The table's lock guards its state.
class CheckedBlock final : public backend::Memory {
 public:
  /// `pages` lie in `mapping`, and `data` lies in `pages`.
  CheckedBlock(Pages mapping, std::span<std::byte> pages, std::span<std::byte> data, int ordinal)
      : reservation_(std::move(mapping)), pages_(pages), data_(data), ordinal_(ordinal) {
    lay_pattern();
    const std::lock_guard guard(table().mutex);
    table().blocks.emplace(DeviceAddress(reservation_.get().data()), this);
    table().guarded_count += is_guarded() ? 1 : 0;
  }

  ~CheckedBlock() override {
    const std::lock_guard guard(table().mutex);
    report_stray_write();
    table().blocks.erase(DeviceAddress(reservation_.get().data()));
    table().guarded_count -= is_guarded() ? 1 : 0;
  }

  DeviceAddress address() const override { return DeviceAddress(data_.data()); }

  bool covers(DeviceAddress address) const {
    return DeviceRange{DeviceAddress(reservation_.get().data()), reservation_.get().size()}
        .contains(address);
  }

  Extent extent() const {
    return {address().value(), data_.size(), is_freed_, device_label(ordinal_)};
  }

  std::optional<Mistake> find_stray_write() {
    if (is_freed_)
      return std::nullopt;
    for (const std::span<std::byte> margin : margins()) {
      const auto changed = std::ranges::find_if(margin, [](std::byte b) { return b != kPattern; });
      if (changed == margin.end())
        continue;
      const uint64_t address = DeviceAddress(&*changed).value();
      lay_pattern();
      return misused_allocation(fmt::format("write at {:#x}", address), address, 1, extent());
    }
    return std::nullopt;
  }

  void mark_freed() {
    report_stray_write();
    is_freed_ = true;
    // One call drops the pages and closes them.
    if (mmap(pages_.data(), pages_.size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
             0) == MAP_FAILED)
      print_warning("--check could not close freed memory, so a use after free may go unnoticed");
  }

 private:
  bool is_guarded() const { return pages_.size() != reservation_.get().size(); }

  std::array<std::span<std::byte>, 2> margins() const {
    const std::span before(pages_.begin(), data_.begin());
    const std::span after(data_.end(), pages_.end());
    return {before.last(std::min(before.size(), kMarginBytes)),
            after.first(std::min(after.size(), kMarginBytes))};
  }

  void lay_pattern() {
    for (const std::span<std::byte> margin : margins())
      std::ranges::fill(margin, kPattern);
  }

  void report_stray_write() {
    if (const std::optional<Mistake> mistake = find_stray_write())
      fail_the_run(
          findings::record(*mistake, "some earlier work, noticed as the memory was freed"));
  }

  const Pages reservation_;
  const std::span<std::byte> pages_;
  const std::span<std::byte> data_;
  const int ordinal_;
  bool is_freed_ = false;
};

/// Needs the table's lock.
CheckedBlock* block_at(DeviceAddress address) {
  const auto above = table().blocks.upper_bound(address);
  if (above == table().blocks.begin())
    return nullptr;
  CheckedBlock* block = std::prev(above)->second;
  return block->covers(address) ? block : nullptr;
}

size_t whole_pages(size_t bytes) { return (bytes + kPage - 1) / kPage * kPage; }

Result<std::unique_ptr<backend::Memory>> allocate_unguarded(size_t bytes, int ordinal) {
  print_warning(fmt::format(
      "--check guards {} allocations at a time: reads outside further ones go unnoticed",
      kMostGuarded));
  Pages mapping = TENURE_TRY(map_pages(whole_pages(bytes + 2 * kMarginBytes)));
  const std::span pages = mapping.get();
  return std::make_unique<CheckedBlock>(std::move(mapping), pages,
                                        pages.subspan(kMarginBytes, bytes), ordinal);
}

}  // namespace

std::optional<CheckOptions> CheckOptions::from_environment() {
  if (!env::flag("TENURE_CHECK").value_or(false))
    return std::nullopt;
  constexpr const char* kAlignment = "TENURE_CHECK_ALIGNMENT";
  CheckOptions options;
  if (env::choice("TENURE_CHECK_GUARD", {"end", "start"}) == 1)
    options.guard = Guard::kStart;
  if (const size_t bytes = env::size(kAlignment, kPage).value_or(options.least_alignment);
      std::has_single_bit(bytes))
    options.least_alignment = bytes;
  else
    env::reject(kAlignment, "a power of two");
  return options;
}

std::string device_label(int ordinal) { return fmt::format("host device {}", ordinal); }

Result<std::unique_ptr<backend::Memory>> allocate_checked(size_t bytes, int ordinal,
                                                          const CheckOptions& options) {
  if (table().guarded_count >= kMostGuarded)
    return allocate_unguarded(bytes, ordinal);

  const size_t page_bytes = whole_pages(bytes);
  Pages mapping = TENURE_TRY(reserve_pages(page_bytes + 2 * kGuardBytes));
  const std::span pages = mapping.get().subspan(kGuardBytes, page_bytes);
  if (mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE) != 0)
    return fail_with_errno("mprotect");
  // Only advice, which keeps large arrays as fast as they are unchecked.
  if (page_bytes >= kSmallestHugeBlock)
    madvise(pages.data(), pages.size(), MADV_HUGEPAGE);

  const size_t alignment = bytes < options.least_alignment ? 1 : options.least_alignment;
  const size_t offset =
      options.guard == CheckOptions::Guard::kStart ? 0 : (page_bytes - bytes) & ~(alignment - 1);
  return std::make_unique<CheckedBlock>(std::move(mapping), pages, pages.subspan(offset, bytes),
                                        ordinal);
}

void mark_checked_usable(uint64_t base, uint64_t bytes) {
  // These blocks are exact and never reused, so only a free matters.
  if (bytes != 0)
    return;
  const std::lock_guard guard(table().mutex);
  block_at(DeviceAddress(base))->mark_freed();
}

std::optional<Extent> checked_extent_at(DeviceAddress address) {
  const std::lock_guard guard(table().mutex);
  const CheckedBlock* block = block_at(address);
  return block != nullptr ? std::optional(block->extent()) : std::nullopt;
}

std::optional<Mistake> find_stray_write(DeviceAddress address) {
  const std::lock_guard guard(table().mutex);
  CheckedBlock* block = block_at(address);
  return block != nullptr ? block->find_stray_write() : std::nullopt;
}

}  // namespace tenure::host
