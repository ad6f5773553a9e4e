"""Runs clang-tidy for scripts/lint: tidy.py BUILD OPENMP_HEADERS FILE...

Reading headers is most of its time, so the files of one folder and target are read as one. Their
private names must therefore differ.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import NamedTemporaryFile

# The output, the input, and what only gcc understands.
DROPPED = re.compile(r" -[oc] \S+| -include \S*cmake_pch\.hxx| -fno-gnu-unique| -flto"
                     r"| -ffat-lto-objects| -fno-tree-slp-vectorize| -Wno-subobject-linkage")

# It is checked as one file, once for each vendor.
DEVICE_RUNTIME = Path("devicertl").resolve()
DEVICE_FLAGS = ["-std=c++20", "-nogpulib", "-nostdinc", "-Wall", "-Wextra",
                "-Wno-missing-field-initializers"]
GPUS = [["--target=amdgcn-amd-amdhsa"],
        ["--target=nvptx64-nvidia-cuda", "-march=sm_70", "--cuda-feature=+ptx63"]]


def tidy(source: Path, flags: list[str], *options: str) -> tuple[int, str]:
    run = subprocess.run(["clang-tidy-22", "--quiet", *options, source, "--", *flags],
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return run.returncode, run.stdout


def tidy_together(sources: list[Path], flags: list[str]) -> tuple[int, str]:
    lines = [(f"{source}:{number}", line) for source in sources
             for number, line in enumerate(source.read_text().splitlines(), 1)]
    # libstdc++ 12 uses what it has itself deprecated, and clang blames the caller.
    flags = [*flags, "-Wno-deprecated-declarations", f"-iquote{sources[0].parent}"]
    with NamedTemporaryFile("w", suffix=sources[0].suffix) as joined:
        joined.writelines(f"{line}\n" for _, line in lines)
        joined.flush()
        status, output = tidy(Path(joined.name), flags, "--config-file=.clang-tidy")
    return status, re.sub(re.escape(joined.name) + r":(\d+)",
                          lambda place: lines[int(place[1]) - 1][0], output)


def sources_in(file: Path) -> list[Path]:
    """CMake compiles several files as one, by way of a file that includes them."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]


def main() -> None:
    build, openmp_headers, *names = sys.argv[1:]
    commands = {source: entry["command"]
                for entry in json.loads(Path(build, "compile_commands.json").read_text())
                for source in sources_in(Path(entry["file"]))}
    groups: dict[tuple[Path, str, str, str], list[Path]] = defaultdict(list)
    # What CMake does not build, tests compile with clang.
    programs = []
    has_device_runtime = False
    for source in (Path(name).resolve() for name in names):
        if DEVICE_RUNTIME in source.parents:
            has_device_runtime = True
        elif command := commands.get(source):
            target = re.findall(r" -o \S*CMakeFiles/(\S+?)\.dir/", command)[0]
            groups[source.parent, source.suffix, target, DROPPED.sub("", command)].append(source)
        else:
            programs.append(source)

    program_flags = ["-fopenmp", "-isystem", openmp_headers, "-I.", "-Iinclude",
                     "-Itest/constructs/Inputs"]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [pool.submit(tidy_together, sources, shlex.split(command)[1:])
                for (*_, command), sources in sorted(groups.items(), key=lambda g: -len(g[1]))]
        runs += [pool.submit(tidy, source, program_flags) for source in programs]
        runs += [pool.submit(tidy, DEVICE_RUNTIME / "units/whole.cpp", [*DEVICE_FLAGS, *gpu])
                 for gpu in GPUS if has_device_runtime]
        for run in runs:
            print(run.result()[1], end="", flush=True)
    sys.exit(any(run.result()[0] != 0 for run in runs))


if __name__ == "__main__":
    main()
