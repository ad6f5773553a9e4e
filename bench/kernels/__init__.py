"""Kernels on the software GPUs: beside the host, under `tenure check`, and beside Oclgrind."""

import os
import subprocess
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from measures import BUILD, OUT, Measure, compiled, field

HERE = Path(__file__).resolve().parent
CLANG = 22
# For each kernel: its size, one with ten times the data, and one that Oclgrind ends in seconds.
SIZES = {"matmul": (256, 810, 64), "stencil": (1024, 3238, 256),
         "reduction": (1 << 20, 10 << 20, 1 << 16), "search": (1 << 17, 10 << 17, 1 << 15)}
MORE_SIZES = {"division": 1 << 18, "collatz": 1 << 16}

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
    tenure = BUILD / "bin/tenure", command, "--runtime=tenure"
    program = compiled("kernels/openmp", CLANG, device)
    if device == "host":
        return output_of(*tenure, "--", program, *arguments, OMP_NUM_THREADS="1", OMP_NUM_TEAMS="1")
    return output_of(*tenure, f"--sim={device}", "--", program, *arguments)


@cache
def opencl_host() -> Path:
    program = OUT / "opencl"
    subprocess.run(["cc", "-O2", HERE / "opencl.c", "-o", program, "-lOpenCL"], check=True)
    return program


def on_oclgrind(*arguments: object) -> str:
    return output_of("oclgrind", "--data-races", "--uninitialized", opencl_host(), *arguments)


on_host: Runner = partial(on_tenure, "run", "host")


@cache
def checksum(kernel: str, size: int) -> float:
    return field(on_host(kernel, size, 1), "checksum")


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


def pairs(device: str) -> Iterator[Pair]:
    """Times are of the kernel alone, with its data already on the device."""
    plain: Runner = partial(on_tenure, "run", device)
    checked: Runner = partial(on_tenure, "check", device)
    for kernel, size in {**{name: sizes[0] for name, sizes in SIZES.items()}, **MORE_SIZES}.items():
        yield Pair(f"{kernel} on software {device}", "one host thread",
                   measure(on_host, kernel, size), measure(plain, kernel, size))

    for kernel, (usual, large, small) in SIZES.items():
        for size, repeats, suffix in (usual, 3, ""), (large, 1, ", ten times the data"):
            work = f"{kernel} checked on software {device}{suffix}"
            yield Pair(work, "unchecked", measure(plain, kernel, size, repeats=repeats),
                       measure(checked, kernel, size, repeats=repeats))
        # At the usual size, what checking adds can hide below the peak of starting up.
        yield Pair(f"{work}: added memory", "device memory touched",
                   measure(on_host, kernel, large, "touched_bytes", 1),
                   growth(measure(plain, kernel, large, "peak_bytes", 1),
                          measure(checked, kernel, large, "peak_bytes", 1)), "bytes")
        yield Pair(f"{kernel} checked on software {device}, small", "Oclgrind",
                   measure(on_oclgrind, kernel, small, repeats=1), measure(checked, kernel, small))
