#include "common/jit/jit.h"

#include <algorithm>

#include "common/base/text.h"
#include "common/image/amdgpu_target.h"
#include "common/jit/child_process.h"
#include "common/jit/llvm_tools.h"
#include "common/os/environment.h"
#include "common/os/messages.h"

namespace tenure {
namespace {

/// Bitcode that names a processor may use what only that one has. Its PTX runs on later ones too.
std::string choose_processor(const Image& image, std::string_view device_architecture) {
  if (const std::string& named = image.bitcode()->processor; !named.empty())
    return named;
  switch (image.target()) {
    case Target::kHost: return "x86-64";
    case Target::kNvidia: return std::string(device_architecture);
    case Target::kAmd: return AmdgpuTarget::parse(device_architecture).processor;
  }
  __builtin_unreachable();
}

Result<std::string> run_tool(const BitcodeHeader& header, std::vector<std::string> command,
                             Bytes input) {
  command.front() = TENURE_TRY(find_llvm_tool(command.front(), header.llvm_version));
  TENURE_TRACE(kImage, "running {}", join(command, " "));
  return run_filter(std::move(command), input);
}

/// The compiler has optimised the bitcode, so only code generation is left. ld.lld could do that
/// as well, but 16 rejects a module that has been through link-time optimisation before.
Result<std::string> compile(const Image& image, const std::string& processor) {
  const BitcodeHeader& header = *image.bitcode();
  const int64_t level = env::integer("LIBOMPTARGET_JIT_OPT_LEVEL", 0, 3).value_or(3);
  std::vector<std::string> llc = {"llc", fmt::format("-O{}", level), "-mcpu=" + processor};

  if (image.target() == Target::kNvidia) {
    // The version of PTX belongs to the whole module, so llc ignores what functions say of it.
    for (const std::string_view feature : split(header.features, ","))
      if (feature.starts_with("+ptx"))
        llc.push_back(fmt::format("-mattr={}", feature));
    return run_tool(header, std::move(llc), image.bytes());
  }

  llc.insert(llc.end(), {"-filetype=obj", "-relocation-model=pic"});
  const std::string object = TENURE_TRY(run_tool(header, std::move(llc), image.bytes()));
  // ld.lld writes a named output through a temporary file beside it, but not standard output.
  std::vector<std::string> lld = {"ld.lld", "-shared", "--threads=1", "/dev/stdin", "-o", "-"};
  // A host image finds libomp and libc in the process.
  lld.emplace_back(image.target() == Target::kAmd ? "--no-undefined" : "-Bsymbolic");
  return run_tool(header, std::move(lld), std::as_bytes(std::span(object)));
}

}  // namespace

Result<Image> Jit::loadable_image(Bytes bytes, std::string_view device_architecture) {
  Image image = TENURE_TRY(Image::parse(bytes));
  if (image.format() != Image::Format::kBitcode)
    return image;

  const std::string processor = choose_processor(image, device_architecture);
  const std::shared_ptr<Compilation> compilation = find_or_add(as_text(bytes), processor);
  const std::lock_guard guard(compilation->running);
  if (!compilation->code) {
    Result<std::string> code = compile(image, processor);
    if (!code)
      return fail(code.error(), "compiling bitcode for {}", processor);
    compilation->code = std::make_shared<const std::string>(std::move(*code));
  }
  return Image::adopt(compilation->code);
}

std::shared_ptr<Jit::Compilation> Jit::find_or_add(std::string_view bitcode,
                                                   const std::string& processor) {
  const std::lock_guard guard(mutex_);
  const auto known = std::ranges::find_if(latest_first_, [&](const auto& compilation) {
    return compilation->processor == processor && compilation->bitcode == bitcode;
  });
  if (known != latest_first_.end()) {
    latest_first_.splice(latest_first_.begin(), latest_first_, known);
    return *known;
  }

  for (; !latest_first_.empty() && kept_bitcode_ + bitcode.size() > kMostKeptBitcode;
       latest_first_.pop_back())
    kept_bitcode_ -= latest_first_.back()->bitcode.size();
  const auto added = std::make_shared<Compilation>();
  added->bitcode = bitcode;
  added->processor = processor;
  kept_bitcode_ += bitcode.size();
  return latest_first_.emplace_front(added);
}

}  // namespace tenure
