"""Runs the same binaries on LLVM and on Tenure in turn, and prints the ratios as a table."""

import argparse
import re
from dataclasses import dataclass
from time import monotonic

import kernels
from measures import OUT, Measure, Setup

# Iterations in a batch: about a millisecond of LLVM's time.
SMALL = {"empty": 2000, "args16": 300, "map4": 300, "update": 2000}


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


def host_rows() -> list[Row]:
    ours, stock = Setup("runtime", 22), Setup("stock", 22)
    return [
        *(beside_stock(case, n, "runtime", clang)
          for clang in (22, 14) for case, n in SMALL.items()),
        beside_stock("threads2", 1000, "runtime", 22),
        *(beside_stock("map64m", 1, "runtime", clang) for clang in (22, 16)),
        Row("start to exit, our runtime", "stock 22",
            stock.start_to_exit("wall_ns"), ours.start_to_exit("wall_ns")),
        Row("peak memory, our runtime", "stock 22",
            stock.start_to_exit("peak_kib"), ours.start_to_exit("peak_kib"), "KiB"),
        *(beside_stock(case, n, "runtime", 22)
          for case, n in {"large-beside": 100, "far-section": 1000, "reload": 2}.items()),
        *(beside_stock(case, n, "plugin", 16)
          for case, n in {"empty": 2000, "map4": 300, "map64m": 1}.items()),
        Row("map64m with --transfers", "without",
            ours.time("map64m", 1), ours.time("map64m", 1, TENURE_TRANSFERS="1")),
    ]


def growth_rows() -> list[Row]:
    """The cost of one operation, at one size and at ten times that."""
    ours = Setup("runtime", 22)

    def row(what: str, case: str, iterations: int, size: int) -> Row:
        return Row(f"{case}: ten times the {what}", f"{size:,}",
                   ours.time(case, iterations, size), ours.time(case, iterations, 10 * size))

    return [
        row("mappings", "among", 5000, 100_000),
        row("mappings", "large-beside", 100, 100_000),
        row("mappings", "reload", 2, 100_000),
        row("bytes", "map1m", 2, 1 << 20),
        row("threads", "threads", 4000, 2),
        row("libraries", "reload-among", 2, 10),
        Row("reload: ten times the kernels", "20",
            ours.time("reload", 2, 1, kernels=20), ours.time("reload", 2, 1, kernels=200)),
        row("regions in flight", "in-flight", 1000, 100),
    ]


def gpu_rows(device: str) -> list[Row]:
    ours, stock = Setup("plugin", 16, device), Setup("stock", 16, device)
    return [
        Row(f"map4 on software {device}: driver calls, our plugin", "stock 16",
            stock.driver_calls("map4"), ours.driver_calls("map4"), "calls", True),
        Row(f"map4 on software {device}: outside the driver, our runtime", "stock 16",
            stock.instructions("map4"), Setup("runtime", 16, device).instructions("map4"),
            "instructions", True),
        *(Row(*pair) for pair in kernels.pairs(device)),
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
    for row in [*host_rows(), *growth_rows(), *gpu_rows("nvidia"), *gpu_rows("amd"),
                *(Row(*pair) for pair in kernels.pairs_on_host())]:
        if not re.search(arguments.pattern, f"{row.work} {row.beside}"):
            continue
        pairs = ([(row.theirs(), row.ours())] if row.is_count
                 else [best_in_turn(row.theirs, row.ours) for _ in range(arguments.rounds)])
        # The figures of the middle round, so that they agree with their ratio.
        pairs.sort(key=lambda pair: pair[0] / pair[1])
        ratios = [a / b for a, b in pairs]
        middle = len(pairs) // 2
        spread = "" if row.is_count else f"{ratios[0]:.3g} to {ratios[-1]:.3g}"
        cells = [row.work, row.beside, *(readable(side, row.unit) for side in pairs[middle]),
                 f"{ratios[middle]:.3g}", spread]
        print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
