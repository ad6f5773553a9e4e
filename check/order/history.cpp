#include "check/order/history.h"

#include <algorithm>

namespace tenure::check {
namespace {

/// The rest is left for the teams that are running by then.
constexpr Epoch kLastBeginning = INT64_MAX / 8 * 7;

}  // namespace

Author History::Span::author_of(Stamp stamp) const {
  if (begin != author.launch->begin)
    return author;
  return {author.launch, static_cast<uint64_t>((stamp - begin) / kTeamEpochs)};
}

WorkId History::number(const WorkSet& after) {
  const std::lock_guard lock(mutex_);
  return chains_.add_after(after);
}

bool History::begin_launch(const std::shared_ptr<Launch>& launch) {
  launch->id = number(launch->after.work);
  const std::lock_guard lock(mutex_);
  if (now_ >= kLastBeginning ||
      launch->teams > static_cast<uint64_t>((kLastBeginning - now_) / kTeamEpochs))
    return false;
  launch->begin = now_;
  take({launch}, launch->end() - launch->begin);
  return true;
}

void History::end_launch(Launch& launch) {
  launch.has_ended = true;
  const std::lock_guard lock(mutex_);
  while (spans_.size() > kMostSpans && spans_.begin()->second.author.launch->has_ended)
    spans_.erase(spans_.begin());
  if (hearings_.size() > kMostSpans)
    std::erase_if(hearings_,
                  [&](const auto& pair) { return pair.first->begin < spans_.begin()->first; });
}

History::Span History::more_epochs(const Author& author, Epoch count) {
  const std::lock_guard lock(mutex_);
  return take(author, count);
}

History::Span History::take(const Author& author, Epoch count) {
  const Epoch begin = now_;
  now_ += count;
  return spans_[begin] = {begin, now_, author};
}

std::optional<History::Span> History::span_of(Stamp stamp) const {
  const std::lock_guard lock(mutex_);
  const auto after = spans_.upper_bound(stamp);
  return after != spans_.begin() ? std::optional(std::prev(after)->second) : std::nullopt;
}

void History::note_hearing(const LaunchPtr& hearer, const LaunchPtr& speaker) {
  const std::lock_guard lock(mutex_);
  hearings_.emplace(hearer, speaker);
}

bool History::may_have_relayed(const LaunchPtr& from, const LaunchPtr& to) const {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(hearings_, [&](const auto& hearing) {
    return hearing != std::pair(to, from) && hearing.first != from &&
           !from->follows(*hearing.first);
  });
}

}  // namespace tenure::check
