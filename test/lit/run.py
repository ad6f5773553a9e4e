#!/usr/bin/env python3
"""Runs the lit tests of one configuration: run.py host-16 [--filter REGEX] [lit option...]"""

import argparse
import os
import sys
from pathlib import Path

from configurations import BY_NAME

LIT = "/usr/lib/llvm-16/build/utils/lit/lit.py"
SKIPPED = 77
TESTS = Path(__file__).resolve().parent.parent

parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("--build", type=Path, default=TESTS.parent / "build")
parser.add_argument("name", choices=BY_NAME)
arguments, lit_options = parser.parse_known_args()
configuration = BY_NAME[arguments.name]

if configuration.lack:
    print(f"{configuration.lack} is not prepared: see scripts/toolchains")
    sys.exit(1 if os.environ.get("CI") else SKIPPED)

os.execv(sys.executable, [
    sys.executable, "-B", LIT, "--verbose", "--succinct", "--no-progress-bar",
    f"--param=build={arguments.build.resolve()}", f"--param=configuration={arguments.name}",
    *lit_options, *(str(TESTS / folder) for folder in configuration.folders)])
