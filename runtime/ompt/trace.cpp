#include "runtime/ompt/trace.h"

#include <cstring>
#include <utility>

#include "common/openmp/libomp.h"

namespace tenure::runtime::ompt {
namespace {

constexpr Event kTraceable[] = {Event::kTarget,    Event::kDataOp,    Event::kSubmit,
                                Event::kTargetEmi, Event::kDataOpEmi, Event::kSubmitEmi};

/// A cursor is the address of its record.
int advance(Trace*, void* buffer, size_t bytes, uint64_t cursor, uint64_t* next) {
  *next = cursor + sizeof(Record);
  return *next + sizeof(Record) <= host_address(buffer) + bytes;
}

/// To the seconds of omp_get_wtime.
double translate(Trace*, Time time) {
  const auto ago = static_cast<int64_t>(Trace::time_of(events::Clock::now()) - time);
  return libomp::wall_time() - static_cast<double>(ago) / 1e9;
}

template <class Entry>
Function erased(Entry entry) {
  return reinterpret_cast<Function>(+entry);
}

}  // namespace

Function Trace::look_up(const char* name) {
  constexpr int kOmptRecord = 1;
  const std::pair<std::string_view, Function> entries[] = {
      {"ompt_get_device_num_procs", erased([](Trace* trace) { return trace->processors_; })},
      {"ompt_get_device_time", erased([](Trace*) { return time_of(events::Clock::now()); })},
      {"ompt_translate_time", erased(translate)},
      {"ompt_set_trace_ompt", erased([](Trace* trace, unsigned on, unsigned type) {
         return trace->enable(on != 0, type);
       })},
      {"ompt_start_trace", erased([](Trace* trace, RequestBuffer request, CompleteBuffer complete) {
         return trace->start(request, complete);
       })},
      {"ompt_pause_trace", erased([](Trace* trace, int on) { return trace->pause(on != 0); })},
      {"ompt_flush_trace", erased([](Trace* trace) { return trace->flush(); })},
      {"ompt_stop_trace", erased([](Trace* trace) { return trace->stop(); })},
      {"ompt_advance_buffer_cursor", erased(advance)},
      {"ompt_get_record_type", erased([](void*, uint64_t) { return kOmptRecord; })},
      {"ompt_get_record_ompt", erased([](void*, uint64_t cursor) { return as_pointer(cursor); })},
      // There are no records in a vendor's own format.
      {"ompt_set_trace_native", erased([](Trace*, int, int) { return SetResult::kNever; })},
      {"ompt_get_record_native", erased([](void*, uint64_t, Id*) -> void* { return nullptr; })},
      {"ompt_get_record_abstract", erased([](void*) -> void* { return nullptr; })}};
  for (const auto& [known, entry] : entries)
    if (known == name)
      return entry;
  return nullptr;
}

/// A type of 0 stands for all.
SetResult Trace::enable(bool is_enabled, unsigned type) {
  const std::lock_guard guard(mutex_);
  SetResult result = SetResult::kNever;
  for (const Event event : kTraceable) {
    if (type == 0 || type == static_cast<unsigned>(event)) {
      enabled_[static_cast<unsigned>(event)] = is_enabled;
      result = SetResult::kAlways;
    }
  }
  return result;
}

int Trace::start(RequestBuffer request, CompleteBuffer complete) {
  if (request == nullptr || complete == nullptr)
    return 0;
  const std::lock_guard guard(mutex_);
  flush();
  request_ = request;
  complete_ = complete;
  set_running(true);
  return 1;
}

int Trace::pause(bool is_paused) {
  const std::lock_guard guard(mutex_);
  set_running(!is_paused && request_ != nullptr);
  return request_ != nullptr;
}

int Trace::stop() {
  const std::lock_guard guard(mutex_);
  set_running(false);
  request_ = nullptr;
  return flush();
}

void Trace::set_running(bool is_running) {
  events::wanting_times +=
      static_cast<int>(is_running) - static_cast<int>(std::exchange(is_running_, is_running));
}

int Trace::flush() {
  const std::lock_guard guard(mutex_);
  if (void* const buffer = std::exchange(buffer_, {}).data())
    complete_(device_, buffer, std::exchange(used_, 0), host_address(buffer), 1);
  return 1;
}

void Trace::add(Record record, Event emi_type) {
  const std::lock_guard guard(mutex_);
  if (!enabled_[static_cast<unsigned>(record.type)])
    record.type = emi_type;
  if (!is_running_ || !enabled_[static_cast<unsigned>(record.type)])
    return;

  if (buffer_.data() == nullptr) {
    void* buffer = nullptr;
    size_t bytes = 0;
    request_(device_, &buffer, &bytes);
    buffer_ = {static_cast<std::byte*>(buffer), buffer != nullptr ? bytes : 0};
  }
  // A tool that gives no room loses the record.
  if (buffer_.size() >= sizeof record) {
    std::memcpy(&buffer_[used_], &record, sizeof record);
    used_ += sizeof record;
  }
  if (buffer_.size() - used_ < sizeof record)
    flush();
}

}  // namespace tenure::runtime::ompt
