#include "tools/fc/cuda_mends.h"

#include <fmt/core.h>

#include "common/base/substrings.h"
#include "common/base/text.h"
#include "tools/fc/mends.h"

namespace tenure::fc {

namespace {

// An earlier pass has made a global of bytes for each shared variable of a fixed size.

std::string define_shared(std::string_view line) {
  return fmt::format(
      "llvm.mlir.global internal @{}() {{addr_space = 3 : i32, alignment = 16 : i64}} : "
      "!llvm.array<{} x i8>",
      between(line, "@", "("), between(line, "!fir.array<", "x"));
}

std::string refer_to_shared(std::string_view line, std::string_view function) {
  return fmt::format(
      "%shared{0} = llvm.mlir.addressof @{1}__shared_mem__{2} : !llvm.ptr<3>\n"
      "%generic{0} = llvm.addrspacecast %shared{0} : !llvm.ptr<3> to !llvm.ptr\n"
      "%{0} = fir.convert %generic{0} : (!llvm.ptr) -> {3}",
      between(line, "%", " "), function, between(line, "bindc_name = \"", "\""),
      between(line, "} -> ", "\n"));
}

}  // namespace

std::string as_plain_functions(std::string_view fir) {
  std::string mended;
  std::string_view function;
  for (const std::string_view given : split(fir, "\n")) {
    std::string line = replace_all(given, " gpu.return", " return");
    if (trim(line).starts_with("gpu.func "))
      line = replace_all(replace_all(line, "gpu.func ", "func.func "), " kernel {",
                         " attributes {gpu.kernel} {");
    if (trim(given).starts_with("gpu.func "))
      function = between(given, "@", "(");
    if (line.find(" = cuf.shared_memory") != std::string::npos &&
        line.find("isStatic") != std::string::npos)
      line = refer_to_shared(given, function);
    else if (trim(line).starts_with("fir.global ") &&
             line.find("__shared_mem__") != std::string::npos)
      line = define_shared(given);
    // That pass also loses the address space of a constant.
    line = replace_all(line, "#cuf.cuda<constant>", "#cuf.cuda<device>");
    if (const size_t start = line.find("= nvvm.read.ptx.sreg."); start != std::string::npos) {
      const size_t end = line.find(" :", start);
      line = fmt::format("{}= llvm.call_intrinsic \"llvm.{}\"() : () -> i32", line.substr(0, start),
                         line.substr(start + 2, end - start - 2));
    } else if (trim(line).starts_with("nvvm.barrier0")) {
      line = fmt::format(
          "%barrier{0} = llvm.mlir.constant(0 : i32) : i32\n"
          "llvm.call_intrinsic \"llvm.nvvm.barrier.cta.sync.aligned.all\"(%barrier{0}) : (i32) -> "
          "()",
          mended.size());
    }
    mended.append(line) += '\n';
  }
  return mended;
}

HostAndDevice part_host_and_device(std::string_view mlir) {
  HostAndDevice parts;
  bool is_within = false;
  for (const std::string_view line : split(mlir, "\n")) {
    if (line.starts_with("  gpu.module ")) {
      is_within = true;
      parts.device += "module {\n";
      continue;
    }
    // Both may use the attributes that are defined at the top.
    if (is_within || line.starts_with('#'))
      parts.device += replace_all(line, "gpu.kernel", "nvvm.kernel") + '\n';
    if (!is_within)
      parts.host.append(line) += '\n';
    is_within &= !line.starts_with("  }");
  }
  return parts;
}

std::string with_descriptors_on_stack(std::string_view ir) {
  std::string mended;
  size_t start_of_function = 0;
  int count = 0;
  for (const std::string_view line : split(ir, "\n")) {
    if (line.find(" call void @_FortranACUFFreeDescriptor(") != std::string_view::npos)
      continue;
    if (const size_t call = line.find(" = call ptr @_FortranACUFAllocDescriptor(");
        call != std::string_view::npos) {
      // That is room for 15 dimensions and a derived type. Only at the start does it serve a loop.
      mended.insert(start_of_function,
                    fmt::format("  %descriptor.{} = alloca [50 x i64]\n", ++count));
      mended += fmt::format("{} = getelementptr i8, ptr %descriptor.{}, i64 0\n",
                            line.substr(0, call), count);
    } else {
      mended.append(line) += '\n';
    }
    if (line.starts_with("define "))
      start_of_function = mended.size();
  }
  return mended;
}

}  // namespace tenure::fc
