"""Runs the same binaries on LLVM and on Tenure in turn, and prints the ratios as a table."""

import argparse
import re
from dataclasses import dataclass
from statistics import median
from time import monotonic

from measures import OUT, Measure, Setup

# Iterations in a batch: about a millisecond of LLVM's time.
SMALL = {"empty": 2000, "args16": 300, "map4": 300, "update": 2000}
OTHERS = {"alloc64": 5000, "alloc1m": 5000, "alloc64m": 100, "map1m": 15, "map4x1m": 4,
          "teams": 200, "nowait": 1, "threads2": 300}


@dataclass(frozen=True)
class Row:
    work: str
    beside: str
    theirs: Measure
    ours: Measure
    unit: str = "ns"
    # A count does not depend on how busy the machine is, so one round is enough.
    is_count: bool = False


def beside_stock(case: str, iterations: int, mode: str, clang: int) -> Row:
    theirs, ours = (Setup(side, clang).time(case, iterations) for side in ("stock", mode))
    return Row(f"{case}, our {mode}", f"stock {clang}", theirs, ours)


def quotient(numerator: Measure, denominator: Measure) -> Measure:
    def measure() -> float:
        above, below = best_in_turn(numerator, denominator)
        return above / below
    return measure


def host_rows() -> list[Row]:
    ours, stock = Setup("runtime", 22), Setup("stock", 22)
    return [
        *(beside_stock(case, n, "runtime", clang)
          for clang in (22, 14) for case, n in SMALL.items()),
        beside_stock("threads2", 1000, "runtime", 22),
        Row("two threads over one, our runtime", "a control that shares nothing",
            quotient(ours.time("control2", 4000), ours.time("control", 4000)),
            quotient(ours.time("threads2", 4000), ours.time("map4", 4000)), "x"),
        beside_stock("map64m", 1, "runtime", 22),
        Row("map64m, our runtime", "two memcpy calls",
            ours.time("copy64m", 1), ours.time("map64m", 1)),
        Row("start to exit, our runtime", "stock 22",
            stock.start_to_exit("wall_ns"), ours.start_to_exit("wall_ns")),
        Row("peak memory, our runtime", "stock 22",
            stock.start_to_exit("peak_kib"), ours.start_to_exit("peak_kib"), "KiB"),
        Row("among a million mappings, our runtime", "among a thousand",
            ours.time("among1k", 5000), ours.time("among1m", 5000)),
        *(beside_stock(case, n, "plugin", 16)
          for case, n in {**SMALL, "map64m": 1, **OTHERS}.items()),
    ]


def gpu_rows(device: str) -> list[Row]:
    ours, stock = Setup("plugin", 16, device), Setup("stock", 16, device)
    one_thread = Setup("plugin", 16).time("matmul", 1, OMP_NUM_THREADS="1", OMP_NUM_TEAMS="1")
    return [
        Row(f"map4 on software {device}: driver calls", "stock 16",
            stock.driver_calls("map4"), ours.driver_calls("map4"), "calls", True),
        *(Row(f"map4 on software {device}: {what}", "stock 16",
              stock.instructions("map4", only_plugin), setup.instructions("map4", only_plugin),
              "instructions", True)
          for what, setup, only_plugin in [
              ("the plugin", ours, True), ("with libomptarget 16", ours, False),
              ("with our runtime", Setup("runtime", 16, device), False)]),
        Row(f"matmul on software {device}", "one host thread", one_thread, ours.time("matmul", 1)),
    ]


def best_in_turn(first: Measure, second: Measure) -> tuple[float, float]:
    """The best of each over a second of taking turns. A shared machine has slow spells, and
    this gives both the same chance to miss them."""
    deadline = monotonic() + 1
    best = first(), second()
    while monotonic() < deadline:
        best = min(best[0], first()), min(best[1], second())
    return best


def readable(value: float, unit: str) -> str:
    if unit == "ns" and value >= 1e4:
        value, unit = (value / 1e6, "ms") if value >= 1e6 else (value / 1e3, "µs")
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("pattern", nargs="?", default="",
                        help="run only the rows that match this regular expression")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 101), metavar="1..100")
    arguments = parser.parse_args()
    OUT.mkdir(exist_ok=True)

    print("| Work | Beside | Theirs | Ours | Theirs / ours | Spread |\n|---|---|--:|--:|--:|--:|")
    for row in [*host_rows(), *gpu_rows("nvidia"), *gpu_rows("amd")]:
        if not re.search(arguments.pattern, f"{row.work} {row.beside}"):
            continue
        pairs = ([(row.theirs(), row.ours())] if row.is_count
                 else [best_in_turn(row.theirs, row.ours) for _ in range(arguments.rounds)])
        theirs, ours = (readable(median(side), row.unit) for side in zip(*pairs))
        ratios = sorted(a / b for a, b in pairs)
        spread = "" if row.is_count else f"{ratios[0]:.3g} to {ratios[-1]:.3g}"
        cells = [row.work, row.beside, theirs, ours, f"{median(ratios):.3g}", spread]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
