#include "common/image/amdgpu_target.h"

#include <algorithm>
#include <cstdint>

#include "common/base/text.h"

namespace tenure {
namespace {

struct Processor {
  uint8_t number;  ///< The low byte of e_flags.
  char name[16];
};

constexpr Processor kProcessors[] = {
    {0x20, "gfx600"},          {0x21, "gfx601"},        {0x22, "gfx700"},
    {0x23, "gfx701"},          {0x24, "gfx702"},        {0x25, "gfx703"},
    {0x26, "gfx704"},          {0x28, "gfx801"},        {0x29, "gfx802"},
    {0x2a, "gfx803"},          {0x2b, "gfx810"},        {0x2c, "gfx900"},
    {0x2d, "gfx902"},          {0x2e, "gfx904"},        {0x2f, "gfx906"},
    {0x30, "gfx908"},          {0x31, "gfx909"},        {0x32, "gfx90c"},
    {0x33, "gfx1010"},         {0x34, "gfx1011"},       {0x35, "gfx1012"},
    {0x36, "gfx1030"},         {0x37, "gfx1031"},       {0x38, "gfx1032"},
    {0x39, "gfx1033"},         {0x3a, "gfx602"},        {0x3b, "gfx705"},
    {0x3c, "gfx805"},          {0x3d, "gfx1035"},       {0x3e, "gfx1034"},
    {0x3f, "gfx90a"},          {0x40, "gfx940"},        {0x41, "gfx1100"},
    {0x42, "gfx1013"},         {0x43, "gfx1150"},       {0x44, "gfx1103"},
    {0x45, "gfx1036"},         {0x46, "gfx1101"},       {0x47, "gfx1102"},
    {0x48, "gfx1200"},         {0x49, "gfx1250"},       {0x4a, "gfx1151"},
    {0x4b, "gfx941"},          {0x4c, "gfx942"},        {0x4e, "gfx1201"},
    {0x4f, "gfx950"},          {0x51, "gfx9-generic"},  {0x52, "gfx10-1-generic"},
    {0x53, "gfx10-3-generic"}, {0x54, "gfx11-generic"}, {0x55, "gfx1152"},
    {0x58, "gfx1153"},         {0x59, "gfx12-generic"}, {0x5a, "gfx1251"},
    {0x5f, "gfx9-4-generic"},
};

constexpr int kXnackShift = 8;
constexpr int kSrameccShift = 10;

std::string processor_name(uint8_t number) {
  const Processor* known = std::ranges::find(kProcessors, number, &Processor::number);
  return known != std::end(kProcessors) ? known->name : fmt::format("unknown-gfx-{:#04x}", number);
}

/// Two bits: unsupported, either way, off, on.
std::optional<bool> feature_at(uint32_t flags, int shift) {
  const uint32_t setting = flags >> shift & 3;
  return setting < 2 ? std::nullopt : std::optional(setting == 3);
}

std::string spell(std::string_view name, std::optional<bool> feature) {
  return feature ? fmt::format(":{}{}", name, *feature ? '+' : '-') : "";
}

}  // namespace

int amdgpu_code_object_version(const Elf64_Ehdr& header) {
  return header.e_ident[EI_ABIVERSION] + 2;
}

std::string amdgpu_target_id(const Elf64_Ehdr& header) {
  AmdgpuTarget target{processor_name(header.e_flags & 0xff)};
  // Earlier versions give these bits other meanings.
  if (amdgpu_code_object_version(header) >= 4) {
    target.sramecc = feature_at(header.e_flags, kSrameccShift);
    target.xnack = feature_at(header.e_flags, kXnackShift);
  }
  return target.id();
}

AmdgpuTarget AmdgpuTarget::parse(std::string_view id) {
  constexpr std::string_view kTriple = "amdgcn-amd-amdhsa--";
  if (id.starts_with(kTriple))
    id.remove_prefix(kTriple.size());

  AmdgpuTarget target{std::string(id.substr(0, id.find(':')))};
  for (std::string_view feature : split(id.substr(target.processor.size()), ":")) {
    if (feature == "sramecc+" || feature == "sramecc-")
      target.sramecc = feature.ends_with('+');
    else if (feature == "xnack+" || feature == "xnack-")
      target.xnack = feature.ends_with('+');
  }
  return target;
}

std::string AmdgpuTarget::id() const {
  return processor + spell("sramecc", sramecc) + spell("xnack", xnack);
}

Status check_amdgpu_target(const AmdgpuTarget& image, const AmdgpuTarget& device) {
  const auto mismatch = [&](std::string_view advice) {
    return fail("the image is for {} and the device is {}{}", image.id(), device.id(), advice);
  };
  if (image.processor != device.processor || (image.sramecc && image.sramecc != device.sramecc))
    return mismatch("");
  if (image.xnack && image.xnack != device.xnack)
    return mismatch(*image.xnack ? " (try HSA_XNACK=1)" : " (try HSA_XNACK=0)");
  return {};
}

}  // namespace tenure
