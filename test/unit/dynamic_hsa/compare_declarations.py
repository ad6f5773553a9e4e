"""Compares our HSA declarations with the vendor's headers.

Usage: compare_declarations.py CXX PROJECT_ROOT VENDOR_INCLUDE_FOLDER

One program prints every constant, field and function type that our headers declare. It is built
against each set of headers, and the two outputs must be equal.
"""

import difflib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

compiler, root, vendor = sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])
HEADERS = ("hsa.h", "hsa_ext_amd.h")


def without_comments(text):
    return re.sub(r"//.*|/\*.*?\*/", "", text)


commented = "".join((root / "dynamic_hsa/api" / name).read_text() for name in HEADERS)
ours = without_comments(commented)
theirs = without_comments("".join((vendor / name).read_text() for name in HEADERS))

# Only what we mark as newer may be missing from the vendor's headers.
newer = set(re.findall(r"\b((?:HSA|hsa)_\w+)(?: = |\()[^;\n]*// After ROCm", commented))
skipped = newer - set(re.findall(r"\w+", theirs))

constants = set(re.findall(r"\b(HSA_\w+) =", ours)) - skipped
functions = set(re.findall(r"\b(hsa_\w+)\(", ours)) - skipped
structs = re.findall(r"using (\w+) = struct \w+ \{(.*?)\};", ours, re.S)

lines = [f'printf("{name} %u\\n", (unsigned){name});' for name in sorted(constants)]
lines += [f'printf("{name} %s\\n", typeid({name}).name());' for name in sorted(functions)]
for struct, body in structs:
    lines.append(f'printf("{struct} %zu %zu\\n", sizeof({struct}), alignof({struct}));')
    for field in re.findall(r"(\w+)(?:\[\d+\])?;", body):
        lines.append(f'printf("{struct}.{field} %zu %s\\n", offsetof({struct}, {field}),'
                     f" typeid(decltype({struct}::{field})).name());")


def describe(header):
    includes = f'#include <cstdio>\n#include <typeinfo>\n#include "{header}"\n'
    source = includes + "int main() {\n" + "\n".join(lines) + "\n}\n"
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "describe"
        subprocess.run([compiler, "-w", f"-I{root}", "-xc++", "-", "-o", program], input=source,
                       text=True, check=True)
        return subprocess.check_output(program, text=True).splitlines()


differences = list(difflib.unified_diff(describe(vendor / HEADERS[-1]),
                                        describe(root / "dynamic_hsa/api" / HEADERS[-1]),
                                        "the vendor's", "ours", n=0, lineterm=""))
print(f"{len(constants)} constants, {len(structs)} structs and {len(functions)} functions compared")
print("newer than these headers:", ", ".join(sorted(skipped)) or "none")
print("\n".join(differences))
sys.exit(1 if differences or not (constants and structs and functions) else 0)
