"""The combinations of compiler, device and runtime that the lit tests run in."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

CACHE = Path(os.environ.get("TENURE_CACHE_DIR")
             or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tenure")
HAS_CUDA = (CACHE / "cuda").exists()

# For each device: what offload-cc calls it, its plugin, and its software GPU's driver.
DEVICES = {
    "host": ("host", "host", None),
    "nvidia": ("sm_80", "cuda", "cuda"),
    "amd": ("gfx90a", "amdgpu", "hsa"),
}


@dataclass(frozen=True)
class Configuration:
    device: str
    clang: int
    # "plugin": ours under LLVM's libomptarget. "runtime": ours under ours. "stock": all LLVM's.
    mode: str = "plugin"
    # Below test/.
    folders: tuple = ("constructs",)
    # Tells apart configurations that are otherwise alike, and is a lit feature.
    variant: str = ""
    environment: dict = field(default_factory=dict)
    compile_flags: tuple = ()
    # %run also runs each program under `tenure check`, which must find no error.
    is_checked: bool = False

    @property
    def name(self):
        mode = "" if self.mode == "plugin" else self.mode
        return "-".join(filter(None, [self.device, str(self.clang), mode, self.variant]))

    @property
    def toolchain(self):
        return CACHE / f"llvm-{self.clang}"

    @property
    def lack(self):
        """What scripts/toolchains has had to leave out, if its tests need that."""
        if not (self.toolchain / "ready").exists():
            return f"clang {self.clang}"
        return "a CUDA toolkit" if self.device == "nvidia" and not HAS_CUDA else ""

    @property
    def launch_options(self):
        sim = [] if self.device == "host" else ["--sim", self.device]
        return sim + (["--stock"] if self.mode == "stock" else
                      ["--runtime", "tenure" if self.mode == "runtime" else "stock"])

    @property
    def features(self):
        """For REQUIRES and UNSUPPORTED: amd, gpu, plugin, clang-16, clang-15-or-later..."""
        return {self.device, self.mode, self.variant, f"clang-{self.clang}",
                "" if self.device == "host" else "gpu", "cuda-toolkit" if HAS_CUDA else "",
                *(f"clang-{n}-or-later" for n in range(14, self.clang + 1))} - {""}


# What --check catches. Two of the software GPUs' tests hold for the host device as well.
CHECKS = ("checked_memory", "sim_faults/host_calls.c", "sim_faults/pooled_memory.c")

GPUS = ("nvidia", "amd")
# The tests of each device's own plugin.
OWN = {"host": ("host_plugin", "teardown"), "nvidia": ("cuda_plugin",),
       "amd": ("amdgpu_plugin",)}
# For a compiler that has LLVM's as well.
OUR_RUNTIME = {"TENURE_DEVICE_RUNTIME": "tenure"}
# The default tests share out the slower Fortran programs among the devices.
FORTRAN = {
    "host": ("fortran/loops.f90", "fortran/project.test"),
    "nvidia": ("fortran/intrinsics.f90", "fortran/print_and_stop.f90", "fortran/manual.test",
               "fortran/missing_reduction.f90", "fortran/stack_left_mapped.f90",
               "fortran/clauses.f90", "fortran/included.f90"),
    "amd": ("fortran/loops.f90", "fortran/mutants.test", "fortran/module_not_updated.f90",
            "fortran/extra_iteration.f90", "fortran/lost_scalars.f90", "fortran/own_copy.f90",
            "fortran/unset_private.f90"),
}
EXITS = ("guarantees/exits",)


# Where compiling is slow, CI keeps to the programs that ask most of a plugin.
CORE = tuple(f"constructs/{name}" for name in (
    "arguments.c", "constructors.cpp", "generic_mode.c", "globals.c", "leftovers.c", "map_types.c",
    "nowait.c", "pinning.c", "printf.c", "reductions.c"))


def plugin(device, clang, constructs=("constructs",)):
    return Configuration(device, clang, folders=(*constructs, *OWN[device]))


def runtime(device, clang):
    reloads = ("host_plugin",) if device == "host" and clang >= 18 else ()
    tools = ("ompt", "transfers") if clang == 22 else ()
    return Configuration(device, clang, "runtime",
                         ("constructs", "runtime", "compilers", *reloads, *tools),
                         is_checked=device != "host" and clang == 22)


# Each proves something that no other does. Compiling is most of the cost, so they keep to few
# pairs of device and clang, whose programs they share.
DEFAULT = [
    *(plugin("host", n) for n in (14, 16)),
    plugin("host", 15, CORE),
    *(plugin(gpu, 16, CORE) for gpu in GPUS),
    *(runtime("host", n) for n in (14, 22)),
    Configuration("host", 19, "runtime", ("runtime", "ompt"), "only"),
    Configuration("host", 22, "runtime", ("profile",), "profile"),
    *(runtime(gpu, 22) for gpu in GPUS),
    *(Configuration(gpu, 16, "stock", CORE) for gpu in GPUS),
    *(Configuration(gpu, 22, "stock") for gpu in GPUS),
    *(Configuration(gpu, 22, "runtime", ("devicertl",), "devicertl") for gpu in GPUS),
    *(Configuration(device, 22, "runtime", tests, "fortran") for device, tests in FORTRAN.items()),
    Configuration("amd", 16, "stock", ("sim_gfx9",), "gfx9"),
    Configuration("nvidia", 16, "stock", ("gcc",), "gcc"),
    Configuration("nvidia", 22, "runtime", ("cuda",), "cuda"),
    Configuration("amd", 19, "runtime", ("hip",), "hip"),
    Configuration("host", 16, "plugin", ("constructs", *CHECKS), "guards", {"TENURE_CHECK": "1"}),
    Configuration("host", 22, "runtime", CHECKS, "guards", {"TENURE_CHECK": "1"}),
    *(Configuration(gpu, 16, "runtime", ("sim_faults",), "faults") for gpu in GPUS),
    # What only Debian's 19 can build: Fortran for GPUs, and programs for its own device runtime.
    *(Configuration(gpu, 19, "runtime", ("runtime/fortran.f90", "constructs/printf.c", *more),
                    "only")
      for gpu, more in (("nvidia", ()),
                        ("amd", ("amdgpu_plugin/heap.c", "compilers/host_calls.c")))),
    *(Configuration(gpu, 22, "runtime", ("check",), "check") for gpu in GPUS),
    *(Configuration(gpu, 22, "runtime", ("costs",), "costs") for gpu in GPUS),
    *(Configuration(gpu, n, "runtime", ("check/mutants.test",), "mutants")
      for gpu in GPUS for n in (19, 22)),
    Configuration("nvidia", 22, "runtime", ("manual",), "manual"),
    Configuration("host", 16, folders=("command",), variant="command"),
    Configuration("host", 14, folders=("inspect",), variant="inspect"),
    Configuration("host", 15, folders=("profile",), variant="profile"),
    *(Configuration(gpu, 16, folders=("profile", "mpi"), variant="profile") for gpu in GPUS),
    *(Configuration(gpu, 16, folders=("frontends",), variant="frontends") for gpu in GPUS),
    Configuration("host", 16, folders=("frontends/openmp",), variant="frontends"),
    *(Configuration(device, 16, folders=("guarantees/direct", "guarantees/sweeps"),
                    variant="guarantees") for device in DEVICES),
    *(Configuration(device, 16, folders=EXITS, variant="exits") for device in DEVICES),
    *(Configuration(device, 22, "runtime", EXITS, "exits") for device in DEVICES),
]

# The rest of the matrix, which has the ctest label "full".
FULL = [
    Configuration("host", 15, variant="whole"),
    *(Configuration(gpu, 16, mode, variant="whole")
      for gpu in GPUS for mode in ("plugin", "stock")),
    *(plugin("host", n) for n in (17, 18)),
    *(plugin(gpu, n) for gpu in GPUS for n in (14, 15, 17, 18)),
    *(runtime("host", n) for n in (15, 16, 17, 18, 19, 20, 21, 23)),
    *(runtime(gpu, n) for gpu in GPUS for n in (16, 19, 20, 21, 23)),
    *(Configuration(gpu, n, "runtime", ("check/quiet.c", "check/verdicts.test"),
                    f"verdicts{level}", compile_flags=(level,))
      for gpu, n, level in (("nvidia", 19, "-O2"), ("nvidia", 22, "-O0"), ("amd", 22, "-O0"))),
    *(Configuration(gpu, n, "runtime", ("constructs", "runtime", "compilers"), f"checked{level}",
                    compile_flags=(level, "-gline-tables-only"), is_checked=True)
      for gpu in GPUS for n in (19, 22) for level in ("-O0", "-O2")),
    # Tenure's device runtime: from each compiler, unoptimised, and under LLVM's plugins.
    *(Configuration(gpu, n, "runtime", ("devicertl", *more), f"devicertl{level}", OUR_RUNTIME,
                    (level,))
      for gpu in GPUS
      for n, level, more in ((19, "-O0", ("constructs",)), (19, "-O2", ("constructs",)),
                             (20, "-O2", ()), (21, "-O2", ("constructs",)),
                             (22, "-O0", ("constructs",)), (23, "-O2", ()))),
    *(Configuration(gpu, n, "stock", ("devicertl",), "devicertl", OUR_RUNTIME)
      for gpu in GPUS for n in (19, 22)),
    Configuration("nvidia", 22, "runtime", ("manual/findings.test",), "findings"),
    Configuration("nvidia", 22, "runtime", ("costs/page_in_browser.test",), "browser"),
    *(Configuration(gpu, 19, "runtime", ("costs/pairs.c", "costs/transposes.test"), "costs")
      for gpu in GPUS),
    *(Configuration(device, 22, "runtime", ("fortran",), f"fortran{level}", compile_flags=(level,))
      for device in DEVICES for level in ("-O0", "-O2")),
    Configuration("nvidia", 19, "stock"),
    Configuration("amd", 19, "stock", ("constructs", "sim_gfx9")),
    Configuration("amd", 16, "stock", variant="legacy",
                  environment={"LIBOMPTARGET_NEXTGEN_PLUGINS": "0"}),
    *(Configuration(gpu, 16, folders=("sim_faults",), variant="faults") for gpu in GPUS),
    Configuration("host", 18, folders=("inspect",), variant="inspect"),
    *(Configuration(gpu, 19, "runtime", ("frontends/openmp",), "frontends") for gpu in GPUS),
    *(Configuration(device, n, folders=EXITS, variant="exits")
      for device in DEVICES for n in (14, 15, 17, 18)),
    *(Configuration(device, 19, "runtime", EXITS, "exits") for device in DEVICES),
]

BY_NAME = {configuration.name: configuration for configuration in DEFAULT + FULL}
assert len(BY_NAME) == len(DEFAULT + FULL), "two configurations have one name"

if __name__ == "__main__":
    print(";".join(each.name for each in {"default": DEFAULT, "full": FULL}[sys.argv[1]]))
