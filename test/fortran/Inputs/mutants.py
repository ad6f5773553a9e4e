"""Takes one thing at a time out of minimal.F90, and names each mutant that `tenure check` misses.

  mutants.py omp|acc FOLDER COMPILER [FLAG...]

A mutant must get the right kind of finding, about a variable with a name, and no advice in C.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

CASE = re.compile(r"^logical function case_\w+.*?^end function\n", re.MULTILINE | re.DOTALL)

# What to take out, what to leave, and the kinds of finding that would be right.
MUTATIONS = [
    (r" reduction\([^)]*\)| private\([^)]*\)|!\$... atomic|!\$acc wait.*", "", "race"),
    (r"!\$omp target update to.*|!\$acc update device.*", "", "stale"),
    (r"!\$omp target update from.*|!\$acc update self.*", "", "stale"),
    (r"!\$omp target exit data.*|!\$acc exit data.*", "", "leak"),
    (r"map\(tofrom", "map(to", "stale"),
    (r"copy\(", "copyin(", "stale"),
    (r"map\(to:", "map(alloc:", "uninitialized"),
    (r"(?<!data )copyin\(", "create(", "uninitialized"),
    (r"0, n - 1", "0, n", "out-of-bounds"),
]


def variants(source):
    for case in CASE.findall(source):
        name = re.search(r"case_\w+", case).group(0)
        yield name, None, case
        for pattern, replacement, kind in MUTATIONS:
            for match in re.finditer(pattern, case):
                if not case[:match.start()].endswith("data "):
                    yield (f"{name}, '{match.group(0).strip()}' to '{replacement}'", kind,
                           case[:match.start()] + replacement + case[match.end():])


def main(model, folder, compiler):
    source = (Path(__file__).parent / "minimal.F90").read_text()
    source = re.sub(rf" *!\$(?!{model}).*\n", "", source)
    every = list(variants(source))
    numbers = range(len(every))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "mutants.f90").write_text("".join([
        CASE.sub("", source),
        *(re.sub(r"case_\w+", f"variant_{n}", every[n][2]) for n in numbers),
        "use data\ncharacter(8) :: word\n", *(f"logical :: variant_{n}\n" for n in numbers),
        "call prepare()\ncall get_command_argument(1, word)\n",
        *(f"if (word == '{n}') then\nif (.not. variant_{n}()) stop 1\nend if\n" for n in numbers),
        "end\n"]))
    subprocess.run([*compiler, "--check", "mutants.f90", "-o", "mutants"], check=True, cwd=folder)
    found = 0
    for number, (name, kind, _) in enumerate(every):
        run = subprocess.run(["tenure", "check", "--findings", "found", "./mutants", str(number)],
                             capture_output=True, text=True, check=False, timeout=60, cwd=folder)
        findings = list(map(json.loads, (folder / "found").read_text().splitlines()))
        if kind is None:
            assert run.returncode == 0 and not findings, f"{name}:\n{run.stderr}"
        elif any(one["kind"] == kind and one["variable"] for one in findings):
            assert "#pragma" not in run.stderr, run.stderr
            found += 1
        else:
            print(f"missed {name}:\n{run.stderr}")
    print(f"found {found} of {sum(kind is not None for _, kind, _ in every)} mutants")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
