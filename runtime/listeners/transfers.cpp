// TENURE_TRANSFERS: counts each copy by variable and construct, and finds the needless ones by the
// hashes of what they carry.

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "check/report/page.h"
#include "common/base/immortal.h"
#include "common/base/source_text.h"
#include "common/events/findings.h"
#include "common/os/environment.h"
#include "runtime/devices.h"
#include "runtime/listeners/fingerprint.h"
#include "runtime/listeners/listeners.h"
#include "runtime/listeners/transfer_row.h"

namespace tenure::runtime {
namespace {

using Change = events::MappingChange::Kind;
using events::Construct;
using events::Operation;
using events::Work;
using Verdict = TransferRow::Verdict;

/// Scalars and the like cost less to copy than to think about.
constexpr size_t kSmallestJudged = 256;
constexpr size_t kMostRemembered = size_t{1} << 20;

/// A copy's two sides.
struct Sides {
  static Sides of(const Operation& copy) {
    const bool is_upload = copy.work == Work::kToDevice;
    const Operation::Place host = is_upload ? copy.from : copy.to;
    const Operation::Place device = is_upload ? copy.to : copy.from;
    return {
        device.device, {host.address, host.address + copy.bytes}, DeviceAddress(device.address)};
  }

  int device;
  Range host;
  DeviceAddress on_device;
};

/// What was last copied between some host bytes and a device.
struct LastCopy {
  Fingerprint contents;
  TransferRow* row = nullptr;
  /// Null once its mapping has ended.
  DeviceAddress on_device;
  /// It brought new data from the device.
  bool was_fetch = false;
  /// The device's copy is known to have been the same since.
  bool is_confirmed = false;
  /// Its row needs to know whether kernels change the device's copy.
  bool is_in_doubt = false;
};

class TransferCounter final : public events::Listener {
 public:
  TransferCounter() {
    pthread_atfork([] { immortal<TransferCounter>().mutex_.lock(); },
                   [] { immortal<TransferCounter>().mutex_.unlock(); },
                   [] {
                     auto& self = immortal<TransferCounter>();
                     self.rows_.clear();
                     self.history_.clear();
                     self.fetches_.clear();
                     self.scratch_.clear();
                     self.mutex_.unlock();
                   });
  }

  void operation_began(Operation& operation) override {
    if (operation.work == Work::kToDevice) {
      note_send(operation);
    } else if (operation.work == Work::kFromDevice) {
      const std::lock_guard guard(mutex_);
      TransferRow& row = row_of(*operation.construct, operation.name, operation.bytes);
      ++row.fetches;
      row.from_device += operation.bytes;
      if (is_judged(operation))
        fetches_.emplace(operation.construct->id, std::pair(Sides::of(operation), &row));
    } else if (operation.work == Work::kFree && !operation.is_mapped) {
      note_release(operation.from.device, DeviceAddress(operation.from.address));
    }
  }

  void operation_ended(Operation& operation) override {
    if (operation.work == Work::kAllocation &&
        operation.construct->kind == Construct::Kind::kRoutine)
      note_scratch(*operation.construct, nullptr, {0, operation.bytes},
                   DeviceAddress(operation.to.address));
  }

  void mapping_changed(const events::MappingChange& change) override {
    const events::Item& item = change.item;
    if (change.kind == Change::kCreated && !item.type.any(MapType::kTo | MapType::kFrom))
      note_scratch(*change.construct, item.name, item.host, DeviceAddress(item.device));
    if (change.kind != Change::kRemoved)
      return;
    if (change.construct != nullptr)
      note_fetches(*change.construct);
    note_release(change.device, DeviceAddress(item.device));
    forget_mapping(change.device, item.host);
  }

  void construct_ended(Construct& construct) override { note_fetches(construct); }

  void plugin_closing(Report& report) override {
    const std::lock_guard guard(mutex_);
    std::vector<const TransferRow*> rows;
    for (const auto& [key, row] : rows_)
      if (std::get<0>(key) == report.plugin && row.sends + row.fetches + row.summary().wasted != 0)
        rows.push_back(&row);
    std::ranges::stable_sort(rows, std::greater(), [](const TransferRow* row) {
      return row->to_device + row->from_device;
    });
    print_note(fmt::format("transfers of the {} plugin{}", report.plugin, format_transfers(rows)));
    report.transfers.emplace();
    for (const TransferRow* row : rows)
      report.transfers->push_back(row->summary());
    if (page::file())
      page::add(page::Part::kTransfers, fmt::format("Transfers of the {} plugin", report.plugin),
                page::show_transfers(*report.transfers));
  }

 private:
  /// The plugin, the variable and the location. Without names, where it was called, and the size.
  using RowKey = std::tuple<std::string_view, std::string, std::string, const void*, uint64_t>;
  /// The device, the host's bytes and, for a routine, the device's.
  using HistoryKey = std::tuple<int, HostAddress, HostAddress, DeviceAddress>;

  static HistoryKey key_of(const Sides& sides, const TransferRow& row) {
    return {sides.device, sides.host.begin, sides.host.end,
            row.kind == Construct::Kind::kRoutine ? sides.on_device : DeviceAddress()};
  }

  static bool is_judged(const Operation& copy) {
    if (copy.bytes < kSmallestJudged ||
        (!copy.is_mapped && copy.construct->kind != Construct::Kind::kRoutine))
      return false;
    const Sides sides = Sides::of(copy);
    bool is_readable = false;
    report_failure(
        devices.find(sides.device)->visit(WhenClosed::kSucceed, [&](Device& device) -> Status {
          is_readable = !TENURE_TRY(device.is_beyond_host(as_pointer(sides.host.begin)));
          return {};
        }));
    return is_readable;
  }

  /// This needs the lock.
  TransferRow& row_of(const Construct& construct, const char* name, uint64_t bytes) {
    const std::string variable(expression_of(name));
    const SourcePlace place = SourcePlace::of(construct.source);
    const std::string location =
        place.file.empty() ? "" : fmt::format("{}:{}:{}", place.file, place.line, place.column);
    const bool is_unnamed = location.empty();
    const RowKey key{devices.find(construct.device)->plugin().description().name, variable,
                     location, is_unnamed ? construct.return_address : nullptr,
                     is_unnamed && construct.kind != Construct::Kind::kRoutine ? bytes : 0};
    // The compiler makes an entry and an exit of `target data`, just like the directives of those
    // names.
    const bool is_data = construct.kind == Construct::Kind::kEnterData ||
                         construct.kind == Construct::Kind::kExitData;
    return rows_
        .try_emplace(
            key, TransferRow{variable, location,
                             std::string(is_data ? "target data" : construct.name), construct.kind})
        .first->second;
  }

  struct Look {
    LastCopy before;
    Fingerprint contents;
    bool is_same;
  };

  /// Compares the host's bytes with those of their last copy. It lets go of the lock meanwhile.
  Look look_at(const Sides& sides, const TransferRow& row, std::unique_lock<std::mutex>& guard) {
    if (history_.size() >= kMostRemembered)
      history_.clear();
    const LastCopy& last = history_[key_of(sides, row)];
    Look look{last, last.contents};
    guard.unlock();
    look.is_same = look.contents.update(sides.host.bytes());
    guard.lock();
    return look;
  }

  void note_send(const Operation& copy) {
    const Sides sides = Sides::of(copy);
    const bool judges = is_judged(copy);
    std::unique_lock guard(mutex_);
    TransferRow& row = row_of(*copy.construct, copy.name, copy.bytes);
    ++row.sends;
    row.to_device += copy.bytes;
    if (!judges)
      return;

    const auto [before, contents, is_same] = look_at(sides, row, guard);
    LastCopy& last = history_[key_of(sides, row)] = {contents, &row, sides.on_device};
    if (!is_same)
      return;
    // Within one mapping, a kernel may have come between the two copies.
    const bool is_same_mapping = before.on_device == sides.on_device;
    if (before.was_fetch) {
      guard.unlock();
      const bool is_needless = !is_same_mapping || is_on_device(sides, contents);
      guard.lock();
      if (is_needless)
        note_round_trip(*before.row, row, copy.bytes);
      return;
    }

    row.resent += copy.bytes;
    // Looking costs a copy of its own, so it is done ever more rarely.
    if (!std::has_single_bit(++row.resends))
      return;
    if (is_same_mapping) {
      guard.unlock();
      judge(row, is_on_device(sides, contents));
    } else if (before.is_confirmed) {
      guard.unlock();
      judge(row, true);
    } else {
      last.is_in_doubt = true;
    }
  }

  static void note_round_trip(TransferRow& fetcher, TransferRow& sender, uint64_t bytes) {
    fetcher.round_trips += bytes;
    sender.round_trips += bytes;
    fetcher.partner = sender.location;
    sender.partner = fetcher.location;
  }

  void judge(TransferRow& row, bool is_kept) {
    const std::lock_guard guard(mutex_);
    if (row.devices_copy != Verdict::kChanged)
      row.devices_copy = is_kept ? Verdict::kKept : Verdict::kChanged;
  }

  /// The construct's copies have arrived.
  void note_fetches(const Construct& construct) {
    for (std::unique_lock guard(mutex_); auto fetch = fetches_.extract(construct.id);) {
      const auto [sides, row] = fetch.mapped();
      const auto [before, contents, is_same] = look_at(sides, *row, guard);
      LastCopy& last = history_[key_of(sides, *row)];
      last.contents = contents;
      if (is_same && before.on_device == sides.on_device) {
        row->fetched_unchanged += sides.host.size();
        last.is_confirmed = true;
      } else {
        if (last.is_in_doubt)
          last.row->devices_copy = Verdict::kChanged;
        last = {contents, row, sides.on_device, /*was_fetch=*/true};
      }
    }
  }

  void forget_mapping(int device, Range host) {
    std::vector<std::pair<Sides, LastCopy>> in_doubt;
    std::unique_lock guard(mutex_);
    const auto end = history_.lower_bound({device, host.end, 0, {}});
    for (auto entry = history_.lower_bound({device, host.begin, 0, {}}); entry != end; ++entry) {
      auto& [key, last] = *entry;
      if (std::exchange(last.is_in_doubt, false))
        in_doubt.emplace_back(Sides{device, {std::get<1>(key), std::get<2>(key)}, last.on_device},
                              last);
      last.on_device = {};
    }
    guard.unlock();
    for (const auto& [sides, last] : in_doubt)
      judge(*last.row, last.is_confirmed || is_on_device(sides, last.contents));
  }

  static bool is_on_device(const Sides& sides, const Fingerprint& contents) {
    bool is_there = false;
    report_failure(
        devices.find(sides.device)->visit(WhenClosed::kSucceed, [&](Device& device) -> Status {
          // A checker would take the look for the program's.
          if (device.driver().data_checker() != nullptr && findings::are_wanted())
            return {};
          std::vector<std::byte> copy(sides.host.size());
          TENURE_TRY(device.download_and_wait(copy, sides.on_device));
          is_there = contents.matches(copy);
          return {};
        }));
    return is_there;
  }

  /// For memory that comes with no copy.
  void note_scratch(const Construct& construct, const char* name, Range host,
                    DeviceAddress address) {
    if (host.size() < kSmallestJudged || address == DeviceAddress())
      return;
    const std::lock_guard guard(mutex_);
    TransferRow& row = row_of(construct, name, host.size());
    if (std::exchange(row.last_freed, {}) == host) {
      row.reallocated += host.size();
      ++row.reallocations;
    }
    scratch_[{construct.device, address}] = {&row, host};
  }

  void note_release(int device, DeviceAddress address) {
    const std::lock_guard guard(mutex_);
    if (const auto scratch = scratch_.extract({device, address}))
      scratch.mapped().first->last_freed = scratch.mapped().second;
  }

  /// Never held while hashing, or across a call to a device.
  std::mutex mutex_;
  std::map<RowKey, TransferRow> rows_;
  std::map<HistoryKey, LastCopy> history_;
  /// Those that may not have arrived, by construct.
  std::multimap<uint64_t, std::pair<Sides, TransferRow*>> fetches_;
  std::map<std::pair<int, DeviceAddress>, std::pair<TransferRow*, Range>> scratch_;
};

}  // namespace

void listen_for_transfers() {
  if (env::flag("TENURE_TRANSFERS").value_or(false))
    events::subscribe(immortal<TransferCounter>());
}

}  // namespace tenure::runtime
