// The command line of `tenure`.

#include <CLI/CLI.hpp>
#include <algorithm>

#include "common/base/text.h"
#include "common/os/environment.h"
#include "common/os/messages.h"
#include "tools/cc/compile.h"
#include "tools/cc/packer.h"
#include "tools/check.h"
#include "tools/commands.h"
#include "tools/fc/compile.h"
#include "tools/mix_ups.h"
#include "tools/reference.h"

namespace tenure::tool {
namespace {

constexpr int kUsageError = 2;

/// The options as they were typed.
struct TypedOptions {
  Options options;
  std::vector<std::string> software_gpus;
  std::optional<std::string> runtime;
};

// --help lists options under the task that they serve, in the order in which they are added.

void add_sim_option(CLI::App& command, TypedOptions& typed) {
  command
      .add_option("--sim", typed.software_gpus,
                  "Use a software GPU in place of the vendor's driver. auto chooses it from the "
                  "program, and giving the option twice starts both [TENURE_SIM]")
      ->type_name("nvidia|amd|auto")
      ->allow_extra_args(false);
}

void add_profile_option(CLI::App& command, Options& options) {
  command
      .add_option("--profile", options.profile,
                  "Write a timeline for Perfetto, and print a table at exit [TENURE_PROFILE]")
      ->type_name("FILE");
}

void add_report_options(CLI::App& command, Options& options) {
  command.option_defaults()->group("Account for resources");
  command.add_flag("--leaks", options.leaks,
                   "At exit, list what the program never gave back [TENURE_LEAKS]");
  command
      .add_option("--report", options.report,
                  "Append a JSON line for each plugin used [TENURE_REPORT]")
      ->type_name("FILE");
  command
      .add_option("--sim-report", options.sim_report,
                  "Append a JSON line for each software GPU used [TENURE_SIM_REPORT]")
      ->type_name("FILE");
}

void add_launch_options(CLI::App& command, TypedOptions& typed) {
  Options& options = typed.options;
  command.option_defaults()->group("Choose the device");
  add_sim_option(command, typed);
  command.add_flag("--check", options.check,
                   "Guard the host device's memory against overruns and use after free. This is "
                   "not `tenure check`, and finds no races [TENURE_CHECK]");

  command.option_defaults()->group("Find slowness");
  command.add_flag("--kernels", options.kernels,
                   "At exit, print what each kernel costs and why, as counted on a software GPU "
                   "[TENURE_KERNELS]");
  command.add_flag("--transfers", options.transfers,
                   "At exit, list what each variable moved, and how much of it was wasted "
                   "[TENURE_TRANSFERS]");
  add_profile_option(command, options);
  command
      .add_option(
          "--html", options.html,
          "Write the findings, costs and transfers that were asked for as one page [TENURE_HTML]")
      ->type_name("FILE");

  add_report_options(command, options);

  command.option_defaults()->group("Compare with LLVM");
  command.add_flag("--stock", options.stock,
                   "Use LLVM's runtime and LLVM's plugins, in place of Tenure's [TENURE_STOCK]");
  command
      .add_option("--runtime", typed.runtime,
                  "Whose runtime loads Tenure's plugins. stock is LLVM's, which can do that only "
                  "from 14 to 18. The default is tenure [TENURE_RUNTIME]")
      ->type_name("stock|tenure");
}

void add_check_options(CLI::App& command, CheckOptions& checks) {
  command.option_defaults()->group("Choose what is reported");
  command.add_flag(
      "--nan", checks.finds_nans,
      "Also report where a kernel makes a NaN or an infinity out of finite values [TENURE_NAN]");
  command
      .add_option("--only", checks.only,
                  "Report only these kinds, such as race,uninitialized [TENURE_ONLY]")
      ->type_name("KINDS")
      ->allow_extra_args(false);
  command.add_option("--skip", checks.skip, "Report all kinds but these [TENURE_SKIP]")
      ->type_name("KINDS")
      ->allow_extra_args(false);
  command
      .add_option("--suppress", checks.suppress,
                  "Silence known findings. Each line of the file has a kind, and then a pattern "
                  "for a variable, function or file [TENURE_SUPPRESS]")
      ->type_name("FILE");
  command.add_flag("--show-excused", checks.shows_excused,
                   "List the possible races that only a build with `tenure cc --check` can "
                   "settle [TENURE_SHOW_EXCUSED]");

  command.option_defaults()->group("Use it in CI");
  command.add_flag("--strict", checks.is_strict, "Let warnings fail the run too [TENURE_STRICT]");
  command.add_flag("--allow-nothing", checks.allows_nothing,
                   "Pass even if nothing was offloaded [TENURE_ALLOW_NOTHING]");
  command
      .add_option("--sarif", checks.sarif,
                  "Write the findings as SARIF 2.1.0, for code-review sites [TENURE_SARIF]")
      ->type_name("FILE");
  command
      .add_option("--findings", checks.findings,
                  "Write a JSON line for each distinct finding [TENURE_FINDINGS]")
      ->type_name("FILE");

  command.option_defaults()->group("Choose the device");
  command.add_option("--for", checks.targets, "The GPU to build a source file for [TENURE_FOR]")
      ->type_name("nvidia|amd");
}

/// Adds --NAME-x, --NAME-y and --NAME-z. --NAME is short for the first.
void add_extent_options(CLI::App& command, const std::string& name, Dim3& extents,
                        const std::string& description) {
  const CLI::Range positive(1, INT32_MAX);
  command.add_option(fmt::format("--{0},--{0}-x", name), extents.x, description)->check(positive);
  command.add_option(fmt::format("--{}-y", name), extents.y, "The same in y")->check(positive);
  command.add_option(fmt::format("--{}-z", name), extents.z, "The same in z")->check(positive);
}

void add_load_options(CLI::App& command, TypedOptions& typed, loader::Invocation& invocation) {
  add_sim_option(command, typed);
  add_extent_options(command, "threads", invocation.shape.threads, "Threads in each block [1]");
  add_extent_options(command, "blocks", invocation.shape.blocks, "Blocks [1]");
  command.add_flag("--print-resource-usage", invocation.prints_resource_usage,
                   "Print each kernel's shared memory and its limit of threads");
  add_profile_option(command, typed.options);
  add_report_options(command, typed.options);
}

/// `usage` has a line for each way to call the command, with what follows its name.
CLI::App& add_command(CLI::App& app, const char* task, const std::string& name,
                      const std::string& description, const char* usage) {
  // CLI11 2.1 has no field for a usage, so the footer holds it. describe() reads it from there.
  return *app.add_subcommand(name, description)->group(task)->footer(usage);
}

/// cc::Request reads these itself, among clang's. They are here for help and completion.
void add_compile_command(CLI::App& app, const std::string& name, const std::string& language) {
  CLI::App& command =
      add_command(app, "Compile", name, fmt::format("Compile {} for a GPU", language),
                  "[OPTIONS] [COMPILER ARG...]");
  command
      .add_option("--for",
                  "The devices, or architectures such as sm_90, with commas between. By default "
                  "the GPU that this machine can build for [TENURE_FOR]")
      ->type_name("nvidia|amd|host");
  if (name == "fc")
    command
        .add_option("--compiler",
                    "flang or gfortran. By default the first that lacks nothing [TENURE_FC]")
        ->type_name("PATH");
  command.add_option("--clang", "By default the newest in PATH that lacks nothing [TENURE_CLANG]")
      ->type_name("PATH");
  command
      .add_option("--device-runtime",
                  "The OpenMP runtime inside kernels. By default LLVM's if the compiler has it "
                  "[TENURE_DEVICE_RUNTIME]")
      ->type_name("llvm|tenure");
  command.add_flag("--check")->description(
      "Make a checking build, in which `tenure check` finds the most");
  command.add_flag("--print-flags")
      ->description("Print the flags for compiling and linking, and do neither");
}

bool asks_to_compile(std::span<char*> words) {
  const auto is = [&](size_t index, std::string_view one, std::string_view other) {
    return index < words.size() && (words[index] == one || words[index] == other);
  };
  return (is(0, "cc", "c++") || is(0, "fc", "fc")) && !is(1, "--help", "-h");
}

/// Commands with no group are for the build, and are shown to no user.
std::vector<const CLI::App*> public_commands(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App* command) { return !command->get_group().empty(); });
}

Reference describe(const CLI::App& app) {
  Reference reference{TENURE_VERSION, app.get_description(), app.get_footer()};
  for (const CLI::App* command : public_commands(app)) {
    std::vector<OptionReference> options;
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_positional() || option == command->get_help_ptr())
        continue;
      // CLI11 puts what its checks require behind a colon.
      const std::string value = option->get_expected_min() != 0 ? option->get_type_name() : "";
      options.push_back(
          {{}, value.substr(0, value.find(':')), option->get_description(), option->get_group()});
      for (const std::string& name : option->get_lnames())
        options.back().names.push_back("--" + name);
    }
    reference.commands.push_back({command->get_name(), command->get_description(),
                                  command->get_group(), command->get_footer(), options});
  }
  return reference;
}

/// That of the command that has been parsed, or else the list of commands.
std::string help_for(const CLI::App& app) {
  const std::vector<CLI::App*> parsed = app.get_subcommands();
  return help_text(describe(app), parsed.empty() ? "" : parsed.front()->get_name());
}

int print(const std::string& text) {
  return std::fputs(text.c_str(), stdout) == EOF ? EXIT_FAILURE : EXIT_SUCCESS;
}

int print_reference(const CLI::App& app, const std::string& form) {
  const auto write = form == "man"    ? manual_page
                     : form == "bash" ? bash_completion
                                      : zsh_completion;
  return print(write(describe(app)));
}

/// Adds the variables that only this program reads; the plugins read the others themselves.
Result<Options> resolve(const TypedOptions& typed) {
  Options options = typed.options;
  const bool has_sim_option = !typed.software_gpus.empty();
  const std::string gpus =
      has_sim_option ? join(typed.software_gpus, ",") : env::text("TENURE_SIM").value_or("");
  for (const std::string_view word : split(gpus, ", \t\r\n")) {
    const std::string name = to_lower(word);
    if (name == "auto")
      options.chooses_gpu = true;
    else if (name == "nvidia" || name == "amd")
      options.software_gpus.insert(name == "nvidia" ? SoftwareGpu::kNvidia : SoftwareGpu::kAmd);
    else
      return fail("{} takes nvidia, amd or auto, not \"{}\"",
                  has_sim_option ? "--sim" : "TENURE_SIM", word);
  }
  options.kernels = options.kernels || env::flag("TENURE_KERNELS").value_or(false);
  options.chooses_gpu |= options.kernels;
  if (!options.html)
    options.html = env::text("TENURE_HTML");

  std::optional<Runtime> runtime;
  // An option wins over a variable that contradicts it.
  if (const auto word =
          typed.runtime || options.stock ? typed.runtime : env::text("TENURE_RUNTIME")) {
    const std::string name = to_lower(trim(*word));
    if (name != "stock" && name != "tenure")
      return fail(
          "{} takes stock or tenure, not \"{}\"\n  try: --stock, to compare with LLVM's own "
          "runtime and plugins",
          typed.runtime ? "--runtime" : "TENURE_RUNTIME", *word);
    runtime = name == "stock" ? Runtime::kStock : Runtime::kTenure;
  }
  options.runtime = runtime.value_or(options.runtime);
  options.stock = options.stock || (!typed.runtime && env::flag("TENURE_STOCK").value_or(false));
  options.transfers = options.transfers || env::flag("TENURE_TRANSFERS").value_or(false);
  if (options.transfers && (options.stock || options.runtime == Runtime::kStock))
    return fail("--transfers needs Tenure's runtime, so it cannot go with LLVM's");
  if (options.stock && runtime == Runtime::kTenure)
    return fail("--stock keeps LLVM's runtime, so it cannot go with --runtime tenure");
  return options;
}

/// The words that `command` left over, and then those after "--", which CLI11 never sees.
Result<std::vector<std::string>> program_words(const CLI::App& command,
                                               std::span<char*> from_dashes) {
  std::vector<std::string> words = command.remaining();
  if (!words.empty() && words.front().starts_with('-'))
    return refuse_option(describe(*command.get_parent()), command.get_name(), words.front());
  for (const std::string& word : words)
    if (word.starts_with("--") && word != "--help" &&
        command.get_option_no_throw(word.substr(0, word.find('='))) != nullptr)
      warn_of_late_option(word, words.front());
  if (words.empty() && !from_dashes.empty())
    from_dashes = from_dashes.subspan(1);
  words.insert(words.end(), from_dashes.begin(), from_dashes.end());
  if (words.empty())
    return fail("tenure {} needs a program", command.get_name());
  return words;
}

/// For the first word that neither `app` nor its command took.
Failure refuse_extra_word(const CLI::App& app) {
  const bool is_of_command = app.remaining().empty();
  const CLI::App& command = is_of_command ? *app.get_subcommands().front() : app;
  const std::string word = command.remaining().front();
  if (word.starts_with('-'))
    return refuse_option(describe(app), is_of_command ? command.get_name() : "", word);
  if (is_of_command)
    return fail("tenure {} does not expect \"{}\"", command.get_name(), word);
  return refuse_command(describe(app), word);
}

Result<int> dispatch(std::span<char*> arguments) {
  if (arguments.size() > 1 && arguments[1] == cc::kPackCommand)
    return cc::pack_for_checking(std::vector<std::string>(arguments.begin() + 1, arguments.end()));
  if (asks_to_compile(arguments.subspan(1))) {
    const std::vector<std::string> words(arguments.begin() + 1, arguments.end());
    TENURE_TRY(refuse_options_for_running(words));
    return words.front() == "fc" ? fc::compile(words) : cc::compile(words);
  }

  CLI::App app("Compiles, runs and checks OpenMP offload programs, on GPUs or on software GPUs.",
               "tenure");
  app.set_version_flag("--version", "tenure " TENURE_VERSION);
  app.require_subcommand(0, 1);
  app.footer(
      "Start with `tenure check FILE.c`, which needs no GPU. `tenure COMMAND --help` lists a "
      "command's options.");
  TypedOptions typed;

  CLI::App& check_command = add_command(
      app, "Find bugs", "check", "Find races, unset memory and wrong maps, on a software GPU",
      "[OPTIONS] FILE.c|FILE.cpp|FILE.f90|FILE.cu [ARG...]\n[OPTIONS] -- PROGRAM [ARG...]");
  check_command.prefix_command();
  CheckOptions checks;
  add_check_options(check_command, checks);
  add_launch_options(check_command, typed);

  add_compile_command(app, "cc", "C");
  add_compile_command(app, "c++", "C++");
  add_compile_command(app, "fc", "Fortran");

  constexpr const char* kRunning = "Run, and find slowness";
  CLI::App& run_command = add_command(app, kRunning, "run", "Run a program on Tenure's runtime",
                                      "[OPTIONS] -- PROGRAM [ARG...]");
  run_command.prefix_command();
  add_launch_options(run_command, typed);

  CLI::App& env_command =
      add_command(app, kRunning, "env", "Print what `run` would export, for eval \"$(tenure env)\"",
                  "[OPTIONS]");
  add_launch_options(env_command, typed);

  CLI::App& load_command = add_command(app, kRunning, "load", "Run a program that is all GPU code",
                                       "[OPTIONS] IMAGE [ARG...]");
  load_command.prefix_command();
  loader::Invocation invocation;
  add_load_options(load_command, typed, invocation);

  constexpr const char* kLooking = "See what is missing";
  bool json = false;
  CLI::App& info_command =
      add_command(app, kLooking, "info",
                  "List this machine's devices and compilers, and what each lacks", "[OPTIONS]");
  add_sim_option(info_command, typed);
  info_command.add_flag("--json", json, "Print JSON");

  std::optional<std::string> file;
  CLI::App& inspect_command = add_command(
      app, kLooking, "inspect", "List a file's device code, and the devices that would run it",
      "[OPTIONS] PROGRAM|LIBRARY|IMAGE");
  inspect_command.add_option("FILE", file);
  add_sim_option(inspect_command, typed);
  inspect_command.add_flag("--json", json, "Print JSON");

  std::string form;
  CLI::App& reference_command = *app.add_subcommand("reference")->group("");
  reference_command.add_option("FORM", form)
      ->required()
      ->check(CLI::IsMember({"man", "bash", "zsh"}));

  const bool takes_program = arguments.size() > 1 && (arguments[1] == run_command.get_name() ||
                                                      arguments[1] == check_command.get_name() ||
                                                      arguments[1] == load_command.get_name());
  const auto dashes =
      takes_program ? std::ranges::find(arguments, std::string_view("--")) : arguments.end();
  try {
    app.parse(static_cast<int>(dashes - arguments.begin()), arguments.data());
  } catch (const CLI::CallForHelp&) {
    return print(help_for(app));
  } catch (const CLI::Success& version) {
    return app.exit(version);
  } catch (const CLI::ExtrasError&) {
    return refuse_extra_word(app);
  } catch (const CLI::ParseError& error) {
    // This is how CLI11 says that an option's value is missing.
    const std::string_view text = error.what();
    if (const size_t at = text.find(": 1 required "); at != std::string_view::npos)
      return fail("{} needs a value", text.substr(0, at));
    return fail("{} (see tenure --help)", error.what());
  }

  if (reference_command.parsed())
    return print_reference(app, form);
  Options options = TENURE_TRY(resolve(typed));
  if (run_command.parsed())
    return run(options, TENURE_TRY(program_words(run_command, {dashes, arguments.end()})));
  if (check_command.parsed())
    return check(options, checks,
                 TENURE_TRY(program_words(check_command, {dashes, arguments.end()})));
  // With no program to choose by, either may be needed.
  if (options.chooses_gpu && options.software_gpus.empty())
    options.software_gpus = {SoftwareGpu::kNvidia, SoftwareGpu::kAmd};
  if (env_command.parsed())
    return print_environment(options);
  const Format format = json ? Format::kJson : Format::kText;
  if (inspect_command.parsed())
    return file ? inspect(options, *file, format, arguments.data())
                : fail("tenure inspect needs a file");
  if (info_command.parsed())
    return print_info(options, format, arguments.data());
  if (load_command.parsed()) {
    invocation.arguments = TENURE_TRY(program_words(load_command, {dashes, arguments.end()}));
    return load(options, std::move(invocation), arguments.data());
  }
  print_verbatim(help_for(app));
  return kUsageError;
}

}  // namespace
}  // namespace tenure::tool

int main(int argc, char** argv) {
  try {
    const tenure::Result<int> status = tenure::tool::dispatch({argv, static_cast<size_t>(argc)});
    if (status)
      return *status;
    tenure::print_error(status.error().message);
  } catch (const std::filesystem::filesystem_error& error) {
    tenure::print_error(error.what());
  }
  return tenure::tool::kUsageError;
}
