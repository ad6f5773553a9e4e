"""Prints the driver calls in a software GPU's report: calls.py REPORT [BASELINE_REPORT]

With a baseline, it prints the calls made beyond those.
"""

import json
import sys
from collections import Counter
from pathlib import Path

calls, *baselines = (Counter(json.loads(Path(p).read_text())["calls"]) for p in sys.argv[1:])
for baseline in baselines:
    calls.subtract(baseline)
for name, count in sorted(calls.items()):
    if count != 0:
        print(name, count)
