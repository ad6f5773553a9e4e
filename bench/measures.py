"""Ways to measure one program on one runtime. Each gives a number where less is better."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

BENCH = Path(__file__).resolve().parent
BUILD = Path(os.environ["TENURE_BUILD_DIR"])
CACHE = Path(os.environ["TENURE_CACHE_DIR"])
OUT = BUILD / "bench"
ARCHITECTURES = {"host": "host", "nvidia": "sm_80", "amd": "gfx90a"}
# A part of the path of each software GPU.
DRIVER = "/tenure/sim/"

Measure = Callable[[], float]


@cache
def compiled(source: str, clang: int, device: str, *flags: str) -> Path:
    program = OUT / f"{source}-{device}-{clang}{''.join(flags)}"
    subprocess.run([BENCH.parent / "scripts/offload-cc", str(clang), ARCHITECTURES[device], "-O2",
                    "-D_GNU_SOURCE",  # for AMD, clang includes libc's headers before the source
                    "-pthread", *flags, BENCH / f"{source}.c", "-o", program], check=True)
    return program


@cache
def library(clang: int, kernels: int) -> Path:
    """The stem of 101 copies of a library with that many kernels, of which `offload` runs one."""
    stem = OUT / f"library-{clang}-{kernels}"
    source = stem.with_suffix(".c")
    text = (BENCH / "library.c").read_text()
    spares = (text.replace("offload(", f"spare{k}(") for k in range(1, kernels))
    source.write_text(text + "".join(spares))
    subprocess.run([BENCH.parent / "scripts/offload-cc", str(clang), "host", "-O2", "-shared",
                    "-fPIC", source, "-o", stem], check=True)
    for copy in range(101):
        shutil.copy(stem, f"{stem}.{copy}")
    return stem


@cache
def start_timer() -> Path:
    timer = OUT / "start_to_exit"
    subprocess.run(["cc", "-O2", BENCH / "start_to_exit.c", "-o", timer], check=True)
    return timer


@dataclass(frozen=True)
class Setup:
    """A binary and what runs it: all LLVM's ("stock"), our "plugin", or our "runtime" too."""
    mode: str
    clang: int
    device: str = "host"

    def run(self, *command: object, **variables: str) -> str:
        """The command's output. It fails unless the intended plugin ran it."""
        report = OUT / "report.json"
        report.unlink(missing_ok=True)
        options = {"stock": ["--stock"], "plugin": ["--runtime=stock"],
                   "runtime": ["--runtime=tenure"]}[self.mode]
        if self.device != "host":
            options.append(f"--sim={self.device}")
        # An unpacked libomptarget 16 finds its plugins only through the library path.
        environment = {**os.environ, "OMP_TARGET_OFFLOAD": "mandatory", **variables,
                       "LD_LIBRARY_PATH": str(CACHE / f"llvm-{self.clang}/lib")}
        run = subprocess.run(
            [BUILD / "bin/tenure", "run", *options, f"--report={report}", "--", *map(str, command)],
            env=environment, capture_output=True, text=True)
        if run.returncode != 0:
            raise RuntimeError(f"{self} failed: {run.stderr}")
        if report.exists() == (self.mode == "stock"):
            raise RuntimeError(f"{self} ran on the wrong plugin")
        return run.stdout

    @property
    def overhead(self) -> Path:
        return compiled("overhead", self.clang, self.device)

    def time(self, case: str, iterations: int, *size: int, kernels: int = 1,
             **variables: str) -> Measure:
        """Wall time per iteration. Other work only ever adds to it, so this takes the best of many
        short batches, or of a few where one iteration is long."""
        def measure() -> float:
            needs = {"BENCH_LIBRARY": str(library(self.clang, kernels))} if "reload" in case else {}
            return field(self.run(self.overhead, case, iterations, 5 if iterations < 10 else 20,
                                  *size, **needs, **variables), "wall_ns")
        return measure

    def start_to_exit(self, name: str) -> Measure:
        # One run shows whose plugin it is. The timed ones write no report, as LLVM's do not.
        script = '"$1" && unset TENURE_REPORT && exec "$0" 21 "$1"'
        return lambda: field(self.run(
            "sh", "-c", script, start_timer(), compiled("trivial", self.clang, self.device)), name)

    def driver_calls(self, case: str) -> Measure:
        def total(iterations: int) -> float:
            report = OUT / "sim.json"
            report.unlink(missing_ok=True)
            self.run(self.overhead, case, iterations, TENURE_SIM_REPORT=str(report))
            calls: dict[str, int] = json.loads(report.read_text())["calls"]
            return sum(calls.values())
        return lambda: per_warm_iteration(total)

    def instructions(self, case: str) -> Measure:
        """Callgrind's count for the calling thread, less the driver's."""
        def total(iterations: int) -> float:
            counts = OUT / "callgrind.out"
            self.run("valgrind", f"--log-file={OUT}/valgrind.log", "--tool=callgrind",
                     "--separate-threads=yes", "--compress-strings=no",
                     f"--callgrind-out-file={counts}", self.overhead, case, iterations)
            profile = Path(f"{counts}-01").read_text()
            return field(profile, "totals:") - cost_of_calls_into(profile, DRIVER)
        return lambda: per_warm_iteration(total)


def field(output: str, name: str) -> float:
    words = output.split()
    return float(words[words.index(name) + 1])


def per_warm_iteration(total: Callable[[int], float]) -> float:
    return (total(1020) - total(20)) / 1000


def cost_of_calls_into(profile: str, target: str) -> float:
    """The inclusive cost of the calls into a library from outside it, in a callgrind profile."""
    cost, caller, callee = 0, "", ""
    lines = iter(profile.splitlines())
    for line in lines:
        key, _, value = line.partition("=")
        if key == "ob":
            caller = callee = value
        elif key == "cob":
            callee = value
        elif key == "calls":
            inclusive = int(next(lines).split()[1])
            if target not in caller and target in callee:
                cost += inclusive
            callee = caller
    return cost
