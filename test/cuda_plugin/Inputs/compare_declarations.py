"""Compares dynamic_cuda/ with a CUDA toolkit: compare_declarations.py ROOT TOOLKIT SCRATCH

One program prints every type, constant and signature that we declare. It is compiled against our
headers and against cuda.h, and must print the same both times.
"""

import ctypes
import difflib
import re
import subprocess
import sys
from pathlib import Path

# What an older toolkit cannot vouch for.
INTRODUCED = {"cuFuncGetParamInfo": 12040, "cuEventElapsedTime_v2": 12080,
              "cuCtxCreate_v4": 12050}
# What a newer one no longer declares, though drivers still export it.
HIDDEN = {"cuCtxCreate_v2": 13000}
# Bound by their first names, which every driver has, though cuda.h now renames them.
FIRST_VERSIONS = {"cuEventElapsedTime"}

PROGRAM = """
#include HEADER
#include <cstddef>
#include <cstdio>
#include <typeinfo>
#define TYPE(x) std::printf("%s %s %zu %zu\\n", #x, typeid(x).name(), sizeof(x), alignof(x));
#define CONSTANT(x) std::printf("%s %s %lld\\n", #x, typeid(x).name(), (long long)x);
#define FUNCTION(x) std::printf("%s %s\\n", #x, typeid(x).name());
#define QUOTE(x) #x
#ifdef CUDA_VERSION
#define EXPORTED_AS(name, symbol) std::printf("%s is %s\\n", #name, QUOTE(name));
#else
#define EXPORTED_AS(name, symbol) std::printf("%s is %s\\n", #name, #symbol);
#endif
int main() {
@BODY@
}
"""


def code_of(path):
    return re.sub(r"//.*", "", path.read_text())


def describe(source, header, folder):
    program = source.with_suffix("")
    subprocess.run(["c++", f'-DHEADER="{header}"', "-I", folder, source, "-o", program], check=True)
    return subprocess.run([program], check=True, capture_output=True, text=True).stdout.splitlines()


def main(root, toolkit, scratch):
    vendor_header = (toolkit / "include/cuda.h").read_text()
    version = int(re.search(r"#define CUDA_VERSION (\d+)", vendor_header)[1])

    def known(name):
        return INTRODUCED.get(name, 0) <= version < HIDDEN.get(name, version + 1)

    api = "".join(code_of(path) for path in sorted(root.glob("dynamic_cuda/api/*.h")))
    # The parameters of cuCtxCreate_v4 are never looked into.
    types = [name for name in re.findall(r"\busing (\w+) =", api) if name != "CUctxCreateParams"]
    constants = re.findall(r"\b(CU(?:DA)?_\w+) =", api)
    functions = list(filter(known, re.findall(r"\b(cu[A-Z]\w*)\(", api)))
    fields = [
        (name, field)
        for name, body in re.findall(r"\bstruct (\w+) \{(.*?)\};", api, re.S)
        for field in re.findall(r"(\w+)(?:\[\w+\])?;", body)
    ]
    symbols = re.findall(r"\((k\w+), (\w+), (\w+)\)", code_of(root / "dynamic_cuda/symbols.def"))

    lines = [f"TYPE({name})" for name in types]
    lines += [f"CONSTANT({name})" for name in constants]
    lines += [f"FUNCTION({name})" for name in functions]
    lines += [f"TYPE(decltype({s}::{f})) CONSTANT(offsetof({s}, {f}))" for s, f in fields]
    lines += [f"EXPORTED_AS({n}, {symbol})" for _, n, symbol in symbols if n not in FIRST_VERSIONS]
    scratch.mkdir(parents=True, exist_ok=True)
    source = scratch / "describe.cpp"
    source.write_text(PROGRAM.replace("@BODY@", "\n".join(lines)))
    ours = describe(source, "dynamic_cuda/api/functions.h", root)
    theirs = describe(source, "cuda.h", toolkit / "include")
    problems = list(difflib.unified_diff(theirs, ours, "cuda.h", "ours", n=0, lineterm=""))

    stub = ctypes.CDLL(str(toolkit / "lib64/stubs/libcuda.so"))
    required = [symbol for need, _, symbol in symbols if need == "kRequired"]
    problems += [f"the stub lacks {symbol}" for symbol in required if not hasattr(stub, symbol)]
    if problems:
        sys.exit("\n".join(problems))
    print(
        f"CUDA {version} agrees on {len(types)} types, {len(constants)} constants, "
        f"{len(functions)} functions and {len(required)} required symbols"
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
