#include "common/image/amdgpu_metadata.h"

#include <array>
#include <bit>
#include <msgpack/null_visitor.hpp>
#include <msgpack/unpack.hpp>
#include <string_view>

#include "common/base/text.h"
#include "common/image/amdgpu_target.h"
#include "common/image/elf_file.h"

namespace tenure {
namespace {

Status validate(const AmdgpuKernelMetadata& kernel) {
  if (kernel.name.empty() || kernel.symbol.empty())
    return fail("a kernel lacks its .name or .symbol");
  if (kernel.max_workgroup_size == 0)
    return fail("kernel {} lacks .max_flat_workgroup_size", kernel.name);
  if (!std::has_single_bit(kernel.argument_alignment))
    return fail("kernel {} has a .kernarg_segment_align of {}", kernel.name,
                kernel.argument_alignment);
  for (const AmdgpuArgument& argument : kernel.arguments) {
    if (uint64_t{argument.offset} + argument.size > kernel.argument_bytes)
      return fail("kernel {} has an argument of {} bytes at offset {} of {}", kernel.name,
                  argument.size, argument.offset, kernel.argument_bytes);
  }
  return {};
}

// The library calls a visitor's methods by name.
// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)

/// Picks the kernels out of the document as it streams past. No tree is built, so a container that
/// claims four billion elements costs nothing.
class KernelCollector : public msgpack::null_visitor {
 public:
  Result<std::vector<AmdgpuKernelMetadata>> finish(bool is_whole) {
    TENURE_TRY(std::move(status_));
    if (!is_whole)
      return fail("it is cut short, or is not MessagePack");
    if (!has_kernel_list_)
      return fail("it has no amdhsa.kernels");
    return std::move(kernels_);
  }

  bool start_map(uint32_t) {
    if (place() == Place::kKernelList) {
      kernels_.emplace_back();
      return enter(Place::kKernel);
    }
    if (place() == Place::kArgumentList) {
      kernels_.back().arguments.emplace_back();
      return enter(Place::kArgument);
    }
    return enter(place() == Place::kOutside ? Place::kRoot : Place::kElsewhere);
  }

  bool start_array(uint32_t) {
    if (place() == Place::kRoot && key_ == "amdhsa.kernels") {
      has_kernel_list_ = true;
      return enter(Place::kKernelList);
    }
    return enter(place() == Place::kKernel && key_ == ".args" ? Place::kArgumentList
                                                              : Place::kElsewhere);
  }

  bool end_map() {
    if (place() == Place::kKernel)
      status_ = validate(kernels_.back());
    else if (place() == Place::kArgument && kernels_.back().arguments.back().kind.empty())
      status_ = fail("an argument lacks its .value_kind");
    return leave();
  }
  bool end_array() { return leave(); }

  bool start_map_key() {
    key_ = {};
    is_in_key_ = true;
    return true;
  }
  bool end_map_key() {
    is_in_key_ = false;
    return true;
  }

  bool visit_str(const char* text, uint32_t size) {
    if (is_in_key_)
      key_ = {text, size};
    else if (std::string* field = text_field())
      field->assign(text, size);
    else
      return refuse_as_number();
    return true;
  }

  bool visit_positive_integer(uint64_t value) {
    if (value > UINT32_MAX)
      return refuse_as_number();
    if (uint32_t* field = number_field())
      *field = value;
    return true;
  }
  bool visit_negative_integer(int64_t) { return refuse_as_number(); }
  bool visit_nil() { return refuse_as_number(); }
  bool visit_float32(float) { return refuse_as_number(); }
  bool visit_float64(double) { return refuse_as_number(); }
  bool visit_bin(const char*, uint32_t) { return refuse_as_number(); }
  bool visit_ext(const char*, uint32_t) { return refuse_as_number(); }

  bool visit_boolean(bool value) {
    if (place() == Place::kKernel && key_ == ".uses_dynamic_stack")
      kernels_.back().uses_dynamic_stack = value;
    return refuse_as_number();
  }

 private:
  enum class Place { kOutside, kRoot, kKernelList, kKernel, kArgumentList, kArgument, kElsewhere };

  Place place() const { return places_[depth_]; }

  bool enter(Place place) {
    if (!refuse_as_number())
      return false;
    if (depth_ == kMostAmdgpuMetadataNesting) {
      status_ = fail("it nests more than {} deep", kMostAmdgpuMetadataNesting);
      return false;
    }
    places_[++depth_] = place;
    return true;
  }

  bool leave() {
    --depth_;
    key_ = {};
    return status_.has_value();
  }

  std::string* text_field() {
    if (place() == Place::kArgument && key_ == ".value_kind")
      return &kernels_.back().arguments.back().kind;
    if (place() == Place::kKernel && key_ == ".name")
      return &kernels_.back().name;
    if (place() == Place::kKernel && key_ == ".symbol")
      return &kernels_.back().symbol;
    return nullptr;
  }

  uint32_t* number_field() {
    using Kernel = AmdgpuKernelMetadata;
    static constexpr std::pair<std::string_view, uint32_t Kernel::*> kKernelFields[] = {
        {".kernarg_segment_size", &Kernel::argument_bytes},
        {".kernarg_segment_align", &Kernel::argument_alignment},
        {".group_segment_fixed_size", &Kernel::group_bytes},
        {".private_segment_fixed_size", &Kernel::private_bytes},
        {".max_flat_workgroup_size", &Kernel::max_workgroup_size},
        {".wavefront_size", &Kernel::wavefront_size},
        {".vgpr_count", &Kernel::vector_registers},
    };
    if (place() == Place::kArgument && key_ == ".offset")
      return &kernels_.back().arguments.back().offset;
    if (place() == Place::kArgument && key_ == ".size")
      return &kernels_.back().arguments.back().size;
    if (place() == Place::kKernel) {
      for (const auto& [key, field] : kKernelFields) {
        if (key_ == key)
          return &(kernels_.back().*field);
      }
    }
    return nullptr;
  }

  /// Stops if the value just seen should have been a size.
  bool refuse_as_number() {
    if (number_field() != nullptr)
      status_ = fail("{} is not an unsigned 32-bit number", key_);
    return status_.has_value();
  }

  std::array<Place, kMostAmdgpuMetadataNesting + 1> places_{};
  size_t depth_ = 0;
  std::string_view key_;
  bool is_in_key_ = false;
  bool has_kernel_list_ = false;
  std::vector<AmdgpuKernelMetadata> kernels_;
  Status status_;
};

// NOLINTEND(bugprone-derived-method-shadowing-base-method)

}  // namespace

Result<std::vector<AmdgpuKernelMetadata>> parse_amdgpu_metadata(Bytes document) {
  if (document.size() > kMostAmdgpuMetadataBytes)
    return fail("the kernel metadata takes {}, and the limit is {}", format_size(document.size()),
                format_size(kMostAmdgpuMetadataBytes));
  KernelCollector collector;
  const auto* data = reinterpret_cast<const char*>(document.data());
  const bool is_whole = msgpack::parse(data, document.size(), collector);
  auto kernels = collector.finish(is_whole);
  if (!kernels)
    return fail(kernels.error(), "bad kernel metadata");
  return kernels;
}

Result<std::vector<AmdgpuKernelMetadata>> read_amdgpu_metadata(const ElfFile& code_object) {
  constexpr uint32_t kMetadataNote = 32;
  const int version = amdgpu_code_object_version(code_object.header());
  if (version < 4 || version > 6)
    return fail("the code object is of version {}, and only 4, 5 and 6 are supported", version);
  const auto note = code_object.find_note("AMDGPU", kMetadataNote);
  if (!note)
    return fail("the code object has no kernel metadata");
  return parse_amdgpu_metadata(*note);
}

}  // namespace tenure
