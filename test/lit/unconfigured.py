"""Fails if some lit test is in no configuration, since nothing would ever run it."""

import sys
from pathlib import Path

from configurations import BY_NAME

TESTS = Path(__file__).resolve().parent.parent

configured = {TESTS / folder for each in BY_NAME.values() for folder in each.folders}
tests = [path for path in TESTS.rglob("*") if path.is_file() and path.suffix not in (".py", ".pyc")
         and "Inputs" not in path.parts and b"RUN:" in path.read_bytes()]
problems = [f"{test} is in no configuration" for test in tests
            if configured.isdisjoint([test, *test.parents])]
problems += [f"{folder} does not exist" for folder in configured if not folder.exists()]
print(*problems, f"{len(tests)} tests were looked at", sep="\n")
sys.exit(bool(problems))
