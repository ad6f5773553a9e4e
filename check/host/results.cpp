#include "check/host/results.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "check/data/zeroed_array.h"
#include "check/host/flags.h"
#include "common/base/host_pages.h"

namespace tenure::check {
namespace {

constexpr size_t kPieceBytes = 1024;
/// Values are compared in such words.
constexpr size_t kWordBytes = 8;

bool holds(Range host, const std::byte* values) {
  return std::memcmp(as_pointer(host.begin), values, host.size()) == 0;
}

}  // namespace

Results::Results(DeviceCopy copy, std::shared_ptr<HostObject> object)
    : mapping(std::move(copy.mapping)),
      contents(std::move(copy.contents)),
      object(std::move(object)),
      range_{mapping->host, mapping->host + mapping->bytes},
      origin_(mapping->host - (mapping->device - contents->base)),
      ahead_(contents->ahead_of_host),
      unread_(contents->unread),
      describe_writer_(std::move(copy.describe_writer)) {}

Results::Results(const Results& live, Range range, Loss loss)
    : mapping(live.mapping),
      object(live.object),
      range_(range),
      origin_(range.begin),
      ahead_(range.size()),
      unread_(range.size()),
      earlier_(make_zeroed_array<std::byte>(range.size())),
      loss_(std::move(loss)) {}

std::shared_ptr<Results> Results::lose(Range range, const Clause& clause) {
  if (!has_host_memory() || !has_any(range) || !are_pages_mapped(range.begin, range.end))
    return nullptr;
  std::shared_ptr<Results> lost;
  const auto add = [&](Range run) {
    if (!lost) {
      const bool had_gaps =
          contents->may_be_unset &&
          !contents->set_bytes.has_all(offset_of(range.begin), offset_of(range.end));
      lost.reset(new Results(
          *this, range,
          {clause, describe_writer_(offset_of(run.begin)), contents->element_bytes(), had_gaps}));
    }
    lost->ahead_.insert(lost->offset_of(run.begin), lost->offset_of(run.end));
    std::memcpy(lost->earlier(run.begin), as_pointer(run.begin), run.size());
    return true;
  };
  // To send the host's values again is the usual way to reset what kernels have used up.
  if (!clause.overwrites)
    for_each_stale(range, add);
  for_each_unread(range, [&](Range run) {
    add(run);
    lost->unread_.insert(lost->offset_of(run.begin), lost->offset_of(run.end));
  });
  return lost;
}

void Results::watch() {
  readers.clear();
  if (!has_host_memory() || (!object && !are_pages_mapped(range_.begin, range_.end)))
    return;
  if (!earlier_) {
    earlier_ = make_zeroed_array<std::byte>(range_.size());
    is_watched_.resize((range_.size() + kPieceBytes - 1) / kPieceBytes);
  }
  for (size_t index = 0; index < is_watched_.size(); ++index) {
    const HostAddress begin = range_.begin + index * kPieceBytes;
    const Range piece{begin, std::min(begin + kPieceBytes, range_.end)};
    if (is_watched_[index] || !has_any(piece))
      continue;
    std::memcpy(earlier(begin), as_pointer(begin), piece.size());
    flags::watch(piece, object ? object->range() : flags::with_margin(range_));
    is_watched_[index] = true;
  }
}

void Results::expect_changes(Range range) {
  if (is_watched_.empty())
    return;
  for (size_t index = (range.begin - range_.begin) / kPieceBytes;
       range_.begin + index * kPieceBytes < range.end; ++index)
    is_watched_[index] = false;
}

void Results::supersede(Range range) {
  ahead_.erase(offset_of(range.begin), offset_of(range.end));
  unread_.erase(offset_of(range.begin), offset_of(range.end));
  expect_changes(range);
}

bool Results::has_any(Range range) const {
  return !ahead_.has_none(offset_of(range.begin), offset_of(range.end));
}

void Results::for_each_stale(Range range, const std::function<bool(Range)>& visit) {
  // The first kernel that writes is still running, for another of the host's threads.
  if (!earlier_)
    return;
  const uint64_t end = offset_of(range.end);
  Range run;
  for (uint64_t at = offset_of(range.begin); (at = ahead_.first_present(at, end)) < end;) {
    const uint64_t word_end = std::min(end, at + kWordBytes - address_of(at) % kWordBytes);
    const Range word{address_of(at), address_of(ahead_.first_absent(at, word_end))};
    if (!holds(word, earlier(word.begin)) || (contents && holds(word, contents->data + at))) {
      supersede(word);
    } else if (run.end == word.begin) {
      run.end = word.end;
    } else if (const Range whole = std::exchange(run, word); !whole.empty() && !visit(whole)) {
      return;
    }
    at = offset_of(word.end);
  }
  if (!run.empty())
    visit(run);
}

void Results::for_each_unread(Range range, const std::function<void(Range)>& visit) {
  for_each_stale(range, [&](Range run) {
    unread_.for_each_run(
        offset_of(run.begin), offset_of(run.end),
        [&](uint64_t begin, uint64_t end) { visit({address_of(begin), address_of(end)}); });
    return true;
  });
}

std::string Results::name_at(HostAddress address) const {
  return mapping->name_at(mapping->device + (address - mapping->host),
                          loss_ ? loss_->element_bytes : contents->element_bytes());
}

std::string Results::advise() const {
  const Clause& entry = mapping->clause;
  if (!loss_)
    return fmt::format("put {} between the kernel and this read", entry.spelled_update("from"));
  const Clause& exit = loss_->clause;
  if (exit.overwrites || exit.place.line != entry.place.line)
    return fmt::format("put {} before the `{}`", entry.spelled_update("from"), exit.directive());
  return fmt::format("use {}",
                     entry.spelled(entry.copies_to || loss_->had_gaps ? "tofrom" : "from"));
}

Finding Results::explain(HostAddress address) const {
  Finding finding{.kind = FindingKind::kStale,
                  .severity = Severity::kWarning,
                  .notes = {loss_ ? loss_->writer : describe_writer_(offset_of(address))},
                  .advice = advise()};
  finding.other_location = finding.notes.front().place;
  if (loss_ && loss_->clause.place.line != mapping->clause.place.line)
    finding.notes.push_back(
        {loss_->clause.overwrites
             ? fmt::format("`{}` overwrites that with the host's", loss_->clause.directive())
             : loss_->clause.describe("unmaps"),
         loss_->clause.place});
  mapping->explain_in(finding);
  return finding;
}

}  // namespace tenure::check
