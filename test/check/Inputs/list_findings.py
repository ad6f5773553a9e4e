"""Prints each JSON line of `tenure check` as its kind, severity, variable and line numbers."""

import json
import re
import sys
from pathlib import Path

PLACES = ("location", "other_location", "mapped_at")

for text in Path(sys.argv[1]).read_text().splitlines():
    finding = json.loads(text)
    assert list(finding) == ["kind", "severity", "variable", *PLACES, "allocated_at", "count",
                             "message", "advice"], finding
    assert finding["count"] > 0 and finding["message"], finding
    lines = [re.fullmatch(r".+:(\d+):\d+", finding[key]).group(1) if finding[key] else "-"
             for key in PLACES]
    print(finding["kind"], finding["severity"], finding["variable"] or "-", *lines)
