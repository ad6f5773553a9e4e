#include "tools/cc/target.h"

#include <cctype>

#include "common/base/text.h"

namespace tenure::cc {
namespace {

bool has_number_after(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) && text.size() > prefix.size() &&
         std::isdigit(static_cast<unsigned char>(text[prefix.size()])) != 0;
}

}  // namespace

std::string_view triple_of(Vendor vendor) {
  switch (vendor) {
    case Vendor::kHost: return "x86_64-pc-linux-gnu";
    case Vendor::kNvidia: return "nvptx64-nvidia-cuda";
    case Vendor::kAmd: return "amdgcn-amd-amdhsa";
  }
  __builtin_unreachable();
}

Result<Target> Target::named(std::string_view name) {
  const std::string word = to_lower(name);
  if (word == "host")
    return Target{Vendor::kHost, word, word};
  if (word == "nvidia" || has_number_after(word, "sm_"))
    return Target{Vendor::kNvidia, word == "nvidia" ? "sm_80" : word, word};
  if (word == "amd" || has_number_after(word, "gfx"))
    return Target{Vendor::kAmd, word == "amd" ? "gfx90a" : word, word};
  return fail("--for takes nvidia, amd, host, or an architecture such as sm_90, not \"{}\"", name);
}

Result<Target> Target::of_triple(std::string_view triple) {
  if (triple.starts_with("nvptx64"))
    return named("nvidia");
  if (triple.starts_with("amdgcn"))
    return named("amd");
  if (triple.starts_with("x86_64"))
    return named("host");
  return fail("-fopenmp-targets takes nvptx64, amdgcn or x86_64 here, not \"{}\"", triple);
}

}  // namespace tenure::cc
