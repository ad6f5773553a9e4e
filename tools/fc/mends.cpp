#include "tools/fc/mends.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "common/base/substrings.h"
#include "common/base/text.h"

namespace tenure::fc {
namespace {

/// A component that flang maps by itself is called "mesh.volume.implicit_map".
std::string as_spelled(std::string_view name) {
  constexpr std::string_view kImplicit = ".implicit";
  const size_t suffix = name.find(kImplicit);
  return suffix == kNowhere ? std::string(name) : replace_all(name.substr(0, suffix), ".", "%");
}

/// Where the parameters of a `define` line end.
size_t after_parameters(std::string_view line) {
  size_t at = line.find('@');
  if (line[at + 1] == '"')
    at = line.find('"', at + 2);
  at = line.find('(', at);
  for (int depth = 1; depth != 0 && ++at < line.size();)
    depth += static_cast<int>(line[at] == '(') - static_cast<int>(line[at] == ')');
  return at + 1;
}

/// Takes the first `count` of MLIR's operands or types from `list`.
std::string_view take_items(std::string_view& list, size_t count) {
  size_t end = 0;
  for (int depth = 0; end < list.size() && (list[end] != ',' || depth != 0 || --count != 0); ++end)
    depth += static_cast<int>(list[end] == '<') - static_cast<int>(list[end] == '>');
  return std::exchange(list, trim(list.substr(std::min(end + 1, list.size())))).substr(0, end);
}

/// As a string in the IR is written, with \XX for some characters.
std::string file_of_region(std::string_view ir, std::string_view region) {
  const std::string_view function =
      between(ir, fmt::format("DISubprogram(name: \"__omp_offloading_{}\"", region), "\n");
  if (function.empty())
    return std::string(between(ir, "source_filename = \"", "\""));
  const std::string_view file =
      between(ir, fmt::format("\n{} = ", between(function, "file: ", ",")), "\n");
  return std::filesystem::path(between(file, "directory: \"", "\"")) /
         between(file, "filename: \"", "\"");
}

template <class Predicate>
std::string add_attributes_if(std::string_view ir, std::string_view attributes, Predicate wants) {
  std::string mended;
  for (const std::string_view line : split(ir, "\n")) {
    const size_t end = line.starts_with("define ") ? after_parameters(line) : line.size();
    mended += line.substr(0, end);
    if (const std::string_view rest = line.substr(end); !rest.empty())
      mended += wants(rest) ? fmt::format(" {}{}", attributes, rest) : std::string(rest);
    mended += '\n';
  }
  return mended;
}

}  // namespace

std::string name_maps_and_file(std::string_view hlfir) {
  const std::vector<std::string_view> lines = split(hlfir, "\n");
  std::map<std::string_view, std::string_view> places;
  for (const std::string_view line : lines)
    if (line.starts_with("#loc"))
      places[line.substr(0, line.find(' '))] = between(line, " = loc(", "\n");
  const auto location_in = [](std::string_view line) {
    return between(line.substr(std::min(line.rfind(" loc("), line.size())), " loc(", ")");
  };

  // The data of an allocatable or a pointer have no name, and come just before their descriptor.
  std::vector<std::string> mended(lines.begin(), lines.end());
  std::string name;
  std::map<std::string_view, int> uses_of_files;
  for (size_t index = lines.size(); index-- != 0;) {
    const std::string_view line = lines[index];
    const bool is_map = contains(line, " = \"omp.map.info\"(");
    if (!is_map && !contains(line, "\"omp.terminator\""))
      continue;
    // This keeps its closing parenthesis: "FILE":LINE:COLUMN).
    const std::string_view place = places[location_in(line)];
    const bool has_no_name = place.starts_with('"') && contains(place, "\":");
    if (has_no_name)
      ++uses_of_files[place.substr(0, place.rfind("\":") + 1)];
    if (!is_map)
      continue;
    if (const std::string_view own = between(line, " name = \"", "\""); !own.empty())
      name = as_spelled(own);
    if (has_no_name)
      mended[index] =
          fmt::format("{} loc(\"{}\"({})", line.substr(0, line.rfind(" loc(")), name, place);
  }
  std::string text = join(mended, "\n");
  // The directives for data can have only one file between them.
  const auto file =
      std::ranges::max_element(uses_of_files, {}, [](auto& use) { return use.second; });
  if (file == uses_of_files.end())
    return text;
  return replace_all(text, "\"builtin.module\"() (",
                     fmt::format("\"builtin.module\"() <{{sym_name = {}}}> (", file->first));
}

std::string without_inclusions(std::string_view hlfir) {
  std::map<std::string_view, std::string_view> places;
  std::string mended;
  for (const std::string_view line : split(hlfir, "\n")) {
    if (!line.starts_with("#loc")) {
      mended.append(line) += '\n';
      continue;
    }
    const std::string_view name = line.substr(0, line.find(' '));
    places[name] = contains(line, " = loc(fused<#fir<loc_kind_array")
                       ? places[between(line, ">>[", ",")]
                       : line.substr(name.size());
    mended.append(name).append(places[name]) += '\n';
  }
  return mended;
}

std::string wait_before_transfers(std::string_view hlfir) {
  std::string mended;
  for (const std::string_view line : split(hlfir, "\n")) {
    const std::string_view operation = between(line, "\"", "\"");
    const std::string_view kinds = between(line, "<{depend_kinds = [", "]");
    if (!operation.starts_with("omp.target_") || kinds.empty()) {
      mended.append(line) += '\n';
      continue;
    }
    // The dependences are its first operands.
    const size_t count = split(kinds, ",").size();
    std::string_view operands = between(line, "\"(", ")");
    std::string_view types = between(line, "}> : (", ") -> ()");
    const std::string_view awaited = take_items(operands, count);
    const std::string_view awaited_types = take_items(types, count);
    std::string_view segments = between(line, "operandSegmentSizes = array<i32: ", ">");
    take_items(segments, 1);
    mended += fmt::format(
        R"(%now{0} = "arith.constant"() <{{value = false}}> : () -> i1{1}
"omp.task"({2}, %now{0}) <{{depend_kinds = [{3}], operandSegmentSizes = array<i32: 0, 0, {4}, 0, 1, 0, 0, 0, 0>}}> ({{
"omp.terminator"() : () -> (){1}
}}) : ({5}, i1) -> (){1}
"{6}"({7}) <{{operandSegmentSizes = array<i32: 0, {8}>}}> : ({9}) -> (){1}
)",
        mended.size(), line.substr(line.rfind(" loc(")), awaited, kinds, count, awaited_types,
        operation, operands, segments, types);
  }
  return mended;
}

std::string with_attributes_of(std::string_view other, std::string_view hlfir) {
  const auto attributes_of = [](std::string_view module) {
    return between(module, "\n}) {dlti.", ", omp.is_target_device");
  };
  const std::string_view own = attributes_of(hlfir);
  return own.empty() ? std::string(hlfir) : replace_all(hlfir, own, attributes_of(other));
}

std::string place_target_regions(std::string_view ir) {
  constexpr std::string_view kLaunch = "@__tgt_target_kernel(ptr @";
  std::string mended;
  std::string places;
  for (const std::string_view line : split(ir, "\n")) {
    const std::string_view region = between(line, "@.__omp_offloading_", ".region_id");
    if (!contains(line, kLaunch) || !contains(region, "_l")) {
      mended.append(line) += '\n';
      continue;
    }
    const std::string text = fmt::format(";{};unknown;{};0;;\\00", file_of_region(ir, region),
                                         between(region.substr(region.rfind("_l")), "_l", "_"));
    const std::string name = fmt::format("place.{}", places.size());
    const size_t bytes = text.size() - 2 * std::ranges::count(text, '\\');
    places += fmt::format(
        "@{0}.text = private constant [{1} x i8] c\"{2}\"\n"
        "@{0} = private constant %struct.ident_t {{ i32 0, i32 2, i32 0, i32 {3}, ptr @{0}.text "
        "}}\n",
        name, bytes, text, bytes - 1);
    const size_t start = line.find(kLaunch) + kLaunch.size();
    mended +=
        fmt::format("{}{}{}\n", line.substr(0, start), name, line.substr(line.find(',', start)));
  }
  return mended + places;
}

std::string without_borrowed_lines(std::string_view ir) {
  std::string mended;
  bool has_no_lines = false;
  for (const std::string_view line : split(ir, "\n")) {
    if (line.starts_with("define ") || line == "}")
      has_no_lines = line.starts_with("define ") && !contains(line, " !dbg !");
    const size_t start = has_no_lines ? line.find(", !dbg !") : kNowhere;
    mended += line.substr(0, start);
    if (start != kNowhere)
      mended += line.substr(std::min(line.find(',', start + 1), line.size()));
    mended += '\n';
  }
  return mended;
}

std::string add_attributes(std::string_view ir, std::string_view attributes) {
  return add_attributes_if(ir, attributes, [](std::string_view) { return true; });
}

std::string keep_unoptimised(std::string_view ir) {
  std::set<std::string_view> inlined;
  for (const std::string_view line : split(ir, "\n"))
    if (line.starts_with("attributes #") && contains(line, " alwaysinline "))
      inlined.insert(between(line, "#", " "));
  return add_attributes_if(ir, "noinline optnone", [&](std::string_view rest) {
    return !inlined.contains(between(rest, " #", " "));
  });
}

std::string suit_to_amd(std::string_view ir) {
  constexpr std::string_view kSave = "@llvm.stacksave.p5()";
  std::string mended;
  bool is_changed = false;
  // Of the present function, once that has ended.
  size_t end_of_first_block = kNowhere;
  for (const std::string_view line : split(ir, "\n")) {
    if (line.starts_with("define "))
      end_of_first_block = kNowhere;
    else if (end_of_first_block == kNowhere &&
             (line.starts_with("  br ") || line.starts_with("  switch ")))
      end_of_first_block = mended.size();
    const std::string_view count = between(line, ", i64 %", ",");
    if (!contains(line, " = alloca ") || (count.empty() && end_of_first_block == kNowhere)) {
      mended.append(line) += '\n';
      continue;
    }
    // One of a fixed size is spared if it is made in the first block.
    if (count.empty()) {
      const size_t number = mended.size();
      const size_t equals = line.find(" = ");
      mended.insert(end_of_first_block,
                    fmt::format("  %fixed.{}{}\n", number, line.substr(equals)));
      mended += fmt::format("{} = getelementptr i8, ptr addrspace(5) %fixed.{}, i64 0\n",
                            line.substr(0, equals), number);
      continue;
    }
    // The stack grows upwards, so the block starts where it ended before. The two pieces of empty
    // assembly keep the block where it is, though its size may turn out to be constant.
    mended += fmt::format(
        "  %count.{0} = call i64 asm sideeffect \"\", \"=v,0\"(i64 %{1})\n"
        "{2} = call ptr addrspace(5) {3}\n"
        "  %block.{0} = alloca {4}, i64 %count.{0}, align 16, addrspace(5)\n"
        "  call void asm sideeffect \"\", \"v\"(ptr addrspace(5) %block.{0})\n",
        mended.size(), count, line.substr(0, line.find(" = ")), kSave,
        between(line, " = alloca ", ", i64 %"));
    is_changed = true;
  }
  if (is_changed && !contains(ir, kSave))
    mended += fmt::format("declare ptr addrspace(5) {}\n", kSave);
  return mended;
}

std::string suit_to_nvidia(std::string_view ir) {
  std::string text =
      replace_all(ir, "emissionKind: LineTablesOnly", "emissionKind: DebugDirectivesOnly");
  for (const char* name : {"sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh",
                           "tanh", "exp", "exp2", "exp10", "log", "log2", "log10", "pow", "powi"})
    for (const auto& [type, letter] : {std::pair("f32", "f"), std::pair("f64", "")})
      text = replace_all(
          text,
          fmt::format("@llvm.{}.{}{}(", name, type, std::string_view(name) == "powi" ? ".i32" : ""),
          fmt::format("@__nv_{}{}(", name, letter));
  // PTX allows no dot in the name of a critical section.
  for (size_t at = 0; (at = text.find("@.gomp_critical_user_", at)) != kNowhere;)
    for (; std::string_view(" ,)\n").find(text[at]) == kNowhere; ++at)
      text[at] = text[at] == '.' ? '_' : text[at];
  // See devicertl/fortran/mathematics.cpp.
  return replace_all(replace_all(text, "@llvm.lround.", "@nint."), "@llvm.llround.", "@nint.");
}

}  // namespace tenure::fc
