#include "tools/fc/arguments.h"

#include <algorithm>

#include "common/base/fortran_names.h"

namespace tenure::fc {
namespace {

using List = std::initializer_list<std::string_view>;

const List kOtherActions = {"-E", "-S", "-fsyntax-only", "-###", "--version", "--help"};
const List kWithValue = {"-o",       "-x",       "-I",      "-J",
                         "-D",       "-U",       "-L",      "-l",
                         "-B",       "-u",       "-z",      "-T",
                         "-mllvm",   "-mmlir",   "-Xflang", "-module-dir",
                         "-Xlinker", "-isystem", "-rpath",  "-fintrinsic-modules-path"};

// These are prefixes. Any other flag is flang's alone.
const List kOfBoth = {"-O",
                      "-g",
                      "-I",
                      "-D",
                      "-U",
                      "-fPI",
                      "-fpi",
                      "-fno-PI",
                      "-fno-pi",
                      "-march=",
                      "-mtune=",
                      "-mcmodel",
                      "-pthread",
                      "-fopenmp-version",
                      "-mcode-object-version"};
const List kOfClang = {"-l",      "-L",        "-Wl,",      "-Xlinker", "-Xoffload-linker",
                       "-shared", "-static",   "-pie",      "-no-pie",  "-rdynamic",
                       "-rpath",  "-fuse-ld=", "-nostdlib", "-B",       "-u",
                       "-z",      "-T",        "-v"};

bool is_among(std::string_view word, List words) { return std::ranges::count(words, word) != 0; }

bool starts_with_one_of(std::string_view word, List prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return word.starts_with(prefix); });
}

}  // namespace

Arguments Arguments::divide(std::span<const std::string> words) {
  Arguments divided;
  std::string language;
  while (!words.empty()) {
    const std::string& word = words.front();
    const bool has_value =
        words.size() > 1 && (is_among(word, kWithValue) || word.starts_with("-Xoffload-linker"));
    const auto option = words.first(has_value ? 2 : 1);
    words = words.subspan(option.size());
    const auto add_to = [&](Words& list) { list.insert(list.end(), option.begin(), option.end()); };
    const auto value = [&] { return has_value ? option.back() : word.substr(2); };

    if (!word.starts_with('-') || word == "-") {
      if (language.empty() ? is_fortran_file(word) : language != "c" && language != "c++") {
        divided.sources.push_back({word, language, divided.to_link.size()});
      } else {
        add_to(divided.to_link);
        divided.has_other_inputs = true;
      }
    } else if (is_among(word, kOtherActions) || starts_with_one_of(word, {"-print-", "-dump"})) {
      divided.action = Action::kOther;
    } else if (word == "-c") {
      divided.action = std::max(divided.action, Action::kCompile);
    } else if (word.starts_with("-o")) {
      divided.output = value();
    } else if (word.starts_with("-x")) {
      language = value() == "none" ? "" : value();
    } else if (starts_with_one_of(word, kOfBoth)) {
      for (Words* list : {&divided.to_translate, &divided.to_generate, &divided.to_link})
        add_to(*list);
    } else if (word.ends_with("offload-lto")) {
      add_to(divided.to_generate);
      add_to(divided.to_link);
    } else {
      add_to(starts_with_one_of(word, kOfClang) || word == "-s" ? divided.to_link
                                                                : divided.to_translate);
    }
  }
  if (divided.sources.empty() && !divided.has_other_inputs)
    divided.action = Action::kOther;
  return divided;
}

Result<Words> Arguments::compile_each(const std::filesystem::path& folder,
                                      const Compile& compile) const {
  const bool links = action == Action::kLink;
  if (!links && output && sources.size() + (has_other_inputs ? 1 : 0) > 1)
    return fail("-o cannot name the objects of several files");
  Words rest = to_link;
  size_t count = 0;
  for (const Source& source : sources) {
    const std::string name = source.path.filename().replace_extension(".o");
    const std::string object =
        links ? (folder / fmt::format("{}-{}", count, name)).string() : output.value_or(name);
    if (const Status compiled = compile(source, object); !compiled)
      return fail(compiled.error(), "compiling {}", source.path.string());
    if (links)
      rest.insert(rest.begin() + static_cast<ptrdiff_t>(source.position + count++), object);
  }
  if (output)
    rest.insert(rest.end(), {"-o", *output});
  return rest;
}

}  // namespace tenure::fc
