"""expected_counters.py REPORT: the costs in a --sim-report, as the vendor's profiler names them.

Each line has a kernel's symbol, a counter, its value, and whether the hardware must agree exactly.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Kernel = dict[str, Any]
Counter = tuple[str, int, str]


def total(kernel: Kernel, field: str, space: str, access: str = "") -> int:
    return sum(line[field] for line in kernel["lines"]
               if line["space"] == space and access in ("", line["access"]))


def nvidia_counters(kernel: Kernel) -> Iterator[Counter]:
    for access, op in (("load", "ld"), ("store", "st")):
        for field in ("requests", "sectors"):
            yield (f"l1tex__t_{field}_pipe_lsu_mem_global_op_{op}.sum",
                   total(kernel, field, "global", access), "exact")
        # The hardware also counts the passes that it repeats for other reasons.
        yield (f"l1tex__data_pipe_lsu_wavefronts_mem_shared_op_{op}.sum",
               total(kernel, "passes", "shared", access), "roughly")
    yield "smsp__inst_executed.sum", kernel["instructions"], "roughly"


def amd_counters(kernel: Kernel) -> Iterator[Counter]:
    passes = total(kernel, "passes", "shared")
    yield "SQ_LDS_BANK_CONFLICT", passes - total(kernel, "ideal_passes", "shared"), "exact"
    yield "SQ_LDS_IDX_ACTIVE", passes, "roughly"
    yield "SQ_INSTS", kernel["instructions"], "roughly"


def main() -> None:
    report = json.loads(Path(sys.argv[1]).read_text())
    counters = nvidia_counters if report["driver"] == "cuda" else amd_counters
    for kernel in report["costs"]:
        for counter in counters(kernel):
            print(kernel["symbol"], *counter)


if __name__ == "__main__":
    main()
