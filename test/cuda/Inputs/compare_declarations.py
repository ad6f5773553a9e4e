"""Compares libcudart or libcublas with a toolkit's: compare_declarations.py NAME ROOT BUILD TOOLKIT

A program that is compiled against our declarations prints them as assertions, which must then
compile against the vendor's header. And we must export every name that the vendor does.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

# Our files, and the vendor's header.
HEADERS = {"cudart": (["types.h", "errors.def", "functions.h", "versions.h"], "cuda_runtime_api.h"),
           "cublas": (["types.h", "functions.cpp"], "cublas_v2.h")}
# The first toolkit that has each of these.
INTRODUCED = {"cudaFuncGetName": 12030, "cudaStreamGetDevice": 12080}
# Their header is a package of its own.
UNDECLARED = {"cudaProfilerStart", "cudaProfilerStop"}
# We leave what the vendor has after the last member alone.
PREFIXES = {"cudaPointerAttributes"}

PRINTER = r"""
#include <cstddef>
#include <cstdio>
#include <cxxabi.h>
#include <typeinfo>
#define TYPE_OF(f) std::printf("using T%s = %s; T%s* p%s = &%s;\n", #f, \
    abi::__cxa_demangle(typeid(f).name(), nullptr, nullptr, nullptr), #f, #f, #f);
#define SAME(x) std::printf("static_assert(%s == %lld);\n", #x, (long long)(x));
"""
# Only the types of our functions are wanted, and not their code.
DECLARE_ONLY = """
#include "sim/cuda_libraries/export.h"
#undef TENURE_EXPORT
#define TENURE_EXPORT(name, ...) decltype(__VA_ARGS__) name;
"""


def exports_of(library):
    table = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return set(re.findall(r" [TWi] (\w+)", table))


def compile_cxx(source, *options):
    subprocess.run(["c++", "-std=c++20", "-w", "-x", "c++", "-", *options], input=source, text=True,
                   check=True)


def main(name, root, build, toolkit):
    ours, theirs = HEADERS[name]
    version = int(re.search(r"define CUDART_VERSION\s+(\d+)",
                            (toolkit / "include/cuda_runtime_api.h").read_text())[1])
    soname = f"lib{name}.so.{version // 1000}"
    exported = exports_of(build / "lib/tenure/sim/nvidia" / soname)
    missing = exports_of(toolkit / "lib64" / soname) - exported
    assert not missing, f"we do not export {missing}"

    options = [f"-I{root}", f"-DTENURE_CUDA_MAJOR={version // 1000}"]
    includes = "".join(f'#include "sim/{name}/{file}"\n' for file in ours if file != "errors.def")
    whole = subprocess.check_output(["c++", "-std=c++20", "-E", "-x", "c++", "-", *options],
                                    input=includes, text=True)
    parts = re.split(r'^# \d+ "(.*)".*$', whole, flags=re.M)
    code = "".join(text for file, text in zip(parts[1::2], parts[2::2])
                   if Path(file).parent.name == name and Path(file).name in ours)

    functions = [each for each in sorted(exported & set(re.findall(r"\w+", code)) - UNDECLARED)
                 if INTRODUCED.get(each, 0) <= version]
    facts = [constant for body in re.findall(r"\benum \w+[^{;]*\{(.*?)\}", code, re.S)
             for constant in re.findall(r"(\w+) =", body)]
    for struct, body in re.findall(r"\bstruct (?:alignas\(\d+\) )?(\w+) \{(.*?)\};", code, re.S):
        facts += [f"alignof({struct})"] + ([] if struct in PREFIXES else [f"sizeof({struct})"])
        for field in re.findall(r"(\w+)(?:\[\d+\])?\s*[,;]", body):
            if not field.startswith("unused"):
                facts += [f"__builtin_offsetof({struct}, {field})", f"sizeof({struct}::{field})"]

    with tempfile.TemporaryDirectory() as folder:
        body = [f"TYPE_OF({each})" for each in functions] + [f"SAME({each})" for each in facts]
        compile_cxx(PRINTER + DECLARE_ONLY + includes + "\n".join(["int main() {", *body, "}"]),
                    *options, "-o", f"{folder}/printer")
        assertions = subprocess.check_output([f"{folder}/printer"], text=True)
    compile_cxx(f"#include <{theirs}>\n{assertions}", "-fsyntax-only",
                f"-I{toolkit}/include")
    print(f"{soname} agrees on {len(functions)} functions and {len(facts)} numbers")


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
