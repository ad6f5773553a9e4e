#include "check/data/nan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "common/base/text.h"

namespace tenure::check {
namespace {

bool is_finite(double value) { return std::isfinite(value); }

bool is_nan(double value) { return std::isnan(value); }
bool is_alike(double a, double b) { return std::fpclassify(a) == std::fpclassify(b); }

/// The first NaN or infinity among bytes of no known type, or zero.
double non_finite_among(const std::byte* bytes, uint32_t count) {
  uint32_t word = 0;
  for (uint32_t at = 0; at + sizeof word <= count; at += sizeof word) {
    std::memcpy(&word, bytes + at, sizeof word);
    if (const double value = non_finite_in(word); value != 0)
      return value;
  }
  return 0;
}

std::string list_values(std::span<const double> values) {
  std::vector<std::string> words;
  for (const double value : values)
    words.push_back(fmt::format("{:g}", value));
  return words.size() < 2
             ? join(words, "")
             : fmt::format("{} and {}", join(std::span(words).first(words.size() - 1), ", "),
                           words.back());
}

}  // namespace

void NanCheck::begin_team(uint64_t index, const Team& team) {
  team_ = &team;
  team_index_ = index;
  threads_.assign(launch_.warps() * launch_.warp_size, {});
}

NanCheck::Thread& NanCheck::thread_at(const WarpStep& step, unsigned lane) {
  return threads_[step.warp * launch_.warp_size + lane];
}

const NanCheck::Place& NanCheck::place_of(const WarpStep& step) {
  const auto [entry, is_new] = places_.try_emplace(step.code);
  if (is_new) {
    const Whereabouts where = launch_.sites->locate(team_->call_stack(step));
    entry->second = {{where.place.line, where.inside.line}, where.is_in_library};
  }
  return entry->second;
}

void NanCheck::compute(const WarpStep& step, const FloatValues& values) {
  const Place& place = place_of(step);
  for_each_in(step.lanes, [&](unsigned lane) { compute(step, lane, place, values); });
}

void NanCheck::compute(const WarpStep& step, unsigned lane, const Place& place,
                       const FloatValues& values) {
  Thread& thread = thread_at(step, lane);
  std::array<double, 3> all{};
  const std::span operands = std::span(all).first(values.operand_count);
  for (size_t index = 0; index < operands.size(); ++index)
    operands[index] = values.operands[index][lane];
  const bool takes_one = !std::ranges::all_of(operands, is_finite);
  const bool gives_one = values.role != FloatRole::kUse && !is_finite(values.result[lane]);
  const bool selects = values.role == FloatRole::kSelection;

  if (!place.is_in_library) {
    thread.library = nullptr;
  } else if (thread.library == nullptr || thread.library->lines != place.lines) {
    thread.library = &place;
    thread.argument.reset();
  }
  if (thread.library != nullptr && !thread.argument && !selects && values.varying != 0)
    thread.argument = operands[std::countr_zero(values.varying)];

  if (values.role == FloatRole::kDivisionStart) {
    ++thread.division_starts;
    return;
  }
  if (values.role == FloatRole::kDivisionEnd)
    thread.division_starts = std::max(thread.division_starts - 2, 0);

  std::optional<Origin>& suspect = thread.suspect;
  if (suspect && suspect->place->lines == place.lines && (gives_one || (selects && takes_one))) {
    suspect->result = values.result[lane];
    if (!gives_one)
      suspect.reset();
  } else if (!place.is_in_library && takes_one) {
    const auto is_suspect = [&](double value) { return is_alike(value, suspect->result); };
    if (suspect && !selects && thread.division_starts == 0 &&
        suspect->place->lines != place.lines && std::ranges::any_of(operands, is_suspect))
      confirm(step, lane, *suspect);
  } else if (gives_one && !place.is_in_library) {
    const Origin origin = origin_at(step, place, operands, values.result[lane]);
    if (values.role == FloatRole::kEstimate)
      suspect = origin;
    else
      confirm(step, lane, origin);
  } else if (gives_one && !thread.has_one && !(suspect && takes_one) &&
             (selects || std::ranges::none_of(operands, is_nan))) {
    // A library has infinities among its constants, and selects NaNs from them.
    const double argument = thread.argument.value_or(NAN);
    suspect =
        origin_at(step, place, {&argument, is_finite(argument) ? 1U : 0U}, values.result[lane]);
  }
}

NanCheck::Origin NanCheck::origin_at(const WarpStep& step, const Place& place,
                                     std::span<const double> operands, double result) const {
  return {&launch_.sites->intern(*team_, step, 0, true),
          &place,
          {operands.begin(), operands.end()},
          result};
}

void NanCheck::load(const Touch& touch) {
  touch.for_each_lane([&](unsigned lane) {
    thread_at(touch.access, lane).has_one |=
        non_finite_among(touch.target.contents->data + touch.offset(lane), touch.access.bytes) != 0;
  });
}

void NanCheck::store(const WarpAccess& access) {
  for_each_in(access.lanes, [&](unsigned lane) {
    const Thread& thread = thread_at(access, lane);
    if (!thread.suspect ||
        !is_alike(non_finite_among(access.values + size_t{lane} * access.bytes, access.bytes),
                  thread.suspect->result))
      return;
    // Unoptimised code keeps a library's values on the stack too.
    const Place& place = place_of(access);
    if (access.space != MemorySpace::kPrivate ||
        (!place.is_in_library && place.lines != thread.suspect->place->lines))
      confirm(access, lane, *thread.suspect);
  });
}

void NanCheck::confirm(const WarpStep& step, unsigned lane, const Origin& origin) {
  const auto [entry, is_new] = findings_.try_emplace(origin.site);
  Finding& finding = entry->second;
  if (is_new) {
    const Sites& sites = *launch_.sites;
    const char* const what = std::isnan(origin.result) ? "a NaN" : "an infinity";
    const Whereabouts& made = sites.locate(*origin.site);
    const bool is_in_library =
        origin.place->is_in_library && (made.has_line || made.inside.is_known());
    const std::string source =
        origin.operands.empty() ? "finite values" : list_values(origin.operands);
    finding = {
        .kind = FindingKind::kNan,
        .context = sites.title(),
        .headline = fmt::format("{} makes {} out of {}",
                                is_in_library ? "a math function" : "a kernel", what, source),
        .advice =
            "look at where the operands come from, and keep them within the "
            "operation's domain and range"};
    const std::string thread =
        launch_.name_thread(team_index_, step.warp * launch_.warp_size + lane);
    // clang's line tables do not say which line has called a math function.
    if (origin.place->is_in_library)
      sites.locate(team_->call_stack(step)).lead(finding, thread + " gets it here");
    else
      made.lead(finding, thread + " makes it");
  } else {
    ++finding.count;
  }
  Thread& thread = thread_at(step, lane);
  thread.has_one = true;
  thread.suspect.reset();
}

std::vector<Finding> NanCheck::take_findings() const {
  std::vector<Finding> found;
  found.reserve(findings_.size());
  for (const auto& [site, finding] : findings_)
    found.push_back(finding);
  return found;
}

}  // namespace tenure::check
