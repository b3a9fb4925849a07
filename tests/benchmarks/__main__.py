"""`make bench`: the two bridges take turns at each measure, for several rounds."""

import argparse
import statistics
import sys
import tempfile
from collections import defaultdict, deque
from pathlib import Path

from tests.benchmarks import plot
from tests.benchmarks.bridges import Baseline, Ours
from tests.benchmarks.measures import MEASURED_ONCE, MEASURES
from tests.support.shared import ROOT

ROUNDS = 3


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def with_spread(values):
    """Write the median, and then the least and the most if they differ."""
    if not values:
        return ""
    least, most = number(min(values)), number(max(values))
    return number(statistics.median(values)) + (f" ({least} to {most})" if least != most else "")


def in_turns(measure, bridges, plots):
    """Yield each figure with its bridge. A bridge goes on until it ends, or gives up its turn."""
    waiting = deque((bridge, measure(bridge, plots)) for bridge in bridges)
    while waiting:
        bridge, figures = waiting.popleft()
        for figure in figures:
            if figure is None:
                waiting.append((bridge, figures))
                break
            yield bridge, *figure


def main():
    measures = [*MEASURES * ROUNDS, *MEASURED_ONCE]
    by_name = {measure.__name__: measure for measure in measures}
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name}: {measure.__doc__}" for name, measure in by_name.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--only", choices=by_name, help="one measure, once")
    only = parser.parse_args().only
    figures, plots = defaultdict(lambda: defaultdict(list)), {}
    with tempfile.TemporaryDirectory() as folder:
        bridges = [Ours(), Baseline(Path(folder))]
        for place, measure in enumerate([by_name[only]] if only else measures):
            # The machine's speed drifts, so neither bridge always goes first.
            order = bridges[:: -1 if place // len(MEASURES) % 2 else 1]
            for bridge, name, value in in_turns(measure, order, plots):
                print(f"{bridge.name}: {name}: {number(value)}", file=sys.stderr)
                figures[name][bridge.name].append(value)
    print(f"| Figure | {Ours.name} | {Baseline.name} | Ratio |\n| --- | --- | --- | --- |")
    for name, values in figures.items():
        ours, theirs = values[Ours.name], values[Baseline.name]
        ratios = [one / other for one, other in zip(ours, theirs, strict=False) if other]
        print(f"| {name} |", " | ".join(map(with_spread, (ours, theirs, ratios))), "|")
    if not only:
        (ROOT / "docs/pictures/frame-cost.svg").write_text(plot.draw(plots), encoding="utf-8")


if __name__ == "__main__":
    main()
