"""Runs leaver.c in each place, and ends it in each way. Run this under %run, which checks the
reports that the processes leave: matrix.py STEM [gpu]
"""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

stem, *features = sys.argv[1:]
PLACES = {
    "executable": lambda way: [stem, way],
    "linked": lambda way: [f"{stem}.linked", way],
    "opened": lambda way: [f"{stem}.opener", way, f"{stem}.so"],
    "closed": lambda way: [f"{stem}.opener", way, f"{stem}.so", "close"],
}
# With how many late regions each must run.
WAYS = {"return": 0, "thread": 0, "handler": 1, "fork": 1, "joined": 1, "busy": 0}
SHUTDOWNS = ["atexit", "finaliser"] if "gpu" in features else ["never"]


def is_defined(place, way):
    # Nobody may close a library under its own threads.
    if place == "closed":
        return way not in ("thread", "busy")
    # Here libomptarget and libomp are finalised under the other threads before a plugin can know
    # that the process is exiting.
    return (place, way) != ("linked", "busy")


def launches_reported():
    report = Path(os.environ["TENURE_REPORT"])
    lines = report.read_text().splitlines() if report.exists() else []
    return sum(json.loads(line)["launches"] for line in lines)


failures = 0
for place, way, shutdown in itertools.product(PLACES, WAYS, SHUTDOWNS):
    if not is_defined(place, way):
        continue
    launches = launches_reported()
    # No run may need the exit timeout.
    ended = subprocess.run(
        PLACES[place](way), capture_output=True, text=True, timeout=120,
        env=os.environ | {"TENURE_SIM_SHUTDOWN": shutdown, "TENURE_EXIT_TIMEOUT": "1000"})
    outcome = (ended.returncode, ended.stdout, ended.stderr, launches_reported() > launches)
    if outcome != (7, "late region\n" * WAYS[way], "", True):
        failures += 1
        print(f"{place}, {way}, driver shutdown {shutdown}: {outcome}")
sys.exit(failures != 0)
