#include "tools/cc/request.h"

#include <algorithm>

#include "common/base/text.h"

namespace tenure::cc {
namespace {

constexpr std::string_view kListSeparators = ", \t\r\n";
constexpr const char* kBitcodeInRocm = "amdgcn/bitcode";

std::optional<std::string_view> after(std::string_view word, std::string_view prefix) {
  return word.starts_with(prefix) ? std::optional(word.substr(prefix.size())) : std::nullopt;
}

Status add_targets(std::vector<Target>& targets, std::string_view list) {
  for (const std::string_view name : split(list, kListSeparators)) {
    Target target = TENURE_TRY(Target::named(name));
    if (std::ranges::count(targets, target.architecture, &Target::architecture) == 0)
      targets.push_back(std::move(target));
  }
  return {};
}

Result<DeviceRuntime> device_runtime_named(std::string_view word, std::string_view setting) {
  const std::string name = to_lower(trim(word));
  if (name != "llvm" && name != "tenure")
    return fail("{} takes llvm or tenure, not \"{}\"", setting, word);
  return name == "llvm" ? DeviceRuntime::kLlvm : DeviceRuntime::kTenure;
}

/// Takes a request's words one at a time.
class WordReader {
 public:
  WordReader(Request& request, std::span<const std::string> words)
      : request_(request), words_(words) {}

  Status read_all() {
    while (!words_.empty())
      TENURE_TRY(read(take()));
    return {};
  }

  /// The vendors that -fopenmp-targets has named.
  const std::vector<Target>& triples() const { return triples_; }

 private:
  const std::string& take() { return std::exchange(words_, words_.subspan(1)).front(); }

  Status read(const std::string& word) {
    const std::string name = word.substr(0, word.find('='));
    if (name == "--for" || name == "--clang" || name == "--device-runtime" ||
        (name == "--compiler" && request_.language == Language::kFortran))
      return read_option(name, name != word     ? word.substr(name.size() + 1)
                               : words_.empty() ? ""
                                                : take());
    if (name == "-Xopenmp-target" && !words_.empty())
      return read_device_argument(word, take());
    if (const auto list = after(word, "--offload-arch="))
      return add_targets(request_.targets, *list);

    if (const auto list = after(word, "-fopenmp-targets=")) {
      for (const std::string_view triple : split(*list, kListSeparators))
        triples_.push_back(TENURE_TRY(Target::of_triple(triple)));
    } else if (const auto toolkit = after(word, "--cuda-path=")) {
      request_.cuda_toolkit = *toolkit;
    } else if (const auto bitcode = after(word, "--rocm-device-lib-path=")) {
      request_.rocm_bitcode = *bitcode;
    } else if (const auto rocm = after(word, "--rocm-path=")) {
      request_.rocm_bitcode = std::filesystem::path(*rocm) / kBitcodeInRocm;
    } else if (word == "--check") {
      request_.is_for_checking = true;
    } else if (word == "--print-flags") {
      request_.prints_flags = true;
    } else {
      request_.arguments.push_back(word);
    }
    return {};
  }

  Status read_option(const std::string& name, const std::string& value) {
    if (split(value, kListSeparators).empty())
      return fail("{} needs a value", name);
    if (name == "--for")
      return add_targets(request_.targets, value);
    if (name == "--clang")
      request_.compiler = value;
    else if (name == "--compiler")
      request_.fortran_compiler = value;
    else
      request_.device_runtime = TENURE_TRY(device_runtime_named(value, name));
    return {};
  }

  Status read_device_argument(const std::string& option, const std::string& argument) {
    for (const std::string_view prefix : {"-march=", "--offload-arch="})
      if (const auto list = after(argument, prefix);
          list && (list->starts_with("sm_") || list->starts_with("gfx")))
        return add_targets(request_.targets, *list);
    // clang matches the triple by its spelling, and guesses none if there are several.
    std::string spelled = option;
    if (const auto triple = after(option, "-Xopenmp-target="))
      spelled = fmt::format("-Xopenmp-target={}",
                            triple_of(TENURE_TRY(Target::of_triple(*triple)).vendor));
    request_.arguments.insert(request_.arguments.end(), {spelled, argument});
    return {};
  }

  Request& request_;
  std::span<const std::string> words_;
  std::vector<Target> triples_;
};

}  // namespace

Result<Request> Request::parse(std::span<const std::string> words, const Variables& variable) {
  Request request{.language = words.front() == "c++"  ? Language::kCxx
                              : words.front() == "fc" ? Language::kFortran
                                                      : Language::kC,
                  .compiler = variable("TENURE_CLANG"),
                  .fortran_compiler = variable("TENURE_FC"),
                  .cuda_toolkit = variable("CUDA_PATH").value_or("")};
  if (const auto bitcode = variable("HIP_DEVICE_LIB_PATH"))
    request.rocm_bitcode = *bitcode;
  else if (const auto rocm = variable("ROCM_PATH"))
    request.rocm_bitcode = std::filesystem::path(*rocm) / kBitcodeInRocm;

  WordReader reader(request, words.subspan(1));
  TENURE_TRY(reader.read_all());
  if (request.arguments.empty() && !request.prints_flags)
    return fail("tenure {} needs a source file", words.front());

  if (request.targets.empty())
    TENURE_TRY(add_targets(request.targets, variable("TENURE_FOR").value_or("")));
  for (const Target& usual : reader.triples())
    if (std::ranges::count(request.targets, usual.vendor, &Target::vendor) == 0)
      request.targets.push_back(usual);
  if (request.is_for_checking && request.device_runtime == DeviceRuntime::kLlvm)
    return fail("--check needs Tenure's device runtime, so it cannot go with LLVM's");
  if (request.language == Language::kFortran && request.device_runtime == DeviceRuntime::kLlvm)
    return fail("flang's programs need Tenure's device runtime, and gfortran's have their own");
  if (request.is_for_checking || request.language == Language::kFortran)
    request.device_runtime = DeviceRuntime::kTenure;
  constexpr const char* kRuntimeVariable = "TENURE_DEVICE_RUNTIME";
  if (const auto name = variable(kRuntimeVariable); name && !request.device_runtime)
    request.device_runtime = TENURE_TRY(device_runtime_named(*name, kRuntimeVariable));
  return request;
}

std::string_view Request::last_of(std::initializer_list<std::string_view> flags) const {
  const auto last =
      std::find_first_of(arguments.rbegin(), arguments.rend(), flags.begin(), flags.end());
  return last != arguments.rend() ? std::string_view(*last) : "";
}

std::string_view Request::optimisation() const {
  return last_of({"-O0", "-O1", "-O", "-Og", "-O2", "-O3", "-Os", "-Oz", "-Ofast"});
}

bool Request::has_sources() const {
  // An option's value may be taken for one, which costs only time.
  std::string_view before;
  return std::ranges::any_of(arguments, [&](const std::string& word) {
    const std::string_view option = std::exchange(before, word);
    const std::filesystem::path type = std::filesystem::path(word).extension();
    const bool is_compiled =
        type == ".o" || type == ".a" || type == ".so" || word.find(".so.") != std::string::npos;
    return word == "-" || (!word.starts_with('-') && option != "-o" && !is_compiled);
  });
}

bool Request::has_inputs() const {
  return std::ranges::any_of(arguments, [](const std::string& word) {
    return !word.starts_with('-') || word == "-" || word.starts_with("-l") ||
           word.starts_with("-Wl,");
  });
}

}  // namespace tenure::cc
