"""`make bench`: both bridges, twice each. The difference of the two runs is the noise."""

import argparse
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.benchmarks import plot
from tests.benchmarks.bridges import Baseline, Ours
from tests.benchmarks.measures import MEASURES
from tests.support.shared import ROOT


def shown(values):
    return " / ".join(f"{one:,.0f}" if one >= 100 else f"{one:.3g}" for one in values)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = [measure.__name__ for measure in MEASURES]
    parser.add_argument("--only", choices=names, help="one measure, once, of this mod alone")
    only = parser.parse_args().only
    figures, plots = defaultdict(lambda: defaultdict(list)), {}
    with tempfile.TemporaryDirectory() as folder:
        bridges = [Ours()] if only else [Ours(), Baseline(Path(folder))]
        for _ in range(1 if only else 2):
            for measure in (one for one in MEASURES if only in (None, one.__name__)):
                for bridge in bridges:
                    print(f"{measure.__name__}: {bridge.name}", file=sys.stderr)
                    for name, value in measure(bridge, plots):
                        figures[name][bridge.name].append(value)
    print("| Figure |", " | ".join(bridge.name for bridge in bridges), "|")
    print("| --- " * (len(bridges) + 1) + "|")
    for name, values in figures.items():
        print(f"| {name} |", " | ".join(shown(values[bridge.name]) for bridge in bridges), "|")
    if not only:
        (ROOT / "docs/frame-cost.svg").write_text(plot.draw(plots), encoding="utf-8")


if __name__ == "__main__":
    main()
