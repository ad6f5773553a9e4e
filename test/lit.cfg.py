"""lit's view of test/. lit/run.py starts it, and docs/testing.md lists the substitutions."""

import os
import shlex
import sys
from pathlib import Path

import lit.formats

config, lit_config = config, lit_config  # noqa: F821 (lit defines them)

tests = Path(__file__).resolve().parent
sys.path.insert(0, str(tests / "lit"))
from configurations import BY_NAME, CACHE, DEVICES  # noqa: E402

build = Path(lit_config.params["build"])
configuration = BY_NAME[lit_config.params["configuration"]]
architecture, plugin, _ = DEVICES[configuration.device]

config.name = configuration.name
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".f90", ".mlir", ".cu", ".cuf", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test" / "output" / configuration.name)
config.available_features |= configuration.features

config.environment.pop("LD_PRELOAD", None)
config.environment.update({
    "PATH": f"{build / 'bin'}:/usr/lib/llvm-16/bin:{config.environment['PATH']}",
    "OMP_TARGET_OFFLOAD": "mandatory",
    "PYTHONDONTWRITEBYTECODE": "1",
    "TENURE_BUILD_DIR": str(build),
    "TENURE_CACHE_DIR": str(CACHE),
    "TENURE_SIM_DEVICES": "2",
    # Idle OpenMP threads would spin on the cores that the other tests need.
    "KMP_BLOCKTIME": "0",
    **configuration.environment})
# LLVM's libomptarget opens libomp.so by that name, which only a system's -dev package provides.
# That would be a second copy of libomp, and the program would abort.
if Path("/usr/lib/x86_64-linux-gnu/libomp.so").exists():
    folder = Path(config.test_exec_root) / "libomp"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "libomp.so").unlink(missing_ok=True)
    (folder / "libomp.so").symlink_to(configuration.toolchain / "lib/libomp.so")
    config.environment["LD_LIBRARY_PATH"] = str(folder)
# Set by scripts/sanitize. A program that was not built with the runtime needs it preloaded.
sanitizer_runtime = os.environ.get("TENURE_SANITIZER_RUNTIME")
if sanitizer_runtime is not None:
    config.available_features.add("sanitized")
    config.environment["TENURE_SANITIZER_RUNTIME"] = sanitizer_runtime
    config.environment["ASAN_OPTIONS"] = (
        "detect_leaks=0:allocator_may_return_null=1:verify_asan_link_order=0")


def command(*words):
    return shlex.join(map(str, words))


compile_cached = command(sys.executable, "-S", tests / "lit/compile.py")
cc = compile_cached + " " + command(configuration.clang, architecture, "-O2",
                                    f"-I{tests}/constructs/Inputs", f"-I{tests.parent}",
                                    *configuration.compile_flags)
fc = command("env", f"CUDA_PATH={CACHE}/cuda", f"ROCM_PATH={CACHE}/rocm", "tenure", "fc",
             "--compiler", CACHE / "llvm-22/bin/flang", "--for", architecture, "-O2",
             "-Wl,--allow-shlib-undefined", *configuration.compile_flags) + " -J %T"
config.substitutions[:0] = [("%fc", fc)]
config.substitutions += [
    ("%compile", f"{cc} %s -o %t"),
    ("%cc", cc),
    ("%offload-cc", compile_cached),
    ("%run", command(sys.executable, "-S", tests / "lit/run_checked.py", "--build", build,
                     "--configuration", configuration.name)),
    ("%launch", command(*(["env", f"LD_PRELOAD={sanitizer_runtime}"] if sanitizer_runtime else []),
                        "tenure", "run", *configuration.launch_options)),
    ("%{python}", command(sys.executable)),
    ("%{build}", command(build)),
    ("%{source}", command(tests.parent)),
    ("%{cache}", command(CACHE)),
    ("%{clang}", str(configuration.clang)),
    ("%{architecture}", architecture),
    ("%{plugin}", plugin),
]
