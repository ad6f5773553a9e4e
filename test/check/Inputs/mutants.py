"""Takes one thing at a time out of correct programs, and counts what `tenure check` then finds.

  mutants.py SOURCE FOLDER COMPILER [FLAG...]

It names each mutant that does not get the right kind, with the rules that excuse it. It fails if an
original gets a finding, or if a disguise changes a verdict.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

CASE = re.compile(r"^int case_(\w+)\(void\) \{\n.*?^\}\n", re.MULTILINE | re.DOTALL)

# What to take out, what to leave, and the kinds of finding that would be right.
MUTATIONS = [
    (r" reduction\([^)]*\)", "", "race"),
    (r"#pragma omp atomic.*", "", "race"),
    (r"#pragma omp barrier", "", "race"),
    (r"#pragma omp target update to.*", "", "stale,uninitialized"),
    (r"#pragma omp target update from.*", "", "lost,stale"),
    (r"#pragma omp taskwait", "", "race"),
    (r"#pragma omp target exit data map\(delete.*", "", "leak"),
    (r" map\(tofrom : scalar\)", "", "lost"),
    (r"(?<=\[0 : length)\]", " + 1]", "out-of-bounds"),
    (r"omp_target_memcpy\(&(\w+), (\w+),.*\);", r"\1 = *\2;", "device-memory"),
    (r"map\(tofrom", "map(to", "lost,stale"),
    (r"map\(tofrom", "map(from", "uninitialized"),
    (r"map\(to :", "map(alloc :", "uninitialized"),
    (r"(?<!release : x\) )map\(from :", "map(alloc :", "lost,stale"),
    (r"(?<=release : x\) )map\(from :", "map(release :", "lost,stale"),
]

# Names that a checker which reads the source might take for synchronisation.
DISGUISES = {"x": "async_x", "y": "atomic_y", "z": "barrier_z", "sum": "reduction_sum",
             "count": "critical_count", "tile": "lock_tile"}


def variants(body):
    """Each is a description, the kinds that would be right, and a function."""
    yield "the original", None, body
    for pattern, replacement, kinds in MUTATIONS:
        for number, match in enumerate(re.finditer(pattern, body), 1):
            yield (f"'{match.group(0).strip()}' #{number} to '{replacement}'", kinds.split(","),
                   body[:match.start()] + match.expand(replacement) + body[match.end():])


def program(prelude, functions):
    names = [f"variant_{index}" for index in range(len(functions))]
    return "".join([
        prelude, "#include <stdlib.h>\n",
        *(re.sub(r"case_\w+", name, body, count=1) for name, body in zip(names, functions)),
        f"int (*const variants[])(void) = {{{', '.join(names)}}};\n",
        "int main(int argc, char** argv) { prepare(); return !variants[atoi(argv[1])](); }\n"])


def disguised(source):
    """The same program with other names, its directives in macros, and its lines broken anew."""
    source = re.sub(r"//.*", "", source)
    for old, new in DISGUISES.items():
        source = re.sub(rf"\b{old}\b", new, source)
    source = re.sub(r"#pragma (.*)", r"DIRECTIVE(\1)", source)
    source = re.sub(r"(for \(.*\))\n +(?=[a-z])", r"\1 ", source)
    source = re.sub(r"^( .*?) ([-+*]?=) ", r"\1\n\n\2\n", source, flags=re.MULTILINE)
    return "#define DIRECTIVE(...) _Pragma(#__VA_ARGS__)\n" + source.replace("\n", "\r\n")


def build(compiler, binary, source):
    file = binary.with_suffix(".c")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(source)
    subprocess.run([*compiler, file, "-o", binary], check=True)
    file.unlink()


def check(binary, index):
    """The run, its kinds of finding, and the rules that have excused something."""
    file = binary.with_suffix(".jsonl")
    run = subprocess.run(
        ["tenure", "check", "--show-excused", "--findings", file, "--", binary, str(index)],
        capture_output=True, text=True, check=False, timeout=120)
    found = {(one["kind"], one["severity"])
             for one in map(json.loads, file.read_text().splitlines())}
    return run, found, sorted(set(re.findall(r"the rule `(\S+)` excuses it", run.stderr)))


def main(source, folder, compiler):
    cases = {case.group(1): list(variants(case.group(0))) for case in CASE.finditer(source)}
    # Each build has a fixed cost, but the optimiser takes far longer over several cases at once.
    size = 5 if "--check" in compiler else 1
    groups = [list(cases)[first:first + size] for first in range(0, len(cases), size)]
    mutants = missed = faults = 0
    for group in groups:
        every = [(case, *variant) for case in group for variant in cases[case]]
        text = program(CASE.sub("", source), [body for *_, body in every])
        plain, hidden = folder / group[0], folder / "libgomp" / group[0]
        build(compiler, plain, text)
        # An optimised build is slow, so only some of those are disguised.
        is_disguised = "--check" in compiler or groups.index(group) % 4 == 0
        if is_disguised:
            build(compiler, hidden, disguised(text))
        for index, (case, name, kinds, _) in enumerate(every):
            run, found, excuses = check(plain, index)
            hidden_run, hidden_found, _ = check(hidden, index) if is_disguised else (run, found, [])
            if hidden_found != found:
                faults += 1
                print(f"a disguise changes {case}, {name}:\n{run.stderr}{hidden_run.stderr}")
            if kinds is None and (run.returncode != 0 or found):
                faults += 1
                print(f"{case} exits with {run.returncode}:\n{run.stderr}")
            mutants += kinds is not None
            if kinds and not any(kind in kinds for kind, _ in found - {("race", "warning")}):
                missed += 1
                print(f"missed {case}, {name}: {', '.join(excuses) or 'nothing to excuse'}")
    print(f"found {mutants - missed} of {mutants} mutants")
    return faults == 0


if __name__ == "__main__":
    sys.exit(0 if main(Path(sys.argv[1]).read_text(), Path(sys.argv[2]), sys.argv[3:]) else 1)
