#include "check/watch/host_faults.h"

#include <fmt/core.h>

#include "check/data/host_observer.h"
#include "check/instrument/interface.h"
#include "check/report/findings.h"
#include "common/base/text.h"
#include "common/os/fault_handler.h"

namespace tenure::check {
namespace {

constinit Checker* listening_checker = nullptr;

/// The processor does not name an address above kHostAddressEnd, so it is looked for in the
/// registers. A checking build faults sooner, at that address's flag.
std::optional<Address> find_device_address(const HostFault& fault) {
  const auto is_devices = [](Address address) {
    return address / kHostAddressEnd == 1 && (listening_checker->memory().find(address) ||
                                              listening_checker->mappings().ended_at(address));
  };
  if (fault.is_address_named) {
    const Address flagged = (fault.address - instrument::kFlagsBegin) * instrument::kBytesPerFlag;
    return is_devices(flagged) ? std::optional(flagged) : std::nullopt;
  }
  for (const Address value : fault.registers)
    if (is_devices(value))
      return value;
  return std::nullopt;
}

std::optional<std::string> report_fault(const HostFault& fault) {
  const std::optional<Address> address = find_device_address(fault);
  if (!address)
    return std::nullopt;
  Finding finding{.kind = FindingKind::kDeviceMemory,
                  .advice =
                      "copy it to the host's memory with omp_target_memcpy, or use it only "
                      "in a region, with is_device_ptr"};
  std::string what = fmt::format("{:#x}", *address);
  const Mappings& mappings = listening_checker->mappings();
  MappingPtr mapping = mappings.around(*address).mapping;
  if (const auto ended = mappings.ended_at(*address); ended && !mapping)
    mapping = ended->mapping;
  if (mapping) {
    mapping->explain_in(finding);
    what = !finding.variable.empty()
               ? "the device's copy of " + finding.variable
               : fmt::format("the {} at {:#x}", format_size(mapping->bytes), mapping->device);
    if (mapping->clause.is_of_cuda())
      finding.advice =
          "copy it to the host's memory with cudaMemcpy, or get it from cudaMallocManaged";
    if (mapping->host != 0)
      finding.advice =
          fmt::format("use the host's own copy, after {}", mapping->clause.spelled_update("from"));
  }
  finding.headline = fmt::format("the host uses {}, in the device's memory", what);
  if (host_observer != nullptr)
    host_observer->caller().lead(finding, "the host follows a device pointer");
  findings::report(std::move(finding));
  findings::end_process("the host faulted, so the rest of the program did not run");
}

}  // namespace

void report_host_faults_to(Checker& checker) {
  listening_checker = &checker;
  explain_faults_with(report_fault);
}

}  // namespace tenure::check
