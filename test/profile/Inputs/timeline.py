"""Checks a timeline, and prints each kind of event in it with its count: timeline.py FILE..."""

import json
import sys
from collections import Counter
from decimal import Decimal
from pathlib import Path

for path in sys.argv[1:]:
    events = json.loads(Path(path).read_text(encoding="utf-8"), parse_float=Decimal)["traceEvents"]
    lanes = {e["tid"]: e["args"]["name"] for e in events if e["name"] == "thread_name"}
    print("process", *(e["args"]["name"] for e in events if e["name"] == "process_name"))

    ends, kinds = {}, Counter()
    work = (e for e in events if e["ph"] == "X" and e["cat"] != "construct")
    for event in sorted(work, key=lambda e: e["ts"]):
        assert event["ts"] >= ends.get(event["tid"], 0), f"{event} overlaps the one before"
        assert event["dur"] > 0, f"{event} took no time"
        ends[event["tid"]] = event["ts"] + event["dur"]
        details = " ".join(f"{k}={v}" for k, v in event["args"].items()
                           if k not in ("symbol", "variable", "construct", "location"))
        kinds[event["name"], details, lanes[event["tid"]].rstrip(" 0123456789")] += 1

    for (name, details, lane), count in sorted(kinds.items()):
        print(count, "x", ascii(name), details, "on", lane)
