"""The combinations of compiler, device and runtime that the lit tests run in."""

import os
from dataclasses import dataclass, field
from pathlib import Path

CACHE = Path(os.environ.get("TENURE_CACHE_DIR")
             or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tenure")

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
    folders: tuple = ("programs",)
    # Tells apart configurations that are otherwise alike, and is a lit feature.
    variant: str = ""
    environment: dict = field(default_factory=dict)
    compile_flags: tuple = ()

    @property
    def name(self):
        mode = "" if self.mode == "plugin" else self.mode
        return "-".join(filter(None, [self.device, str(self.clang), mode, self.variant]))

    @property
    def toolchain(self):
        return CACHE / f"llvm-{self.clang}"

    @property
    def launch_options(self):
        sim = [] if self.device == "host" else ["--sim", self.device]
        return sim + (["--stock"] if self.mode == "stock" else
                      ["--runtime", "tenure" if self.mode == "runtime" else "stock"])

    @property
    def features(self):
        """For REQUIRES and UNSUPPORTED: amd, gpu, plugin, clang-16, clang-15-or-later..."""
        return {self.device, self.mode, self.variant, f"clang-{self.clang}",
                "" if self.device == "host" else "gpu",
                *(f"clang-{n}-or-later" for n in range(14, self.clang + 1))} - {""}


# What --check catches. Two of the software GPUs' tests hold for the host device as well.
CHECKS = ("checks", "diagnoses/host_calls.c", "diagnoses/pooled_memory.c")

CONFIGURATIONS = [
    *(Configuration("host", n, folders=("programs", "host", "teardown")) for n in range(14, 19)),
    Configuration("host", 16, folders=("tool",), variant="tool"),
    *(Configuration("amd", n, folders=("programs", "amdgpu")) for n in range(14, 19)),
    Configuration("host", 16, "plugin", ("programs", *CHECKS), "check", {"TENURE_CHECK": "1"}),
    Configuration("host", 22, "runtime", CHECKS, "check", {"TENURE_CHECK": "1"}),
    *(Configuration("host", n, folders=("inspect",), variant="inspect") for n in (14, 18)),
    Configuration("host", 17, folders=("profile",), variant="profile"),
    *(Configuration(gpu, 16, folders=("profile", "mpi"), variant="profile")
      for gpu in ("nvidia", "amd")),
    *(Configuration(gpu, 16, "runtime", ("diagnoses",), "diagnoses") for gpu in ("nvidia", "amd")),
    *(Configuration("nvidia", n, "stock") for n in (16, 19)),
    *(Configuration(gpu, 16, folders=("diagnoses",), variant="diagnoses")
      for gpu in ("nvidia", "amd")),
    *(Configuration("nvidia", n, folders=("programs", "cuda")) for n in range(14, 19)),
    Configuration("amd", 16, "stock", folders=("programs", "gfx9")),
    Configuration("amd", 16, "stock", variant="legacy",
                  environment={"LIBOMPTARGET_NEXTGEN_PLUGINS": "0"}),
    Configuration("amd", 19, "stock", folders=("programs", "gfx9")),
    *(Configuration(gpu, 16, folders=("frontends",), variant="frontends")
      for gpu in ("nvidia", "amd")),
    Configuration("host", 16, folders=("frontends/openmp",), variant="frontends"),
    *(Configuration("host", n, "runtime", ("programs", "runtime")) for n in range(14, 18)),
    *(Configuration("host", n, "runtime", ("programs", "runtime", "host")) for n in (18, 19, 22)),
    *(Configuration(gpu, n, "runtime", ("programs", "runtime"))
      for gpu in ("nvidia", "amd") for n in (16, 19, 22)),
    *(Configuration(gpu, 19, "runtime", ("frontends/openmp",), variant="frontends")
      for gpu in ("nvidia", "amd")),
    *(Configuration(device, 16, folders=("promise/direct", "promise/sweeps"), variant="promise")
      for device in DEVICES),
    *(Configuration(device, n, folders=("promise/exits",), variant="exits")
      for device in DEVICES for n in range(14, 19)),
    *(Configuration(device, 19, "runtime", ("promise/exits",), "exits") for device in DEVICES),
]

# ctest leaves these out, for the time that they take. Prepare them with scripts/toolchains.
ON_REQUEST = [Configuration("host", n, "runtime", ("programs", "runtime", "host"))
              for n in (20, 21, 23)] + [
    Configuration(gpu, n, "runtime") for gpu in ("nvidia", "amd") for n in (20, 21, 23)]

BY_NAME = {configuration.name: configuration for configuration in CONFIGURATIONS + ON_REQUEST}
assert len(BY_NAME) == len(CONFIGURATIONS + ON_REQUEST), "two configurations have one name"

if __name__ == "__main__":
    print(";".join(configuration.name for configuration in CONFIGURATIONS))
