// What the runtime and the devices do to the host's memory. The host's part is in accesses.cpp.

#include "check/host/memory.h"

#include <utility>

#include "check/data/endings.h"
#include "check/host/flags.h"
#include "check/host/host_findings.h"
#include "check/report/findings.h"
#include "check/tasks/task_tool.h"

namespace tenure::check {
namespace {

struct DeviceAllocation {
  Address address = 0;
  uint64_t bytes = 0;
  std::weak_ptr<Story> story;
};
thread_local DeviceAllocation latest_allocation;

}  // namespace

ProvenancePtr HostMemory::provenance_of_allocation(Address address, uint64_t bytes) {
  const auto story = std::make_shared<Story>("", current_call_stack());
  latest_allocation = {address, bytes, story};
  return story;
}

void HostMemory::label_allocation(Address address, uint64_t bytes, std::string_view name) {
  const std::shared_ptr<Story> story = latest_allocation.story.lock();
  if (story && latest_allocation.address == address && bytes <= latest_allocation.bytes)
    story->set_label({std::string(name), latest_allocation.bytes - bytes});
}

std::optional<Block> HostMemory::find_block(HostAddress address) {
  if (address >= kHostAddressEnd)
    return std::nullopt;
  std::optional<Block> block = blocks_.find(address);
  return block || !sees_accesses_ ? block : find_local_variable(address);
}

std::shared_ptr<HostObject> HostMemory::object_at(HostAddress address) {
  const std::optional<Block> block = find_block(address);
  if (!block)
    return nullptr;
  if (const auto known = objects_.find(block->range.begin); known != objects_.end())
    if (auto object = known->second.lock(); object->is_alive() && object->range() == block->range)
      return object;
  std::shared_ptr<HostObject> object(new HostObject(*block), [this](HostObject* gone) {
    if (const auto entry = objects_.find(gone->range().begin);
        entry != objects_.end() && entry->second.expired())
      objects_.erase(entry);
    delete gone;
  });
  objects_[block->range.begin] = object;
  return object;
}

void HostMemory::watch(Range range) {
  const std::optional<Block> block = find_block(range.begin);
  flags::watch(range,
               block && block->range.contains(range) ? block->range : flags::with_margin(range));
}

Range HostMemory::check_section(const Section& section) {
  const Range range = section.range;
  const std::lock_guard lock(mutex_);
  std::optional<Block> block = find_block(range.begin);
  if (block) {
    // The runtime takes a dead variable's mapping for that of the new one, and so do we from now
    // on.
    facts_.visit(range, [&](Range, Facts& facts) {
      for (const ResultsPtr& results : facts.results) {
        if (results->is_lost() || results->has_host_memory() || !results->range().contains(range))
          continue;
        report_leak(*results->mapping);
        results->object = object_at(range.begin);
      }
    });
  } else if (section.base != range.begin) {
    // A base that is far off may have been shifted, to make the first index something other than 0.
    constexpr size_t kReach = 4096;
    block = find_block(section.base);
    if (block &&
        !Range{block->range.begin - kReach, block->range.end + kReach}.contains(range.begin))
      return range;
  }
  if (!block || block->range.contains(range) || !findings::is_wanted(FindingKind::kOutOfBounds))
    return range;
  report_overrun(section, *block);
  return range.overlaps(block->range) ? range.clipped_to(block->range) : Range::at(range.begin);
}

bool HostMemory::report_outlived_mappings(Range range) {
  const std::lock_guard lock(mutex_);
  bool found = false;
  facts_.visit(range, [&](Range, Facts& facts) {
    for (const ResultsPtr& results : facts.results) {
      if (!results->is_lost() && !results->has_host_memory()) {
        report_leak(*results->mapping);
        found = true;
      }
    }
  });
  return found;
}

void HostMemory::add(const ResultsPtr& results) {
  facts_.change(results->range(), [&](Range part, Facts& facts) {
    // Otherwise a loop would pile up the losses of one array.
    std::erase_if(facts.results, [&](const ResultsPtr& old) {
      if (!old->is_lost() || !results->is_lost())
        return false;
      results->for_each_stale(part, [&](Range run) {
        old->supersede(run);
        return true;
      });
      return !old->has_host_memory() || !old->has_any(part);
    });
    facts.results.push_back(results);
  });
}

void HostMemory::add(Range range, const UsePtr& use) {
  facts_.change(range, [&](Range, Facts& facts) {
    std::erase_if(facts.uses, [&](const UsePtr& old) {
      // What races with such a use races with the new one too.
      const bool is_covered =
          (use->writes || !old->writes) && use->promise->after.contains(old->promise->construct);
      return is_covered || tasks::have_all_waited_for(*old->promise);
    });
    facts.uses.push_back(use);
  });
  watch(range);
}

void HostMemory::add(Range range, const UnsetPtr& unset) {
  facts_.change(range, [&](Range, Facts& facts) { facts.unset = unset; });
  if (unset)
    watch(range);
}

ProvenancePtr HostMemory::mapped(DeviceCopy copy) {
  const std::lock_guard lock(mutex_);
  const HostAddress host = copy.mapping->host;
  const auto results = std::make_shared<Results>(std::move(copy), object_at(host));
  live_[results->mapping.get()] = results;
  add(results);
  return results->object ? results->object->story() : nullptr;
}

void HostMemory::unmapped(const MappedData& mapping, const Clause& clause) {
  const std::lock_guard lock(mutex_);
  const auto node = live_.extract(&mapping);
  if (!node)
    return;
  const ResultsPtr& own = node.mapped();
  facts_.visit(own->range(), [&](Range, Facts& facts) { std::erase(facts.results, own); });
  if (const ResultsPtr lost = own->lose(own->range(), clause))
    add(lost);
}

/// Results that nobody has fetched or read are missing on the device too, once the host's bytes
/// have been sent in their place.
void HostMemory::send(Results& own, Range host, const Clause& clause) {
  if (const ResultsPtr lost = own.lose(host, clause))
    add(lost);
  own.contents->set_outdated(own.offset_of(host.begin), own.offset_of(host.end), false);
  facts_.visit(host, [&](Range part, Facts& facts) {
    for (const ResultsPtr& results : facts.results) {
      if (!results->is_lost() || !results->has_host_memory())
        continue;
      std::optional<HostAddress> first;
      results->for_each_unread(part, [&](Range run) {
        first = first.value_or(run.begin);
        own.contents->set_outdated(own.offset_of(run.begin), own.offset_of(run.end), true);
      });
      if (first)
        own.mapping->why_outdated = std::make_shared<const Finding>(results->explain(*first));
    }
  });
}

/// `own` is null if the bytes are not the device's copy of those that they replace.
void HostMemory::fetch(const Results* own, Range host) {
  add(host, UnsetPtr());
  HostAddress done = host.begin;
  // These only bring the host's old values back.
  if (own != nullptr && own->contents->has_outdated)
    own->contents->outdated.for_each_run(
        own->offset_of(host.begin), own->offset_of(host.end), [&](uint64_t begin, uint64_t end) {
          write({std::exchange(done, own->address_of(end)), own->address_of(begin)});
        });
  write({done, host.end});
}

void HostMemory::copy(const MappingPtr& mapping, Range host, const Clause& clause,
                      const std::shared_ptr<const Promise>& promise) {
  const std::lock_guard lock(mutex_);
  const auto found = live_.find(mapping.get());
  Results* const own =
      found != live_.end() && found->second->range().contains(host) ? found->second.get() : nullptr;
  if (own != nullptr && !own->has_host_memory())
    return report_copy_of_freed(*mapping, clause);
  if (!sees_accesses_)
    return;
  if (clause.copies_from)
    fetch(own, host);
  else if (own != nullptr)
    send(*own, host, clause);
  if (promise && promise->is_deferred)
    add(host, std::make_shared<Blame<DeferredUse>>(DeferredUse{promise, clause.copies_from, mapping,
                                                               describe_deferred_copy(clause)}));
}

void HostMemory::receive_unset(Range host, UnsetCopy copy) {
  const std::lock_guard lock(mutex_);
  add(host, std::make_shared<Blame<UnsetCopy>>(std::move(copy)));
}

void HostMemory::kernel_wrote(const MappedData& mapping) {
  const std::lock_guard lock(mutex_);
  if (const auto found = live_.find(&mapping); found != live_.end())
    found->second->watch();
}

void HostMemory::kernel_used(std::span<const Range> host, DeferredUse use) {
  const std::lock_guard lock(mutex_);
  const auto shared = std::make_shared<Blame<DeferredUse>>(std::move(use));
  for (const Range range : host)
    add(range, shared);
}

void HostMemory::kernel_polls(bool has_begun) { tasks::count_polling_kernels(has_begun ? 1 : -1); }

}  // namespace tenure::check
