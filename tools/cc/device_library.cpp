#include "tools/cc/device_library.h"

#include <algorithm>
#include <fstream>
#include <future>

#include "common/base/text.h"
#include "common/jit/child_process.h"
#include "tools/cc/cache.h"
#include "tools/commands.h"

namespace tenure::cc {
namespace {

namespace fs = std::filesystem;
using Form = DeviceLibrary::Form;
using Part = DeviceLibrary::Part;
using Command = std::vector<std::string>;

constexpr const char* kHostArchive = "libomptarget.devicertl.a";
constexpr const char* kDeviceArchive = "libompdevice.a";

/// The files of devicertl/units.
std::vector<const char*> units_of(Part part) {
  if (part.form == Form::kLibcAlone)
    return {"libc"};
  if (part.form == Form::kForFortran)
    return {"fortran"};
  if (part.form == Form::kInEachFile)
    return {"whole"};
  if (part.vendor == Vendor::kNvidia)
    return {"whole", "exit"};
  return {"core", "barriers", "critical", "lane_turns", "locks"};
}

/// Below the library's folder.
fs::path bitcode_of(Part part, const char* unit) {
  return fs::path(triple_of(part.vendor)) / fmt::format("{}.bc", unit);
}

/// The commands that make a library in a folder.
class Recipe {
 public:
  Recipe(const DeviceLibrary& library, fs::path sources, fs::path folder)
      : library_(library), sources_(std::move(sources)), folder_(std::move(folder)) {
    for (const Part part : library.parts)
      for (const char* unit : units_of(part))
        compile(part, unit);
    if (const Form form = library.parts.front().form;
        form == Form::kLibcAlone || form == Form::kForFortran)
      return;
    // clang links an archive of this name in any case, so there is one even if it is empty.
    if (library.compiler.has(Trait::kLinksRuntimeFromHostArchive))
      pack_for_host();
    else
      for (const Part part : library.parts)
        pack_for_device(part);
  }

  std::string as_text() const {
    std::string text;
    for (const auto* commands : {&compilations_, &packing_})
      for (const Command& command : *commands)
        text += join(command, " ") + '\n';
    return text;
  }

  Status run() const {
    std::vector<std::future<Result<std::string>>> running;
    running.reserve(compilations_.size());
    for (const Command& command : compilations_)
      running.push_back(std::async(std::launch::async, run_filter, command, Bytes()));
    for (auto& compilation : running)
      TENURE_TRY(compilation.get());
    for (const Command& command : packing_)
      TENURE_TRY(run_filter(command, {}));
    return {};
  }

 private:
  void compile(Part part, const char* unit) {
    Command& command = compilations_.emplace_back(
        Command{library_.compiler.path, "--no-default-config",
                fmt::format("--target={}", triple_of(part.vendor)), "-std=c++20", "-O2", "-w",
                "-fno-exceptions", "-fno-rtti", "-fconvergent-functions", "-Xclang",
                "-no-enable-noundef-analysis", "-fvisibility=hidden", "-nogpulib", "-nostdinc",
                "-emit-llvm", "-c", sources_ / "units" / fmt::format("{}.cpp", unit), "-o",
                folder_ / bitcode_of(part, unit)});
    if (part.vendor == Vendor::kNvidia)
      command.insert(command.end(), {"-march=sm_70", "--cuda-feature=+ptx63"});
    else if (part.vendor == Vendor::kAmd)
      command.insert(command.end(), {"-Xclang", "-mcode-object-version=none"});
    else
      command.emplace_back("-fPIC");
    if (part.form == Form::kInEachFile)
      command.emplace_back("-DTENURE_IN_EACH_FILE");
    command.insert(command.end(), library_.extra_flags.begin(), library_.extra_flags.end());
  }

  static std::vector<const char*> linked_units_of(Part part) {
    return part.form == Form::kAtLink ? units_of(part) : std::vector<const char*>();
  }

  void pack_for_device(Part part) {
    // The linkers of bitcode need no index.
    Command& archive = packing_.emplace_back(
        Command{archiver_, "rcS", folder_ / triple_of(part.vendor) / kDeviceArchive});
    for (const char* unit : linked_units_of(part))
      archive.push_back(folder_ / bitcode_of(part, unit));
  }

  void pack_for_host() {
    const std::string images = folder_ / "images";
    const std::string object = folder_ / "images.o";
    Command pack{library_.compiler.tools / "clang-offload-packager", "-o", images};
    const size_t bare_size = pack.size();
    for (const Part part : library_.parts)
      for (const char* unit : linked_units_of(part))
        pack.push_back(fmt::format("--image=file={},triple={},arch=generic,kind=openmp",
                                   (folder_ / bitcode_of(part, unit)).string(),
                                   triple_of(part.vendor)));
    Command archive{archiver_, "rc", folder_ / kHostArchive};
    if (pack.size() > bare_size) {
      packing_.push_back(pack);
      packing_.push_back({library_.compiler.path, "-c", "-xc", "/dev/null", "-Xclang",
                          "-fembed-offload-object=" + images, "-o", object});
      archive.push_back(object);
    }
    packing_.push_back(archive);
  }

  const DeviceLibrary& library_;
  const fs::path sources_;
  const fs::path folder_;
  const std::string archiver_ = tool::find_program("ar");
  std::vector<Command> compilations_;
  std::vector<Command> packing_;
};

/// All that the result depends on, but not where the sources are.
std::string key_of(const DeviceLibrary& library, const fs::path& sources) {
  std::string key = library.compiler.banner + Recipe(library, {}, {}).as_text();
  std::vector<fs::path> files(fs::recursive_directory_iterator(sources), {});
  std::ranges::sort(files);
  for (const fs::path& file : files)
    if (std::ifstream stream(file); fs::is_regular_file(file))
      key.append(std::istreambuf_iterator(stream), {});
  return key;
}

}  // namespace

std::string bitcode_path_flag(Vendor vendor, const fs::path& path) {
  return fmt::format("--libomptarget-{}-bc-path={}", vendor == Vendor::kAmd ? "amdgcn" : "nvptx",
                     path.string());
}

Result<fs::path> DeviceLibrary::build(const fs::path& sources, const fs::path& cache) const {
  return find_or_make(cache, key_of(*this, sources), [&](const fs::path& folder) -> Status {
    for (const Part part : parts)
      fs::create_directory(folder / triple_of(part.vendor));
    if (const Status made = Recipe(*this, sources, folder).run(); !made)
      return fail(made.error(), "compiling Tenure's device runtime");
    return {};
  });
}

fs::path DeviceLibrary::bitcode_in(const fs::path& folder, Part part) {
  return folder / bitcode_of(part, units_of(part).front());
}

std::vector<std::string> DeviceLibrary::flags_to_use(const fs::path& folder) const {
  std::vector<std::string> flags;
  for (const Part part : parts) {
    const std::string triple(triple_of(part.vendor));
    const fs::path bitcode = bitcode_in(folder, part);
    if (part.vendor == Vendor::kNvidia)  // With LTO, clang only checks that this exists.
      flags.push_back(bitcode_path_flag(part.vendor, bitcode));
    else if (part.form != Form::kAtLink)  // For AMD clang copies in no runtime by itself.
      flags.insert(flags.end(), {"-Xopenmp-target=" + triple, "-Xclang=-mlink-builtin-bitcode",
                                 "-Xopenmp-target=" + triple, "-Xclang=" + bitcode.string()});
    if (part.form == Form::kLibcAlone) {
      // LLVM's runtime calls it too, and may come only with the link.
      if (compiler.has(Trait::kLinksRuntimeFromDeviceArchive))
        for (const char* const word : {"--start-lib", bitcode.c_str(), "--end-lib"})
          flags.insert(flags.end(), {"-Xoffload-linker-" + triple, word});
      continue;
    }
    if (compiler.has(Trait::kLinksRuntimeFromHostArchive)) {
      flags.push_back("-L" + folder.string());
      continue;
    }
    // Ours must win over an archive of LLVM's. A folder that is given to a linker comes after the
    // toolchain's own. For NVIDIA one that is given to the clang of the link step comes before.
    flags.insert(flags.end(), {"-Xlinker", fmt::format("--device-compiler={}=-L{}", triple,
                                                       (folder / triple).string())});
    if (part.vendor == Vendor::kAmd)
      flags.insert(flags.end(), {"-Xoffload-linker-" + triple,
                                 fmt::format("--remap-inputs=*/{}={}", kDeviceArchive,
                                             (folder / triple / kDeviceArchive).string())});
  }
  return flags;
}

}  // namespace tenure::cc
