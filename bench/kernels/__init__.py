"""Kernels on the software GPUs, unchecked and checked: beside native code and other tools."""

import os
import subprocess
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from measures import BUILD, CACHE, OUT, Measure, compiled, field

HERE = Path(__file__).resolve().parent
CLANG = 22
# For each kernel: its size, and one with ten times the data.
SIZES = {"matmul": (256, 810), "stencil": (1024, 3238), "reduction": (1 << 20, 10 << 20),
         "search": (1 << 17, 10 << 17), "division": (1 << 18, 10 << 18),
         "collatz": (1 << 16, 10 << 16), "bytes": (1 << 20, 10 << 20)}
# Oclgrind ends these in seconds.
SMALL_SIZES = {"matmul": 64, "stencil": 256, "reduction": 1 << 16, "search": 1 << 15}

# It takes a kernel, its size and how often to repeat it, and gives the program's output.
Runner = Callable[[str, int, int], str]


class Pair(NamedTuple):
    work: str
    beside: str
    theirs: Measure
    ours: Measure
    unit: str = "ns"


def output_of(*command: object, **variables: str) -> str:
    environment = {**os.environ, "OMP_TARGET_OFFLOAD": "mandatory", **variables}
    return subprocess.run(list(map(str, command)), env=environment, cwd=HERE, check=True,
                          stdout=subprocess.PIPE, text=True).stdout


def on_tenure(command: str, device: str, *arguments: object) -> str:
    (OUT / "kernels").mkdir(parents=True, exist_ok=True)
    program = compiled("kernels/openmp", CLANG, device, *["--check"] * (command == "check"))
    return output_of(BUILD / "bin/tenure", command, f"--sim={device}", "--", program, *arguments)


@cache
def without_openmp(*flags: str) -> Path:
    program = OUT / f"native{''.join(flags)}"
    subprocess.run([CACHE / f"llvm-{CLANG}/bin/clang", "-O2", *flags, HERE / "openmp.c",
                    "-o", program], check=True)
    return program


def natively(*arguments: object) -> str:
    return output_of(without_openmp(), *arguments)


def on_memcheck(*arguments: object) -> str:
    return output_of("valgrind", "--quiet", without_openmp(), *arguments)


def on_thread_sanitizer(*arguments: object) -> str:
    return output_of(without_openmp("-fsanitize=thread"), *arguments)


@cache
def opencl_host() -> Path:
    program = OUT / "opencl"
    subprocess.run(["cc", "-O2", HERE / "opencl.c", "-o", program, "-lOpenCL"], check=True)
    return program


def on_oclgrind(*arguments: object) -> str:
    return output_of("oclgrind", "--data-races", "--uninitialized", opencl_host(), *arguments)


@cache
def checksum(kernel: str, size: int) -> float:
    return field(natively(kernel, size, 1), "checksum")


def measure(runner: Runner, kernel: str, size: int, name: str = "wall_ns",
            repeats: int = 3) -> Measure:
    def value() -> float:
        output = runner(kernel, size, repeats)
        if field(output, "checksum") != checksum(kernel, size):
            raise RuntimeError(f"{kernel} {size} has a wrong result: {output}")
        return field(output, name)
    return value


def growth(before: Measure, after: Measure) -> Measure:
    return lambda: after() - before()


def beside_native(tool: str, runner: Runner) -> Iterator[Pair]:
    """Times are of the kernel alone, with its data already on the device."""
    for kernel, (size, _) in SIZES.items():
        yield Pair(f"{kernel} {tool}", "native code",
                   measure(natively, kernel, size), measure(runner, kernel, size))


def pairs_on_host() -> Iterator[Pair]:
    yield from beside_native("under memcheck", on_memcheck)
    yield from beside_native("under ThreadSanitizer", on_thread_sanitizer)


def pairs(device: str) -> Iterator[Pair]:
    plain: Runner = partial(on_tenure, "run", device)
    checked: Runner = partial(on_tenure, "check", device)
    yield from beside_native(f"on software {device}", plain)
    yield from beside_native(f"checked on software {device}", checked)
    for kernel, (usual, large) in SIZES.items():
        work = f"{kernel} checked on software {device}"
        for what, name, unit in ("time", "wall_ns", "ns"), ("memory", "peak_bytes", "bytes"):
            yield Pair(f"{work}: {what} of ten times the data", "the usual size",
                       measure(checked, kernel, usual, name, 1),
                       measure(checked, kernel, large, name, 1), unit)
        # At the usual size, what checking adds can hide below the peak of starting up.
        yield Pair(f"{work}: added memory", "device memory touched",
                   measure(natively, kernel, large, "touched_bytes", 1),
                   growth(measure(plain, kernel, large, "peak_bytes", 1),
                          measure(checked, kernel, large, "peak_bytes", 1)), "bytes")
    for kernel, size in SMALL_SIZES.items():
        yield Pair(f"{kernel} checked on software {device}, small", "Oclgrind",
                   measure(on_oclgrind, kernel, size, repeats=1), measure(checked, kernel, size))
