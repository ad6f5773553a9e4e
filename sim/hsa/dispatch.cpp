#include "sim/hsa/dispatch.h"

#include <algorithm>

#include "sim/gfx9/residency.h"
#include "sim/hsa/runtime.h"

namespace tenure::sim::hsa {
namespace {

/// A packet that the packet processor refuses.
struct Defect {
  hsa_status_t status;
  std::string what;
};

std::optional<Defect> check_shape(const gfx9::Launch& launch, unsigned dimensions) {
  const Dim3 grid = launch.grid;
  const Dim3 group = launch.group;
  if (dimensions < 1 || dimensions > 3)
    return Defect{HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
                  fmt::format("its setup field is {:#x}", dimensions)};
  if (std::min({grid.x, grid.y, grid.z}) == 0 || group.volume() == 0 ||
      group.volume() > gfx9::kMostGroupSize || (dimensions < 2 && (grid.y | group.y) != 1) ||
      (dimensions < 3 && (grid.z | group.z) != 1))
    return Defect{HSA_STATUS_ERROR_INVALID_ARGUMENT,
                  fmt::format("it has a grid of {}x{}x{} in groups of {}x{}x{}, in {} dimensions",
                              grid.x, grid.y, grid.z, group.x, group.y, group.z, dimensions)};
  return std::nullopt;
}

std::optional<Defect> check_segments(const gfx9::Launch& launch) {
  const gfx9::KernelDescriptor& kernel = launch.descriptor;
  if (launch.lds_bytes < kernel.group_segment_bytes || launch.lds_bytes > gfx9::kMostLdsBytes)
    return Defect{HSA_STATUS_ERROR_INVALID_ALLOCATION,
                  fmt::format("its group segment of {} bytes is not between {} and {}",
                              launch.lds_bytes, kernel.group_segment_bytes, gfx9::kMostLdsBytes)};
  if (launch.scratch_bytes_per_lane < kernel.private_segment_bytes ||
      launch.scratch_bytes_per_lane > gfx9::kMostScratchBytesPerLane)
    return Defect{HSA_STATUS_ERROR_OUT_OF_RESOURCES,
                  fmt::format("its private segment of {} bytes is not between {} and {}",
                              launch.scratch_bytes_per_lane, kernel.private_segment_bytes,
                              gfx9::kMostScratchBytesPerLane)};
  return std::nullopt;
}

Footprint footprint_of(const Dispatch& request, const Symbol& kernel, gfx9::Processor processor) {
  const hsa_kernel_dispatch_packet_t& packet = request.packet;
  const Dim3 group{packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z};
  return {.architecture = request.agent.target.processor,
          .multiprocessors = request.agent.compute_units,
          .warps_per_multiprocessor = gfx9::waves_per_compute_unit(processor),
          .registers = kernel.vector_registers,
          .scratch_bytes = kernel.kernel->private_segment_bytes,
          .shared_bytes = packet.group_segment_size,
          .residency = gfx9::resident_groups(processor, *kernel.kernel, group.volume(),
                                             packet.group_segment_size)};
}

hsa_status_t status_of(gfx9::Fault::Kind kind) {
  switch (kind) {
    case gfx9::Fault::Kind::kMemory: return HSA_STATUS_ERROR_MEMORY_FAULT;
    case gfx9::Fault::Kind::kAperture: return HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION;
    case gfx9::Fault::Kind::kIllegalInstruction: return HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION;
    default: return HSA_STATUS_ERROR_EXCEPTION;
  }
}

}  // namespace

DispatchOutcome dispatch(Runtime& runtime, const Dispatch& request) {
  const hsa_kernel_dispatch_packet_t& packet = request.packet;
  const auto refuse = [&](const Defect& defect) {
    runtime.violation("dispatch packet {}: {}", request.index, defect.what);
    return DispatchOutcome{defect.status};
  };

  const LoadedCodeObjectPtr code_object = runtime.code.find(packet.kernel_object);
  const Symbol* kernel = code_object ? code_object->kernel_at(packet.kernel_object) : nullptr;
  if (kernel == nullptr || code_object->image->device != request.agent.device)
    return refuse({HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
                   fmt::format("{:#x} is not a kernel of a frozen executable on GPU {}",
                               packet.kernel_object, request.agent.device)});

  const std::string_view name = kernel->name;
  const gfx9::Launch launch{
      .device = request.agent.device,
      .code = &code_object->code,
      .entry = code_object->code.at(kernel->address + kernel->kernel->entry_offset),
      .descriptor = *kernel->kernel,
      .grid = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
      .group = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
      .lds_bytes = packet.group_segment_size,
      .scratch_bytes_per_lane = packet.private_segment_size,
      .packet = reinterpret_cast<Address>(&packet),
      .queue = request.queue,
      .arguments = reinterpret_cast<Address>(packet.kernarg_address),
      .dispatch_id = request.index,
      .cancelled = &request.cancelled,
      .symbol = name.substr(0, name.rfind(".kd")),
      .identity = kernel,
      .locate = [code_object](CodeAddress code) { return code_object->source_frames(code); },
      .find_variable = [&](std::string_view symbol) { return code_object->variable_named(symbol); },
      .most_group_size = kernel->most_group_size,
      .footprint = footprint_of(request, *kernel, code_object->code.processor())};
  if (launch.entry == nullptr)
    return refuse({HSA_STATUS_ERROR_INVALID_CODE_OBJECT, "its kernel's entry is no instruction"});
  if (packet.reserved0 != 0 || packet.reserved2 != 0)
    return refuse({HSA_STATUS_ERROR_INVALID_PACKET_FORMAT, "a reserved field is not zero"});
  if (const std::optional<Defect> defect = check_shape(launch, packet.setup))
    return refuse(*defect);
  if (const std::optional<Defect> defect = check_segments(launch))
    return refuse(*defect);

  // The specification demands this. Hardware does not, and LLVM's older plugin counts on that.
  if (launch.arguments % 16 != 0)
    runtime.violation("a dispatch packet's arguments are not aligned to 16 bytes");

  const std::optional<gfx9::LaunchFault> fault = gfx9::run(runtime.driver, launch, request.past);
  if (!fault)
    return {};
  runtime.driver.report_mistake(
      fault->mistake, ThreadPlace{launch.symbol, launch.device, fault->group, fault->thread,
                                  code_object->source_line(fault->instruction)});
  return {status_of(fault->kind), fault->address};
}

}  // namespace tenure::sim::hsa
